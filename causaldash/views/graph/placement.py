"""Where nodes sit. It depends on the network alone, so thresholds and colours never move a node.

Each family of patterns is laid out by itself, and the families are then packed as discs.
"""

from dataclasses import dataclass

import numpy as np

from causaldash.core.arrays import Floats, Ints
from causaldash.core.ranking import largest
from causaldash.network.noise import find_noise_clusters
from causaldash.network.thresholds import Thresholds
from causaldash.network.transitions import Network
from causaldash.runtime.compiled import kernel

MOST_NODES = 1000
_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_FAMILY_GAP = 9.0
_LARGEST_DOME = 60
# The graph's panel is wide, so the middle pulls harder vertically; the best fit of these is kept.
_FLATTENINGS = (3.0, 6.0, 9.0, 13.0, 18.0)
_PANEL_SHAPE = np.array([2.3, 1.0])


@dataclass(frozen=True, eq=False)
class Placement:
    nodes: Ints
    """The most visited nodes, ascending."""
    positions: Floats


def place_nodes(network: Network) -> Placement:
    nodes = np.sort(largest(network.visits, MOST_NODES))
    visits = network.visits[nodes]
    radii = node_radii(visits, network)
    place = np.full(network.node_count, -1)
    place[nodes] = np.arange(len(nodes))
    shown = (place[network.source] >= 0) & (place[network.target] >= 0) & (network.source != network.target)
    source, target, weight = (
        place[network.source[shown]],
        place[network.target[shown]],
        network.frequency[shown],
    )
    families = np.unique(_families(network)[nodes], return_inverse=True)[1]

    gap = min(6 + 200 / len(nodes), 22)
    positions, reach = np.zeros((len(nodes), 2)), np.zeros(families.max() + 1)
    for family in range(len(reach)):
        members = np.flatnonzero(families == family)
        members = members[largest(visits[members])]
        place[members] = np.arange(len(members))
        inside = (families[source] == family) & (families[target] == family)
        spots = _arrange(
            radii[members] + gap,
            place[source[inside]],
            place[target[inside]],
            weight[inside],
            1.0,
            domed=len(members) <= _LARGEST_DOME,
        )
        positions[members] = spots - (spots.max(axis=0) + spots.min(axis=0)) / 2
        reach[family] = (np.hypot(*positions[members].T) + radii[members]).max()

    flow = np.zeros((len(reach),) * 2)
    np.add.at(flow, (families[source], families[target]), weight)
    np.fill_diagonal(flow, 0)
    one, other = np.nonzero(flow)
    attempts = [
        positions + _arrange(reach + _FAMILY_GAP, one, other, flow[one, other], flattening)[families]
        for flattening in _FLATTENINGS
    ]
    return Placement(nodes, min(attempts, key=lambda spots: max(np.ptp(spots, axis=0) / _PANEL_SHAPE)))


def node_radii(visits: Ints, network: Network) -> Floats:
    """Area follows time spent, above a floor that keeps rare patterns clickable."""
    return 6 + 26 * np.sqrt(visits / max(network.visits.max(), 20))


def _families(network: Network) -> Ints:
    """The noise clusters of the default tolerance; a node in none joins a neighbour's."""
    pair_count = network.patterns.shape[1]
    families = find_noise_clusters(network, Thresholds().noise_tolerance(pair_count)).of_node
    if (families < 0).mean() > 0.5:
        families = find_noise_clusters(network, pair_count).of_node
    in_time = families[network.sequence]
    latest_in_one = np.maximum.accumulate(
        np.where(in_time >= 0, np.arange(len(in_time)), (in_time >= 0).argmax())
    )
    families[network.sequence] = in_time[latest_in_one]
    return families


def _arrange(
    radii: Floats, source: Ints, target: Ints, weight: Floats | Ints, flattening: float, domed: bool = False
) -> Floats:
    """Start on a spiral with the first disc in the middle, so that the same input gives the same picture."""
    distance, angle = 1.3 * np.sqrt(np.cumsum(radii**2) - radii**2), _GOLDEN_ANGLE * np.arange(len(radii))
    stretch = flattening**0.25
    x, y = distance * np.cos(angle) * stretch, distance * np.sin(angle) / stretch
    y = -np.abs(y) if domed else y
    pull = np.log1p(weight.astype(float))
    load = np.bincount(source, pull, len(radii)) + np.bincount(target, pull, len(radii))
    stiffness = pull / np.maximum(load[source], load[target])
    _relax(x, y, radii, np.array(source), np.array(target), stiffness, flattening, domed)
    return np.column_stack([x, y])


@kernel
def _relax(
    x: Floats,
    y: Floats,
    radii: Floats,
    source: Ints,
    target: Ints,
    stiffness: Floats,
    flattening: float,
    domed: bool,
) -> None:
    """Edges and the middle pull, less and less; overlapping discs push each other apart throughout.

    A ``domed`` group stays above the foot of its first disc, which leaves room for that hub's label.
    """
    rounds = 160
    for elapsed in range(rounds):
        heat = max(0.0, 1 - elapsed / (0.8 * rounds))
        for edge in range(len(source)):
            one, other = source[edge], target[edge]
            _move_to_touch(x, y, radii, one, other, 0.6 * heat * stiffness[edge])
        for one in range(len(x)):
            x[one] *= 1 - 0.008 * heat
            y[one] *= 1 - 0.008 * heat * flattening**1.5
            if domed:
                y[one] = min(y[one], y[0] + radii[0] - radii[one])
            for other in range(one):
                if (x[one] - x[other]) ** 2 + (y[one] - y[other]) ** 2 < (radii[one] + radii[other]) ** 2:
                    _move_to_touch(x, y, radii, one, other, 1.0)


@kernel
def _move_to_touch(x: Floats, y: Floats, radii: Floats, one: int, other: int, part: float) -> None:
    """Move two discs ``part`` of the way to touching; the smaller moves more."""
    dx, dy = x[other] - x[one], y[other] - y[one]
    move = part * (1 - (radii[one] + radii[other]) / max(np.hypot(dx, dy), 1e-9))
    share = radii[other] ** 2 / (radii[one] ** 2 + radii[other] ** 2)
    x[one] += dx * move * share
    y[one] += dy * move * share
    x[other] -= dx * move * (1 - share)
    y[other] -= dy * move * (1 - share)
