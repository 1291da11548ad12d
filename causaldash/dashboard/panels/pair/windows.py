"""One pair, window by window."""

import pandas as pd
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.tasks import UNKNOWN_BUT_SHORT, Task
from causaldash.dashboard.widgets import awaiting, box, plot, table, verdict
from causaldash.dashboard.work import Work
from causaldash.evidence.doubts import as_shown
from causaldash.evidence.verdicts import judge_whole_sample
from causaldash.views.figures.links import pair_figure
from causaldash.views.words.terms import link_name
from causaldash.views.words.verdicts import whole_sample_words

_WHOLE_SAMPLE = Task(
    "Testing the whole sample",
    lambda work: (work.analysis.prepared_key, work.state.settings.method),
    lambda _: UNKNOWN_BUT_SHORT,
    lambda work: work.result.whole_sample,
)


def render(page: Page, _: Work) -> list[Component]:
    return [
        _answers(page),
        html.P(page.result.settings.method.reading, className="help"),
        plot("pair", pair_figure(page.result, page.pair, page.check, page.shaded), 520),
    ]


def _answers(page: Page) -> Component:
    """The windowed answer for both directions, beside the one from all the data at once."""
    whole, check = page.need(_WHOLE_SAMPLE), page.check
    links = as_shown(page.leads.links, page.leads) if page.leads else check.pairs if check else None
    if isinstance(whole, pd.DataFrame):
        whole = judge_whole_sample(whole, links)
    rows = [
        (
            link_name(pair),
            f"{page.result.links['share'][pair]:.0%} of windows",
            "Not checked yet" if links is None else verdict(links["verdict"][pair]),
            whole_sample_words(page.result.settings.method, whole.loc[[pair]].iloc[0])
            if isinstance(whole, pd.DataFrame)
            else "",
        )
        for pair in (page.pair, page.pair[::-1])
    ]
    answers = table(["Link", "On in", "Verdict", "All dates as one window"], rows, "words")
    return box("", answers, awaiting(whole) if isinstance(whole, Pending) and not whole.running else None)
