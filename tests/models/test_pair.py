import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from statsmodels.tsa.adfvalues import mackinnoncrit
from statsmodels.tsa.stattools import adfuller, coint

import causaldash as cd
from causaldash.models.pair.cointegration import CrossProducts, _without_lags
from causaldash.models.pair.regression import huber, usual_lags
from tests.support.pairs import random_walks, tied_prices
from tests.support.panels import as_prices, garch_returns, with_lead

RETURNS = garch_returns(2, 2000, 0)


def analysed(prices, **keywords):
    return cd.analyze(prices, window=40, step=500, **{"closes": "together", **keywords})


def study(returns, **keywords):
    return cd.pair(analysed(as_prices(returns), **keywords), "S0", "S1")


@pytest.fixture(scope="module")
def energy(reference):
    return pd.read_csv(reference / "eia_energy_spot_daily.csv", index_col="date", parse_dates=True)


def test_without_wild_days_the_fit_is_least_squares_with_newey_west_errors():
    random = np.random.default_rng(0)
    regressors = random.uniform(-1, 1, (3000, 3))
    outcome = regressors @ [1, 0.5, 0] + np.convolve(random.uniform(-1, 1, 3001), [1, 0.2], "valid")
    theirs = sm.OLS(outcome, sm.add_constant(regressors)).fit(
        cov_type="HAC", cov_kwds={"maxlags": usual_lags(3000)}
    )
    ours, total = huber(outcome, regressors), theirs.t_test([0, 1, 1, 1])
    np.testing.assert_allclose(ours.slopes, theirs.params[1:])
    assert ours.sum_of(np.ones(3)).error == pytest.approx(total.sd.item(), rel=0.005)
    regressors[5, 0], outcome[9] = 80, 500
    assert huber(outcome, regressors).slopes == pytest.approx(ours.slopes, abs=0.03)


def test_the_response_adds_up_a_planted_lead_on_its_own_dates():
    found = study(with_lead(RETURNS, "S0", "S1", 0.4, slice(1000)))
    early, late = found.response(end=RETURNS.index[999]), found.response(start=RETURNS.index[1000])
    assert early["size"][[0, 1]].tolist() == pytest.approx([0.5, 0.9], abs=0.08)
    assert late["low"][10] < 0.5 < late["high"][10]
    split = found.splits({"End": RETURNS.index[1000].date(), "Too early": "1990-01-01"}).set_index("part")
    assert split["event"].unique().tolist() == ["End"]
    assert split["difference_low"]["delayed"] < -0.4 < split["difference_high"]["delayed"] < 0
    with pytest.raises(cd.InputError, match="longer stretch"):
        found.response("2001-01-01", "2001-01-20")


def test_a_change_of_size_and_rockets_and_feathers_are_told_from_neither():
    plain = study(RETURNS)
    changed = study(
        RETURNS.assign(S1=RETURNS["S1"] + 0.5 * RETURNS["S0"]["2004":].reindex(RETURNS.index, fill_value=0))
    )
    by_year = changed.size_over_time.query("part == 'at once'").set_index("year")["size"]
    assert by_year[["2001", "2006"]].tolist() == pytest.approx([0.5, 1], abs=0.15)
    assert changed.sizes["steady_p"]["at once"] < 0.001 < 0.05 < plain.sizes["steady_p"]["at once"]
    rockets = study(RETURNS.assign(S1=RETURNS["S1"] + 0.5 * RETURNS["S0"].clip(lower=0))).asymmetry.loc[
        "at once"
    ]
    assert rockets["difference_low"] < 0.5 < rockets["difference_high"]
    assert rockets["p"] < 0.001 < 0.05 < plain.asymmetry["p"]["at once"]


def test_a_forecast_gains_from_a_lead_and_never_sees_the_future():
    led = with_lead(RETURNS, "S0", "S1", 0.4)
    gain = study(led).forecast
    assert gain.helped
    assert gain.low < 0.16 / 1.16 < gain.high + 0.02
    assert not study(RETURNS).forecast.helped
    altered = study(led.mul(np.where(np.arange(2000) < 1500, 1, -3), axis=0)).forecast
    ratios = (altered.saved / gain.saved)[: led.index[1499]]
    np.testing.assert_allclose(ratios, ratios.iloc[0])


