"""The transition network: a node for each distinct pattern, an edge for each step between windows."""

from dataclasses import dataclass

import numpy as np

from causaldash.core.arrays import Codes, Flags, Ints
from causaldash.core.cached import cached_property
from causaldash.runtime.compiled import kernel


@dataclass(frozen=True, eq=False)
class Network:
    """Nodes are numbered by first appearance; edges are sorted by source, then target."""

    patterns: Codes
    """(nodes, pairs) symbols."""
    totals: Ints
    """Each node's sum of levels."""
    sequence: Ints
    """The node of each window."""
    steps: Ints
    """The edge from each window to the next."""
    source: Ints
    target: Ints
    frequency: Ints
    alpha: Ints
    """How many pairs change symbol along each edge."""
    beta: Ints
    """The later total minus the earlier."""
    levels: Ints
    """Of each symbol."""
    pair_numbers: Ints
    """Which of all the ordered pairs each place in a pattern is."""
    weighted: bool
    """Whether clusters weigh each step by its frequency, as they do with steady links."""

    @property
    def node_count(self) -> int:
        return len(self.patterns)

    def links_of(self, nodes: Ints) -> Flags:
        """(nodes, pairs): whether the link is on."""
        return (self.levels > 0)[self.patterns[nodes]]

    @cached_property
    def visits(self) -> Ints:
        """How many windows show each node."""
        return np.bincount(self.sequence, minlength=self.node_count)

    @cached_property
    def leaving(self) -> Ints:
        """The summed frequency of each node's out-edges."""
        return np.bincount(self.sequence[:-1], minlength=self.node_count)


def build_network(
    codes: Codes, levels: Ints, weighted: bool = False, pair_numbers: Ints | None = None
) -> Network:
    """``codes`` is (windows, pairs); ``levels`` gives the level of each symbol."""
    codes = np.ascontiguousarray(codes)
    sequence, first_windows = _number_rows(codes)
    patterns = codes[first_windows]
    count = len(patterns)
    edges, steps, frequency = np.unique(
        sequence[:-1] * count + sequence[1:], return_inverse=True, return_counts=True
    )
    source, target = np.divmod(edges, count)
    totals = levels.astype(np.uint8)[patterns].sum(axis=1, dtype=np.int64)
    alpha = _differences(patterns, source, target)
    beta = totals[target] - totals[source]
    pair_numbers = np.arange(codes.shape[1]) if pair_numbers is None else pair_numbers
    return Network(
        patterns,
        totals,
        sequence,
        steps,
        source,
        target,
        frequency,
        alpha,
        beta,
        levels,
        pair_numbers,
        weighted,
    )


@kernel
def differing(patterns: Codes, one: int, other: int) -> int:
    """α between any two rows."""
    count = 0
    for pair in range(patterns.shape[1]):
        count += patterns[one, pair] != patterns[other, pair]
    return count


@kernel
def _differences(patterns: Codes, source: Ints, target: Ints) -> Ints:
    return np.array([differing(patterns, source[edge], target[edge]) for edge in range(len(source))])


@kernel
def _number_rows(codes: Codes) -> tuple[Ints, Ints]:
    """Each row's number by first appearance, and each number's first row. Rows may be of any width."""
    windows = len(codes)
    numbers, first_rows, count = np.empty(windows, np.int64), np.empty(windows, np.int64), 0
    table = np.full(2 * windows + 1, -1)
    for row in range(windows):
        if row and not differing(codes, row, row - 1):
            numbers[row] = numbers[row - 1]
            continue
        digest = np.uint64(14695981039346656037)  # FNV-1a
        for pair in range(codes.shape[1]):
            digest = (digest ^ np.uint64(codes[row, pair])) * np.uint64(1099511628211)
        slot = np.int64(digest % np.uint64(len(table)))
        while table[slot] >= 0 and differing(codes, row, first_rows[table[slot]]):
            slot = (slot + 1) % len(table)
        if table[slot] < 0:
            table[slot], first_rows[count] = count, row
            count += 1
        numbers[row] = table[slot]
    return numbers, first_rows[:count]
