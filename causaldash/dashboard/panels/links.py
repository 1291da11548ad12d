"""The Links view: the pairs themselves, without the network."""

from dash.development.base_component import Component

from causaldash.dashboard.page import Page
from causaldash.dashboard.panels import pair as pair_page
from causaldash.dashboard.widgets import card, plot
from causaldash.views.figures.links import MOST_ROWS, link_matrix, link_totals, links_by_date


def render(page: Page) -> list[Component]:
    return [pair_page.switch(page), *(pair_page.render(page) if page.view.one_pair else _all_links(page))]


def _all_links(page: Page) -> list[Component]:
    if len(page.result.measurement.pairs) == 2:
        return [_by_date(page)]
    return [_by_date(page), *_overall(page)]


def _by_date(page: Page) -> Component:
    count = len(page.result.measurement.pairs)
    some = f" These are the {MOST_ROWS} most active of {count:,}." if count > MOST_ROWS else ""
    key = (
        "Coloured where the link is on."
        if not page.result.settings.method.signed
        else "Blue where they move with each other, orange where against."
    )
    height = 70 + 20 * max(min(count, MOST_ROWS), 4)
    return card(
        "When each link was on",
        f"{key}{some} Click a row to open the pair; drag to zoom.",
        plot("links-by-date", links_by_date(page.result, page.check, page.shaded), height),
        wide=True,
    )


def _overall(page: Page) -> list[Component]:
    result, directed = page.result, page.result.settings.method.directed
    height = 320 if len(result.measurement.pairs) < 100 else 460
    return [
        card(
            "Who leads whom" if directed else "Who moves with whom",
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
