"""Findings from the windows: for the methods that the leads do not judge, and while a verdict is awaited."""

from typing import Any

import numpy as np

from causaldash.evidence.chance import ChanceCheck
from causaldash.models.verdict import Verdict
from causaldash.pipeline.result import Result
from causaldash.views.words.finding import Finding, closing_time_question
from causaldash.views.words.terms import Pair
from causaldash.views.words.units import step_name
from causaldash.views.words.vocabulary import Words, percent

_MOST_LINK_SENTENCES = 3
_CAUTIONS = {
    "joint-shuffle": "This check shows only that the order of dates matters, not that one series leads.",
    "shuffle": "This check shows only that the series are related, not that one series leads another.",
}


def descriptions(result: Result) -> list[Finding]:
    """Three sentences that claim nothing."""
    words = Words(result)
    return [Finding(text, "description") for text in (f"{_busiest(words)}.", _latest(words), _scope(words))]


def window_findings(result: Result, check: ChanceCheck) -> list[Finding]:
    words = Words(result)
    passed, undecided = (
        words.distinct(check.links_with(Verdict.LEAD, Verdict.RELATED)),
        check.links_with(Verdict.LEAD_OR_CLOCK),
    )
    if not passed and not undecided:
        return _without_links(words, check)
    found = [
        Finding(_link_verdict(words, check, pair), "beats-chance") for pair in passed[:_MOST_LINK_SENTENCES]
    ]
    if undecided:
        claim, step = _link_verdict(words, check, undecided[0]), step_name(words.result.returns.index)
        found.append(closing_time_question(claim, undecided, step))
    found += _other_links(words, passed, undecided)
    return [*found, _caution(words, check), *(_changing_mix(check) if passed else [])]


def _busiest(words: Words) -> str:
    links = words.result.links
    if links["untestable"].min() == 1:
        return "No pair could be tested: the series hardly move, or move as one"
    if not links["share"].any():
        return f"No link showed in any of the {words.periods}"
    pair: Any = links["share"].idxmax()
    if words.method.directed:
        return f"The most frequent link, {words.name(pair)}, showed {words.how_often(pair)}"
    return f"{words.claim(pair)} {words.how_often(pair)}"


def _latest(words: Words) -> str:
    measurement = words.result.measurement
    on = words.distinct(measurement.pairs[measurement.links[-1]])
    opening = f"In the latest period, to {words.date(words.days[-1])},"
    if words.method.directed:
        which = f": {words.name(on[0])}" if len(on) == 1 else ""
        method = measurement.method
        # Noise has steady links on about half as often as the level.
        rate = getattr(method, "significance", 0) / (2 if getattr(method, "steady", False) else 1)
        usual = round(len(measurement.pairs) * rate)
        which = f"; chance gives about {usual:,}" if usual > 1 and not which else which
        return (
            f"{opening} {len(on) or 'none'} of the {len(measurement.pairs):,} possible links showed{which}."
        )
    if len(on) == 1:
        return f"{opening} {words.claim(on[0], slice(-1, None))}."
    return f"{opening} {len(on) or 'no'} pairs {words.method.verb} each other."


def _scope(words: Words) -> str:
    if not words.method.directed:
        return words.method.caveat
    span = f"from {words.date(words.days[0])} to {words.date(words.days[-1])}"
    return f"This covers {words.result.returns.shape[1]} series {span}."


def _link_verdict(words: Words, check: ChanceCheck, pair: Pair) -> str:
    measurement, episodes = words.result.measurement, check.episodes
    ceiling = check.pairs["high"][pair]
    frequent = check.pairs["share"][pair] > ceiling
    episodes = episodes[
        episodes["significant"] & (episodes["source"] == pair[0]) & (episodes["target"] == pair[1])
    ]

    def claim(windows: slice = slice(None)) -> str:
        # Only beating "no-lead" shows a lead.
        if words.method.directed and check.verdict(pair) == Verdict.RELATED:
            return f"{pair[0]} was linked to {pair[1]}"
        return words.claim(pair, windows)

    rival = _rival(words, check)
    overall = f"{claim()} {words.how_often(pair)} ({rival} rarely tops {percent(ceiling)})"
    if not check.pairs["changed"][pair]:
        steady = overall if frequent else f"{claim()} in a longer run of {words.periods} than {rival} gives"
        return f"{steady}, with no sign that this changed."
    if episodes.empty:
        return f"{overall}."

    longest = episodes.iloc[0]
    spell = episodes[
        (episodes["from_date"] <= longest["to_date"]) & (episodes["to_date"] >= longest["from_date"])
    ]
    when = words.between(spell["from_date"].min(), spell["to_date"].max())
    inside = measurement.dates.slice_indexer(spell["start"].min(), spell["end"].max())
    elsewhere = np.delete(measurement.links[:, measurement.pairs.get_loc(pair)], inside)
    # Dates tell the whole story only if the link is no more than ordinary at other times.
    recurs = len(spell) < len(episodes)
    if frequent and when == "throughout":
        return f"{overall}."
    if frequent and (recurs or elsewhere.sum() > 1.5 * ceiling * len(elsewhere)):
        return f"{overall}, most steadily {when}."
    odds = max(count for count in (20, 50, 100, 1000) if longest["family_p"] <= 1 / count)
    again = " and at other times" if recurs else ""
    return f"{claim(inside)} {when}{again}; {rival} does that at most 1 time in {odds:,}."


def _rival(words: Words, check: ChanceCheck) -> str:
    """Moving together is expected of surrogates that keep same-day correlation."""
    if check.options.null == "shuffle":
        return "shuffling"
    return "chance" if words.method.directed else "same-day correlation"


def _other_links(words: Words, passed: list[Pair], undecided: list[Pair]) -> list[Finding]:
    unnamed = passed[_MOST_LINK_SENTENCES:]
    failed = words.distinct([*passed, *undecided, *words.result.measurement.pairs])[len(passed + undecided) :]
    rest = words.name(failed[0]) if len(failed) == 1 else f"the other {len(failed):,} {words.noun}s"
    if not unnamed:
        return [Finding(f"There is no evidence beyond chance for {rest}.", "within-chance")] if failed else []
    more = f"{len(unnamed):,} more {words.noun}s beat chance, such as {words.name(unnamed[0])}"
    if len(unnamed) == 1:
        more = f"{words.name(unnamed[0])} also beat chance"
    return [Finding(f"{more}; {rest} did not." if failed else f"{more}.", "beats-chance")]


def _changing_mix(check: ChanceCheck) -> list[Finding]:
    if not (check.metrics["significant"].any() or check.motifs["significant"].any()):
        return []
    return [
        Finding("The mix of links changes over time, more than constant links would give.", "beats-chance")
    ]


def _without_links(words: Words, check: ChanceCheck) -> list[Finding]:
    rival, busiest = _rival(words, check), _busiest(words)
    if check.pairs["share"].any():
        busiest += f"; {rival} alone can give {percent(check.pairs['high'].iloc[0])}"
    if words.method.directed:
        absent = f"there is no evidence that one series {words.method.verb} another"
        caution = "A weak or brief link could still go unseen with this window and method."
    else:
        absent, caution = (
            f"no pair {words.method.verb} each other more than {rival} explains",
            words.method.caveat,
        )
    return [
        Finding(f"Nothing here beats chance: {absent}.", "within-chance"),
        Finding(f"{busiest}.", "within-chance"),
        Finding(caution, "description"),
    ]


def _caution(words: Words, check: ChanceCheck) -> Finding:
    by_null = _CAUTIONS.get(check.options.null) if words.method.directed else None
    return Finding(by_null or words.method.caveat, "description")
