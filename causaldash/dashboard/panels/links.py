"""The Links view: the pairs themselves, without the network."""

from typing import Any

import pandas as pd
from dash.development.base_component import Component

from causaldash.dashboard.controls import menu
from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.tasks import UNKNOWN_BUT_SHORT, Task
from causaldash.dashboard.widgets import awaiting, box, card, icon_button, plot, sends, table, verdict
from causaldash.evidence.verdicts import judge_whole_sample
from causaldash.views.figures.links import MOST_ROWS, link_matrix, link_totals, links_by_date, pair_figure
from causaldash.views.words.terms import link_name
from causaldash.views.words.verdicts import whole_sample_words

_WHOLE_SAMPLE = Task(
    "Testing the whole sample",
    lambda work: (work.analysis.prepared_key, work.state.settings.method),
    lambda _: UNKNOWN_BUT_SHORT,
    lambda work: judge_whole_sample(work.result.whole_sample),
)


def render(page: Page) -> list[Component]:
    if len(page.result.measurement.pairs) == 2:
        return [_one_pair(page), _by_date(page)]
    return [_by_date(page), *_overall(page), _one_pair(page)]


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
        f"{key}{some} Click a row to choose the pair; drag to zoom.",
        plot("links-by-date", links_by_date(page.result, page.check, page.shaded), height),
        wide=True,
    )


def _overall(page: Page) -> list[Component]:
    result, directed = page.result, page.result.settings.method.directed
    height = 320 if len(result.measurement.pairs) < 100 else 460
    return [
        card(
            "Who leads whom" if directed else "Who moves with whom",
            "The share of windows in which the link from row to column is on. Click a cell to "
            "choose the pair.",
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


def _one_pair(page: Page) -> Component:
    return card(
        "One pair in detail",
        page.result.settings.method.reading,
        _answers(page),
        plot("pair", pair_figure(page.result, page.pair, page.check, page.shaded), 520),
        wide=True,
        tools=pair_chooser(page, page.result.returns.columns.tolist()),
    )


def pair_chooser(page: Page, names: list[str]) -> Component:
    source, target = page.pair
    starting = {(name, target if name != target else source): name for name in names}
    ending = {(source, name): name for name in names if name != source}
    look: dict[str, Any] = {"searchable": len(names) > 8, "w": 150}
    return box(
        "inline editing",
        menu(["view", "pair"], page.pair, starting, role="source", **look, **{"aria-label": "Source"}),
        icon_button("swap", "Swap the two", sends({"view": {"pair": [target, source]}})),
        menu(["view", "pair"], page.pair, ending, role="target", **look, **{"aria-label": "Target"}),
    )


def _answers(page: Page) -> Component:
    """The windowed answer for both directions, beside the one from all the data at once."""
    whole, check = page.need(_WHOLE_SAMPLE), page.check
    rows = [
        (
            link_name(pair),
            f"{page.result.links['share'][pair]:.0%} of windows",
            verdict(check.verdict(pair)) if check else "Not run",
            whole_sample_words(page.result.settings.method, whole.loc[[pair]].iloc[0])
            if isinstance(whole, pd.DataFrame)
            else "",
        )
        for pair in (page.pair, page.pair[::-1])
    ]
    answers = table(
        ["Link", "On in", "Chance check", "All dates as one window (not part of the check)"], rows, "words"
    )
    return box("", answers, awaiting(whole) if isinstance(whole, Pending) and not whole.running else None)
