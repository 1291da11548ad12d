"""The transition graph as it is drawn: which dots and arrows, how large, and what they say."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.core.phrases import counted
from causaldash.core.ranking import largest
from causaldash.evidence.backing import Backing
from causaldash.pipeline.result import Result
from causaldash.views.graph.colouring import LegendEntry, Paint
from causaldash.views.graph.placement import Placement, node_radii
from causaldash.views.graph.selection import Lit, groups_of
from causaldash.views.words.names import group_names, pattern_phrase
from causaldash.views.words.terms import (
    has_short_states,
    pattern_name,
    pattern_sentences,
)

_FEW_ARROWS, _MOST_ARROWS = 120, 3000
_LABEL_CANDIDATES, _MOST_LABELS = 24, 7
_LONGEST_LABEL = 36


@dataclass(frozen=True, eq=False)
class Drawing:
    """A dot is a pattern or a folded cluster. Self-loops are not drawn: the time plot shows them."""

    dot_of_node: Ints
    """-1 for a node that is not drawn."""
    node_of_dot: Ints
    """For a folded cluster, its most visited node."""
    cluster_of_dot: Ints
    """-1 unless the dot is a folded cluster."""
    positions: Floats
    radii: Floats
    visits: Ints
    arrow_of_edge: Ints
    """-1 for an edge that is not drawn."""
    source: Ints
    target: Ints
    frequency: Ints
    folded: str | None

    @property
    def strengths(self) -> Floats:
        """Up to 1 for the most frequent arrow. One taken once has 0, unless there are too few to crowd."""
        floor = 0.15 if len(self.frequency) <= _FEW_ARROWS else 0
        return floor + (1 - floor) * np.log(self.frequency) / np.log(self.frequency.max(initial=4))

    @property
    def scale(self) -> float:
        """Pixels for each unit of the positions, in a panel of the usual size."""
        return float(min(1.2, *(np.array([780, 330]) / (np.ptp(self.positions, axis=0) + 64))))

    def lit_parts(self, lit: Lit) -> tuple[list[int], list[int]]:
        dots, arrows = np.unique(self.dot_of_node[lit.nodes]), np.unique(self.arrow_of_edge[lit.edges])
        return dots[dots >= 0].tolist(), arrows[arrows >= 0].tolist()


def draw(
    result: Result,
    placement: Placement,
    kept: Flags | None = None,
    folded: str | None = None,
    opened: Sequence[int] = (),
) -> Drawing:
    """``kept`` says which nodes may show. Each group of the kind ``folded`` is one dot, unless ``opened``."""
    network, count = result.network, result.network.node_count
    placed = np.ones(len(placement.nodes), bool) if kept is None else kept[placement.nodes]
    by_visits = largest(network.visits[placement.nodes[placed]])
    nodes, spots = placement.nodes[placed][by_visits], placement.positions[placed][by_visits]
    clusters = np.full(len(nodes), -1)
    if folded:
        clusters = groups_of(result, folded).of_node[nodes]
        clusters[np.isin(clusters, opened)] = -1
    _, firsts, dots = np.unique(
        np.where(clusters < 0, nodes, count + clusters), return_index=True, return_inverse=True
    )
    dot_of_node = np.full(count, -1)
    dot_of_node[nodes] = dots
    visits = np.bincount(dots, network.visits[nodes]).astype(int)
    positions = np.column_stack([np.bincount(dots, axis) / np.bincount(dots) for axis in spots.T])

    source, target = dot_of_node[network.source], dot_of_node[network.target]
    drawn = np.flatnonzero((source >= 0) & (target >= 0) & (source != target))
    drawn = drawn[largest(network.frequency[drawn], _MOST_ARROWS)]
    ends, arrows = np.unique(source[drawn] * count + target[drawn], return_inverse=True)
    arrow_of_edge = np.full(len(source), -1)
    arrow_of_edge[drawn] = arrows
    radii = node_radii(visits, network) + 14 * (clusters[firsts] >= 0)
    frequency = np.bincount(arrows, network.frequency[drawn]).astype(int)
    return Drawing(
        dot_of_node,
        nodes[firsts],
        clusters[firsts],
        positions,
        radii,
        visits,
        arrow_of_edge,
        ends // count,
        ends % count,
        frequency,
        folded,
    )


def dot_labels(result: Result, drawing: Drawing) -> list[str]:
    """Folded clusters and four-letter states are all named; otherwise the hubs whose label hides nothing."""
    nodes, clusters = drawing.node_of_dot.tolist(), drawing.cluster_of_dot.tolist()
    states = [pattern_name(result, node) if has_short_states(result) else "" for node in nodes]
    names = group_names(Backing(result), drawing.folded, _LONGEST_LABEL) if drawing.folded else []
    labels = [
        names[cluster].replace("; ", "\n") if cluster >= 0 else state
        for cluster, state in zip(clusters, states, strict=True)
    ]
    # Labels are added to the boxes (centres and half sizes) that later ones must keep clear of.
    centres, halves = drawing.positions, np.column_stack([0.6 * drawing.radii] * 2)
    for dot in largest(drawing.visits, _LABEL_CANDIDATES).tolist():
        text = pattern_phrase(result, nodes[dot], _LONGEST_LABEL).replace("; ", "\n")
        half = np.array([3.1 * max(map(len, text.split("\n"))), 6 * (text.count("\n") + 1)]) / drawing.scale
        centre = drawing.positions[dot] + (0, drawing.radii[dot] + half[1])
        hides = (np.abs(centres - centre) < halves + half).all(axis=1).any()
        if not labels[dot] and not hides and len(centres) < len(nodes) + _MOST_LABELS:
            labels[dot], centres, halves = text, np.vstack([centres, centre]), np.vstack([halves, 1.3 * half])
    return labels


def dot_description(result: Result, node: int) -> list[str]:
    share = result.network.visits[node] / len(result.dates)
    heading = f"{pattern_name(result, node)}: {counted(result.network.visits[node], 'window')} ({share:.1%})"
    return [heading, *pattern_sentences(result, node)]


def dot_looks(result: Result, drawing: Drawing, colours: Paint) -> list[LegendEntry]:
    return _commonest_looks(colours, colours.of_node, drawing.dot_of_node, result.network.visits)


def arrow_colours(result: Result, drawing: Drawing, colours: Paint) -> list[str]:
    looks = _commonest_looks(colours, colours.of_edge, drawing.arrow_of_edge, result.network.frequency)
    return [look.colour for look in looks]


def _commonest_looks(colours: Paint, entry_of: Ints, part_of: Ints, weights: Ints) -> list[LegendEntry]:
    """A folded dot or arrow looks like its heaviest member, and is grey only if all its members are."""
    drawn = np.flatnonzero(part_of >= 0)
    drawn = drawn[np.lexsort((-weights[drawn], entry_of[drawn] < 0))]
    firsts = drawn[np.unique(part_of[drawn], return_index=True)[1]]
    return [colours.entries[entry] for entry in entry_of[firsts].tolist()]


def graph_elements(result: Result, drawing: Drawing) -> list[dict[str, Any]]:
    """Cytoscape elements: the dots, then the arrows. An arrow's id names both of its ends."""
    nodes, clusters = drawing.node_of_dot.tolist(), drawing.cluster_of_dot.tolist()
    ids = [
        str(node) if cluster < 0 else f"cluster-{cluster}"
        for node, cluster in zip(nodes, clusters, strict=True)
    ]
    columns = zip(
        ids, nodes, clusters, dot_labels(result, drawing), (2 * drawing.radii).round().tolist(), strict=True
    )
    dots = [
        {
            "data": dict(zip(("id", "node", "cluster", "label", "size"), row, strict=True)),
            "position": {"x": x, "y": y},
        }
        for row, (x, y) in zip(columns, drawing.positions.round(1).tolist(), strict=True)
    ]
    ends = zip(
        drawing.source.tolist(), drawing.target.tolist(), drawing.strengths.round(2).tolist(), strict=True
    )
    return dots + [
        {
            "data": {
                "id": f"{ids[one]}>{ids[other]}",
                "source": ids[one],
                "target": ids[other],
                "strength": strength,
            }
        }
        for one, other, strength in ends
    ]
