"""Clusters, regimes and eras, called by the links that define them. Only a proven lead "leads"."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from causaldash.core.phrases import counted
from causaldash.core.ranking import largest
from causaldash.evidence.backing import Backing, Era
from causaldash.models.verdict import Verdict
from causaldash.network.profiles import Profile, longest_first
from causaldash.pipeline.result import Result
from causaldash.views.words.terms import Pair, has_short_states, link_name, pattern_name, short_pair

NO_LINKS = "No links"
_LONGEST = 60
_LEADS, _ARROW = "leads", "→"


class _Clause(NamedTuple):
    sources: list[str]
    verb: str
    targets: list[str]

    def spelled(self, brief: bool) -> str:
        sources, targets = (
            f"{len(names)} series" if brief and len(names) > 2 else ", ".join(names)
            for names in (self.sources, self.targets)
        )
        if self.verb == _ARROW:
            return link_name((sources, targets))
        return f"{sources} {'lead' if self.verb == _LEADS and len(self.sources) > 1 else self.verb} {targets}"


def group_names(backing: Backing, kind: str, longest: int = _LONGEST) -> list[str]:
    """By number. No two are alike, and each is about ``longest`` characters at most."""
    result, profiles = backing.result, backing.result.structure.profiles(kind)
    names, taken = [""] * len(profiles), set()
    for number in longest_first(profiles):
        name = _name(backing, profiles[number], longest)
        if name in taken and not has_short_states(result):
            name = _with_next_link(result, profiles[number], name, longest)
        names[number] = f"{name} ({kind} {number})" if name in taken else name
        taken.add(names[number])
    return names


def era_name(result: Result, era: Era, longest: int = _LONGEST) -> str:
    verbs = {pair: _LEADS if verdict == Verdict.LEAD else _ARROW for pair, verdict in era.links.items()}
    wordings = (
        [_phrase(result, verbs, longest), _phrase(result, dict.fromkeys(verbs, _ARROW), longest)]
        if verbs
        else ["No lead found"]
    )
    briefest = counted(len(verbs), "link") if verbs else "None"
    return next((name for name in wordings if len(name) <= longest), briefest)


def pattern_phrase(result: Result, node: int, longest: int) -> str:
    """A pattern's links, as in a group's name."""
    method = result.settings.method
    verbs: dict[Pair, str] = {}
    for pair, symbol in result.stated(node):
        if symbol.level and (method.directed or pair[::-1] not in verbs):
            verbs[pair] = _ARROW if symbol.kind == "link" else symbol.kind
    return _phrase(result, verbs, longest) or ("Untestable" if result.stated(node) else NO_LINKS)


def _link_verbs(result: Result, profile: Profile) -> dict[Pair, str]:
    """What stands between the names of each defining link, whatever the evidence."""
    method, network = result.settings.method, result.network
    kinds = list(dict.fromkeys(symbol.kind for symbol in method.alphabet))
    patterns, visits = (
        network.patterns[profile.nodes][:, list(profile.defining)],
        network.visits[profile.nodes],
    )
    is_kind = np.array([[bool(one.level) and one.kind == kind for one in method.alphabet] for kind in kinds])
    commonest = np.argmax([visits @ of_symbol[patterns] for of_symbol in is_kind], axis=0).tolist()
    verbs: dict[Pair, str] = {}
    for place, number in zip(profile.defining, commonest, strict=True):
        pair, kind = result.pairs[place], kinds[number]
        verb = _ARROW if kind == "link" else kind
        if method.directed or verbs.get(pair[::-1]) != verb:
            verbs[pair] = verb
    return verbs


def _name(backing: Backing, profile: Profile, longest: int) -> str:
    result = backing.result
    verbs = _link_verbs(result, profile)
    for place in profile.defining:
        if backing.link_verdict(place, profile.nodes) == Verdict.LEAD:
            verbs[result.pairs[place]] = _LEADS
    if profile.alternating:
        name = _fitting(
            [_clauses({short_pair(result, pair): verb})[0] for pair, verb in verbs.items()], " or ", longest
        )
    else:
        unlinked = profile.nodes[result.network.totals[profile.nodes] == 0]
        name = _phrase(result, verbs, longest) or pattern_phrase(
            result, unlinked[result.network.visits[unlinked].argmax()], longest
        )
    # Here clusters differ by strength, which only the state shows.
    return f"{pattern_name(result, profile.main_node)}: {name}" if has_short_states(result) else name


def _with_next_link(result: Result, profile: Profile, name: str, longest: int) -> str:
    shares = profile.link_shares.copy()
    shares[list(profile.defining)] = 0
    fuller = f"{name}, at times {link_name(short_pair(result, result.pairs[largest(shares, 1)[0]]))}"
    return fuller if shares.any() and len(fuller) <= longest else name


def _phrase(result: Result, verbs: Mapping[Pair, str], longest: int) -> str:
    return _fitting(_clauses({short_pair(result, pair): verb for pair, verb in verbs.items()}), "; ", longest)


def _clauses(verbs: Mapping[Pair, str]) -> list[_Clause]:
    """Links that share a target, or else a source, are said together. Leads come first."""

    def gathered(end: int) -> Iterable[_Clause]:
        others: dict[tuple[str, str], list[str]] = {}
        for pair, verb in verbs.items():
            others.setdefault((pair[end], verb), []).append(pair[1 - end])
        for (name, verb), names in others.items():
            yield _Clause(names, verb, [name]) if end else _Clause([name], verb, names)

    fewest = min((list(gathered(end)) for end in (1, 0)), key=len)
    return sorted(fewest, key=lambda clause: (clause.verb != _LEADS, -_link_count([clause])))


def _fitting(clauses: list[_Clause], between: str, longest: int) -> str:
    """As many clauses as fit, and a count of the other links."""
    text = ""
    for kept in range(min(len(clauses), 4), 0, -1):
        rest = f" +{counted(_link_count(clauses[kept:]), 'link')}" if clauses[kept:] else ""
        for brief in (False, True):
            text = between.join(clause.spelled(brief) for clause in clauses[:kept]) + rest
            if len(text) <= longest:
                return text
    return text


def _link_count(clauses: list[_Clause]) -> int:
    return sum(len(clause.sources) * len(clause.targets) for clause in clauses)
