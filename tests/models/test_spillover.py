import numpy as np
import pandas as pd
import pytest
from statsmodels.tsa.api import VAR

import causaldash as cd
from causaldash.pipeline.spillover import latest_spillover
from causaldash.views.figures.spillover_network import series_network
from causaldash.views.words.spillover import spillover_findings, spillover_notices, spillover_scope
from tests.support.panels import as_prices, garch_returns, with_lead
from tests.support.spillover import numpy_totals, statsmodels_table, total_of

RETURNS = with_lead(garch_returns(4, 700, seed=1), "S0", "S1", 0.6)


def of(returns, **options):
    return cd.spillover(returns, transform="none", **{"lag": 2, "window": 120} | options)


def cautions(found):
    return " ".join(notice.message for notice in spillover_notices(found))


@pytest.fixture(scope="module")
def paper(reference):
    volatilities = pd.read_csv(reference / "dy2012.csv", index_col=0, parse_dates=True)
    return cd.spillover(volatilities, lag=4, horizon=10, window=200, transform="none")


def test_the_papers_table_2(paper):
    printed = [
        [88.76, 7.29, 0.35, 3.61],
        [10.21, 81.45, 2.73, 5.61],
        [0.47, 3.70, 93.69, 2.14],
        [5.69, 7.03, 1.55, 85.73],
    ]
    np.testing.assert_allclose(paper.table, printed, atol=0.005)
    assert paper.overall == pytest.approx(12.592, abs=5e-4)


def test_the_papers_rolling_total(paper):
    assert len(paper.total) == 2572
    assert [*paper.total.iloc[[0, -1]], paper.peak.total] == pytest.approx([13.506, 17.368, 33.739], abs=5e-4)
    assert paper.peak.date == pd.Timestamp("2008-03-19")
    assert cd.spillover(paper.prepared.prices, transform="none").design == paper.design


def test_the_stocks_crisis_is_all_same_day(reference):
    prices = pd.read_csv(reference / "djs_29_stocks_daily.csv", index_col=0, parse_dates=True)
    found = cd.spillover(prices, lag=1, window=250)
    assert found.total["2008-12-31"] == pytest.approx(91.0, abs=0.1)
    assert found.same_day["2008-12-31"] == pytest.approx(91, abs=1)
    assert found.total["2017-11"].min() == pytest.approx(49, abs=0.5)
    assert found.unrelated.mean == pytest.approx(20, abs=1)
    assert "Nearly all of it is same-day" in spillover_findings(found)[2].text


@pytest.mark.parametrize(
    ("series", "lag", "horizon", "window"),
    [(2, 1, 1, 30), (3, 5, 3, 70), (4, 4, 10, 200), (9, 2, 25, 90), (17, 1, 10, 99)],
)
def test_random_panels_equal_statsmodels(series, lag, horizon, window):
    random = np.random.default_rng(series)
    shocks = garch_returns(series, window + 1100, seed=lag, autocorrelation=0.5)
    values = (shocks @ random.normal(size=(series, series)) + 0.3) * 10.0 ** random.integers(-2, 3, series)
    found = of(values, lag=lag, horizon=horizon, window=window)
    np.testing.assert_allclose(found.table, statsmodels_table(values, lag, horizon), atol=1e-6)
    flow = found.net_flow("0", "1")
    for start in (0, 15, 16, 1023, 1024, 1100):
        expected, end = statsmodels_table(values[start : start + window], lag, horizon), found.dates[start]
        np.testing.assert_allclose(found.table_at(end), expected, atol=1e-6)
        np.testing.assert_allclose(found.sent.loc[end], expected.sum(axis=0) - expected.diagonal(), atol=1e-6)
        np.testing.assert_allclose(found.received.loc[end], 100 - expected.diagonal(), atol=1e-6)
        assert flow[end] == pytest.approx(expected[1, 0] - expected[0, 1], abs=1e-6)
    standard = ((values - values.mean()) / values.std()).to_numpy()
    stable = found.total.notna().to_numpy()
    np.testing.assert_allclose(
        found.total[stable], numpy_totals(standard, lag, horizon, window)[stable], atol=1e-6
    )
    for start in np.flatnonzero(~stable):
        assert not VAR(standard[start : start + window]).fit(lag).is_stable()


