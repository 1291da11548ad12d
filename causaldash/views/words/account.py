"""How a result was reached, in plain words: the settings, the handling of the data and the chance check."""

from typing import Any, NamedTuple

import pandas as pd

from causaldash.core.errors import Notice
from causaldash.core.phrases import counted, listed
from causaldash.evidence.chance import ChanceCheck
from causaldash.models.verdict import LEVEL, Verdict
from causaldash.pipeline.result import Result
from causaldash.prices.quality import inspect_prices
from causaldash.prices.tables import spell_date
from causaldash.prices.transforms import TRANSFORM_LABELS
from causaldash.views.words.closes import closing_times
from causaldash.views.words.terms import HEADLINES, spell_number, spell_range
from causaldash.views.words.verdicts import BADGES, Badge

_CHANCE_DATA = {
    "no-lead": "made to move like these series, but with none leading another",
    "joint-shuffle": "with the same dates in shuffled order",
    "shuffle": "with each series shuffled by itself, so that they are unrelated",
}


class HeadlineFigure(NamedTuple):
    label: str
    meaning: str
    value: str
    by_chance: str = ""
    """The range that chance gives; empty without a check."""
    badge: Badge | None = None


def scope(result: Result) -> str:
    first, last = (spell_date(date) for date in result.prepared.prices.index[[0, -1]])
    return (
        f"{result.returns.shape[1]} series, {first} to {last} · {result.settings.method.title} · "
        f"{counted(len(result.dates), 'window')} of {result.measurement.window:,} values"
    )


def how_sure(result: Result, check: ChanceCheck | None) -> str:
    if result.settings.judged_by_leads:
        sure = _against(
            f"All pairs, delays and dates were searched here, and in {result.leads.draws:,} sets of "
            f"artificial data {_CHANCE_DATA['no-lead']}.",
            result.leads.links["p"].where(result.leads.links["verdict"] != Verdict.CLOCK).min(),
            result.leads.draws,
        )
    elif check:
        sure = _against(
            f"The tests were run again on {check.options.draws:,} sets of artificial data "
            f"{_CHANCE_DATA[str(check.options.null)]}.",
            check.overall_p,
            check.options.draws,
        )
    else:
        return (
            "These findings have not been checked against chance. Links come and go even in random data, "
            "so read them as a description, not as evidence."
        )
    return f"{sure} {figure_guide(check)}" if check and check.metrics["significant"].any() else sure


def _against(reruns: str, p: float, draws: int) -> str:
    if pd.isna(p):
        return reruns
    if p > LEVEL:
        return f"{reruns} A link as strong as the best here turned up in about {p:.0%} of them."
    or_less = " or less" if p * draws < 1 else ""
    return (
        f"{reruns} However many links are tried, such data let one pass about 1 time in {1 / LEVEL:.0f}. "
        f"They match the strongest link here about 1 time in {1 / p:,.0f}{or_less}."
    )


def range_heading(check: ChanceCheck | None) -> str:
    """What heads the ranges beside the graph's figures."""
    return "Shuffled" if check and check.options.null != "no-lead" else "If constant"


def figure_guide(check: ChanceCheck) -> str:
    """What the range beside each of the graph's figures is, and what green means."""
    if check.options.null != "no-lead":
        return (
            "Each range holds 95% of the shuffled reruns. A shuffle also erases each series' own rhythm, "
            "which shapes any graph, so the figures get no verdict."
        )
    return (
        "The range beside each figure of the graph holds 95% of reruns that keep the links but hold them "
        "constant, so green means that the mix of links changes over time."
    )


def ungreen_guide(check: ChanceCheck) -> str:
    """Why figures outside their ranges are not green; empty if there are none."""
    metrics = check.metrics[~check.metrics["significant"]]
    outside = metrics[(metrics["observed"] < metrics["low"]) | (metrics["observed"] > metrics["high"])]
    return " ".join(
        f"{listed([HEADLINES[str(name)].label for name in names])}: {why[0].lower()}{why[1:]}"
        for verdict, names in outside[outside.index.isin(list(HEADLINES))].groupby("verdict").groups.items()
        for why in [BADGES[str(verdict)].why]
    )


def notice_text(notice: Notice) -> str:
    """For a file, which has no buttons to offer the remedies with."""
    remedies = "; ".join(remedy.label[0].lower() + remedy.label[1:] for remedy in notice.remedies)
    if not remedies:
        return notice.message
    return f"{notice.message}{'' if notice.message.endswith(':') else ' Worth trying:'} {remedies}."


def headline_figures(result: Result, check: ChanceCheck | None) -> dict[str, HeadlineFigure]:
    values, figures = result.structure.figures(), {}
    for name, (label, meaning, form) in HEADLINES.items():
        figure = figures[name] = HeadlineFigure(label, meaning, spell_number(values[name], form))
        if check is None or name not in check.metrics.index or values[name] is None:
            continue
        metric: Any = check.metrics.loc[name]
        figures[name] = figure._replace(
            by_chance=spell_range(metric["low"], metric["high"], form), badge=BADGES[metric["verdict"]]
        )
    return figures


def doubts(result: Result) -> list[str]:
    """Likely typing errors, stale stretches and the like in the prices that were used."""
    # The notices name the jumps.
    return [found.message for found in inspect_prices(result.prepared.as_dated) if found.kind != "jump"]


def data_handling(result: Result) -> list[str]:
    """What was done to the prices, in order."""
    prepared, options = result.prepared, result.settings.preparation
    unit = "date" if isinstance(prepared.dates, pd.DatetimeIndex) else "row"
    common, steps = int(prepared.present.all(axis=1).sum()), []
    steps += [f"{each.name} was made as {each.formula}." for each in options.derived]
    if options.start or options.end:
        steps.append(
            f"Only dates from {options.start or 'the start'} to {options.end or 'the end'} were used."
        )
    if options.skip_dates:
        skipped = listed([spell_date(pd.Timestamp(date)) for date in options.skip_dates])
        steps.append(f"These dates were left out: {skipped}.")
    if prepared.by_period:
        steps.append(prepared.by_period.message)
    if common == len(prepared.dates):
        steps.append(f"Every series has a value on all {counted(common, unit)}. Nothing was filled in.")
    else:
        steps.append(
            f"Of {counted(len(prepared.dates), unit)}, the {common:,} on which every series has a value were "
            "kept. Nothing was filled in."
        )
    if prepared.non_positive:
        steps.append(f"Then {listed(prepared.non_positive)} went too: a price of zero or less has no return.")
    steps += [
        f"{name} was counted {counted(abs(shift), unit)} {'later' if shift > 0 else 'earlier'}."
        for name, shift in (options.shifts or {}).items()
        if shift and name in prepared.transforms
    ]
    if options.sampling != "as-is":
        steps.append(f"The series were reduced to {options.sampling} values.")
    for transform in dict.fromkeys(prepared.transforms.values()):
        names = [name for name, used in prepared.transforms.items() if used == transform]
        series = "All series" if len(names) == len(prepared.transforms) else listed(names)
        steps.append(f"{series}: tested on {TRANSFORM_LABELS[transform].lower()}.")
    return [*steps, closing_times(prepared.clock)]
