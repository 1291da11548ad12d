"""The Sensitivity view: does the picture survive other settings?"""

from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.controls import declared
from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.panels.links import pair_chooser
from causaldash.dashboard.widgets import awaiting, box, button, card, plot, sends, table
from causaldash.methods.pattern import PatternCausality
from causaldash.network.thresholds import Thresholds
from causaldash.views.figures.sensitivity import (
    coupling_figure,
    threshold_figure,
    window_by_date,
    window_counts,
    window_ratios,
)
from causaldash.views.words.terms import link_name


def render(page: Page) -> list[Component]:
    settings = page.result.settings
    return [
        *([_couplings(page)] if settings.source.example == "rossler" else []),
        *_windows(page),
        _thresholds(page),
        *([_embedding(page)] if isinstance(settings.method, PatternCausality) else []),
    ]


def _windows(page: Page) -> list[Component]:
    result, scan = page.result, page.need("windows")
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
            "Coloured where the link is on. A real link shows at many sizes at once; chance shows as "
            "scattered specks. Click a row to use that window.",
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
    scans = page.need("thresholds")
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

    found = page.need("embedding")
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
    errors = page.need("couplings")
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
