"""The report's comparison with a pinned result."""

from typing import NamedTuple

from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.plots import Plot
from causaldash.views.figures.comparison import (
    AGREEMENT_GUIDE,
    agreement_figure,
    differing_settings,
    figure_rows,
    overlap,
)
from causaldash.views.findings import findings
from causaldash.views.words.finding import Finding


class Comparison(NamedTuple):
    rows: list[tuple[str, ...]]
    """The settings that differ, and then the figures: the name, the pinned value and the current one."""
    findings: list[Finding]
    """The pinned result's; empty if they are the current one's too."""


def comparison(bundle: Bundle) -> Comparison | None:
    if not (pinned := bundle.pinned):
        return None
    settings = [(name, *values) for name, values in differing_settings(pinned.result, bundle.result).items()]
    said = findings(pinned.result, pinned.check)
    same = said == findings(bundle.result, bundle.check)
    return Comparison([*settings, *figure_rows(pinned.result, bundle.result)], [] if same else said)


def comparison_plots(bundle: Bundle) -> dict[str, Plot]:
    shared = overlap(bundle.pinned.result, bundle.result) if bundle.pinned else None
    if shared is None or not shared.pinned.size:
        return {}
    return {
        "agreement": Plot("Where the links agree", AGREEMENT_GUIDE, agreement_figure(shared), shared.height)
    }
