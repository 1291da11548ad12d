"""What the evidence says of the graph: which links it backs on which dates, and how firm a group is."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.evidence.chance import ChanceCheck
from causaldash.evidence.doubts import as_shown
from causaldash.evidence.firmness import Nearby, group_overlaps
from causaldash.models.leads import Leads
from causaldash.models.verdict import Verdict
from causaldash.pipeline.result import Result

_USUAL_WINDOWS = (60, 120, 250)
_MOSTLY_MISSED = 0.4

Spell = tuple[Any, Any]
"""Its first and last date."""


class Era(NamedTuple):
    first: Any
    last: Any
    links: dict[tuple[str, str], Verdict]
    windows: Flags
    """Those that end in it."""
    centred: Flags
    """Those whose middle is in it."""


class Cover(NamedTuple):
    """Of a link with evidence."""

    verdict: Verdict
    windows: Flags
    """Those that overlap one of its spells."""
    visits: Ints
    """How many of them show each node."""


class TooShort(NamedTuple):
    place: int
    """Of the link that the windows show best."""
    share: float
    """Of the windows in its spells, those that have it on."""
    window: int
    """A size to try."""


@dataclass(frozen=True, eq=False)
class Backing:
    """Each part may be missing, as while it is computed. Then nothing is claimed, for or against."""

    result: Result
    leads: Leads | None = None
    check: ChanceCheck | None = None
    nearby: Nearby | None = None
    _overlaps: dict[str, Floats] = field(default_factory=dict)

    @cached_property
    def _verdicts(self) -> NDArray[Any] | None:
        if not self.result.settings.judged_by_leads:
            return self.check.pairs["verdict"].to_numpy() if self.check else None
        if not self.leads:
            return None
        # The windows have left out what the clock explains, so it backs nothing that they show.
        verdicts = as_shown(self.leads.links, self.leads)["verdict"].to_numpy()
        return np.where(verdicts == Verdict.CLOCK.value, Verdict.NO_EVIDENCE.value, verdicts)

    @property
    def known(self) -> bool:
        return self._verdicts is not None

    @cached_property
    def _spells(self) -> dict[tuple[str, str], list[Spell]]:
        found: dict[tuple[str, str], list[Spell]] = {}
        if self.leads:
            columns = (self.leads.spells[name] for name in ("source", "target", "from_date", "to_date"))
            for source, target, first, last in zip(*columns, strict=True):
                found.setdefault((source, target), []).append((first, last))
        return found

    def spells(self, place: int) -> list[Spell]:
        """Of the link at a place in the pattern; none if its verdict holds for all dates alike."""
        return self._spells.get(self.result.pairs[place], [])

    @cached_property
    def covers(self) -> dict[int, Cover]:
        """By place in the pattern."""
        if self._verdicts is None:
            return {}
        result, covered = self.result, {}
        network, verdicts = result.network, self._verdicts[result.focus]
        firsts = result.returns.index[: len(result.dates) * result.settings.step : result.settings.step]
        for place in np.flatnonzero(verdicts != Verdict.NO_EVIDENCE).tolist():
            spells = self.spells(place)
            inside = np.full(len(firsts), not spells)
            for first, last in spells:
                inside[result.dates.searchsorted(first) : firsts.searchsorted(last, "right")] = True
            visits = np.bincount(network.sequence[inside], minlength=network.node_count)
            covered[place] = Cover(Verdict(verdicts[place]), inside, visits)
        return covered

    def link_verdict(self, place: int, nodes: Ints) -> Verdict:
        """A link keeps its verdict among ``nodes`` if most of their windows with it on overlap a spell."""
        if place not in self.covers:
            return Verdict.NO_EVIDENCE
        network, (verdict, _, covered) = self.result.network, self.covers[place]
        showing = nodes[network.levels[network.patterns[nodes, place]] > 0]
        return verdict if 2 * covered[showing].sum() > network.visits[showing].sum() else Verdict.NO_EVIDENCE

    def link_verdicts(self, places: Iterable[int], nodes: Ints) -> list[Verdict]:
        return [self.link_verdict(place, nodes) for place in places]

    def window_verdicts(self, window: int) -> dict[int, Verdict]:
        """By place, for the links with evidence on that window's dates."""
        return {place: cover.verdict for place, cover in self.covers.items() if cover.windows[window]}

    @cached_property
    def node_verdicts(self) -> dict[int, dict[int, Verdict]]:
        """``link_verdict`` by node and place, for the links that are on and have evidence."""
        network = self.result.network
        found: dict[int, dict[int, Verdict]] = {}
        for place, (verdict, _, covered) in self.covers.items():
            backed = (network.levels[network.patterns[:, place]] > 0) & (2 * covered > network.visits)
            for node in np.flatnonzero(backed).tolist():
                found.setdefault(node, {})[place] = verdict
        return found

    @cached_property
    def doubtful(self) -> Flags:
        """The nodes that have links, all of which could be chance."""
        doubtful = (self.result.network.totals > 0) & self.known
        doubtful[list(self.node_verdicts)] = False
        return doubtful

    @cached_property
    def eras(self) -> list[Era]:
        """Those in which a window ends."""
        if not self.leads:
            return []
        dates, eras = self.result.dates, self.leads.eras
        verdicts = {pair: self.leads.verdict(pair) for pair in self._spells}
        measured = self.result.measurement
        middles = self.result.returns.index[measured.window // 2 :: measured.step][: len(dates)]
        return [
            Era(
                first,
                last,
                {pair: verdicts[pair] for pair in links},
                windows,
                (middles >= first) & (middles <= last),
            )
            for first, last, links in zip(eras["from_date"], eras["to_date"], eras["links"], strict=True)
            if (windows := (dates >= first) & (dates <= last)).any()
        ]

    def overlaps(self, kind: str) -> Floats | None:
        """Each group's ``group_overlaps``."""
        if not self.nearby or not self.nearby.networks:
            return None
        if kind not in self._overlaps:
            self._overlaps[kind] = group_overlaps(self.result, self.nearby, kind)
        return self._overlaps[kind]

    @cached_property
    def too_short(self) -> TooShort | None:
        """If the windows mostly miss every link that has evidence, and much longer ones fit its dates."""
        network, step, found = self.result.network, self.result.settings.step, []
        for place, (_, _, visits) in self.covers.items() if self.leads else ():
            on = network.levels[network.patterns[:, place]] > 0
            if covered := int(visits.sum()):
                found.append((visits[on].sum() / covered, covered * step, place))
        share, values, place = max(found, default=(1, 0, 0))
        room = min(values / 3, len(self.result.returns) / 10)
        longer = [size for size in _USUAL_WINDOWS if 2 * self.result.measurement.window <= size <= room]
        return TooShort(place, share, longer[-1]) if share < _MOSTLY_MISSED and longer else None
