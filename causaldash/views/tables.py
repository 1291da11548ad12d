"""The tables of a result, as the page lists them and the exports write them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from causaldash.evidence.backing import Backing
from causaldash.network.communities import community_flow
from causaldash.network.hurst import hurst_exponents
from causaldash.pipeline.result import Result
from causaldash.views.graph.selection import groups_of
from causaldash.views.words.groups import group_accounts
from causaldash.views.words.terms import pattern_label

_MOST_NAMED_LINKS = 12
GROUP_TABLES = {"clusters": "cluster", "regimes": "regime", "communities": "community"}


class Heading(NamedTuple):
    label: str
    form: str = ""
    """A format that both Python and d3 read; empty for text and identifiers."""


HEADINGS = {
    "node": Heading("Pattern"),
    "state": Heading("State"),
    "links": Heading("Links on"),
    "total": Heading("Total", ",d"),
    "windows": Heading("Windows", ",d"),
    "share": Heading("Share of time", ".1%"),
    "first_seen": Heading("First seen"),
    "last_seen": Heading("Last seen"),
    "in_degree": Heading("Ways in", ",d"),
    "out_degree": Heading("Ways out", ",d"),
    "self_loop": Heading("Stays (Ω loop)", ".0%"),
    "direction": Heading("Direction", "+.2f"),
    "hurst": Heading("Hurst exponent", ".2f"),
    "noise_cluster": Heading("Cluster"),
    "regime": Heading("Regime"),
    "community": Heading("Community"),
    "on_rising_pathway": Heading("On a rising pathway"),
    "on_falling_pathway": Heading("On a falling pathway"),
    "source": Heading("From"),
    "target": Heading("To"),
    "f": Heading("Times (f)", ",d"),
    "alpha": Heading("Links switched (α)", ",d"),
    "beta": Heading("Change in total (β)", "d"),
    "probability": Heading("Probability", ".1%"),
    "patterns": Heading("Patterns", ",d"),
    "main_node": Heading("Main pattern"),
    "main_links": Heading("Its links"),
    "diameter": Heading("Widest gap (α)", ",d"),
    "weight_share": Heading("Steps inside it", ".1%"),
    "name": Heading("Name"),
    "evidence": Heading("Evidence"),
    "stays": Heading("Stays", ",d"),
    "usual_windows": Heading("Usual stay (windows)", ",.0f"),
    "firmness": Heading("Dates kept at nearby windows", ".0%"),
    "trend": Heading("Direction"),
    "route": Heading("Patterns in order"),
    "length": Heading("Length", ",d"),
    "weakest_f": Heading("Rarest step (f)", ",d"),
    "untestable": Heading("Untestable", ".1%"),
}


def _labels(result: Result, nodes: pd.Series | pd.Index) -> list[str]:
    return [pattern_label(result, node, _MOST_NAMED_LINKS) for node in nodes]


def _patterns(result: Result) -> pd.DataFrame:
    table = result.nodes.reset_index()
    table.insert(1, "links", _labels(result, table["node"]))
    table.insert(
        table.columns.tolist().index("regime") + 1, "community", groups_of(result, "community").of_node
    )
    table.insert(2, "noise_cluster", table.pop("noise_cluster"))
    return table.assign(hurst=hurst_exponents(result.network, np.arange(len(table))))


def _named(result: Result, groups: pd.DataFrame) -> pd.DataFrame:
    return groups.assign(main_links=_labels(result, groups["main_node"])).reset_index()


def _communities(result: Result) -> pd.DataFrame:
    communities = groups_of(result, "community")
    flow = community_flow(result.network, communities)
    inside = flow[flow["source"] == flow["target"]].set_index("source")["share"]
    table = result.communities
    return _named(result, table.assign(weight_share=inside.reindex(table.index, fill_value=0)))


def _pathways(result: Result) -> pd.DataFrame:
    table = result.pathways().rename(columns={"direction": "trend", "nodes": "route"})
    return table.assign(route=[" → ".join(map(str, nodes)) for nodes in table["route"]])


TABLES: dict[str, Callable[[Result], pd.DataFrame]] = {
    "patterns": _patterns,
    "transitions": lambda result: result.edges,
    "clusters": lambda result: _named(result, result.clusters),
    "regimes": lambda result: _named(result, result.regimes),
    "pathways": _pathways,
    "communities": _communities,
    "links": lambda result: result.links.reset_index(),
}


def backed_table(name: str, backing: Backing) -> pd.DataFrame:
    """One of ``TABLES``. Groups also get their names, dates and evidence."""
    table, dates = TABLES[name](backing.result), backing.result.dates
    if name not in GROUP_TABLES:
        return table
    accounts = group_accounts(backing, GROUP_TABLES[name])
    profiles = [account.profile for account in accounts]
    return table.assign(
        name=[account.name for account in accounts],
        evidence=[account.trust.label if account.trust else "" for account in accounts],
        firmness=np.array([account.overlap for account in accounts], float),
        first_seen=dates[[profile.starts[0] for profile in profiles]],
        last_seen=dates[[profile.last_window for profile in profiles]],
        stays=np.array([len(profile.starts) for profile in profiles], int),
        usual_windows=np.array([np.median(profile.lengths) for profile in profiles], float),
    )
