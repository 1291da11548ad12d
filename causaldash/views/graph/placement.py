"""Where nodes sit. It depends on the network alone, so thresholds and colours never move a node.

Each family of patterns is laid out by itself, and goes where its links point. So it is found in about the
same place at another window, or with more rows.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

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
# The graph's panel is about this much wider than high.
_ASPECT = 3.0
# Nearer, families push each other from their places; farther, the dots get small.
_SPREAD = 1.5
_LABELLED_SHARE, _LABEL_WIDTH, _LABEL_HEIGHT = 0.025, 170.0, 30.0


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

    gap = min(6 + 200 / len(nodes), 14)
    bearings, count = _bearings(network, nodes), families.max() + 1
    positions, halves, aims = np.zeros((len(nodes), 2)), np.zeros((count, 2)), np.zeros(count, complex)
    for family in range(count):
        members = np.flatnonzero(families == family)
        members = members[largest(visits[members])]
        place[members] = np.arange(len(members))
        inside = (families[source] == family) & (families[target] == family)
        spots = _arrange(
            radii[members] + gap,
            np.angle(bearings[members] - bearings[members[0]]),
            place[source[inside]],
            place[target[inside]],
            weight[inside],
        )
        low, high = (spots - radii[members, None]).min(axis=0), (spots + radii[members, None]).max(axis=0)
        if visits[members].sum() >= _LABELLED_SHARE * len(network.sequence):
            label = np.array([_LABEL_WIDTH / 2, radii[members[0]] + _LABEL_HEIGHT])
            low[0], high = min(low[0], spots[0, 0] - label[0]), np.maximum(high, spots[0] + label)
        positions[members], halves[family] = spots - (low + high) / 2, (high - low) / 2 + _FAMILY_GAP
        aims[family] = np.average(bearings[members], weights=visits[members])

    order = largest(np.bincount(families, visits))
    reach = np.tanh(0.7 * np.abs(aims)) * _SPREAD * np.sqrt(halves.prod(axis=1).sum() / _ASPECT)
    wanted = reach[:, None] * np.column_stack([_ASPECT * np.cos(np.angle(aims)), np.sin(np.angle(aims))])
    centres = np.empty_like(wanted)
    centres[order] = _pack(wanted[order], halves[order], _ASPECT)
    return Placement(nodes, positions + centres[families])


def _bearings(network: Network, nodes: Ints) -> NDArray[np.complex128]:
    """Each link pulls in a direction of its own; a pattern's bearing is the sum. No links is the middle."""
    symbols = np.arange(len(network.levels), dtype=np.float32)[:, None]
    pulls = np.exp(1j * (_GOLDEN_ANGLE * network.pair_numbers + (symbols - 1)))
    own_pulls = np.take_along_axis(pulls, network.patterns[nodes], axis=0)
    return np.sum(own_pulls, axis=1, where=network.links_of(nodes))


def node_radii(visits: Ints, network: Network) -> Floats:
    """Area follows time spent, above a floor that keeps rare patterns clickable."""
    floor = 6 + 4 * max(0, 1 - network.node_count / 100)
    return floor + 26 * np.sqrt(visits / max(network.visits.max(), 20))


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


def _arrange(radii: Floats, angles: Floats, source: Ints, target: Ints, weight: Ints) -> Floats:
    """One family round its first disc. The others start at their ``angles``, the larger ones nearer."""
    domed = len(radii) <= _LARGEST_DOME
    distance = 1.3 * np.sqrt(np.cumsum(radii**2) - radii**2)
    angles = (angles - np.pi) / 2 if domed else angles
    x, y = distance * np.cos(angles), distance * np.sin(angles)
    pull = np.log1p(weight.astype(float))
    load = np.bincount(source, pull, len(radii)) + np.bincount(target, pull, len(radii))
    stiffness = pull / np.maximum(load[source], load[target])
    _relax(x, y, radii, np.array(source), np.array(target), stiffness, domed)
    return np.column_stack([x, y])


@kernel
def _pack(wanted: Floats, halves: Floats, aspect: float) -> Floats:
    """Each box in turn takes the free place nearest to the one it wants, so none moves an earlier one."""
    centres = wanted.copy()
    for box in range(len(wanted)):
        stride, tried, other = 0.15 * halves[box].min(), 0, 0
        while other < box:
            x, y = centres[box, 0] - centres[other, 0], centres[box, 1] - centres[other, 1]
            if abs(x) >= halves[box, 0] + halves[other, 0] or abs(y) >= halves[box, 1] + halves[other, 1]:
                other += 1
                continue
            tried, other = tried + 1, 0
            distance = stride * tried**0.6
            centres[box, 0] = wanted[box, 0] + aspect * distance * np.cos(tried * _GOLDEN_ANGLE)
            centres[box, 1] = wanted[box, 1] + distance * np.sin(tried * _GOLDEN_ANGLE)
    return centres


@kernel
def _relax(
    x: Floats,
    y: Floats,
    radii: Floats,
    source: Ints,
    target: Ints,
    stiffness: Floats,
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
            y[one] *= 1 - 0.008 * heat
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
