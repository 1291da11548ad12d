import itertools
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import causaldash as cd
from causaldash.network.greedy_modularity import greedy_communities
from causaldash.network.noise import diameters
from causaldash.network.structure import Structure
from causaldash.network.tendencies import as_known_then, stays, trailing_mean
from causaldash.network.transitions import build_network

LEVELS = np.array([0, 1, 0])
CHAIN = "000 000 100 110 111 111 110 100 000 100 110 111 011 101 101 100 000 010 100"


def structure_of(chain, **thresholds):
    codes = np.array([[int(digit) for digit in pattern] for pattern in chain], np.uint8)
    return Structure(build_network(codes, LEVELS), cd.Thresholds(**thresholds))


@st.composite
def chains(draw):
    random = np.random.default_rng(draw(st.integers(0, 10_000)))
    flips = random.random((draw(st.integers(1, 300)), draw(st.integers(1, 6)))) < 0.25
    return (np.cumsum(flips, axis=0) % draw(st.sampled_from([2, 2, 3]))).tolist()


def graph_of(network, kept):
    edges = zip(
        network.source[kept].tolist(), network.target[kept].tolist(), network.frequency[kept], strict=True
    )
    graph = nx.DiGraph()
    graph.add_weighted_edges_from(edges)
    return graph


def in_order(groups):
    return sorted(
        (sorted(group) for group in groups if len(group) > 1), key=lambda group: (-len(group), group)
    )


def test_check_values_of_the_small_chain():
    figures = structure_of(CHAIN.split(), noise_max_alpha=1).figures()
    assert (figures["nodes"], figures["edges"]) == (7, 14)
    assert figures["mean_self_loop"] == pytest.approx(0.154762, abs=1e-6)
    assert figures["mean_direction"] == pytest.approx(-0.011905, abs=1e-6)
    assert (figures["regime_sizes"], figures["noise_cluster_sizes"]) == ([2, 2], [4, 3])
    assert (figures["rising_pathways"], figures["falling_pathways"]) == (1, 0)
    loose = structure_of(CHAIN.split(), path_min_freq=1, path_min_len=3)
    assert (loose.rising.count, loose.falling.count) == (1, 2)


@pytest.mark.parametrize(
    ("lag", "test", "size", "means", "clusters", "counts"),
    [
        (1, "f", (128, 349), (0.288722, -0.182880), "26 24 17 15 11 11 5 5 4 2 2 2", (10, 92, 114)),
        (
            "bic",
            "f",
            (163, 458),
            (0.226919, -0.216758),
            "22 19 17 15 14 13 10 10 7 5 4 4 3 3 3 2 2 2",
            (17, 115, 104),
        ),
        ("own", "robust", (108, 341), (0.271959, -0.284709), "19 14 13 12 12 9 7 5 4 3 2 2", (8, 112, 113)),
    ],
)
def test_check_values_on_crude_oil(crude, lag, test, size, means, clusters, counts):
    summary = cd.analyze(crude, cd.Granger(lag=lag, test=test), window=30).summary()
    assert (summary["nodes"], summary["edges"]) == size
    assert (summary["mean_self_loop"], summary["mean_direction"]) == pytest.approx(means, abs=1e-6)
    assert summary["noise_cluster_sizes"] == list(map(int, clusters.split()))
    assert (len(summary["regime_sizes"]), summary["rising_pathways"], summary["falling_pathways"]) == counts


@given(chains())
def test_nodes_edges_and_tendencies_equal_plain_counting(chain):
    structure = structure_of(chain)
    network, patterns = structure.network, list(dict.fromkeys(map(tuple, chain)))
    sequence = [patterns.index(tuple(pattern)) for pattern in chain]
    steps = Counter(itertools.pairwise(sequence))
    expected = [
        (a, b, f, sum(np.not_equal(patterns[a], patterns[b])), patterns[b].count(1) - patterns[a].count(1))
        for (a, b), f in sorted(steps.items())
    ]
    assert network.sequence.tolist() == sequence
    assert (
        list(zip(network.source, network.target, network.frequency, network.alpha, network.beta, strict=True))
        == expected
    )
    for node in range(len(patterns)):
        out = [edge for edge in expected if edge[0] == node]
        total = sum(edge[2] for edge in out) or np.nan
        direction = sum(edge[2] * np.sign(edge[4]) for edge in out) / total
        assert structure.self_loop[node] == pytest.approx(steps[node, node] / total, nan_ok=True)
        assert structure.direction[node] == pytest.approx(direction, nan_ok=True)


@given(chains(), st.data())
def test_as_known_then_equals_a_run_that_ends_there(chain, data):
    cut = data.draw(st.integers(1, len(chain)))
    whole, early = structure_of(chain).network, structure_of(chain[:cut])
    expected = early.self_loop[early.network.sequence[-1]]
    assert as_known_then(whole, stays(whole))[cut - 1] == pytest.approx(expected, nan_ok=True)


def test_patterns_wider_than_a_machine_word_stay_apart():
    assert structure_of(
        ["0" * 200, "0" * 199 + "1", "1" + "0" * 199, "0" * 200]
    ).network.sequence.tolist() == [0, 1, 2, 0]


