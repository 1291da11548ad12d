import numpy as np
import pandas as pd
import pyinform
import pytest

import causaldash as cd
from causaldash.methods.measurement import measure_values
from tests.methods import naive_entropy
from tests.methods.samples import KINDS, awkward, by_window, sine_pair
from tests.support.panels import as_prices, garch_returns


def answers_of(table, window, step=1):
    """Without the refusals of ``measure``, so that short and persistent series reach the kernel."""
    block = measure_values(table.to_numpy().T, cd.TransferEntropy(), window, step)
    return np.stack([block.details["entropy"], block.p_values], axis=-1)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("window", [101, 128, 129, 250, 251, 501])
def test_equals_the_naive_version(kind, window):
    table = awkward(kind, window + 25)
    expected = by_window(naive_entropy.in_window, table, window)
    np.testing.assert_allclose(answers_of(table, window), expected, atol=1e-12)


@pytest.mark.parametrize("days", [100, 101, 3000])
def test_whole_sample_is_one_long_window(days):
    table = awkward("ticks", days)
    answers = cd.TransferEntropy().whole_sample(table)[["entropy", "p_value"]]
    np.testing.assert_allclose(answers, by_window(naive_entropy.in_window, table, days)[0], atol=1e-11)


def test_shared_volatility_is_no_link_in_a_long_sample():
    returns = garch_returns(4, 60_000, seed=0, correlation=0.7)
    assert cd.measure(returns, cd.TransferEntropy(), 3000, 3000).links.mean() < 0.08


@pytest.mark.parametrize("autocorrelation", [0.2, -0.2])
def test_slight_persistence_is_no_link_in_a_long_sample(autocorrelation):
    returns = garch_returns(4, 100_000, seed=0, correlation=0.8, autocorrelation=autocorrelation)
    assert cd.measure(returns, cd.TransferEntropy(), 5000, 5000).links.mean() < 0.09


def test_a_long_sample_finds_a_link_between_series_of_two_values():
    x = np.random.default_rng(0).integers(2, size=600).astype(float)
    table = pd.DataFrame({"x": x, "y": np.roll(x, 1)})
    assert cd.TransferEntropy().whole_sample(table)["p_value"]["x", "y"] < 1e-9


def test_check_values():
    expected = [[0.202460100, 0.125827616], [0.092401656, 0.748985262]]
    np.testing.assert_allclose(answers_of(sine_pair(), 60)[0], expected, atol=1e-9)


@pytest.mark.parametrize("kind", ["plain", "ticks", "zeros"])
def test_equals_pyinform(kind):
    def nats(x, y):
        return np.log(2) * pyinform.transfer_entropy(naive_entropy.thirds(x), naive_entropy.thirds(y), k=1)

    table = awkward(kind, 280)
    measured = cd.measure(table, cd.TransferEntropy())
    np.testing.assert_allclose(measured.details["entropy"], by_window(nats, table, 250), atol=1e-13)


@pytest.mark.parametrize(("shift", "transform"), [(0, "log-return"), (-100, "difference")])
def test_price_levels_are_refused_with_a_remedy_that_works(shift, transform):
    prices = as_prices(garch_returns(2, 400, seed=0)) + shift
    with pytest.raises(cd.InputError, match="not on levels") as refusal:
        cd.analyze(prices, cd.TransferEntropy(), transform="none")
    assert refusal.value.remedies[0].changes["preparation"]["transform"] == transform
    assert len(cd.analyze(prices, cd.TransferEntropy(), transform=transform).p_values) == 150


@pytest.mark.parametrize("autocorrelation", [0.35, -0.35])
def test_persistent_returns_are_sent_to_granger(autocorrelation):
    returns = garch_returns(2, 2000, seed=0, autocorrelation=autocorrelation)
    with pytest.raises(cd.InputError, match="Use Granger") as refusal:
        cd.TransferEntropy().whole_sample(returns)
    assert refusal.value.remedies[0].changes["method"] == {"name": "granger"}


def test_an_outlier_does_not_hide_price_levels():
    prices = as_prices(garch_returns(2, 400, seed=0))
    prices.iloc[200] = 1e9
    with pytest.raises(cd.InputError, match="not on levels"):
        cd.measure(prices, cd.TransferEntropy())


@pytest.mark.parametrize("days", [100, 250, 400])
def test_short_samples_of_returns_are_accepted(days):
    for seed in range(40):
        assert (
            cd.measure(garch_returns(5, days, seed), cd.TransferEntropy(), 100)
            .p_values.notna()
            .all(axis=None)
        )
