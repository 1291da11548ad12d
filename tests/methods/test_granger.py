import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests
from statsmodels.tsa.stattools import grangercausalitytests

import causaldash as cd
from causaldash.methods.chi_square import chi_square_tails
from causaldash.methods.granger.kernel import Design, granger_statistics
from causaldash.methods.granger.moments import score_statistics
from tests.methods.naive_granger import naive_p_value
from tests.support.panels import garch_returns, with_lead

methods = st.builds(
    cd.Granger,
    lag=st.sampled_from(["own", "bic", 1, 2, 4]),
    max_lag=st.integers(1, 4),
    test=st.sampled_from(["robust", "f"]),
    conditional=st.booleans(),
    extra_lags=st.integers(0, 2),
)


@given(methods, st.integers(0, 1000), st.sampled_from([0.0, -0.6]))
def test_kernel_equals_the_textbook_formulas(method, seed, memory):
    returns = garch_returns(3, 52, seed)
    returns += memory * returns.shift(2, fill_value=0)
    found = cd.measure(returns, method, window=45, step=2).p_values
    expected = [
        [
            naive_p_value(returns.to_numpy()[start : start + 45], x, y, method)
            for x in range(3)
            for y in range(3)
            if x != y
        ]
        for start in range(0, 8, 2)
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-7)
    assert found.index.equals(returns.index[44::2])


@pytest.mark.parametrize(
    ("lag", "window", "step"), [("own", 20, 1), ("own", 67, 3), (2, 35, 17), (3, 1500, 1)]
)
def test_sums_of_products_give_gram_schmidts_answer_or_none(lag, window, step):
    values = np.array(garch_returns(5, 2300, seed=11).to_numpy().T, order="C")
    values[1, 2:] -= 0.4 * values[1, :-2].copy()
    values[2, 1600:1700], values[2, 2000] = 0, 1e4
    values[3] = 1 + values[3].cumsum()
    values[4, 1600:] = np.sin(np.arange(700) / 30) + 1e-7 * values[4, 1600:]
    design = Design(window, 3 if lag == "own" else lag, 0, lag == "own", False, False, True)
    quick, quick_lags = score_statistics(values, np.arange(5), step, design)
    exact, lags, _ = granger_statistics(values, np.arange(5), np.arange(0, 2301 - window, step), design)
    sure = ~np.isnan(quick)
    assert sure[:, 0].all()
    assert not sure.all()
    np.testing.assert_allclose(quick[sure], exact[sure], rtol=1e-7, atol=1e-8)
    np.testing.assert_array_equal(quick_lags[sure], lags[sure])


@pytest.mark.parametrize("lag", [1, 3])
def test_f_test_equals_statsmodels(lag):
    returns = garch_returns(2, 50, seed=1)
    found = cd.measure(returns, cd.Granger(lag=lag, test="f"), window=30).p_values["S0", "S1"]
    expected = [
        grangercausalitytests(returns[["S1", "S0"]].iloc[start : start + 30], [lag])[lag][0]["ssr_ftest"][1]
        for start in range(21)
    ]
    np.testing.assert_allclose(found, expected, rtol=1e-8)


def test_chi_square_tails_equal_scipy():
    statistics, degrees = np.meshgrid(
        [*np.linspace(0, 6, 2000) ** 2, 1e-9, 900, np.nan], np.arange(1, 31, dtype=np.uint8)
    )
    np.testing.assert_allclose(
        chi_square_tails(statistics, degrees), stats.chi2.sf(statistics, degrees), rtol=1e-12
    )


@pytest.mark.parametrize(
    ("lag", "test", "expected", "on"),
    [
        (1, "f", [0.84295, 0.00699487, 0.334158], 7352),
        ("bic", "f", [0.836047, 0.00619935, 0.116579], 7580),
        (2, "robust", [0.835824, 0.0148456, 0.0949549], 4733),
        ("own", "robust", [0.734576, 0.04876, 0.340743], 5867),
    ],
)
def test_check_values_on_crude_oil(crude, lag, test, expected, on):
    p = cd.analyze(crude, cd.Granger(lag=lag, test=test), window=30).p_values
    found = [
        p.loc["2002-02-08", ("brent", "dubai")],
        p.loc["2006-02-15", ("brent", "dubai")],
        p.loc["2011-10-31", ("dubai", "brent")],
    ]
    assert found == pytest.approx(expected, rel=1e-5)
    assert (len(p), (p < 0.05).sum().sum()) == (2415, on)


def test_a_planted_lead_shows_in_its_own_direction():
    returns = with_lead(garch_returns(2, 1500, seed=2, correlation=0), "S0", "S1", 0.7)
    on = (cd.measure(returns, cd.Granger(), window=120).p_values < 0.05).mean()
    assert on["S0", "S1"] > 0.9
    assert on["S1", "S0"] < 0.15


