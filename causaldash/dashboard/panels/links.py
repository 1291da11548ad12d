"""The Links view: the pairs themselves, without the network."""

from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.page import Page
from causaldash.dashboard.panels import pair as pair_page
from causaldash.dashboard.widgets import box, button, card, plot, sends, table, verdict
from causaldash.models.leads import Leads
from causaldash.views.figures.links import (
    link_matrix,
    link_totals,
    links_by_date,
    rows_guide,
    rows_height,
)
from causaldash.views.figures.spells import arrow_figure
from causaldash.views.words.spells import (
    ERA_HEADINGS,
    SPELL_HEADINGS,
    SPELLS_GUIDE,
    SpellRow,
    era_rows,
    spell_rows,
)
from causaldash.views.words.terms import link_name

_MOST_LISTED = 30


def render(page: Page) -> list[Component]:
    return [pair_page.switch(page), *(pair_page.render(page) if page.view.one_pair else _all_links(page))]


def _all_links(page: Page) -> list[Component]:
    many = len(page.result.measurement.pairs) > 2
    if page.leads is None:
        return [_by_date(page), *(_overall(page) if many else [])]
    windows = html.Details(
        [html.Summary("What the windows show"), box("cards", *_overall(page))], className="wide more"
    )
    return [_spells(page, page.leads), *_tables(page, page.leads), *([windows] if many else [])]


def _rows(page: Page) -> Component:
    figure = links_by_date(page.result, page.check, page.shaded, page.leads)
    return plot("links-by-date", figure, rows_height(page.result, page.leads))


def _by_date(page: Page) -> Component:
    guide = rows_guide(page.result, None)
    return card(
        "When each link was on",
        f"{guide} Click a row to open the pair; drag to zoom.",
        _rows(page),
        wide=True,
    )


def _spells(page: Page, leads: Leads) -> Component:
    arrows = None
    if len(leads.spells) or len(leads.overlaps):
        key = html.P("Dotted: ended. Grey: only the clock.", className="help")
        arrows = box("arrows", plot("lead-arrows", arrow_figure(leads, page.result.prepared), 260), key)
    return card(
        "Who led whom, and when",
        f"{rows_guide(page.result, leads)} Click a row to open the pair.",
        box("spells", _rows(page), arrows),
        wide=True,
    )


def _tables(page: Page, leads: Leads) -> list[Component]:
    if leads.spells.empty:
        return []
    spells = [
        (_opener(row), *row.cells, verdict(row.verdict))
        for row in spell_rows(leads, page.result.prepared)[:_MOST_LISTED]
    ]
    note = (
        f" The first {_MOST_LISTED} of {len(leads.spells):,}: the workbook has all."
        if len(leads.spells) > _MOST_LISTED
        else ""
    )
    cards = [
        card(
            "The spells",
            SPELLS_GUIDE + note,
            table(["Link", *SPELL_HEADINGS, ""], spells, "words"),
            wide=True,
        )
    ]
    if len(leads.eras) > 1:
        cards.append(
            card(
                "The eras",
                "The stretches between changes. Changes whose ranges overlap count as one.",
                table(ERA_HEADINGS, era_rows(leads), "words"),
                wide=True,
            )
        )
    return cards


def _opener(row: SpellRow) -> Component:
    return button(link_name(row.pair), sends({"view": {"pair": row.pair, "pair_dates": row.dates}}), "link")


def _overall(page: Page) -> list[Component]:
    result, directed = page.result, page.result.settings.method.directed
    height = 320 if len(result.measurement.pairs) < 100 else 460
    return [
        card(
            "How often each link was on" if directed else "Who moves with whom",
            "The share of windows in which the link from row to column is on. Click a cell to open the pair.",
            plot("link-matrix", link_matrix(result), height),
        ),
        card(
            "Net lead over time" if directed else "Links over time",
            "Above zero, a series has more links to the others than from them."
            if directed
            else "How many pairs move with or against each other.",
            plot("link-totals", link_totals(result, page.check, page.shaded), height),
        ),
    ]