def test_the_same_day_part_is_the_total_at_horizon_1():
    np.testing.assert_allclose(of(RETURNS).same_day, of(RETURNS, horizon=1).total)


def test_threads_change_no_bit():
    returns = garch_returns(3, 2500, seed=0)
    with cd.running(threads=1):
        alone = of(returns).completed()
    with cd.running(threads=3):
        shared = of(returns).completed()
    assert alone.total.equals(shared.total)
    assert alone.unrelated == shared.unrelated


def test_a_leader_is_the_net_sender():
    found = of(RETURNS)
    assert found.ranking.index[0] == "S0"
    assert found.net_flows.loc["S1", "S0"] > 10
    assert found.has_steady_sender
    assert "S0 sends most" in spillover_findings(found)[1].text
    assert "rule out chance" in spillover_findings(of(garch_returns(4, 700, seed=1)))[1].text


def test_an_outlier_leaves_no_trace_after_its_windows():
    spoiled = RETURNS.copy()
    spoiled.iloc[200, 0] = 1e7
    np.testing.assert_allclose(of(spoiled).total[201:], of(RETURNS).total[201:], atol=1e-8)


@pytest.mark.parametrize(
    ("extra", "reason"),
    [
        (0.1, "never changes"),
        (1 - 3 * RETURNS["S2"], "is a copy of S2"),
        (RETURNS["S0"] - RETURNS["S3"], "follows exactly"),
        (RETURNS["S0"].shift(fill_value=0), "follows exactly"),
    ],
)
def test_a_flat_series_or_a_copy_is_named_and_spoils_nothing(extra, reason):
    with pytest.warns(UserWarning, match=f"Extra is left out: it {reason}"):
        found = of(RETURNS.assign(Extra=extra))
    assert found.total.equals(of(RETURNS).total)
    assert f"Extra {reason}" in cautions(found)


