"""Noise clusters: communities among the patterns that small steps join."""

from dataclasses import dataclass

import numpy as np

from causaldash.core.arrays import Codes, Ints
from causaldash.network.greedy_modularity import greedy_communities
from causaldash.network.groups import Groups, number_groups
from causaldash.network.transitions import Network, differing
from causaldash.runtime.compiled import kernel


@dataclass(frozen=True, eq=False)
class NoiseClusters(Groups):
    modularity: float
    """Of the kept graph; NaN if it has no edges."""


def find_noise_clusters(network: Network, max_alpha: int) -> NoiseClusters:
    kept = (network.alpha <= max_alpha) & (network.source != network.target)
    source, target, count = network.source[kept], network.target[kept], network.node_count
    ends, edge = np.unique(
        np.minimum(source, target) * count + np.maximum(source, target), return_inverse=True
    )
    low, high = np.divmod(ends, count)
    weight = np.bincount(edge, network.frequency[kept]).astype(int) if network.weighted else np.ones_like(low)
    labels, modularity = (
        greedy_communities(count, low, high, weight) if len(low) else (np.arange(count), np.nan)
    )
    groups = number_groups(labels)
    return NoiseClusters(groups.of_node, groups.sizes, modularity)


def diameters(network: Network, groups: Groups) -> list[int]:
    """The largest α inside each group. Chains of small steps can take it far past the threshold."""
    return [_diameter(network.patterns, members) for members in groups.members()]


@kernel
def _diameter(patterns: Codes, members: Ints) -> int:
    widest = 0
    for rank, one in enumerate(members):
        for other in members[:rank]:
            widest = max(widest, differing(patterns, one, other))
    return widest