@settings(max_examples=150)
@given(st.integers(2, 70), st.integers(1, 160), st.integers(0, 10_000), st.sampled_from([1, 3, 40]))
def test_greedy_communities_equal_networkx(nodes, edges, seed, heaviest):
    graph = nx.gnm_random_graph(nodes, edges, seed)
    graph.add_edges_from((node, node) for node in range(0, nodes, 3) if heaviest > 1)
    resolution = 0.25 if heaviest == 40 else 1.0
    low, high = np.array(sorted(map(sorted, graph.edges))).T.copy()
    weight = np.random.default_rng(seed).integers(1, heaviest + 1, len(low))
    graph.add_weighted_edges_from(zip(low.tolist(), high.tolist(), weight.tolist(), strict=True))
    labels = greedy_communities(nodes, low, high, weight, resolution)
    expected = nx.community.greedy_modularity_communities(graph, "weight", resolution)
    assert in_order(np.flatnonzero(labels == label).tolist() for label in set(labels)) == in_order(expected)


@pytest.mark.parametrize("steady", [False, True])
def test_steady_clusters_weigh_every_step_and_keep_a_lasting_pattern_alone(steady):
    result = cd.analyze(cd.example("markets"), cd.Granger(steady=steady), 60)
    network, clusters, graph = result.network, result.structure.clusters, nx.Graph()
    graph.add_nodes_from(range(network.node_count))
    for source, target, f in result.edges.query("alpha <= 2")[["source", "target", "f"]].to_numpy().tolist():
        if steady or source != target:
            earlier = graph.get_edge_data(source, target, {"weight": 0})["weight"]
            graph.add_edge(source, target, weight=earlier + f if steady else 1)
    found = nx.community.greedy_modularity_communities(graph, "weight", 0.25 if steady else 1)
    kept = [
        nodes for nodes in found if len(nodes) > 1 or (steady and result.nodes["share"][min(nodes)] >= 0.01)
    ]
    assert in_order(nodes.tolist() for nodes in clusters.members()) == in_order(kept)
    assert clusters.modularity == pytest.approx(nx.community.modularity(graph, found))
    assert (clusters.sizes == 1).any() == steady


@given(chains(), st.integers(0, 3), st.integers(1, 3))
def test_clusters_and_regimes_equal_networkx(chain, alpha, frequency):
    structure = structure_of(chain, noise_max_alpha=alpha, regime_min_freq=frequency)
    network = structure.network
    small_steps = graph_of(network, (network.alpha <= alpha) & (network.alpha > 0)).to_undirected()
    clusters = in_order(nx.community.greedy_modularity_communities(small_steps))
    level_steps = graph_of(network, (network.beta == 0) & (network.frequency >= frequency))
    assert [group.tolist() for group in structure.clusters.members()] == clusters
    assert [group.tolist() for group in structure.regimes.members()] == in_order(
        nx.weakly_connected_components(level_steps)
    )
    assert diameters(network, structure.clusters) == [
        max((network.patterns[a] != network.patterns[b]).sum() for a in group for b in group)
        for group in clusters
    ]


@given(chains(), st.integers(1, 3), st.integers(2, 5), st.sampled_from(["kept", "all"]))
def test_pathways_equal_a_full_listing(chain, frequency, length, ends):
    structure = structure_of(chain, path_min_freq=frequency, path_min_len=length, path_ends=ends)
    network = structure.network
    for sign, pathways in ((1, structure.rising), (-1, structure.falling)):
        signed = network.beta * sign > 0
        kept = graph_of(network, signed & (network.frequency >= frequency))
        judge = kept if ends == "kept" else graph_of(network, signed)
        last = [node for node in kept if not judge.out_degree(node)]
        strengths = {
            tuple(path): (min(kept.edges[step]["weight"] for step in itertools.pairwise(path)), len(path))
            for first in kept
            if not judge.in_degree(first)
            for path in nx.all_simple_paths(kept, first, last)
            if len(path) >= length
        }
        assert pathways.count == len(strengths)
        assert set(np.flatnonzero(pathways.on_node)) == {node for path in strengths for node in path}
        marked = set(graph_of(network, pathways.on_edge).edges)
        assert marked == {step for path in strengths for step in itertools.pairwise(path)}
        listed = pathways.strongest(7)
        assert [(path.weakest, len(path.nodes)) for path in listed] == sorted(
            strengths.values(), reverse=True
        )[:7]
        assert all(strengths[path.nodes][0] == path.weakest for path in listed)


def test_astronomically_many_pathways_are_counted_exactly():
    layers = 70

    def pattern(layer, side):
        return "1" * layer + "0" * (layers - layer) + ("10" if side else "01")

    # Four climbs use every step between two patterns a layer.
    sides = [lambda _: 0, lambda _: 1, lambda layer: layer % 2, lambda layer: 1 - layer % 2]
    chain = [pattern(layer, side(layer)) for side in sides for layer in range(layers)]
    rising = structure_of(chain, path_min_freq=1).rising
    assert rising.count == 2**layers
    assert [len(path.nodes) for path in rising.strongest(5)] == [layers] * 5


@pytest.mark.parametrize("windows", [1, 2, 7, 100, 101, 10**15])
def test_the_trailing_mean_equals_pandas(windows):
    values = np.random.default_rng(0).uniform(size=100)
    values[[3, *range(40, 50)]] = np.nan
    expected = pd.Series(values).rolling(windows, min_periods=1).mean().mask(np.arange(100) < windows - 1)
    np.testing.assert_allclose(trailing_mean(values, windows), expected, rtol=1e-13)
