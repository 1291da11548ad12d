"""The one verdict on each link and figure. Every view only words these."""

from enum import StrEnum

import numpy as np
import pandas as pd

from causaldash.evidence.family import LEVEL
from causaldash.models.verdict import Verdict
from causaldash.pipeline.chance_options import Null
from causaldash.pipeline.result import Result


class FigureVerdict(StrEnum):
    """Of a network figure or a motif."""

    ABOVE = "above chance"
    BELOW = "below chance"
    UNUSUAL = "unusual"
    """Outside its own range, but among this many figures chance does that somewhere."""
    ORDINARY = "could be chance"
    NONE = "no verdict"


class WholeSampleVerdict(StrEnum):
    EVIDENCE = "evidence"
    ALONE = "only alone"
    """It passes only if the number of links is forgotten."""
    NO_EVIDENCE = "no evidence"
    UNTESTABLE = "untestable"


def link_verdicts(result: Result, null: Null, pairs: pd.DataFrame, episodes: pd.DataFrame) -> pd.Series:
    """By (source, target). A link passes by its share of windows, or by any one run."""
    lasting = episodes.loc[episodes["significant"], ["source", "target"]]
    passed = pairs["significant"] | pairs.index.isin(list(lasting.itertuples(index=False)))
    directed, shifts = result.settings.method.directed, result.settings.preparation.shifts or {}

    def verdict(source: str, target: str) -> Verdict:
        # A shift turns same-day moves into links into the later series.
        if directed and shifts.get(target, 0) > shifts.get(source, 0):
            return Verdict.CLOCK
        return Verdict.LEAD if directed and null == "no-lead" else Verdict.RELATED

    verdicts = [
        verdict(*pair) if on else Verdict.NO_EVIDENCE for pair, on in zip(pairs.index, passed, strict=True)
    ]
    return pd.Series([verdict.value for verdict in verdicts], pairs.index)


def figure_verdicts(table: pd.DataFrame, value: str) -> list[str]:
    """For rows with a ``value`` column, chance's ``low`` and ``high``, ``family_p`` and ``significant``."""
    observed, low, high = (table[name] for name in (value, "low", "high"))
    cases = {
        FigureVerdict.NONE: table["family_p"].isna(),
        FigureVerdict.ABOVE: table["significant"] & (observed > low),
        FigureVerdict.BELOW: table["significant"],
        FigureVerdict.UNUSUAL: (observed < low) | (observed > high),
    }
    return np.select(list(cases.values()), list(cases), FigureVerdict.ORDINARY.value).tolist()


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
