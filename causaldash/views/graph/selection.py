"""What the user has pointed at, as nodes, edges and dates."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from causaldash.core.arrays import Flags
from causaldash.core.options import Options
from causaldash.network.groups import Groups
from causaldash.pipeline.result import Result

GROUP_KINDS = ("cluster", "regime", "community")


class Selection(Options):
    """``ids`` holds a node, a group's number, the nodes of an edge or a pathway, or window positions."""

    kind: Literal[
        "node", "date", "period", "edge", "pathway", "rising", "falling", "cluster", "regime", "community"
    ]
    ids: tuple[Annotated[int, Field(ge=0, lt=2**31)], ...] = Field((), max_length=2000)
    step: int = Field(0, ge=0)
    """Which node of a pathway is in view."""


@dataclass(frozen=True, eq=False)
class Lit:
    nodes: Flags
    edges: Flags
    windows: Flags
    node: int | None
    """The pattern whose arrows are shown."""


def grouping_of(colouring: str) -> str:
    """The kind of group that goes with a colouring."""
    return colouring if colouring in GROUP_KINDS else "cluster"


def groups_of(result: Result, kind: str) -> Groups:
    return result.structure.groups(kind)


def light(result: Result, selection: Selection) -> Lit | None:
    """None if the result has no such thing, as after a change of settings."""
    network, kind, ids = result.network, selection.kind, np.array(selection.ids, int)
    every_node, every_window = np.arange(network.node_count), np.arange(len(network.sequence))
    if kind in ("rising", "falling"):
        pathways = result.structure.rising if kind == "rising" else result.structure.falling
        return Lit(pathways.on_node, pathways.on_edge, _taking(result, pathways.on_edge), None)
    if not len(ids) or ids.max() >= (len(every_window) if kind in ("date", "period") else len(every_node)):
        return None
    if kind == "period":
        windows = (every_window >= ids.min()) & (every_window <= ids.max())
        edges = np.bincount(network.steps[ids.min() : ids.max()], minlength=len(network.source)) > 0
        nodes = np.isin(every_node, network.sequence[windows])
    elif kind in GROUP_KINDS:
        nodes = groups_of(result, kind).of_node == ids[0]
        edges, windows = nodes[network.source] & nodes[network.target], nodes[network.sequence]
    elif kind in ("edge", "pathway"):
        keys = network.source * network.node_count + network.target
        edges = np.isin(keys, ids[:-1] * network.node_count + ids[1:])
        if len(ids) < 2 or edges.sum() != len(ids) - 1:
            return None
        in_view = ids[-1] if kind == "edge" else ids[min(selection.step, len(ids) - 1)]
        return Lit(np.isin(every_node, ids), edges, _taking(result, edges), int(in_view))
    else:
        node = int(network.sequence[ids[0]] if kind == "date" else ids[0])
        edges = (network.source == node) | (network.target == node)
        nodes = np.isin(every_node, [node, *network.source[edges], *network.target[edges]])
        return Lit(nodes, edges, network.sequence == node, node)
    if not nodes.any():
        return None
    return Lit(nodes, edges, windows, int(np.bincount(network.sequence[windows]).argmax()))


def _taking(result: Result, edges: Flags) -> Flags:
    """The windows that are reached along one of ``edges``."""
    return np.append(False, edges[result.network.steps])
