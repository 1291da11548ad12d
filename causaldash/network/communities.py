"""Communities: patterns that often turn into one another (Louvain), and the traffic between them."""

import numpy as np
import pandas as pd
import scipy

from causaldash.core.arrays import Floats, Ints
from causaldash.network.groups import Groups, number_groups
from causaldash.network.transitions import Network
from causaldash.runtime.compiled import kernel


def find_communities(network: Network) -> Groups:
    """Every node gets one. Self-loops are left out: with them each hub would be a community of its own.

    networkx's Louvain sweeps all nodes until none moves, which takes quadratic time on the long threads
    of a wide panel. This one revisits only the neighbours of a node that moved.
    """
    moving, count = network.source != network.target, network.node_count
    steps = (network.frequency[moving].astype(float), (network.source[moving], network.target[moving]))
    one_way = scipy.sparse.csr_array(steps, shape=(count, count))
    weights, labels, random = one_way + one_way.T, np.arange(count), np.random.default_rng(0)
    while weights.nnz:
        order = random.permutation(weights.shape[0])
        moved = _move_nodes(
            weights.indptr.astype(np.int64), weights.indices.astype(np.int64), weights.data, order
        )
        merged = np.unique(moved, return_inverse=True)[1]
        if merged.max() + 1 == len(merged):
            break
        members = scipy.sparse.csr_array((np.ones(len(merged)), (np.arange(len(merged)), merged)))
        weights, labels = scipy.sparse.csr_array(members.T @ weights @ members), merged[labels]
    return number_groups(labels, smallest=1)


@kernel
def _move_nodes(starts: Ints, neighbours: Ints, weights: Floats, queue: Ints) -> Ints:
    """Move each node to the neighbouring community that adds most modularity, until none gains."""
    count = len(queue)
    labels, queued, degrees = np.arange(count), np.ones(count, np.bool_), np.zeros(count)
    for node in range(count):
        degrees[node] = weights[starts[node] : starts[node + 1]].sum()
    volumes, total, ties = degrees.copy(), degrees.sum(), np.zeros(count)
    taken, added = 0, count
    while taken < added:
        node, taken = queue[taken % count], taken + 1
        around = range(starts[node], starts[node + 1])
        for edge in around:
            ties[labels[neighbours[edge]]] += weights[edge] * (neighbours[edge] != node)
        best = old = labels[node]
        volumes[old] -= degrees[node]
        for edge in around:
            label = labels[neighbours[edge]]
            # Both sides are whole numbers, so a tie is exact and the moves come to an end.
            if (ties[label] - ties[best]) * total > (volumes[label] - volumes[best]) * degrees[node]:
                best = label
        for edge in around:
            other = neighbours[edge]
            ties[labels[other]] = 0
            if best != old and labels[other] != best and not queued[other]:
                queue[added % count], queued[other], added = other, True, added + 1
        labels[node], queued[node] = best, False
        volumes[best] += degrees[node]
    return labels


def community_flow(network: Network, groups: Groups) -> pd.DataFrame:
    """``source``, ``target``, ``weight`` and ``share`` of all steps, for each flow that occurs.

    Self-loops count, so a community's flow to itself is its share of the weight.
    """
    steps = pd.DataFrame(
        {
            "source": groups.of_node[network.source],
            "target": groups.of_node[network.target],
            "weight": network.frequency,
        }
    )
    flow = steps.groupby(["source", "target"], as_index=False).sum()
    return flow.assign(share=flow["weight"] / len(network.steps))
