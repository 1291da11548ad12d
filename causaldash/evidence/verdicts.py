"""The one verdict on each link and figure. Every view only words these."""

from enum import StrEnum

import numpy as np
import pandas as pd

from causaldash.core.arrays import Ints
from causaldash.methods.base import pair_positions
from causaldash.models.verdict import LEVEL, Verdict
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
    """One test of all dates at once. It may agree with a link's verdict, and never stands in for it."""

    AGREES = "agrees"
    UNCONFIRMED = "not confirmed"
    """Its p-value is small taken alone, but the link does not beat chance."""
    MISSED = "missed"
    """The link beats chance, and this test does not see it."""
    UNCHECKED = "not checked"
    """Its p-value is small even allowing for the number of links, and the link has no verdict yet."""
    NO_EVIDENCE = "no evidence"
    UNTESTABLE = "untestable"


def judge_links(
    result: Result, options: ChanceOptions, pairs: pd.DataFrame, episodes: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The last word on each link: both tables, with a ``verdict``.

    The rest of the check follows the ``family_p``, ``verdict`` and ``changed`` of the pairs returned.
    """
    if result.settings.judged_by_leads:
        return _judged_by_leads(result, pairs, episodes)
    verdicts = _link_verdicts(result, options, pairs["significant"]).rename("verdict")
    of_runs = episodes.join(verdicts, on=["source", "target"])["verdict"]
    return (
        pairs.assign(changed=pairs["changed"] & pairs["significant"], verdict=verdicts),
        episodes.assign(verdict=of_runs.where(episodes["significant"], Verdict.NO_EVIDENCE.value)),
    )


def _judged_by_leads(
    result: Result, pairs: pd.DataFrame, episodes: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A run of windows counts if it lies mostly in a spell of its link, and takes that spell's dates."""
    links, days = result.leads.links, result.returns.index
    p = links["p"].where(links["verdict"] != Verdict.CLOCK, 1).fillna(1)
    pairs = pairs.assign(
        p=p, family_p=p, **{name: links[name] for name in ("significant", "changed", "verdict")}
    )

    def places(dates: pd.Series) -> Ints:
        return days.get_indexer(pd.Index(dates))

    spells = result.leads.spells[["source", "target", "from_date", "to_date"]]
    met = episodes[["source", "target", "start", "end"]].reset_index(names="run").merge(spells)
    middle = (places(met["start"]) + places(met["end"]) - result.measurement.window) // 2
    inside = (places(met["from_date"]) <= middle) & (middle <= places(met["to_date"]))
    backed = met[inside].drop_duplicates("run").set_index("run")
    significant = episodes.index.isin(backed.index)
    of_runs = episodes[["source", "target"]].join(pairs, on=["source", "target"])
    run_p = of_runs["p"].where(significant, 1)
    return pairs, episodes.assign(
        **{name: episodes[name].mask(significant, backed[name]) for name in ("from_date", "to_date")},
        p=run_p,
        family_p=run_p,
        significant=significant,
        verdict=of_runs["verdict"].where(significant, Verdict.NO_EVIDENCE.value),
    )


def _link_verdicts(result: Result, options: ChanceOptions, passed: pd.Series) -> pd.Series:
    """These methods look one step back, so without closing times no link can be told from the clock."""
    if result.settings.method.directed and options.null == "no-lead":
        known = result.prepared.clock.known[pair_positions(result.returns.shape[1])]
        verdicts = np.where(known, Verdict.LEAD.value, Verdict.LEAD_OR_CLOCK.value)
    else:
        verdicts = np.full(len(passed), Verdict.RELATED.value)
    return pd.Series(np.where(passed, verdicts, Verdict.NO_EVIDENCE.value), passed.index)


def judge_figures(table: pd.DataFrame, value: str, pairs: pd.DataFrame) -> pd.DataFrame:
    """Add ``significant`` and ``verdict`` to rows with a ``value``, ``low``, ``high`` and ``family_p``.

    A changing mix of links needs a link, so no figure is surer than the surest that passes in ``pairs``.
    """
    link_p = pairs["family_p"].where(_beats_chance(pairs), 1).min()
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


def judge_whole_sample(answers: pd.DataFrame, links: pd.DataFrame | None) -> pd.DataFrame:
    """``Result.whole_sample``, with a ``verdict`` if it has p-values.

    ``links`` holds the links' own ``verdict``: ``Leads.links`` or ``ChanceCheck.pairs``, if there is one.
    """
    if "p_value" not in answers:
        return answers
    p = answers["p_value"]
    cases = {WholeSampleVerdict.UNTESTABLE: p.isna()}
    if links is None:
        cases[WholeSampleVerdict.UNCHECKED] = p * len(p) < LEVEL
    else:
        passed = _beats_chance(links)
        cases[WholeSampleVerdict.AGREES] = passed & (p < LEVEL)
        cases[WholeSampleVerdict.MISSED] = passed
    cases[WholeSampleVerdict.UNCONFIRMED] = p < LEVEL
    return answers.assign(
        verdict=np.select(list(cases.values()), list(cases), WholeSampleVerdict.NO_EVIDENCE.value)
    )


def _beats_chance(links: pd.DataFrame) -> pd.Series:
    return links["verdict"].isin([verdict for verdict in Verdict if verdict.beats_chance])
