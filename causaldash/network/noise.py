"""Noise clusters: communities among the patterns that small steps join.

The paper counts each kind of step once. A weighted network counts every step, staying included, so a pattern
weighs as much as the time it held. Otherwise whether a long spell joins "no links" is the toss of a coin.
"""

from dataclasses import dataclass

import numpy as np

from causaldash.core.arrays import Codes, Ints
from causaldash.network.greedy_modularity import greedy_communities
from causaldash.network.groups import Groups, number_groups
from causaldash.network.transitions import Network, differing
from causaldash.runtime.compiled import kernel

# Stays far outnumber moves, so at 1 few patterns would join. Below about 0.1 the clusters are unsteady again.
WEIGHTED_RESOLUTION = 0.25
LASTING_SHARE = 0.01
"""In a weighted network, a pattern that holds this much of the time is a cluster even alone."""


@dataclass(frozen=True, eq=False)
class NoiseClusters(Groups):
    modularity: float
    """Of the kept graph, at resolution 1; NaN if it has no edges."""


def find_noise_clusters(network: Network, max_alpha: int) -> NoiseClusters:
    weighted, count = network.weighted, network.node_count
    kept = (network.alpha <= max_alpha) & (weighted | (network.source != network.target))
    if not kept.any():
        return NoiseClusters(np.full(count, -1), np.empty(0, int), np.nan)
    source, target = network.source[kept], network.target[kept]
    ends = np.minimum(source, target) * count + np.maximum(source, target)
    ends, edge = np.unique(ends, return_inverse=True)
    low, high = np.divmod(ends, count)
    weight = np.bincount(edge, network.frequency[kept]).astype(int) if weighted else np.ones_like(low)
    labels = greedy_communities(count, low, high, weight, WEIGHTED_RESOLUTION if weighted else 1.0)
    lasting = network.visits >= max(2, LASTING_SHARE * len(network.sequence))
    groups = number_groups(labels, even_alone=lasting if weighted else None)
    return NoiseClusters(groups.of_node, groups.sizes, _modularity(labels[low], labels[high], weight))


def _modularity(one_end: Ints, other_end: Ints, weight: Ints) -> float:
    """From the community at each end of every edge."""
    shares = np.bincount(np.append(one_end, other_end), np.tile(weight, 2)) / (2 * weight.sum())
    return float(weight[one_end == other_end].sum() / weight.sum() - (shares**2).sum())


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
