"""The controls. A group is drawn again only when its make-up changes; the scripts keep its values in step."""

import itertools
from typing import Any

import dash_mantine_components as dmc
import pandas as pd
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.controls import binding, chips, control, labelled, menu, slider
from causaldash.dashboard.page import Page, Panel
from causaldash.dashboard.panels.header import dropdown, item
from causaldash.dashboard.series_settings import all_series
from causaldash.dashboard.widgets import box, button, does, icon, plain_place, remedy_button, sends
from causaldash.methods import available_methods
from causaldash.methods.base import SignificanceTest
from causaldash.network.focus import Focus
from causaldash.network.thresholds import Thresholds
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.source_options import Source
from causaldash.presets import PRESETS
from causaldash.prices.preparation import Preparation
from causaldash.views.words.closes import SET_CLOSES
from causaldash.views.words.terms import link_name

_THRESHOLD_RANGES = {
    "noise_max_alpha": (0, 8),
    "regime_min_freq": (1, 12),
    "path_min_freq": (1, 12),
    "path_min_len": (2, 10),
}
_USUAL_LONGEST_WINDOW = 300
_SERIES_IN_SIGHT = 6


def frame() -> Component:
    presets = [
        item([preset.title, html.P(preset.description, className="help")], sends({"preset": name}))
        for name, preset in PRESETS.items()
    ]
    as_at_first = html.P(
        "The method, window, thresholds and checks that these data start with.", className="help"
    )
    presets.append(item(["Back to the defaults", as_at_first], sends({"defaults": True})))
    return html.Aside(
        [
            _section(
                ["Series", plain_place("series-count", "count")],
                box("controls", id="series-controls"),
                _fold("Returns and sampling", "preparation-controls"),
                tools=button([icon("help"), "Help"], does("unfold", "help"), "small quiet", id="more-help"),
                look="",
            ),
            _section("Spillover", box("controls", id="spillover-controls"), look="spillover-only"),
            _section("Groups", box("controls", id="group-controls"), look="spillover-only"),
            _section(
                "Method",
                box("controls", id="method-controls"),
                _fold("Method options", "option-controls"),
                tools=dropdown(["Presets", icon("chevron")], presets, "small quiet", "Presets"),
            ),
            _section(
                "Thresholds",
                box("controls", id="threshold-controls"),
                _fold("More", "more-controls"),
                look="windowed-only network-only",
            ),
            _section("Focus", box("controls", id="focus-controls"), look="windowed-only network-only"),
        ],
        **{"aria-label": "Controls"},  # type: ignore[arg-type]
    )


def _section(
    title: Any, *children: Component, tools: Component | None = None, look: str = "windowed-only"
) -> Component:
    """``look`` says which views show it."""
    return html.Section([box("section-heading", html.H2(title), tools), *children], className=look)


def _fold(title: str, content: str) -> Component:
    return html.Details([html.Summary(title), box("controls", id=content)])


def _options(page: Page, options: Any, group: str, *names: str) -> list[Component]:
    return [control(options, [group, name], page.values[group][name]) for name in names]


def _series(page: Page) -> list[Component]:
    dataset, values = page.asked.dataset, page.values["preparation"]
    names = {name: name for name in all_series(page.settings)}
    parts = [
        chips(
            ["preparation", "series"], values["series"], names, **{"aria-label": "Series"}, placeholder="Add…"
        )
    ]
    parts.append(button("Make a spread or ratio…", does("dialog", "derived"), "link make-series"))
    if dataset.description:
        parts.append(html.P(dataset.description, className="help about"))
    if dataset.names and isinstance(dates := dataset.prices.index, pd.DatetimeIndex):
        ends = {"start": dates[0], "end": dates[-1]}
        parts.append(box("side-by-side", *(_date(name, values[name], end) for name, end in ends.items())))
    if page.settings.source.example == "rossler":
        parts.append(slider(Source, ["source", "coupling"], page.values["source"]["coupling"], 0, 1.2, 0.05))
    return parts


