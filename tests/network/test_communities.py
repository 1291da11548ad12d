import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.network.communities import community_flow, find_communities
from causaldash.network.transitions import build_network
from tests.support.panels import garch_returns


def network_of(symbols):
    return build_network(np.array(symbols, np.uint8)[:, None], np.arange(256))


@pytest.fixture(scope="module")
def network():
    return cd.analyze(cd.example("planted"), window=30).network


@pytest.mark.parametrize(("series", "days"), [(2, 2000), (3, 2000), (4, 2000), (6, 2000), (20, 600)])
def test_is_as_good_as_networkx_s_louvain(series, days):
    network = cd.analyze(garch_returns(series, days, seed=series)).network
    steps = Counter(tuple(sorted(step)) for step in itertools.pairwise(network.sequence.tolist()))
    graph = nx.Graph()
    graph.add_weighted_edges_from((low, high, f) for (low, high), f in sorted(steps.items()) if low != high)
    theirs = [
        nx.community.modularity(graph, nx.community.louvain_communities(graph, seed=s)) for s in range(5)
    ]
    ours = nx.community.modularity(
        graph, [members.tolist() for members in find_communities(network).members()]
    )
    assert ours >= min(theirs) - 0.005


def test_long_stays_do_not_cut_a_hub_off():
    groups = find_communities(network_of([0] * 200 + [1, 2, 0] * 5 + [3, 4, 5, 6] * 5))
    assert groups.of_node.tolist() == [1, 1, 1, 0, 0, 0, 0]


@pytest.mark.parametrize("windows", [1, 5])
def test_a_lone_pattern_is_a_community(windows):
    network = network_of([7] * windows)
    groups = find_communities(network)
    assert groups.sizes.tolist() == [1]
    assert community_flow(network, groups)["share"].tolist() == [1.0] * (windows > 1)


def test_flow_counts_every_step_between_communities(network):
    groups = find_communities(network)
    flow = community_flow(network, groups).set_index(["source", "target"])
    assert flow["weight"].to_dict() == Counter(itertools.pairwise(groups.of_node[network.sequence].tolist()))
    assert flow["share"].sum() == pytest.approx(1)


def test_gold_and_dollar_have_one_main_community(reference):
    prices = pd.read_csv(reference / "gold_dollar_futures_1985_2022.csv", index_col=0, parse_dates=True)
    network = cd.analyze(prices, cd.PatternCausality()).network
    groups = find_communities(network)
    main = community_flow(network, groups).nlargest(1, "share").iloc[0]
    assert len(groups.sizes) == 3
    assert groups.sizes[int(main["source"])] == 5
    assert main["share"] == pytest.approx(0.83, abs=0.005)