@pytest.mark.parametrize("stand_in", [0.0, RETURNS["S1"]])
def test_a_series_that_is_pegged_for_a_while_is_left_out_there(stand_in):
    pegged = RETURNS.assign(S3=RETURNS["S3"].where(np.arange(700) // 200 != 1, stand_in))
    found = of(pegged)
    np.testing.assert_allclose(found.total[200:281], of(RETURNS.iloc[:, :3]).total[200:281], atol=1e-7)
    assert found.net["S3"][200:281].isna().all()
    assert found.gaps.index.tolist() == ["S3"]
    assert "S3 (" in cautions(found)


def test_explosive_windows_are_named_and_blank():
    bubble = RETURNS.copy()
    bubble.iloc[300:340, 2] += 0.01 * 1.15 ** np.arange(40)
    found = of(bubble)
    assert bubble.index[339] in found.explosive
    assert found.total.isna().equals(pd.Series(found.dates.isin(found.explosive), found.dates))
    np.testing.assert_allclose(found.total[340:], of(RETURNS).total[340:], atol=1e-7)
    assert "explosive in" in cautions(found)
    assert of(bubble[:340]).latest.date < bubble.index[339]


def test_a_few_explosive_windows_get_a_note_and_no_warning():
    found = cd.spillover(cd.example("energy"))
    assert "explosive in 7 windows" in spillover_scope(found)
    assert "explosive" not in cautions(found)


def test_a_wide_panel_draws_the_series_with_the_largest_net():
    found = of(garch_returns(45, 300, seed=1), lag=1, window=280)
    network = series_network(found)
    names = [node["name"] for node in network["nodes"]]
    assert set(names) == set(found.ranking["net"].abs().nlargest(40).index)
    np.testing.assert_allclose(network["net"][-1], found.net[names].iloc[-1], atol=0.051)
    assert "40 of 45" in network["note"]


def test_a_total_that_hardly_varies_is_never_unusual():
    for seed in range(4):
        found = of(garch_returns(12, 900, seed, correlation=0.9), lag=1, window=300)
        assert "about as much as usual" in spillover_findings(found)[0].text


def test_wandering_levels_are_not_explosive():
    assert of(RETURNS.cumsum(), window=250).total.notna().all()


def test_the_longer_window_offered_against_noise_leaves_a_history():
    year = garch_returns(29, 252, seed=0)
    remedies = [
        remedy for notice in spillover_notices(of(year, lag=2, window=126)) for remedy in notice.remedies
    ]
    assert [remedy.label for remedy in remedies if "window" in remedy.label] == ["Use a window of 189"]


def test_too_many_series_are_refused_with_a_window_that_works():
    wide = garch_returns(30, 900, seed=0)
    with pytest.raises(cd.InputError, match="shortest that works is 246") as refusal:
        of(wide, lag=4, window=200)
    assert "pass window=650 or lag=1" in str(refusal.value)
    assert of(wide, lag=4, window=650).total.notna().all()
    assert "much of the total is noise" in cautions(of(wide, lag=4, window=246))
    assert cd.spillover(wide).design == (1, 10, 200)


@pytest.mark.parametrize(
    ("returns", "options", "words"),
    [
        (RETURNS[:15], {}, "they share 15"),
        (RETURNS, {"window": 701}, "longer than the 700"),
        (RETURNS, {"horizon": 0}, "Horizon"),
        (RETURNS[["S0"]].assign(Still=1.0), {}, "Still never changes"),
        (RETURNS, {"groups": {"A": ["S0"], "B": ["S0"]}}, "in two groups"),
        (RETURNS, {"groups": {"A": ["S9"]}}, 'no series "S9"'),
    ],
)
def test_bad_input_is_explained(returns, options, words):
    with pytest.raises(cd.InputError, match=words):
        of(returns, **options)


def test_groups_split_what_is_received():
    found = of(RETURNS, groups={"Pair": ["S0", "S1"], "Empty": []})
    table, grouped = found.table, found.group_table
    assert grouped.index.tolist() == ["Pair", "Other"]
    assert grouped.loc["Pair", "Pair"] == pytest.approx((table.loc["S0", "S1"] + table.loc["S1", "S0"]) / 2)
    assert grouped.loc["Other", "Pair"] == pytest.approx(table.iloc[2:, :2].to_numpy().sum() / 2)
    last = found.table_at(found.dates[-1]).to_numpy()
    between = (last[:2, 2:].sum() + last[2:, :2].sum()) / 4
    assert found.group_totals.iloc[-1].tolist() == pytest.approx([total_of(last) - between, between])


def test_unrelated_series_are_seldom_called_related_and_related_ones_are():
    def called(correlation, seed):
        found = of(garch_returns(4, 700, seed, correlation, autocorrelation=0.5))
        return found.related_now or found.related_in_history

    assert sum(called(0, seed) for seed in range(40)) <= 5
    assert all(called(0.4, seed) for seed in range(10))


def test_noise_gets_no_peak_and_no_sender():
    (finding,) = spillover_findings(of(pd.DataFrame(np.random.default_rng(0).normal(size=(700, 5)))))
    assert finding.tone == "within-chance"


def test_closing_times_are_mentioned_when_they_differ_or_are_unknown():
    def said(*hours):
        closes = {name: f"{hour}:00 Europe/London" for name, hour in zip(RETURNS, hours, strict=False)}
        return cautions(cd.spillover(as_prices(RETURNS), closes=closes))

    assert "not known" in said()
    assert "with S2 the latest" in said(12, 12, 18, 15)
    assert said(12, 12, 12, 12) == ""


def test_the_latest_total_comes_from_settings():
    prices, settings = as_prices(RETURNS), cd.Settings(spillover={"window": 150, "lag": 1})
    date, total = latest_spillover(prices, settings)
    assert total == pytest.approx(cd.spillover(prices, lag=1, window=150).total[date])
    assert date == prices.index[-1]
    assert latest_spillover(prices[:100], settings) is None