def test_the_statistics_are_those_of_statsmodels():
    levels = np.log(random_walks(3, 500, 0)).to_numpy()
    products = CrossProducts(levels)
    for lags, found in [
        (products.lags, products.statistics()),
        (0, _without_lags(np.diff(levels, axis=0)[None], *np.indices((3, 3)).reshape(2, -1)).reshape(3, 3)),
    ]:
        orders = [coint(*levels.T[order], maxlag=lags, autolag=None)[0] for order in ([0, 2], [2, 0])]
        assert max(found[0, 2], found[2, 0]) == pytest.approx(max(orders))
        own = adfuller(levels[:, 1], lags, autolag=None, result_object=True).statistic
        assert found[1, 1] == pytest.approx(own, abs=1e-8 if lags else 0.05)


def test_on_plain_walks_the_bootstrap_gives_mackinnons_critical_values():
    steps = np.random.default_rng(0).normal(size=(3000, 2))
    drawn = CrossProducts((steps - steps.mean(axis=0)).cumsum(axis=0)).drawn()
    assert np.quantile(drawn[:, 0, 0], 0.05) == pytest.approx(mackinnoncrit(1, "c")[1], abs=0.15)
    # The weaker of two orders passes less often than one order.
    assert 0 < np.quantile(drawn[:, 0, 1], 0.05) - mackinnoncrit(2, "c")[1] < 0.45


@pytest.mark.parametrize(("share", "adjusters"), [(1, ("S1",)), (0, ("S0",)), (0.5, ("S0", "S1"))])
@pytest.mark.parametrize("half_life", [4, 15])
def test_an_error_correcting_pair_gives_its_adjuster_and_half_life(share, adjusters, half_life):
    ties = cd.ties(analysed(tied_prices(4000, half_life, 1, share)))
    tie = ties.of("S1", "S0")
    assert (tie.verdict, tie.adjusters) == ("tied", adjusters)
    assert tie.half_life[0] == pytest.approx(half_life, rel=0.25)
    assert ties.table["slope"].item() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("closes", [None, {"S0": "02:00 UTC", "S1": "20:00 UTC"}])
def test_a_later_close_fakes_no_adjuster(closes):
    prices = tied_prices(4000, 2, 0, later=0.75)
    assert cd.ties(analysed(prices, closes=closes)).of("S0", "S1").adjusters == ("S1",)


def test_few_unrelated_panels_get_a_tie():
    panels = [cd.ties(analysed(random_walks(4, 150, seed, "clustered"))) for seed in range(60)]
    assert sum(bool(found.tied) for found in panels) <= 5


def test_one_pair_with_wild_moves_does_not_hide_the_ties_of_others(reference):
    ties = cd.ties(analysed(cd.read_prices(reference / "crude4_2001_2011.csv")))
    assert ties.of("brent", "dubai").p < 0.02
    passing = ties.tests["statistic"] < ties.critical_values
    assert passing.tolist() == (ties.tests["verdict"] == "tied").tolist()


def test_what_cannot_be_tied_says_why():
    prices = random_walks(2, 600, 0)
    moves = RETURNS["S0"][:600]
    prices = prices.assign(Copy=3 * prices["S0"], Steady=50 + moves, Moves=moves, Flat=7.0)
    verdicts = cd.ties(analysed(prices)).table["verdict"]["S0"].to_dict()
    expected = {"S1": "no evidence", "Copy": "identical", "Steady": "steady"}
    assert verdicts == {**expected, "Moves": "untestable", "Flat": "untestable"}


def test_brent_takes_half_of_wti_on_the_day_and_a_quarter_by_the_clock(energy):
    closes = {"wti": "14:30 America/New_York", "brent": "16:30 Europe/London"}
    result = analysed(energy[["wti", "brent"]]["2000":"2010"], closes=closes)
    response = cd.pair(result, "wti", "brent").response()[:3]
    assert response["added"].tolist() == pytest.approx([0.54, 0.28, 0.02], abs=0.015)
    assert response["timing"].tolist() == ["same date", "clock", "later"]


def test_the_desks_study_of_crude_and_its_products(energy):
    products = {"Gasoline": "gasoline_gulf", "Diesel": "diesel_gulf", "Jet": "jet_fuel_gulf"}
    derived = [{"name": name, "weights": {gallon: 42}} for name, gallon in products.items()]
    result = analysed(energy, derived=derived, series=["wti", *products], transform="difference")
    diesel = cd.pair(result, "wti", "Diesel")
    assert diesel.sizes["size"]["at once"] == pytest.approx(0.9, abs=0.03)
    by_year = diesel.size_over_time.query("part == 'at once'").set_index("year")["size"]
    assert by_year[["2014", "2022"]].tolist() == pytest.approx([0.64, 1.25], abs=0.06)
    for tie in (cd.ties(result).of("wti", name) for name in products):
        assert tie.verdict == "tied"
        assert "wti" not in tie.adjusters
        assert tie.half_life[1] < 61
        assert tie.half_life[0] > 25
