"""Regimes: patterns joined by steps that swap links and keep the total."""

import numpy as np

from causaldash.core.arrays import Ints
from causaldash.network.groups import Groups, number_groups
from causaldash.network.transitions import Network
from causaldash.runtime.compiled import kernel


def find_regimes(network: Network, min_frequency: int) -> Groups:
    kept = (network.beta == 0) & (network.frequency >= min_frequency)
    return number_groups(_components(network.node_count, network.source[kept], network.target[kept]))


@kernel
def _components(node_count: int, source: Ints, target: Ints) -> Ints:
    """Each node's lowest connected node. scipy's set-up alone would be a tenth of a chance check."""
    parent = np.arange(node_count)
    for edge in range(len(source)):
        one, other = _root(parent, source[edge]), _root(parent, target[edge])
        parent[max(one, other)] = min(one, other)
    for node in range(node_count):
        parent[node] = parent[parent[node]]
    return parent


@kernel
def _root(parent: Ints, node: int) -> int:
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node