def _date(name: str, value: str | None, end: pd.Timestamp) -> Component:
    """Plain text, which the server reads: a date box would guess, or drop what it cannot read."""
    return dmc.TextInput(
        id=binding(["preparation", name], "date"),
        value=value or "",
        label=labelled(Preparation, name)["label"],
        placeholder=f"{end:%Y-%m-%d}",
        debounce=True,
        size="xs",
    )


def _method(page: Page) -> list[Component]:
    method, series = page.settings.method, max(2, len(page.values["preparation"]["series"]))
    titles = {name: kind.title for name, kind in available_methods().items()}
    lowest, highest = (
        type(method)().shortest_window(series),
        max(_USUAL_LONGEST_WINDOW, 2 * method.default_window),
    )
    return [
        menu(
            ["method", "name"],
            method.name,
            titles,
            description=method.description,
            inputWrapperOrder=["input", "description"],
            **{"aria-label": "Method"},
        ),
        slider(Settings, ["window"], page.values["window"], lowest, highest),
        *(_options(page, type(method), "method", "steady") if isinstance(method, SignificanceTest) else ()),
    ]


def _method_options(page: Page) -> list[Component]:
    kind = type(page.settings.method)
    names = [name for name in kind.model_fields if name != "steady"]
    own_first = sorted(names, key=lambda name: name in SignificanceTest.model_fields)
    return [*_options(page, kind, "method", *own_first), control(Settings, ["step"], page.values["step"])]


def _thresholds(page: Page) -> list[Component]:
    values = page.values["thresholds"]
    return [
        slider(Thresholds, ["thresholds", name], values[name], *ends)
        for name, ends in _THRESHOLD_RANGES.items()
    ]


def _more(page: Page) -> list[Component]:
    return [
        *_options(page, Thresholds, "thresholds", "path_ends"),
        control(Settings, ["smoothing"], page.values["smoothing"]),
    ]


def _focus(page: Page) -> list[Component]:
    names, values, parts = (
        page.values["preparation"]["series"],
        page.values["focus"],
        _options(page, Focus, "focus", "on"),
    )
    if values["on"] == "active":
        parts.append(slider(Focus, ["focus", "count"], values["count"], 1, 24))
    elif values["on"] == "picked":
        links = {pair: link_name(pair) for pair in itertools.permutations(names[:100], 2)}
        parts.append(chips(["focus", "links"], values["links"], links, **labelled(Focus, "links")))
    elif values["on"] in ("into", "out-of"):
        choices = {name: name for name in names}
        parts.append(
            menu(["focus", "series"], values["series"], choices, label="Series in focus", searchable=True)
        )
    return parts


def _count(page: Page) -> str:
    """Only of so many that their box hides some."""
    chosen, known = len(page.values["preparation"]["series"]), len(all_series(page.settings))
    return (
        "" if chosen <= _SERIES_IN_SIGHT else f"{chosen:,}" if chosen == known else f"{chosen:,} of {known:,}"
    )


def _once(_: Page) -> None:
    return None


PANELS = [
    Panel("series-count", _count),
    Panel(
        "series-controls",
        _series,
        lambda page: (page.settings.source.example or page.asked.dataset.key, all_series(page.settings)),
        short_names=False,
    ),
    Panel(
        "preparation-controls",
        lambda page: [
            *_options(page, Preparation, "preparation", "transform", "sampling", "skip_non_positive"),
            remedy_button(SET_CLOSES),
        ],
        _once,
    ),
    Panel("method-controls", _method, lambda page: page.settings.method.name),
    Panel("option-controls", _method_options, lambda page: page.settings.method.name),
    Panel("threshold-controls", _thresholds, _once),
    Panel("more-controls", _more, _once),
    Panel(
        "focus-controls",
        _focus,
        lambda page: (page.settings.focus.on, page.values["preparation"]["series"]),
        short_names=False,
    ),
]
