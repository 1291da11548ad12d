"""The one verdict on each link and figure. Every view only words these."""

from enum import StrEnum

import numpy as np
import pandas as pd

from causaldash.evidence.family import LEVEL
from causaldash.models.verdict import Verdict
from causaldash.pipeline.chance_options import ChanceOptions
from causaldash.pipeline.result import Result


class FigureVerdict(StrEnum):
    """Of a network figure or a motif."""

    ABOVE = "above constant links"
    BELOW = "below constant links"
    UNUSUAL = "unusual"
    """Outside its own range, but among this many figures constant links do that somewhere."""
    NO_LINK = "unusual, but no link"
    """Outside its own range, while no link beats chance."""
    ORDINARY = "ordinary"
    NONE = "no verdict"


class WholeSampleVerdict(StrEnum):
    EVIDENCE = "evidence"
    ALONE = "only alone"
    """It passes only if the number of links is forgotten."""
    NO_EVIDENCE = "no evidence"
    UNTESTABLE = "untestable"


def judge_links(
    result: Result, options: ChanceOptions, pairs: pd.DataFrame, episodes: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The last word on each link: both tables, with a ``verdict``.

    The rest of the check follows the ``family_p``, ``verdict`` and ``changed`` of the pairs returned.
    """
    verdicts = _link_verdicts(result, options, pairs["significant"]).rename("verdict")
    of_runs = episodes.join(verdicts, on=["source", "target"])["verdict"]
    return (
        pairs.assign(changed=pairs["changed"] & pairs["significant"], verdict=verdicts),
        episodes.assign(verdict=of_runs.where(episodes["significant"], Verdict.NO_EVIDENCE.value)),
    )


def _link_verdicts(result: Result, options: ChanceOptions, passed: pd.Series) -> pd.Series:
    directed, shifts = result.settings.method.directed, result.settings.preparation.shifts or {}

    def verdict(source: str, target: str) -> Verdict:
        # A shift turns same-day moves into links into the later series.
        if directed and shifts.get(target, 0) > shifts.get(source, 0):
            return Verdict.CLOCK
        return Verdict.LEAD if directed and options.null == "no-lead" else Verdict.RELATED

    verdicts = [
        verdict(*pair) if on else Verdict.NO_EVIDENCE for pair, on in zip(passed.index, passed, strict=True)
    ]
    return pd.Series([verdict.value for verdict in verdicts], passed.index)


def judge_figures(table: pd.DataFrame, value: str, pairs: pd.DataFrame) -> pd.DataFrame:
    """Add ``significant`` and ``verdict`` to rows with a ``value``, ``low``, ``high`` and ``family_p``.

    A changing mix of links needs a link, so no figure is surer than the surest of the judged ``pairs``.
    """
    link_p = pairs["family_p"].where(pairs["verdict"] != Verdict.CLOCK, 1).min()
    family_p = table["family_p"].clip(lower=link_p)
    observed, low, high = (table[name] for name in (value, "low", "high"))
    significant, outside = family_p <= LEVEL, (observed < low) | (observed > high)
    cases = {
        FigureVerdict.NONE: family_p.isna(),
        FigureVerdict.ABOVE: significant & (observed > low),
        FigureVerdict.BELOW: significant,
        FigureVerdict.NO_LINK: outside & (link_p > LEVEL),
        FigureVerdict.UNUSUAL: outside,
    }
    verdicts = np.select(list(cases.values()), list(cases), FigureVerdict.ORDINARY.value).tolist()
    return table.assign(family_p=family_p, significant=significant, verdict=verdicts)


def judge_whole_sample(answers: pd.DataFrame) -> pd.DataFrame:
    """``Result.whole_sample``, with a ``verdict`` if it has p-values. Bonferroni allows for the links."""
    if "p_value" not in answers:
        return answers
    p = answers["p_value"]
    cases = {
        WholeSampleVerdict.UNTESTABLE: p.isna(),
        WholeSampleVerdict.EVIDENCE: p * len(p) < LEVEL,
        WholeSampleVerdict.ALONE: p < LEVEL,
    }
    return answers.assign(
        verdict=np.select(list(cases.values()), list(cases), WholeSampleVerdict.NO_EVIDENCE.value)
    )
