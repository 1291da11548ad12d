import numpy as np
import pytest
from scipy import integrate, spatial, special

import causaldash as cd
from causaldash.methods.embedding import HISTORY, dependence, suggest_embedding
from tests.methods.samples import awkward
from tests.support.panels import garch_returns

FLOWS = {
    "Lorenz": (lambda x, y, z: [10 * (y - x), x * (28 - z) - y, x * y - 8 / 3 * z], 0.01),
    "fast Lorenz": (lambda x, y, z: [16 * (y - x), x * (45.92 - z) - y, x * y - 4 * z], 0.01),
    "Rössler": (lambda x, y, z: [-y - z, x + 0.2 * y, 0.4 + z * (x - 5.7)], 0.1),
}


def sampled(flow):
    slope, interval = FLOWS[flow]
    return integrate.odeint(lambda state, _: slope(*state), [-1, 0, 1], interval * np.arange(6000))[1000:, 0]


def embedded(series, dimension, delay):
    return np.lib.stride_tricks.sliding_window_view(series, (dimension - 1) * delay + 1)[:, ::delay]


def naive_dependence(series, lag, dimension, radius):
    def close(strand, dimension):
        return np.mean(spatial.distance.pdist(embedded(strand, dimension, 1), "chebyshev") < radius)

    strands = [series[first::lag][: len(series) // lag] for first in range(lag)]
    return np.mean([close(strand, dimension) - close(strand, 1) ** dimension for strand in strands])


def mutual_information(series, lag):
    joint = np.histogram2d(series[lag:], series[:-lag], 16)[0] / (len(series) - lag)
    return special.rel_entr(joint, np.outer(joint.sum(axis=1), joint.sum(axis=0))).sum()


def false_neighbours(series, dimension, delay):
    """Kennel's share of nearest neighbours that one more coordinate pulls apart."""
    points = embedded(series, dimension + 1, delay)
    distances, nearest = spatial.KDTree(points[:, :-1]).query(points[:, :-1], [2])
    return np.mean(abs(points[:, -1] - points[nearest[:, 0], -1]) > 10 * distances[:, 0])


@pytest.mark.parametrize("kind", ["plain", "few values", "zeros", "constant stretch"])
@pytest.mark.parametrize("lag", [1, 3, 10])
def test_the_statistic_equals_the_naive_version(kind, lag):
    series = awkward(kind, 157)["B"].to_numpy()
    series = series / series.std()
    expected = [[naive_dependence(series, lag, m, r) for r in (0.5, 1, 1.5, 2)] for m in (2, 3, 4, 5)]
    np.testing.assert_allclose(dependence(series, lag), expected, atol=1e-14)


@pytest.mark.parametrize(("flow", "tolerance"), [("Lorenz", 0.1), ("fast Lorenz", 0.1), ("Rössler", 0.5)])
def test_flows_get_the_delay_of_mutual_information_and_are_unfolded(flow, tolerance):
    """Rössler's curve is flat from lag 8 to 16, and the first dip falls at the start of that."""
    series = sampled(flow)
    found = suggest_embedding(series)
    first_minimum = 1 + np.argmax(np.diff([mutual_information(series, lag) for lag in range(1, 40)]) > 0)
    assert found.delay == pytest.approx(first_minimum, rel=tolerance)
    assert found.dimension >= 3
    assert (
        false_neighbours(series, found.dimension, found.delay)
        < 0.01
        < false_neighbours(series, 1, found.delay)
    )


def test_the_henon_map_gets_a_delay_of_one():
    series = [0.0, 0.0]
    for _ in range(3000):
        series.append(1 - 1.4 * series[-1] ** 2 + 0.3 * series[-2])
    found = suggest_embedding(series[100:])
    assert found.delay == 1
    assert 2 <= found.dimension <= 5


@pytest.mark.parametrize("seed", range(5))
def test_returns_get_short_patterns_and_prices_get_valid_options(seed):
    returns = garch_returns(1, 2000, seed)["S0"]
    found = suggest_embedding(returns)
    assert (found.delay, found.dimension <= 3) == (1, True)
    found = suggest_embedding(returns.cumsum())
    assert cd.PatternCausality(dimension=found.dimension, delay=found.delay).delay == found.delay


def test_a_long_series_is_judged_by_its_latest_values():
    series = np.random.default_rng(0).normal(size=1_000_000)
    assert suggest_embedding(series).curves.equals(suggest_embedding(series[-HISTORY:]).curves)


@pytest.mark.parametrize(
    ("series", "cause"),
    [(np.arange(20), "150 values"), (np.ones(200), "never moves"), ([np.nan] * 200, "finite")],
)
def test_unfit_series_are_refused(series, cause):
    with pytest.raises(cd.InputError, match=cause):
        suggest_embedding(series)
