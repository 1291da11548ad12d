"""Figures of the network's shape: its hubs, and the flow between its communities."""

import numpy as np

from causaldash.core.ranking import largest
from causaldash.network.communities import community_flow
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import (
    SHARE_SCALE,
    Figure,
    figure,
    matrix_figure,
    named_ticks,
    picks,
)
from causaldash.views.graph.palette import group_colours
from causaldash.views.graph.selection import groups_of
from causaldash.views.words.terms import has_short_states, pattern_label, pattern_name

_MOST_HUBS = 12
_MOST_COMMUNITIES = 10


def hub_figure(result: Result) -> Figure:
    visits = result.network.visits
    hubs = largest(visits, _MOST_HUBS).tolist()
    names = [
        pattern_name(result, node) if has_short_states(result) else f"{node}: {pattern_label(result, node)}"
        for node in hubs
    ]
    colours = group_colours(result, "cluster")
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": visits[hubs] / visits.sum(),
        "marker": {"color": [colours[cluster] for cluster in result.structure.clusters.of_node[hubs]]},
        "hovertemplate": "%{x:.1%} of windows<extra></extra>",
    }
    return figure(
        [bars],
        xaxis={"tickformat": ".0%", "title": {"text": "Share of windows"}, "fixedrange": True},
        yaxis=named_ticks(names, autorange="reversed"),
        margin={"t": 8},
        meta=picks(["view", "selection"], y=[{"kind": "node", "ids": [node]} for node in hubs]),
    )


def flow_figure(result: Result) -> Figure:
    """How many steps go from one community (row) to another (column)."""
    communities = groups_of(result, "community")
    numbers = range(min(len(communities.sizes), _MOST_COMMUNITIES))
    flow = community_flow(result.network, communities).pivot(
        index="source", columns="target", values="weight"
    )
    steps = flow.reindex(index=numbers, columns=numbers)
    # The diagonal dwarfs the rest, so the colours are scaled to the flows between communities.
    between = np.nanmax(steps.mask(np.eye(len(numbers), dtype=bool)).to_numpy(), initial=1)
    drawn = matrix_figure(steps, ",.0f", SHARE_SCALE, (0, 1.5 * between), "From community %{y} to %{x}")
    drawn["layout"]["yaxis"]["title"] = {"text": "From community"}
    drawn["layout"]["xaxis"]["title"] = {"text": "To community"}
    return drawn
