"""What the page says of a selected pattern, step, group, pathway or period."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from causaldash.core.arrays import Ints
from causaldash.core.phrases import counted
from causaldash.core.ranking import largest
from causaldash.evidence.backing import Backing
from causaldash.evidence.firmness import Firmness
from causaldash.evidence.forecast import forecast_skill, now_and_next, steps_from
from causaldash.models.verdict import Verdict
from causaldash.network.profiles import longest_first
from causaldash.pipeline.result import Result
from causaldash.prices.tables import spell_date
from causaldash.views.graph.colouring import spell_share
from causaldash.views.graph.palette import group_colours
from causaldash.views.graph.selection import GROUP_KINDS, Lit, Selection
from causaldash.views.words.groups import (
    defining_sentences,
    group_accounts,
    link_evidence,
    main_dates,
    spell_length,
    usual_length,
)
from causaldash.views.words.terms import (
    MOST_SENTENCES,
    has_short_states,
    link_name,
    pattern_brief,
    pattern_label,
    pattern_name,
    pattern_sentences,
    spell_number,
    switches,
)
from causaldash.views.words.verdicts import Badge

_LISTED, _LISTED_STAYS = 5, 3
_PLURALS = {"cluster": "clusters", "regime": "regimes", "community": "communities"}
_LISTED_PATHWAYS = 20
# Beside "Could be chance", a bare "firm" would read as a second verdict.
_DATES_AT_OTHER_WINDOWS: dict[Firmness | None, str] = {
    firmness: f" ({firmness} dates)" for firmness in Firmness
}
_DATES_AT_OTHER_WINDOWS[None] = ""


class Choice(NamedTuple):
    label: str
    note: str
    selection: Selection
    colour: str = ""
    badge: Badge | None = None
    detail: str = ""


@dataclass(frozen=True)
class Story:
    title: str
    subtitle: str
    node: int | None = None
    """The pattern to draw."""
    sentences: list[str] = field(default_factory=list)
    facts: dict[str, str] = field(default_factory=dict)
    lists: dict[str, list[Choice]] = field(default_factory=dict)
    footnote: str = ""
    earlier: int | None = None
    """For a step, the pattern that it left."""
    window: int | None = None
    """If it is of one date. The evidence is then that date's, not the pattern's."""


def now_story(backing: Backing, kind: str) -> Story:
    """The latest pattern, and the groups of a ``kind`` that fill most of the time."""
    result = backing.result
    largest_groups = longest_first(result.structure.profiles(kind))[:_LISTED]
    outlook = now_and_next(result)
    return Story(
        f"Now: {pattern_name(result, outlook.node)}",
        f"{counted(outlook.windows, 'window')} so far: {_span(result, np.arange(-outlook.windows, 0))}",
        outlook.node,
        _pattern_sentences(backing, outlook.node, len(result.dates) - 1),
        lists={
            f"The largest {_PLURALS[kind]}": _group_choices(backing, kind, largest_groups),
            "What followed this pattern in the past": _successors(result, outlook.node),
        },
        window=len(result.dates) - 1,
        footnote=f"In any one window, a link can be chance. {skill_in_words(forecast_skill(result))}",
    )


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


def tell(backing: Backing, selection: Selection, lit: Lit) -> Story:
    result = backing.result
    if lit.node is None:
        return pathways_story(result, selection.kind)
    if selection.kind == "edge":
        return _step_story(result, selection.ids[-2], selection.ids[-1], int(lit.edges.argmax()))
    if selection.kind == "pathway":
        return _pathway_story(result, selection, lit)
    if selection.kind in GROUP_KINDS:
        return _group_story(backing, selection.kind, selection.ids[0], lit)
    if selection.kind == "period":
        return _period_story(backing, lit, lit.node)
    return _pattern_story(backing, lit.node, selection.ids[0] if selection.kind == "date" else None)


def _pattern_story(backing: Backing, node: int, window: int | None) -> Story:
    result = backing.result
    prefix = "" if window is None else f"{spell_date(result.dates[window])}: "
    structure, windows = result.structure, np.flatnonzero(result.network.sequence == node)
    memberships = {"cluster": structure.clusters.of_node[node], "regime": structure.regimes.of_node[node]}
    return Story(
        prefix + pattern_name(result, node),
        _time_spent(result, len(windows)),
        node,
        _pattern_sentences(backing, node, window),
        {
            "Seen": _span(result, windows),
            "Chance that it stays (Ω loop)": spell_number(structure.self_loop[node], ".0%"),
            "Direction (Ω directed)": spell_number(structure.direction[node], "+.2f"),
        },
        {
            "What came next": _successors(result, node),
            **{
                f"Its {kind}": _group_choices(backing, kind, [int(number)])
                for kind, number in memberships.items()
                if number >= 0
            },
        },
        window=window,
    )


def _step_story(result: Result, earlier: int, later: int, edge: int) -> Story:
    network, changes = result.network, switches(result, earlier, later)
    share = network.frequency[edge] / network.leaving[earlier]
    ends = [
        Choice(
            pattern_name(result, node), pattern_label(result, node, 1), Selection(kind="node", ids=(node,))
        )
        for node in dict.fromkeys((earlier, later))
    ]
    if earlier != later and ((network.source == later) & (network.target == earlier)).any():
        ends.append(Choice("The step back", "", Selection(kind="edge", ids=(later, earlier))))
    return Story(
        f"{pattern_name(result, earlier)} → {pattern_name(result, later)}",
        f"{share:.0%} of the steps out of {pattern_name(result, earlier)}",
        later,
        changes[:12] + [f"and {len(changes) - 12:,} more"] * (len(changes) > 12) or ["No link switches"],
        {
            "Times it happened (f)": f"{network.frequency[edge]:,}",
            "Links that switch (α)": f"{network.alpha[edge]:,}",
            "Change in the total (β)": spell_number(network.beta[edge], "+d"),
        },
        {"Go to": ends},
        earlier=earlier,
    )


def _pattern_sentences(backing: Backing, node: int, window: int | None = None) -> list[str]:
    """Each link that is on, with what the evidence says of it."""
    result = backing.result
    sentences = pattern_sentences(result, node)
    verdicts = backing.node_verdicts.get(node, {}) if window is None else backing.window_verdicts(window)
    if not backing.known or has_short_states(result):
        return sentences
    for line, (pair, symbol) in enumerate(result.stated(node)[:MOST_SENTENCES]):
        if symbol.level:
            place = result.pairs.index(pair)
            evidence = link_evidence(backing, place, verdicts.get(place, Verdict.NO_EVIDENCE))
            sentences[line] = f"{link_name(pair)}: {evidence}"
    return sentences


def _group_choices(backing: Backing, kind: str, numbers: list[int]) -> list[Choice]:
    accounts, colours = group_accounts(backing, kind), group_colours(backing.result, kind)
    return [
        Choice(
            account.name,
            spell_share(account.share),
            Selection(kind=kind, ids=(number,)),
            colours[number],
            account.trust,
            f"{main_dates(backing.result, account.profile)}{_DATES_AT_OTHER_WINDOWS[account.firmness]}",
        )
        for number, account in ((number, accounts[number]) for number in numbers)
    ]


def _group_story(backing: Backing, kind: str, number: int, lit: Lit) -> Story:
    result, account = backing.result, group_accounts(backing, kind)[number]
    profile, windows = account.profile, np.flatnonzero(lit.windows)
    facts = {
        **({"Evidence": account.trust.label} if account.trust else {}),
        "Mostly seen": main_dates(result, profile),
        "Usual stay": f"{usual_length(result, profile)}, {counted(len(profile.starts), 'time')}",
    }
    if backing.nearby and account.firmness:
        sizes = ", ".join(map(str, backing.nearby.networks))
        facts[f"Windows {sizes}"] = f"{account.firmness}, {account.overlap:.0%} alike"
    facts["Patterns"] = f"{len(profile.nodes):,}"
    if kind == "cluster" and len(profile.nodes) > 1:
        facts["Members differ by up to"] = counted(result.clusters["diameter"].iloc[number], "link")
    ends = np.column_stack([profile.starts, profile.starts + profile.lengths - 1])
    stays = [
        Choice(
            _span(result, ends[stay]),
            spell_length(result, profile.lengths[stay]),
            Selection(kind="period", ids=ends[stay].tolist()),
        )
        for stay in largest(profile.lengths, _LISTED_STAYS)
    ]
    return Story(
        account.name,
        f"{kind.capitalize()} {number}: {_time_spent(result, len(windows))}",
        profile.main_node,
        defining_sentences(backing, profile),
        facts,
        {"Longest stays": stays, "Commonest patterns": _commonest(result, windows)},
    )


def _period_story(backing: Backing, lit: Lit, main: int) -> Story:
    result, windows = backing.result, np.flatnonzero(lit.windows)
    return Story(
        _span(result, windows),
        _time_spent(result, len(windows)),
        main,
        ["Its commonest pattern:", *_pattern_sentences(backing, main)],
        {"Patterns": f"{lit.nodes.sum():,}"},
        {"Commonest patterns": _commonest(result, windows)},
    )


def _commonest(result: Result, windows: Ints) -> list[Choice]:
    visits = np.bincount(result.network.sequence[windows])
    return [
        Choice(
            pattern_brief(result, node),
            f"{visits[node] / len(windows):.0%}",
            Selection(kind="node", ids=(node,)),
        )
        for node in largest(visits, _LISTED).tolist()
        if visits[node]
    ]


def pathways_story(result: Result, *directions: str) -> Story:
    found = {direction: getattr(result.structure, direction) for direction in directions}
    lists = {
        f"Strongest {direction}, with their rarest step": [
            Choice(" → ".join(map(str, nodes)), f"{weakest:,}×", Selection(kind="pathway", ids=nodes))
            for nodes, weakest in pathways.strongest(_LISTED_PATHWAYS // len(found))
        ]
        for direction, pathways in found.items()
    }
    return Story(
        " and ".join(f"{spell_number(pathways.count)} {name}" for name, pathways in found.items())
        + " pathways",
        "Repeated routes along which links keep being gained (rising) or lost (falling)",
        sentences=[] if any(lists.values()) else ["Lower Pathway repeats or Pathway length to find some."],
        lists=lists,
    )


def _pathway_story(result: Result, selection: Selection, lit: Lit) -> Story:
    nodes, totals = selection.ids, result.network.totals
    step, direction = (
        min(selection.step, len(nodes) - 1),
        "rising" if totals[nodes[-1]] > totals[nodes[0]] else "falling",
    )
    steps = [
        Choice(
            f"{place + 1}. {pattern_brief(result, node)}",
            "◀" * (place == step),
            selection.changed({"step": place}),
        )
        for place, node in enumerate(nodes)
    ]
    return Story(
        f"A {direction} pathway: {step + 1} of {len(nodes)}",
        f"Each of its steps happened at least {counted(result.network.frequency[lit.edges].min(), 'time')}",
        nodes[step],
        pattern_sentences(result, nodes[step]),
        lists={
            "Step through it": steps,
            "Go to": [Choice(f"All {direction} pathways", "", Selection(kind=direction))],
        },
        earlier=nodes[step - 1] if step else None,
    )


def _successors(result: Result, node: int) -> list[Choice]:
    network = result.network
    edges = steps_from(network, node)[:_LISTED]
    return [
        Choice(
            "It stayed" if later == node else pattern_brief(result, later),
            f"{count:,} of {network.leaving[node]:,}",
            Selection(kind="edge", ids=(node, later)),
        )
        for later, count in zip(network.target[edges].tolist(), network.frequency[edges], strict=True)
    ]


def _time_spent(result: Result, windows: int) -> str:
    return f"{counted(windows, 'window')}, {windows / len(result.dates):.1%} of the time"


def _span(result: Result, windows: Ints) -> str:
    return " to ".join(dict.fromkeys(spell_date(result.dates[window]) for window in windows[[0, -1]]))
