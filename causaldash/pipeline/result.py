"""A finished analysis, as tables."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.core.ranking import largest
from causaldash.core.short_names import short_names
from causaldash.methods.as_of import whole_sample_as_seen
from causaldash.methods.base import Symbol
from causaldash.methods.measurement import Measurement
from causaldash.models.leads import Leads, find_leads
from causaldash.network.groups import Groups
from causaldash.network.noise import diameters
from causaldash.network.structure import Structure
from causaldash.network.tendencies import as_known_then, moves, stays, trailing_mean
from causaldash.network.transitions import Network
from causaldash.pipeline.settings import Settings
from causaldash.prices.preparation import Prepared
from causaldash.prices.tables import spell_date

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

# A state spells out every pair; wider ones are unreadable and large.
_MOST_PAIRS_IN_A_STATE = 132


@dataclass(frozen=True, eq=False)
class Result:
    """What ``analyze`` and ``run`` return. In every table, cluster and regime -1 means "in none".

    Args:
        settings: What was asked for.
        prepared: The prices on their common dates, and the returns that were tested.
        measurement: The method's answer for each window and pair.
        focus: Positions in ``measurement.pairs`` of the pairs that make up a pattern.
        structure: The network of patterns, with its clusters, regimes and pathways.
        cached_leads: Gets the leads through a cache, so that results of other windows share them.
    """

    settings: Settings
    prepared: Prepared
    measurement: Measurement
    focus: Ints
    structure: Structure
    cached_leads: Callable[[], Leads] | None = None

    @cached_property
    def leads(self) -> Leads:
        """As ``causaldash.leads`` gives them by default."""
        return (
            self.cached_leads()
            if self.cached_leads
            else find_leads(self.prepared, self.settings.lead_options)
        )

    @property
    def network(self) -> Network:
        return self.structure.network

    @property
    def returns(self) -> pd.DataFrame:
        return self.prepared.returns

    @property
    def dates(self) -> pd.Index:
        return self.measurement.dates

    @property
    def p_values(self) -> pd.DataFrame | None:
        """Window end × (source, target); None for pattern causality, which is no test."""
        return self.measurement.p_values

    @property
    def symbols(self) -> pd.DataFrame:
        return self.measurement.symbols

    @cached_property
    def pairs(self) -> list[tuple[str, str]]:
        """The (source, target) of each place in a pattern."""
        return self.measurement.pairs[self.focus].tolist()

    @cached_property
    def short_names(self) -> dict[str, str]:
        """The short form of each series whose name is long."""
        return short_names(tuple(self.returns.columns))

    def pattern(self, node: int) -> dict[tuple[str, str], Symbol]:
        alphabet = self.settings.method.alphabet
        return {
            pair: alphabet[code] for pair, code in zip(self.pairs, self.network.patterns[node], strict=True)
        }

    def stated(self, node: int, everything: bool = False) -> list[tuple[tuple[str, str], Symbol]]:
        """The part of a pattern worth saying: links that are on or untestable."""
        alphabet, codes = self.settings.method.alphabet, self.network.patterns[node]
        worth_saying = np.array([everything or symbol.kind != "none" for symbol in alphabet])
        return [(self.pairs[place], alphabet[codes[place]]) for place in np.flatnonzero(worth_saying[codes])]

    @cached_property
    def states(self) -> list[str] | None:
        """Each node's symbols as letters, such as "NbNb"."""
        if len(self.focus) > _MOST_PAIRS_IN_A_STATE:
            return None
        letters = np.array([symbol.code for symbol in self.settings.method.alphabet], "S")
        rows = letters[self.network.patterns]
        return rows.view(f"S{rows.strides[0]}").ravel().astype(str).tolist()

    @cached_property
    def nodes(self) -> pd.DataFrame:
        network, structure, count = self.network, self.structure, self.network.node_count
        first = np.unique(network.sequence, return_index=True)[1]
        last = len(network.sequence) - 1 - np.unique(network.sequence[::-1], return_index=True)[1]
        return pd.DataFrame(
            {
                **({"state": self.states} if self.states else {}),
                "total": network.totals,
                "windows": network.visits,
                "share": network.visits / len(network.sequence),
                "first_seen": self.dates[first],
                "last_seen": self.dates[last],
                "in_degree": np.bincount(network.target, minlength=count),
                "out_degree": np.bincount(network.source, minlength=count),
                "self_loop": structure.self_loop,
                "direction": structure.direction,
                "noise_cluster": structure.clusters.of_node,
                "regime": structure.regimes.of_node,
                "on_rising_pathway": structure.rising.on_node,
                "on_falling_pathway": structure.falling.on_node,
            },
            pd.RangeIndex(count, name="node"),
        )

    @cached_property
    def edges(self) -> pd.DataFrame:
        network = self.network
        return pd.DataFrame(
            {
                "source": network.source,
                "target": network.target,
                "f": network.frequency,
                "alpha": network.alpha,
                "beta": network.beta,
                "probability": network.frequency / network.leaving[network.source],
                "on_rising_pathway": self.structure.rising.on_edge,
                "on_falling_pathway": self.structure.falling.on_edge,
            }
        )

    @cached_property
    def smoothed_self_loop(self) -> Floats:
        """The trailing mean of the current node's self-loop chance."""
        return trailing_mean(self.structure.self_loop[self.network.sequence], self.settings.smoothing)

    @cached_property
    def timeline(self) -> pd.DataFrame:
        """One row for each window. Columns ending in ``_then`` use only transitions up to that date."""
        network = self.network
        per_node = ["state"] if self.states else []
        per_node += ["total", "noise_cluster", "regime", "self_loop", "direction"]
        timeline = self.nodes[per_node].iloc[network.sequence].reset_index()
        return timeline.set_axis(self.dates.rename("date")).assign(
            self_loop_mean=self.smoothed_self_loop,
            self_loop_then=as_known_then(network, stays(network)),
            direction_then=as_known_then(network, moves(network)),
        )

    @cached_property
    def clusters(self) -> pd.DataFrame:
        """The noise clusters; ``diameter`` is the most links by which two members differ."""
        table = self.group_table(self.structure.clusters, "noise_cluster")
        return table.assign(diameter=np.array(diameters(self.network, self.structure.clusters), int))

    @cached_property
    def regimes(self) -> pd.DataFrame:
        return self.group_table(self.structure.regimes, "regime")

    @cached_property
    def communities(self) -> pd.DataFrame:
        """Louvain communities; ``structure.communities.of_node`` gives each node's."""
        return self.group_table(self.structure.communities, "community")

    def group_table(self, groups: Groups, name: str) -> pd.DataFrame:
        members, visits = groups.members(), self.network.visits
        windows = np.array([visits[nodes].sum() for nodes in members], int)
        return pd.DataFrame(
            {
                "patterns": groups.sizes,
                "windows": windows,
                "share": windows / len(self.dates),
                "main_node": np.array([nodes[visits[nodes].argmax()] for nodes in members], int),
            },
            pd.RangeIndex(len(members), name=name),
        )

    def pathways(self, most: int = 50) -> pd.DataFrame:
        """The strongest rising and the strongest falling pathways; ``summary`` counts them all."""
        directions = {"rising": self.structure.rising, "falling": self.structure.falling}
        rows = [
            (direction, pathway.nodes, len(pathway.nodes), pathway.weakest)
            for direction, pathways in directions.items()
            for pathway in pathways.strongest(most)
        ]
        return pd.DataFrame(rows, columns=["direction", "nodes", "length", "weakest_f"])

    @cached_property
    def links(self) -> pd.DataFrame:
        """For every (source, target): the share of windows with the link on, and of untestable ones."""
        untestable = np.array([symbol.kind == "untestable" for symbol in self.settings.method.alphabet])
        shares = {
            "share": self.measurement.windows_on / len(self.dates),
            "untestable": untestable[self.measurement.codes].mean(axis=0),
        }
        return pd.DataFrame(shares, self.measurement.pairs)

    @cached_property
    def whole_sample(self) -> pd.DataFrame:
        """The method's one answer for each pair from all the data."""
        return whole_sample_as_seen(self.settings.method, self.returns, self.prepared.clock)

    def summary(self) -> dict[str, Any]:
        """The headline figures, JSON-ready."""
        visits = self.network.visits
        hubs = largest(visits, 3).tolist()
        return {
            "method": self.settings.method.name,
            "series": self.returns.columns.tolist(),
            "window": self.measurement.window,
            "first_window": spell_date(self.dates[0]),
            "last_window": spell_date(self.dates[-1]),
            **self.structure.figures(),
            "hubs": [
                {"node": node, "state": self.states and self.states[node], "windows": int(visits[node])}
                for node in hubs
            ],
        }

    def figures(self) -> dict[str, "Figure"]:
        """The graph and the plots, as Plotly figures by name."""
        from causaldash.views.exports.notebook import result_figures

        return result_figures(self)

    def _repr_html_(self) -> str:
        from causaldash.views.exports.notebook import summary_html

        return summary_html(self)

    def __repr__(self) -> str:
        counts = f"{len(self.dates):,} windows, {self.network.node_count:,} patterns"
        return f"<Result: {self.settings.method.title}, {self.returns.shape[1]} series, {counts}>"
