from functools import partial

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.methods import predictability_search
from causaldash.methods.predictability_search import GRIDS, errors_by_coupling
from causaldash.prices.rossler import integrate, rossler
from tests.methods import naive_predictability
from tests.methods.samples import KINDS, awkward, by_window, sine_pair
from tests.support.panels import garch_returns


def answers_of(measurement):
    return np.stack([measurement.details["gain"], measurement.details["z"], measurement.p_values], axis=-1)


@pytest.fixture(scope="module")
def squared():
    x, noise = np.random.default_rng(0).normal(size=(2, 1500))
    return pd.DataFrame({"x": x, "y": np.roll(x, 1) ** 2 + noise})


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(
    ("history", "delay", "window", "step"), [(1, 1, 60, 1), (3, 2, 70, 3), (1, 1, 150, 2)]
)
def test_windows_equal_the_naive_version(kind, history, delay, window, step):
    table = awkward(kind, window + 36)
    measured = cd.measure(table, cd.Predictability(history=history, delay=delay), window, step)
    naive = partial(naive_predictability.in_window, history=history, delay=delay)
    np.testing.assert_allclose(answers_of(measured), by_window(naive, table, window, step), atol=1e-9)


def test_the_shortest_window_holds_enough_neighbours_for_the_longest_history():
    method, table = cd.Predictability(history=7, delay=10), awkward("plain", 260)
    window = method.shortest_window(3)
    naive = partial(naive_predictability.in_window, history=7, delay=10)
    expected = by_window(naive, table, window, 5)
    np.testing.assert_allclose(answers_of(cd.measure(table, method, window, 5)), expected, atol=1e-9)


def test_check_values():
    expected = [[0.158822392, 3.367109142, 0.000379803], [-0.004227484, -0.118165529, 0.547031749]]
    np.testing.assert_allclose(
        answers_of(cd.measure(sine_pair(), cd.Predictability(), 60))[0], expected, atol=1e-9
    )


def test_stale_prices_give_few_false_links():
    returns = garch_returns(4, 7500, seed=0, correlation=0.7)
    stale = returns.mask(np.random.default_rng(0).random(returns.shape) < 0.8, 0.0)
    assert cd.measure(stale, cd.Predictability(), 250, 250).links.mean() < 0.06


def test_finds_a_square_that_granger_misses(squared):
    def shares(method):
        return cd.measure(squared, method, 250).links.mean(axis=0)

    forward, reverse = shares(cd.Predictability())
    assert forward == 1
    assert max(reverse, *shares(cd.Granger())) < 0.15
    assert cd.Predictability().whole_sample(squared)["p_value"]["x", "y"] < 1e-4
    assert cd.Granger().whole_sample(squared)["p_value"]["x", "y"] > 0.05


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("search", "days"), [("returns", 120), ("returns", 320), ("smooth", 200)])
def test_whole_sample_equals_the_naive_version(kind, search, days):
    table = awkward(kind, days)
    columns = ["p_value", "gain", "own_error", "mixed_error", "f_test_p_value", "source_weight"]
    expected = by_window(partial(naive_predictability.whole, grid=GRIDS[search]), table, days)[0]
    answers = cd.Predictability(search=search).whole_sample(table)
    np.testing.assert_allclose(answers[columns], expected, rtol=1e-6, atol=1e-12)


def test_the_search_finds_how_far_back_the_source_acts():
    x, noise = np.random.default_rng(1).normal(size=(2, 1500))
    answer = cd.Predictability().whole_sample(pd.DataFrame({"x": x, "y": np.roll(x, 2) + noise})).iloc[0]
    assert answer["source_history"] == 2
    assert answer["p_value"] < 1e-4


def test_whole_sample_uses_the_latest_values_of_a_long_table(squared, monkeypatch):
    expected = cd.Predictability().whole_sample(squared.iloc[-400:])
    monkeypatch.setattr(predictability_search, "HISTORY", 400)
    pd.testing.assert_frame_equal(cd.Predictability().whole_sample(squared), expected)


def test_rossler_check_value():
    np.testing.assert_allclose(integrate(0.5, 11)[10], [-0.036666056, -0.039959845], atol=1e-9)


@pytest.mark.parametrize("coupling", [0, 1.5])
def test_rossler_stays_bounded(coupling):
    table = rossler(coupling)
    assert (list(table), len(table)) == (["X", "Y"], 20_000)
    assert (table.abs() < 40).all(axis=None)


@pytest.mark.parametrize("coupling", [-0.1, 1.6, np.nan, "0.5"])
def test_rossler_refuses_other_couplings(coupling):
    with pytest.raises(cd.InputError, match="from 0 to"):
        rossler(coupling)


def test_rossler_shows_x_driving_y_and_never_the_reverse():
    table = errors_by_coupling([0, 0.3, 0.4, 0.5, 0.6])
    assert (table["p_value"] < 0.05).tolist() == [False, True, True, True, True]
    assert (table["mixed_error"] < table["own_error"]).iloc[1:].all()
    assert (table["reverse_p_value"] > 0.05).all()
