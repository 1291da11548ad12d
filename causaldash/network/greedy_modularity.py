"""Clauset-Newman-Moore communities of a graph with whole-number weights.

The partition is the one networkx's ``greedy_modularity_communities`` gives, ties and rounding
included. networkx takes longer than all the causality tests together, and holds the GIL while a
chance check needs it hundreds of times.
"""

import heapq

import numpy as np

from causaldash.core.arrays import Ints
from causaldash.runtime.compiled import kernel


@kernel
def greedy_communities(node_count: int, low: Ints, high: Ints, weight: Ints, resolution: float) -> Ints:
    """A label for each node. Edges are distinct, with ``low`` ≤ ``high``; a self-loop only adds weight."""
    edge_count = len(low)
    # Half-edges 2e and 2e + 1 are the ends of edge e; each community chains its own through `following`.
    owner, following = np.empty(2 * edge_count, np.int64), np.empty(2 * edge_count, np.int64)
    head, share, ends = np.full(node_count, -1), np.zeros(node_count), 0
    for half in range(2 * edge_count):
        node = high[half // 2] if half % 2 else low[half // 2]
        owner[half], following[half], head[node] = node, head[node], half
        share[node] += weight[half // 2]
        ends += weight[half // 2]
    unit = 2 / ends
    for node in range(node_count):
        share[node] = share[node] * unit * 0.5

    gain, alive = np.empty(edge_count), low != high
    for edge in range(edge_count):
        gain[edge] = unit * weight[edge] - resolution * 2 * (share[low[edge]] * share[high[edge]])
    queue = [(-gain[edge], low[edge], high[edge], edge) for edge in range(edge_count)]
    heapq.heapify(queue)

    labels, edge_from_absorbed = np.arange(node_count), np.full(node_count, -1)
    while queue:
        loss, absorbed, survivor, edge = heapq.heappop(queue)
        outdated = loss != -gain[edge] or labels[absorbed] != absorbed or labels[survivor] != survivor
        if outdated or not alive[edge]:
            continue
        if loss > 0:
            break
        labels[absorbed], alive[edge] = survivor, False

        half = head[absorbed]
        while half >= 0:
            if alive[half // 2]:
                edge_from_absorbed[owner[half ^ 1]] = half // 2
            half = following[half]
        chain = -1
        for community, partner in ((survivor, absorbed), (absorbed, survivor)):
            upcoming = head[community]
            while upcoming >= 0:
                half, upcoming = upcoming, following[upcoming]
                edge, neighbour = half // 2, owner[half ^ 1]
                if not alive[edge]:
                    continue
                twin, edge_from_absorbed[neighbour] = edge_from_absorbed[neighbour], -1
                if twin not in (-1, edge):
                    gain[edge] += gain[twin]
                    alive[twin] = False
                else:
                    gain[edge] -= resolution * 2 * (share[partner] * share[neighbour])
                owner[half], following[half], chain = survivor, chain, half
                if gain[edge] >= 0:
                    heapq.heappush(
                        queue, (-gain[edge], min(survivor, neighbour), max(survivor, neighbour), edge)
                    )
        head[survivor] = chain
        share[survivor] += share[absorbed]

    # A community is absorbed only into a higher number, so going down resolves every chain.
    for node in range(node_count - 1, -1, -1):
        labels[node] = labels[labels[node]]
    return labels
