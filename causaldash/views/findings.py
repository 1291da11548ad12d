"""The findings in words: a few sentences that claim no more than the family-wise test supports."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causaldash.evidence.chance import ChanceCheck
from causaldash.evidence.verdicts import FigureVerdict
from causaldash.models.verdict import Verdict
from causaldash.pipeline.result import Result
from causaldash.views.words.terms import Pair, pattern_brief
from causaldash.views.words.verdicts import Tone
from causaldash.views.words.vocabulary import Words, percent

_MOST_LINK_SENTENCES = 3
_MOST_SENTENCES = 5
# A figure above chance's range, and below it; the easiest to picture come first.
_FIGURE_WORDS = {
    "modularity": ("The graph's clusters are more distinct", "The graph's clusters are less distinct"),
    "mean_self_loop": ("A mix of links tends to last longer", "A mix of links tends to pass sooner"),
    "nodes": ("The links combine in more ways", "The links combine in fewer ways"),
    "edges": ("The mix of links changes in more ways", "The mix of links changes in fewer ways"),
    "noise_clusters": ("The graph has more clusters", "The graph has fewer clusters"),
    "mean_direction": ("Links tend to hold or grow more", "Links tend to fade more"),
    "regimes": ("Links swap places in more ways", "Links swap places in fewer ways"),
    "rising_pathways": ("Links build up along more routes", "Links build up along fewer routes"),
    "falling_pathways": ("Links fade along more routes", "Links fade along fewer routes"),
}
_CAUTIONS = {
    "joint-shuffle": "This check shows only that the order of dates matters, not that one series leads.",
    "shuffle": "This check shows only that the series are related, not that one series leads another.",
}


@dataclass(frozen=True)
class Finding:
    text: str
    tone: Tone


def findings(result: Result, check: ChanceCheck | None) -> list[Finding]:
    """Three to five sentences, the most important first. Without a ``check``, three descriptions."""
    words = Words(result)
    if check is None:
        return [
            Finding(text, "description") for text in (f"{_busiest(words)}.", _latest(words), _scope(words))
        ]
    passed = words.distinct(check.links_with(Verdict.LEAD, Verdict.RELATED))
    if by_the_shift := check.links_with(Verdict.CLOCK):
        return _after_a_shift(words, check, passed, by_the_shift[0])
    graph = _graph_verdict(result, check)
    if not passed:
        return _without_links(words, check, graph)
    found = [
        Finding(_link_verdict(words, check, pair), "beats-chance") for pair in passed[:_MOST_LINK_SENTENCES]
    ]
    found += _other_links(words, passed)
    if found[-1].tone == graph.tone == "within-chance":
        found[-1] = Finding(f"{found[-1].text[:-1]}, nor for the graph's clusters.", "within-chance")
        return [*found, _caution(words, check), *_lately(words, check, passed[0])][:_MOST_SENTENCES]
    # Real links reshape the graph anyway, so its verdict is the first to go.
    return [*found, _caution(words, check), *_lately(words, check, passed[0]), graph][:_MOST_SENTENCES]


def skill_in_words(skill: pd.DataFrame) -> str:
    """One sentence on the table from ``forecast_skill``."""
    pattern, total = skill["skill"]["pattern"], skill["skill"]["total only"]
    if skill["forecasts"].iloc[0] < 100:
        return "There are too few windows to judge these forecasts."
    if pattern < 0.01:
        return "In the past, knowing the pattern did not help forecast the total of links."
    gain = (
        f"In the past, knowing the pattern cut the error in forecasting the total of links by {pattern:.0%}"
    )
    if pattern - total < 0.01:
        return f"{gain}, but knowing just the total did at least as well ({total:.0%})."
    return f"{gain}; knowing just the total cut it by {max(total, 0):.0%}."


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
        usual = round(len(measurement.pairs) * getattr(measurement.method, "significance", 0))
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
    frequent, ceiling = check.pairs["significant"][pair], check.pairs["high"][pair]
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


def _lately(words: Words, check: ChanceCheck, pair: Pair) -> list[Finding]:
    """Whether the strongest link still shows, which its overall share does not say."""
    measurement = words.result.measurement
    first = len(measurement.dates) * 9 // 10
    if not words.method.directed or check.options.null != "no-lead" or first == 0:
        return []
    share = measurement.links[first:, measurement.pairs.get_loc(pair)].mean()
    since = words.date(measurement.dates[first])
    return [
        Finding(f"Since {since}, {words.name(pair)} has shown in {percent(share)} of periods.", "description")
    ]


def _after_a_shift(words: Words, check: ChanceCheck, survivors: list[Pair], faked: Pair) -> list[Finding]:
    """A shift turns same-day moves into links into the later series, so those are no evidence of a lead."""
    later = faked[1]
    found = [
        Finding(_link_verdict(words, check, pair), "beats-chance")
        for pair in survivors[:_MOST_LINK_SENTENCES]
    ]
    none = f"With {later} counted later, no link out of it beats chance: these prices cannot tell who leads."
    made = (
        f"{words.name(faked)} shows {words.how_often(faked)}, but shifting {later} makes same-day moves "
        "look like that."
    )
    return [
        *(found or [Finding(none, "within-chance")]),
        Finding(made, "description"),
        _caution(words, check),
    ]


def _rival(words: Words, check: ChanceCheck) -> str:
    """Moving together is expected of surrogates that keep same-day correlation."""
    if check.options.null == "shuffle":
        return "shuffling"
    return "chance" if words.method.directed else "same-day correlation"


def _other_links(words: Words, passed: list[Pair]) -> list[Finding]:
    unnamed = passed[_MOST_LINK_SENTENCES:]
    failed = words.distinct([*passed, *words.result.measurement.pairs])[len(passed) :]
    rest = words.name(failed[0]) if len(failed) == 1 else f"the other {len(failed):,} {words.noun}s"
    if not unnamed:
        return [Finding(f"There is no evidence beyond chance for {rest}.", "within-chance")] if failed else []
    more = f"{len(unnamed):,} more {words.noun}s beat chance, such as {words.name(unnamed[0])}"
    if len(unnamed) == 1:
        more = f"{words.name(unnamed[0])} also beat chance"
    return [Finding(f"{more}; {rest} did not." if failed else f"{more}.", "beats-chance")]


def _graph_verdict(result: Result, check: ChanceCheck) -> Finding:
    metrics, motifs = (table[table["significant"]] for table in (check.metrics, check.motifs))
    for name, (above, below) in _FIGURE_WORDS.items():
        if name in metrics.index:
            said = above if metrics["verdict"][name] == FigureVerdict.ABOVE else below
            return Finding(f"{said} than chance explains.", "beats-chance")
    if len(motifs):
        share = percent(motifs["windows"].iloc[0] / len(result.dates))
        text = (
            f"One mix of links ({pattern_brief(result, motifs.index[0])}) held {share} of the time, "
            "beyond chance."
        )
        return Finding(text, "beats-chance")
    if not check.metrics["calibrated"].any():
        return Finding("A check by shuffling gives no verdict on the graph's clusters.", "description")
    return Finding("Chance alone could give a graph with clusters like these.", "within-chance")


def _without_links(words: Words, check: ChanceCheck, graph: Finding) -> list[Finding]:
    opening = "No single link beats chance" if graph.tone == "beats-chance" else "Nothing here beats chance"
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
        Finding(f"{opening}: {absent}.", "within-chance"),
        Finding(f"{busiest}.", "within-chance"),
        graph,
        Finding(caution, "description"),
    ]


def _caution(words: Words, check: ChanceCheck) -> Finding:
    by_null = _CAUTIONS.get(check.options.null) if words.method.directed else None
    return Finding(by_null or words.method.caveat, "description")
