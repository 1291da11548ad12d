"""Pathways: repeated steps along which the total keeps rising, or keeps falling.

Their number can be astronomical, so they are counted and marked by dynamic programming, and only
the strongest are listed.
"""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from causaldash.core.arrays import Flags
from causaldash.core.cached import cached_property
from causaldash.network.thresholds import Thresholds
from causaldash.network.transitions import Network

RISING, FALLING = 1, -1


class Pathway(NamedTuple):
    nodes: tuple[int, ...]
    weakest: int
    """The frequency of its rarest step."""


class _Step(NamedTuple):
    source: int
    target: int
    frequency: int
    edge: int


@dataclass(frozen=True, eq=False)
class Pathways:
    """All the pathways of one direction."""

    network: Network
    steps: list[_Step]
    """The kept edges, each after all that lead to it."""
    starts: frozenset[int]
    ends: frozenset[int]
    min_length: int

    @cached_property
    def count(self) -> int:
        # ways[node][k]: paths from a start with k + 1 nodes; the last place takes all longer ones too.
        ways: dict[int, list[int]] = defaultdict(lambda: [0] * self.min_length)
        for start in self.starts:
            ways[start][0] = 1
        for source, target, _, _ in self.steps:
            before, after = ways[source], ways[target]
            for place in range(1, self.min_length):
                after[place] += before[place - 1]
            after[-1] += before[-1]
        return sum(ways[end][-1] for end in self.ends)

    @cached_property
    def on_edge(self) -> Flags:
        """Whether each edge of the network lies on a pathway."""
        before = _longest(self.starts, [(step.source, step.target) for step in self.steps])
        after = self._longest_to_an_end(self.steps)
        marked = np.zeros(len(self.network.source), bool)
        for source, target, _, edge in self.steps:
            marked[edge] = (
                source in before and target in after and before[source] + after[target] >= self.min_length
            )
        return marked

    @cached_property
    def on_node(self) -> Flags:
        marked = np.zeros(self.network.node_count, bool)
        marked[self.network.source[self.on_edge]] = marked[self.network.target[self.on_edge]] = True
        return marked

    def strongest(self, most: int) -> list[Pathway]:
        """By weakest frequency, then length, both descending."""
        useful = [step for step in self.steps if self.on_edge[step.edge]]
        found: dict[tuple[int, ...], int] = {}
        for weakest in sorted({step.frequency for step in useful}, reverse=True):
            for nodes in self._longest_first([step for step in useful if step.frequency >= weakest]):
                found.setdefault(nodes, weakest)
                if len(found) == most:
                    return [Pathway(*entry) for entry in found.items()]
        return [Pathway(*entry) for entry in found.items()]

    def _longest_to_an_end(self, steps: list[_Step]) -> dict[int, int]:
        return _longest(self.ends, [(step.target, step.source) for step in reversed(steps)])

    def _longest_first(self, steps: list[_Step]) -> Iterator[tuple[int, ...]]:
        """Best-first search that knows each node's longest completion, so it never wanders."""
        remaining = self._longest_to_an_end(steps)
        successors = defaultdict(list)
        for step in steps:
            if step.target in remaining:
                successors[step.source].append(step.target)
        queue: list[tuple[int, tuple[int, ...]]] = sorted(
            (-remaining[start], (start,)) for start in self.starts if start in remaining
        )
        while queue and -queue[0][0] >= self.min_length:
            _, nodes = heapq.heappop(queue)
            if nodes[-1] in self.ends:
                yield nodes
            for node in successors[nodes[-1]]:
                heapq.heappush(queue, (-len(nodes) - remaining[node], (*nodes, node)))


def find_pathways(network: Network, sign: int, thresholds: Thresholds) -> Pathways:
    signed = network.beta * sign > 0
    kept = np.flatnonzero(signed & (network.frequency >= thresholds.path_min_freq))
    kept = kept[np.argsort(sign * network.totals[network.source[kept]], kind="stable")]
    source, target = network.source[kept].tolist(), network.target[kept].tolist()
    judged = kept if thresholds.path_ends == "kept" else signed
    return Pathways(
        network,
        list(map(_Step, source, target, network.frequency[kept].tolist(), kept.tolist())),
        starts=frozenset(source).difference(network.target[judged].tolist()),
        ends=frozenset(target).difference(network.source[judged].tolist()),
        min_length=thresholds.path_min_len,
    )


def _longest(origins: frozenset[int], arcs: list[tuple[int, int]]) -> dict[int, int]:
    """The most nodes on a path from an origin to each node it reaches; ``arcs`` are in topological order."""
    lengths = dict.fromkeys(origins, 1)
    for tail, head in arcs:
        if tail in lengths:
            lengths[head] = max(lengths.get(head, 0), lengths[tail] + 1)
    return lengths