def test_conditioning_removes_the_indirect_link_of_a_chain():
    returns = with_lead(with_lead(garch_returns(3, 3000, 3, correlation=0), "S0", "S1", 0.8), "S1", "S2", 0.8)
    on = {
        conditional: (
            cd.measure(returns, cd.Granger(lag=2, conditional=conditional), 250).p_values < 0.05
        ).mean()
        for conditional in (False, True)
    }
    assert on[False]["S0", "S2"] > 0.8
    assert on[True]["S0", "S2"] < 0.15
    assert min(on[True]["S0", "S1"], on[True]["S1", "S2"]) > 0.9


@given(methods, st.integers(1, 100))
def test_a_window_depends_on_nothing_outside_it(method, cut):
    returns = garch_returns(3, 260, seed=4)
    returns.iloc[0, 0] = 1e12
    whole = cd.measure(returns, method, window=40).p_values
    with cd.running(threads=1):
        part = cd.measure(returns.iloc[cut:-cut], method, window=40).p_values
    pd.testing.assert_frame_equal(part, whole.loc[part.index], check_exact=True, check_freq=False)


@pytest.mark.parametrize(
    "method", [cd.Granger(), cd.Granger(lag="bic", test="f"), cd.Granger(conditional=True)]
)
@pytest.mark.parametrize(("scale", "offset"), [(1e-8, 0), (1e8, 0), (1, 1e6)])
def test_units_and_offsets_change_no_link(method, scale, offset):
    returns = garch_returns(3, 400, seed=5)
    returns.iloc[100:160, 0] = 0.001
    moved = returns.assign(S0=returns["S0"] * scale + offset)
    pd.testing.assert_frame_equal(
        cd.measure(moved, method, 30).symbols, cd.measure(returns, method, 30).symbols
    )


@pytest.mark.parametrize("test", ["robust", "f"])
def test_degenerate_windows_are_untestable_and_stop_nothing(test):
    returns = garch_returns(2, 60, seed=6)
    returns = returns.assign(flat=0.1, twin=2 * returns["S0"] + 1, trend=np.arange(60.0))
    symbols = cd.measure(returns, cd.Granger(test=test), window=30).symbols
    for pair in [("flat", "S0"), ("S0", "flat"), ("twin", "S0"), ("S0", "trend")]:
        assert set(symbols[pair]) == {"untestable"}
    assert "untestable" not in set(symbols["S0", "S1"])


def test_an_exact_copy_of_yesterday_is_a_link():
    returns = garch_returns(2, 80, seed=7)
    returns["S1"] = returns["S0"].shift(fill_value=0)
    assert (cd.measure(returns, cd.Granger(lag=1, test="f"), 30).p_values["S0", "S1"] < 1e-12).all()


@given(methods)
def test_the_shortest_window_works_and_one_less_is_refused(method):
    returns, shortest = garch_returns(3, 80, seed=8), method.shortest_window(3)
    assert cd.measure(returns, method, shortest).p_values.notna().mean().min() > 0.9
    with pytest.raises(cd.InputError, match=f"shortest that works is {shortest}"):
        cd.measure(returns, method, shortest - 1)


@pytest.mark.parametrize(
    "options",
    [
        {"lag": 8},
        {"lag": 30},
        {"lag": 5, "steady": True},
        {"lag": 3, "conditional": True},
        {"significance": 1e-4},
    ],
    ids=str,
)
def test_a_window_that_would_miss_a_near_perfect_lead_is_refused_for_one_that_finds_it(options):
    method, returns = cd.Granger(**options), garch_returns(4, 20_000, seed=3, correlation=0)
    returns["S1"] = returns["S0"].shift(fill_value=0) + 0.1 * returns["S1"]
    with pytest.raises(cd.InputError, match="too short") as refusal:
        cd.measure(returns, method, 30)

    def found(window):
        return (cd.measure(returns, method, window, window).p_values["S0", "S1"] < method.levels[0]).mean()

    assert found(method.shortest_window(4)) > 0.1
    assert found(refusal.value.remedies[0].changes["window"]) > 0.65


def test_false_discovery_control_equals_statsmodels():
    returns = with_lead(garch_returns(5, 200, seed=9), "S0", "S1", 0.6)
    measured = cd.measure(returns, cd.Granger(false_discovery=True), window=100)
    expected = [multipletests(row, 0.05, "fdr_bh")[0] for row in measured.p_values.to_numpy()]
    assert np.array_equal(measured.links, expected)
    assert measured.links.any()


def test_false_discovery_control_is_refused_where_it_can_find_nothing():
    with pytest.raises(cd.InputError, match="too short"):
        cd.measure(garch_returns(29, 200, seed=0), cd.Granger(false_discovery=True), window=30)


def test_the_whole_sample_answer_is_one_long_window():
    returns = garch_returns(2, 300, seed=10)
    found = cd.Granger().whole_sample(returns).loc[("S1", "S0"), "p_value"]
    assert found == pytest.approx(naive_p_value(returns.to_numpy(), 1, 0, cd.Granger()))
