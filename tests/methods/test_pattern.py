import itertools
from collections import Counter
from functools import partial

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.methods.pattern import half_states
from causaldash.methods.pattern import whole as pattern_whole
from tests.methods import naive_pattern
from tests.methods.samples import KINDS, awkward, by_window
from tests.support.panels import garch_returns


def counts_of(measurement):
    return np.stack([measurement.details[name] for name in ("positive", "negative", "dark")], axis=-1)


def states_of(measurement):
    return (measurement.symbols.iloc[:, 0] + measurement.symbols.iloc[:, 1]).tolist()


def nodes_and_edges(states):
    return len(set(states)), len(set(itertools.pairwise(states)))


@pytest.fixture(scope="module")
def lehmer():
    draws = np.array([pow(48271, i, 2147483647) for i in range(1, 401)]) / 2147483647 - 0.5
    return pd.DataFrame({"x": draws[::2], "y": draws[1::2] - 0.5 * draws[::2]})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("dimension", "delay", "window"), [(3, 1, 40), (2, 1, 6), (4, 2, 38)])
def test_counts_equal_the_naive_version(kind, dimension, delay, window):
    table = awkward(kind, 60)
    measured = cd.measure(table, cd.PatternCausality(dimension=dimension, delay=delay), window)
    naive = partial(naive_pattern.counts, dimension=dimension, delay=delay)
    np.testing.assert_array_equal(counts_of(measured), by_window(naive, table, window))


def test_check_values(lehmer):
    measured = cd.measure(lehmer, cd.PatternCausality(), 60)
    counts, states = counts_of(measured), states_of(measured)
    assert counts[0].tolist() == [[6, 2, 7], [6, 3, 5]]
    assert counts[140].tolist() == [[1, 16, 3], [2, 14, 4]]
    assert counts.sum(axis=0).tolist() == [[294, 1410, 992], [375, 1473, 783]]
    assert [states[window] for window in (0, 1, 70, 140)] == ["DcPc", "DcPd", "NbNb", "NbNb"]
    assert nodes_and_edges(states) == (18, 56)
    assert measured.p_values is None


@pytest.mark.parametrize(
    ("dimension", "delay", "expected"),
    [(4, 2, [[0, 31, 17], [0, 21, 20]]), (2, 1, [[38, 79, 0], [40, 78, 0]])],
)
def test_check_values_of_other_embeddings(lehmer, dimension, delay, expected):
    method = cd.PatternCausality(dimension=dimension, delay=delay)
    assert counts_of(cd.measure(lehmer, method, 200))[0].tolist() == expected


@pytest.mark.parametrize(
    ("counts", "name", "level"),
    [
        ((9, 1, 0), "Pa", 4),
        ((8, 1, 1), "Pb", 3),
        ((2, 6, 2), "Nc", 2),
        ((4, 4, 2), "Nd", 1),
        ((0, 5, 5), "Dc", 0),
        ((0, 0, 0), "De", 0),
    ],
)
def test_edges_and_ties_of_the_half_states(counts, name, level):
    symbol = cd.PatternCausality.alphabet[half_states(np.array(counts, np.int32)[:, None])[0]]
    assert (symbol.name, symbol.code, symbol.level) == (name, name, level)


def test_every_symbol_has_its_own_words():
    assert len({symbol.words for symbol in cd.PatternCausality.alphabet}) == 16


def test_a_copy_moves_with_and_a_mirror_against():
    symbols = cd.measure(awkward("copies", 200), cd.PatternCausality(), 100).symbols
    assert set(symbols["A", "B"]) == {"Pa"}
    assert set(symbols["A", "C"]) == {"Na"}


def test_gold_and_dollar(reference):
    prices = pd.read_csv(reference / "gold_dollar_futures_1985_2022.csv", index_col=0).dropna()
    states = states_of(cd.measure(np.log(prices).diff().iloc[1:], cd.PatternCausality()))
    assert nodes_and_edges(states) == (22, 89)
    assert {state for state, _ in Counter(states).most_common(2)} == {"NbNb", "NcNc"}


@pytest.mark.parametrize(
    ("recipe", "expected"),
    [
        ({}, [0.385417, 0.148649, 0.513514, 0.337838]),
        ({"horizon": 1}, [0.294737, 0.214286, 0.250000, 0.535714]),
        ({"horizon": 1, "weighted": True}, [0.294737, 0.192501, 0.248555, 0.558943]),
        ({"horizon": 1, "weighted": True, "relative": True}, [0.373684, 0.502225, 0.025255, 0.472520]),
        ({"horizon": 3}, [0.274194, 0.117647, 0.529412, 0.352941]),
    ],
)
def test_whole_sample_check_values(lehmer, recipe, expected):
    shares = cd.PatternCausality().whole_sample(lehmer, **recipe)
    assert list(shares) == ["total", "positive", "negative", "dark"]
    np.testing.assert_allclose(shares.loc["x", "y"], expected, atol=1e-6)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    "recipe", [{}, {"metric": "manhattan", "horizon": 2}, {"relative": True, "weighted": True}]
)
def test_whole_sample_equals_the_naive_version(kind, recipe):
    table = awkward(kind, 90)
    naive = partial(naive_pattern.shares, dimension=3, delay=2, **recipe)
    shares = cd.PatternCausality(delay=2).whole_sample(table, **recipe)
    np.testing.assert_allclose(shares, by_window(naive, table, 90)[0], atol=1e-12)


def test_whole_sample_has_the_sign_of_the_correlation():
    returns = garch_returns(2, 2000, seed=0)
    shares = cd.PatternCausality().whole_sample(returns * [1, -1]).iloc[0]
    assert shares["negative"] > 2 * shares["positive"]


def test_whole_sample_looks_back_no_further_than_its_history(monkeypatch):
    monkeypatch.setattr(pattern_whole, "HISTORY", 25)
    table = awkward("ticks", 120)
    naive = partial(naive_pattern.shares, dimension=3, delay=1, history=25)
    np.testing.assert_allclose(cd.PatternCausality().whole_sample(table), by_window(naive, table, 120)[0])
