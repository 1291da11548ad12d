"""Groups of nodes, numbered the same way for noise clusters, regimes and communities."""

from dataclasses import dataclass

import numpy as np

from causaldash.core.arrays import Flags, Ints

NO_GROUP = -1


@dataclass(frozen=True, eq=False)
class Groups:
    of_node: Ints
    """Each node's group, or ``NO_GROUP``."""
    sizes: Ints

    def members(self) -> list[Ints]:
        ordered = np.argsort(self.of_node, kind="stable")[len(self.of_node) - self.sizes.sum() :]
        return np.split(ordered, np.cumsum(self.sizes))[:-1]


def number_groups(labels: Ints, smallest: int = 2, even_alone: Flags | None = None) -> Groups:
    """Number from 0, largest first, ties by lowest node.

    Smaller groups than ``smallest`` are dropped, unless ``even_alone`` marks their node.
    """
    _, lowest, inverse, sizes = np.unique(labels, return_index=True, return_inverse=True, return_counts=True)
    order = np.lexsort((lowest, -sizes))
    kept = sizes >= smallest if even_alone is None else (sizes >= smallest) | even_alone[lowest]
    order = order[kept[order]]
    numbers = np.full(len(sizes), NO_GROUP)
    numbers[order] = np.arange(len(order))
    return Groups(numbers[inverse], sizes[order])
