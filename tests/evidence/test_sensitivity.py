import pickle

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.evidence.chance import surrogate_result
from causaldash.evidence.sensitivity import scan_seconds, scan_thresholds, scan_windows, window_ladder
from causaldash.pipeline.chance_options import ChanceOptions
from tests.support.panels import garch_returns


@pytest.fixture(scope="module")
def prices():
    return cd.example("planted")


@pytest.mark.parametrize(
    "changes", [{}, {"step": 7, "focus": {"on": "active"}, "chance": {"null": "shuffle"}}]
)
def test_each_row_is_the_analysis_at_that_window(prices, changes):
    settings = cd.Settings(**changes)
    scan = scan_windows(cd.run(prices, settings), [90, 25], draws=3, seed=5)
    assert scan.table.index.tolist() == [25, 90]
    for window, row in scan.table.iterrows():
        result = cd.run(prices, settings.changed({"window": window}))
        options = ChanceOptions(null=settings.chance.null, seed=5)
        draws = [surrogate_result(result, options, draw).summary() for draw in range(3)]
        for figure in ("nodes", "edges"):
            mean = np.mean([draw[figure] for draw in draws])
            assert row[[figure, f"chance_{figure}"]].tolist() == pytest.approx(
                [result.summary()[figure], mean]
            )
            assert row[f"{figure[:-1]}_ratio"] == pytest.approx(row[figure] / mean)
        assert row["mean_self_loop"] == pytest.approx(result.summary()["mean_self_loop"])
        assert row["link_share"] == pytest.approx(result.links["share"].mean())

        on, shares = result.symbols["Gamma", "Delta"] == "link", scan.pair_map("Gamma", "Delta").loc[window]
        expected = on.groupby(shares.index[shares.index.searchsorted(on.index)]).mean().reindex(shares.index)
        np.testing.assert_allclose(shares, expected, atol=0.0051)
        assert shares[on.index[0] : on.index[-1]].notna().all()


def test_a_scan_is_small_and_the_same_for_any_thread_count(prices):
    result = cd.analyze(prices, window=50)
    with cd.running(threads=1):
        alone = scan_windows(result, draws=1)
    scan = pickle.loads(pickle.dumps(scan_windows(result, draws=1)))
    assert scan.table.equals(alone.table)
    assert 150 < scan.pair_map("Alpha", "Beta").shape[1] <= 300
    assert len(pickle.dumps(scan)) < 60_000
    assert scan_seconds(result) > scan_seconds(result, [50])


def test_the_ladder_suits_the_method_and_the_data():
    def ladder(days, method, window=None):
        return window_ladder(cd.analyze(garch_returns(2, days, 0), method, window, transform="none"))

    assert ladder(3000, cd.PatternCausality()) == list(range(100, 1001, 100))
    assert ladder(400, cd.Granger(), 50) == [20, 30, 45, 50, 60, 90, 120, 180]
    assert min(ladder(400, cd.Predictability())) == cd.Predictability().shortest_window(2)
    short = ladder(70, cd.Granger())
    assert len(short) >= 5
    assert max(short) == 35
    assert ladder(12, cd.Granger(), 12) == [12]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"windows": [5]}, "too short"),
        ({"windows": [9999]}, "longer"),
        ({"windows": []}, "one window"),
        ({"draws": 0}, "one rerun"),
    ],
)
def test_a_scan_that_cannot_run_says_why(prices, arguments, cause):
    with pytest.raises(cd.InputError, match=cause):
        scan_windows(cd.analyze(prices), **arguments)


def test_an_unknown_pair_is_named(prices):
    with pytest.raises(cd.InputError, match="Alpha → Omega"):
        scan_windows(cd.analyze(prices), [30], draws=1).pair_map("Alpha", "Omega")


def test_each_threshold_row_is_the_analysis_at_that_value(prices):
    settings = cd.Settings(thresholds=cd.Thresholds(path_min_len=3, regime_min_freq=15))
    scans = scan_thresholds(cd.run(prices, settings))
    assert list(scans) == ["noise_max_alpha", "regime_min_freq", "path_min_freq", "path_min_len"]
    assert scans["regime_min_freq"].index[-1] == 15
    for name, table in scans.items():
        for value, row in table.head(3).iterrows():
            result = cd.run(prices, settings.changed({"thresholds": {name: value}}))
            groups = result.clusters if name == "noise_max_alpha" else result.regimes
            expected = pd.Series({**result.summary(), "share_of_time": groups["share"].sum()})
            assert row.tolist() == pytest.approx(expected[row.index].tolist())
