"""The ways to colour the graph, each with its legend."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from causaldash.core.arrays import Floats
from causaldash.core.phrases import counted
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import BLUE, GREY, GROUP_COLOURS, RED, VIOLET, group_colour
from causaldash.views.graph.selection import GROUP_KINDS, Selection, groups_of

Colouring = Literal["cluster", "regime", "pathway", "community", "self-loop", "direction"]
COLOURING_LABELS = {
    "cluster": "Noise cluster",
    "regime": "Regime",
    "pathway": "Pathway",
    "community": "Community",
    "self-loop": "Self-loop chance",
    "direction": "Direction",
}
SHAPES = ("circle", "square", "diamond")
_MOST_LEGEND_GROUPS = 30
_SCALES = {
    "self-loop": (
        [0.2, 0.4, 0.6, 0.8],
        {
            "under 20%": "#f2d544",
            "20–40%": "#6cc463",
            "40–60%": "#21a585",
            "60–80%": "#2d7ba0",
            "80% or more": "#56489c",
        },
    ),
    "direction": (
        [-0.6, -0.2, 0.2, 0.6],
        {
            "loses links": RED,
            "tends to lose": "#f0ab72",
            "either way": "#e3d9a8",
            "tends to gain": "#7dbbe3",
            "gains links": BLUE,
        },
    ),
}


@dataclass(frozen=True)
class LegendEntry:
    label: str
    colour: str
    shape: str = SHAPES[0]
    note: str = ""
    selection: Selection | None = None


@dataclass(frozen=True, eq=False)
class Paint:
    legend: list[LegendEntry]
    looks: list[LegendEntry]
    """One for each node."""
    edge_colours: list[str]
    """One for each edge; grey where it belongs to nothing."""


def paint(result: Result, colouring: Colouring) -> Paint:
    if colouring in GROUP_KINDS:
        return _by_group(result, colouring)
    if colouring == "pathway":
        return _by_pathway(result)
    structure = result.structure
    return _by_value(
        result, structure.self_loop if colouring == "self-loop" else structure.direction, colouring
    )


def _by_group(result: Result, kind: str) -> Paint:
    groups, network = groups_of(result, kind), result.network
    shares = np.bincount(groups.of_node + 1, network.visits)[1:] / len(network.sequence)
    entries = [
        LegendEntry(
            f"{kind.capitalize()} {number}",
            group_colour(number),
            SHAPES[number // len(GROUP_COLOURS) % len(SHAPES)],
            f"{share:.0%}" if share >= 0.005 else "<1%",
            Selection(kind=kind, ids=(number,)),
        )
        for number, share in enumerate(shares)
    ]
    outside = LegendEntry("In none", GREY)
    legend = entries[:_MOST_LEGEND_GROUPS] + [outside] * bool((groups.of_node < 0).any())
    entries.append(outside)
    at_source, at_target = groups.of_node[network.source], groups.of_node[network.target]
    of_edge = np.where(at_source == at_target, at_source, -1)
    return Paint(
        legend,
        [entries[group] for group in groups.of_node.tolist()],
        [entries[group].colour for group in of_edge.tolist()],
    )


def _by_pathway(result: Result) -> Paint:
    rising, falling = result.structure.rising, result.structure.falling
    entries = [
        LegendEntry("On none", GREY),
        LegendEntry(
            "Rising", BLUE, note=counted(rising.count, "pathway"), selection=Selection(kind="rising")
        ),
        LegendEntry(
            "Falling", RED, note=counted(falling.count, "pathway"), selection=Selection(kind="falling")
        ),
        LegendEntry("On both", VIOLET),
    ]
    return Paint(
        [*entries[1:], entries[0]],
        [entries[kind] for kind in (rising.on_node + 2 * falling.on_node).tolist()],
        [entries[kind].colour for kind in (rising.on_edge + 2 * falling.on_edge).tolist()],
    )


def _by_value(result: Result, values: Floats, scale: str) -> Paint:
    cuts, colours = _SCALES[scale]
    entries = [LegendEntry(label, colour) for label, colour in {**colours, "not yet known": GREY}.items()]
    classes = np.where(np.isnan(values), -1, np.digitize(values, cuts))
    legend = entries if (classes < 0).any() else entries[:-1]
    return Paint(
        legend, [entries[number] for number in classes.tolist()], [GREY] * len(result.network.source)
    )
