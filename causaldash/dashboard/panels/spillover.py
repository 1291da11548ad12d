"""The Spillover view. It needs only the prepared series, and not the windowed test."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.core.errors import InputError
from causaldash.dashboard.controls import chips, slider
from causaldash.dashboard.page import Page, Panel, Pending
from causaldash.dashboard.panels.pair.chooser import pair_chooser
from causaldash.dashboard.tasks import SPILLOVER
from causaldash.dashboard.widgets import (
    awaiting,
    box,
    card,
    events_button,
    finding_list,
    icon_button,
    message,
    player,
    plot,
    problem,
    sends,
    whole_dates,
)
from causaldash.models.spillover.design import ample_window, shortest_window
from causaldash.models.spillover.options import SpilloverOptions
from causaldash.models.spillover.result import Spillover
from causaldash.views.figures import spillover as figures
from causaldash.views.figures.spillover_network import series_network
from causaldash.views.words.spillover import MEANING, spillover_findings, spillover_notices, spillover_scope
from causaldash.views.words.values import tamed_moves

_USUAL_LONGEST = {"lag": 8, "horizon": 40, "window": 750}


def frame() -> Component:
    return box(
        "spillover",
        box("", id="spillover-status"),
        box(
            "spillover-result",
            box("", id="spillover-answer"),
            box(
                "spillover-stage",
                card(
                    "How much they move together",
                    MEANING,
                    box(
                        "", box("", id="spillover-total"), box("", id="spillover-cursor"), id="spillover-time"
                    ),
                    player("spillover-"),
                    html.P(id="spillover-scope", className="help"),
                    tools=events_button(),
                ),
                card(
                    "Who sends to whom",
                    "Blue sends more than it receives, and orange less; larger is more so. Arrows are the "
                    "strongest net flows.",
                    box("", id="spillover-graph", role="img", **{"aria-label": "The network of series"}),
                    html.P(id="spillover-caption", className="help"),
                    html.P(id="spillover-note", className="help"),
                ),
            ),
            box("cards", id="spillover-details"),
            box("cards", id="spillover-pair"),
        ),
    )


def _in_view(page: Page) -> bool:
    return page.view.tab == "spillover"


def _found(page: Page) -> Spillover:
    assert isinstance(page.spillover, Spillover)
    return page.spillover


def _status(page: Page) -> list[Component]:
    """While this holds anything, the styles mark the rest as out of date."""
    if isinstance(page.spillover, InputError):
        return [problem(page.spillover)]
    return [awaiting(page.spillover)] if isinstance(page.spillover, Pending) else []


def _answer(page: Page) -> list[Component]:
    found = _found(page)
    notices = [*filter(None, [found.prepared.shortened, found.prepared.by_period]), *spillover_notices(found)]
    return [
        box("card findings", finding_list(spillover_findings(found))),
        *(message(notice.message, notice.remedies) for notice in notices),
    ]


def _scope(page: Page) -> str | list[str | Component]:
    found = _found(page)
    tamed = tamed_moves(found.prepared, page.settings.preparation, found.series)
    return whole_dates(f"{spillover_scope(found)} {tamed}".strip())


def _details(page: Page) -> list[Component]:
    found, events = _found(page), page.settings.events
    height = figures.rows_height(found)
    cards = [
        card(
            "Senders and receivers",
            f"Over all dates, where the total is {found.overall:.1f}%. Net is sent less received.",
            plot("spillover-ranking", figures.ranking_figure(found), height),
        ),
        card(
            "Net over time",
            "Blue while a series sends more than it receives, and orange while less.",
            plot("spillover-net", figures.net_figure(found, events), height),
        ),
    ]
    if not found.is_grouped:
        return cards
    return [
        *cards,
        card(
            "Within and between groups",
            figures.GROUP_TABLE_GUIDE,
            plot("spillover-group-table", figures.group_table_figure(found)),
        ),
        card(
            "Groups over time",
            "The two parts add up to the total.",
            plot("spillover-group-totals", figures.group_totals_figure(found, events)),
        ),
    ]


def _pair(page: Page) -> list[Component]:
    found, pair = _found(page), page.view.pair
    names = found.series.tolist()
    if not pair or len(set(pair) & set(names)) < 2:
        pair = figures.strongest_pair(found)
    return [
        card(
            "The spillover table",
            "Each row’s surprises over all dates, in percent, by where they come from. Click a cell to "
            "choose the pair.",
            plot("spillover-table", figures.table_figure(found), 420),
        ),
        card(
            "Two series up close",
            "Above zero, the first sends the second more than it gets back.",
            plot("spillover-two", figures.pair_figure(found, pair, page.settings.events), 400),
            tools=pair_chooser(page, names, pair, "spillover-"),
        ),
    ]


def _controls(page: Page) -> list[Component]:
    values, series = page.values["spillover"], max(2, len(page.values["preparation"]["series"]))
    lowest = {"lag": 1, "horizon": 1, "window": shortest_window(series, 1)}
    highest = _USUAL_LONGEST | {"window": max(_USUAL_LONGEST["window"], 2 * ample_window(series, 1))}
    return [
        slider(SpilloverOptions, ["spillover", name], values[name], lowest[name], highest[name])
        for name in ("window", "lag", "horizon")
    ]


def _groups(page: Page) -> list[Component]:
    groups, names = page.settings.spillover.groups or {}, page.asked.dataset.names
    taken = {name for members in groups.values() for name in members}
    rows = [
        box(
            "spillover-group",
            chips(
                ["spillover", "groups", group],
                members,
                {name: name for name in (*members, *(name for name in names if name not in taken))},
                label=group,
                placeholder="Add…",
            ),
            icon_button("close", f"Remove the group {group}", sends({"remove_group": group}), "small"),
        )
        for group, members in groups.items()
    ]
    name = dmc.TextInput(
        name="group", placeholder="Banks", required=True, size="xs", **{"aria-label": "New group"}
    )
    command: dict[str, Any] = {"data-command": "add_group"}
    return [
        *rows,
        html.Form(
            [name, html.Button("Add group", type="submit", className="button")], className="inline", **command
        ),
        html.P(
            "Put series into groups, such as sectors, to see flows within and between them.", className="help"
        ),
    ]


def _drawn(name: str, render: Callable[[Page], Any], more: Callable[[Page], object], **options: Any) -> Panel:
    """A panel of the result, which keeps its old content while there is none."""
    return Panel(
        name,
        render,
        lambda page: (SPILLOVER.key(page.asked), more(page)),
        lambda page: _in_view(page) and isinstance(page.spillover, Spillover),
        **options,
    )


def _events_and_groups(page: Page) -> object:
    return page.settings.events, page.settings.spillover.groups


PANELS = [
    Panel("spillover-controls", _controls, lambda page: len(page.values["preparation"]["series"]), _in_view),
    Panel(
        "group-controls",
        _groups,
        lambda page: (page.settings.spillover.groups, page.asked.dataset.names),
        _in_view,
    ),
    Panel("spillover-status", _status, when=_in_view),
    _drawn("spillover-scope", _scope, lambda _: None),
    _drawn("spillover-answer", _answer, lambda _: None),
    _drawn(
        "spillover-total",
        lambda page: figures.total_figure(_found(page), page.settings.events),
        lambda page: page.settings.events,
        prop=None,
    ),
    _drawn("spillover-graph", lambda page: series_network(_found(page)), _events_and_groups, prop=None),
    _drawn("spillover-details", _details, _events_and_groups),
    _drawn("spillover-pair", _pair, lambda page: (page.settings.events, page.view.pair)),
]
