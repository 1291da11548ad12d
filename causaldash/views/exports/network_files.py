"""The whole transition network for graph software, laid out and coloured as in the page."""

import io
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.printable import printable
from causaldash.views.exports.bundle import Bundle
from causaldash.views.graph.colouring import paint
from causaldash.views.graph.placement import node_radii
from causaldash.views.words.terms import pattern_name

if TYPE_CHECKING:
    import networkx

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
_ROOM_FOR_A_NODE = 20


def graphml(bundle: Bundle) -> bytes:
    import networkx as nx

    file = io.BytesIO()
    nx.write_graphml_xml(_graph(bundle), file)
    return file.getvalue()


def gexf(bundle: Bundle) -> bytes:
    import networkx as nx

    graph, file = _graph(bundle), io.BytesIO()
    for _, node in graph.nodes(data=True):
        node["viz"] = {
            "position": {"x": node.pop("x"), "y": node.pop("y"), "z": 0.0},
            "size": node.pop("size"),
            "color": {**dict(zip("rgb", bytes.fromhex(node.pop("color")[1:]), strict=True)), "a": 1.0},
        }
    nx.write_gexf(graph, file)
    return file.getvalue()


def _graph(bundle: Bundle) -> "networkx.DiGraph":
    import networkx as nx

    result, network = bundle.result, bundle.result.network
    x, y = _positions(bundle).round(1).T
    nodes = bundle.patterns.drop(columns="node").assign(
        label=[pattern_name(result, node) for node in range(network.node_count)],
        links=bundle.patterns["links"].map(printable),
        x=x,
        y=-y,  # The page's y runs downwards, and Gephi's upwards.
        size=node_radii(network.visits, network).round(1),
        color=[look.colour for look in paint(result, bundle.colouring, bundle.backing).looks],
    )
    edges = result.edges.drop(columns=["source", "target"]).assign(weight=network.frequency.astype(float))
    graph = nx.DiGraph(name=printable(bundle.title))
    graph.add_nodes_from(enumerate(_attributes(nodes)))
    graph.add_edges_from(
        zip(network.source.tolist(), network.target.tolist(), _attributes(edges), strict=True)
    )
    return graph


def _positions(bundle: Bundle) -> Floats:
    """The rare patterns that the page does not draw make a ring round those that it does."""
    placement, count = bundle.placement, bundle.result.network.node_count
    rare = np.setdiff1d(np.arange(count), placement.nodes)
    inner = np.hypot(*placement.positions.T).max() + 4 * _ROOM_FOR_A_NODE
    distance = np.sqrt(inner**2 + _ROOM_FOR_A_NODE**2 * np.arange(len(rare)))
    angle = _GOLDEN_ANGLE * np.arange(len(rare))
    positions = np.empty((count, 2))
    positions[placement.nodes] = placement.positions
    positions[rare] = np.column_stack([distance * np.cos(angle), distance * np.sin(angle)])
    return positions


def _attributes(table: pd.DataFrame) -> list[dict[Any, Any]]:
    """Neither format has dates or missing values: dates become ISO text, and NaN is left out."""
    dates = {name: column.astype(str) for name, column in table.items() if column.dtype.kind == "M"}
    rows = table.assign(**{str(name): text for name, text in dates.items()}).to_dict("records")
    return [{name: value for name, value in row.items() if value == value} for row in rows]
