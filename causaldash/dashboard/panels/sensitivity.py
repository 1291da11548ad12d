"""Checks, at other settings: does the picture survive other settings?"""

from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.controls import declared
from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.panels.pair.chooser import pair_chooser
from causaldash.dashboard.tasks import UNKNOWN_BUT_SHORT, Task
from causaldash.dashboard.widgets import awaiting, box, button, card, plot, sends, table
from causaldash.dashboard.work import Work
from causaldash.evidence.sensitivity import scan_seconds, scan_thresholds, scan_windows, standard_windows
from causaldash.methods.embedding import suggest_embedding
from causaldash.methods.pattern import PatternCausality
from causaldash.methods.predictability_search import errors_by_coupling
from causaldash.network.thresholds import Thresholds
from causaldash.views.figures.sensitivity import (
    coupling_figure,
    threshold_figure,
    window_by_date,
    window_counts,
    window_ratios,
)
from causaldash.views.words.terms import link_name

_MOST_SUGGESTIONS = 6


def _scan_inputs(work: Work) -> object:
    """Not the window in use, so that adopting one from the scan keeps the scan."""
    settings = work.result.settings
    tests = (settings.method.name, settings.method, settings.step, standard_windows(work.result))
    return work.analysis.prepared_key, tests, settings.focus, settings.chance.changed({"draws": 19})


_WINDOW_SCAN = Task(
    "Scanning window sizes",
    _scan_inputs,
    lambda work: scan_seconds(work.result, standard_windows(work.result)),
    lambda work: scan_windows(
        work.result, standard_windows(work.result), seed=work.state.settings.chance.seed
    ),
)
_THRESHOLD_SCAN = Task(
    "Scanning thresholds",
    lambda work: work.analysis.result_key,
    lambda work: 5e-5 * len(work.result.network.source),
    lambda work: scan_thresholds(work.result),
)
_EMBEDDING = Task(
    "Looking for a dimension and delay",
    lambda work: work.analysis.prepared_key,
    lambda _: UNKNOWN_BUT_SHORT,
    lambda work: {
        name: suggest_embedding(values.to_numpy())
        for name, values in work.result.returns.iloc[:, :_MOST_SUGGESTIONS].items()
    },
)
_COUPLINGS = Task(
    "Trying couplings",
    lambda _: None,
    lambda _: UNKNOWN_BUT_SHORT,
    lambda _: errors_by_coupling([tenths / 10 for tenths in range(12)]),
)


def render(page: Page) -> list[Component]:
    settings = page.result.settings
    return [
        *([_couplings(page)] if settings.source.example == "rossler" else []),
        *_windows(page),
        _thresholds(page),
        *([_embedding(page)] if isinstance(settings.method, PatternCausality) else []),
    ]


def _windows(page: Page) -> list[Component]:
    result, scan = page.result, page.need(_WINDOW_SCAN)
    if isinstance(scan, Pending):
        return [
            card(
                "Other window sizes",
                "The analysis is rerun at each size, on your data and on chance data.",
                awaiting(scan),
                wide=True,
            )
        ]
    return [
        card(
            f"{link_name(page.pair)} at every window size",
            "Coloured where the link is on. Windows of all sizes share their dates, so chance forms "
            "columns too: this shows whether the window matters, not whether the link is real. Click a row "
            "to use that window.",
            plot("window-by-date", window_by_date(scan, page.pair), 260),
            wide=True,
            tools=pair_chooser(page, result.returns.columns.tolist()),
        ),
        card(
            "Network size by window",
            "The shaded window is the one in use. Click another to use it.",
            plot("window-counts", window_counts(result, scan), 240),
        ),
        card(
            "Size relative to chance",
            "Where the ratio settles, away from 1, is a good window.",
            plot("window-ratios", window_ratios(result, scan), 240),
        ),
    ]


def _thresholds(page: Page) -> Component:
    scans = page.need(_THRESHOLD_SCAN)
    content = (
        awaiting(scans)
        if isinstance(scans, Pending)
        else box(
            "quarters",
            *(
                box(
                    "",
                    html.H3(declared(Thresholds, name)["title"]),
                    plot(name, threshold_figure(page.result, name, counts), 190),
                )
                for name, counts in scans.items()
            ),
        )
    )
    return card(
        "What each threshold does",
        "Prefer a value where the line is flat. Click one to use it.",
        content,
        wide=True,
    )


def _embedding(page: Page) -> Component:
    def use(dimension: int, delay: int) -> Component:
        return button("Use these", sends({"method": {"dimension": dimension, "delay": delay}}), "small")

    found = page.need(_EMBEDDING)
    content = (
        awaiting(found)
        if isinstance(found, Pending)
        else table(
            ["Series", "Days in a pattern (E)", "Spacing (τ)", ""],
            [
                (name, best.dimension, best.delay, use(best.dimension, best.delay))
                for name, best in found.items()
            ],
        )
    )
    help_text = (
        "By the C-C method. It was made for smooth systems: on noisy returns its answer is a weak guide."
    )
    return card("A suggested dimension and delay", help_text, content, wide=True)


def _couplings(page: Page) -> Component:
    errors = page.need(_COUPLINGS)
    content = (
        awaiting(errors)
        if isinstance(errors, Pending)
        else plot("couplings", coupling_figure(errors, page.values["source"]["coupling"]), 260)
    )
    return card(
        "Forecast error by coupling",
        "Where the blue line is lower, knowing X helps predict Y. Click a coupling to use it.",
        content,
        wide=True,
    )
