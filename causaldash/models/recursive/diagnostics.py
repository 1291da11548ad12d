"""The tables that a referee expects beside the tests. statsmodels is slow to import, so it loads on use."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from causaldash.core.errors import InputError
from causaldash.models.pair.series import Series
from causaldash.models.recursive import MOST_REGRESSORS, RecursiveTest, recursive_test
from causaldash.models.recursive.model import Var
from causaldash.prices.preparation import Preparation, prepare

MOST_LISTED = 12
MOST_ROWS = 50_000
MOST_LAGS = 12
GRID_WINDOWS = 20


def model_tables(series: Series, test: RecursiveTest) -> dict[str, pd.DataFrame]:
    if test.var.row_count > MOST_ROWS:
        raise InputError(
            f"These tables take {MOST_ROWS:,} values at most. Choose fewer dates, or sample daily."
        )
    forms = {
        (name, form): values.dropna()
        for name in test.names[:MOST_LISTED]
        for form, values in (("level", series.level(name)), ("move", series.moves(name)))
        if form == "move" or series.scales[name] != "moves"
    }
    index = pd.MultiIndex.from_tuples(forms, names=["series", "form"])
    roots = [
        _unit_roots(values, test.options.trend and form == "level") for (_, form), values in forms.items()
    ]
    return {
        "descriptive": pd.DataFrame(map(_described, forms.values()), index),
        "unit roots": pd.DataFrame(roots, index, ["adf", "adf_p", "adf_lags", "kpss", "kpss_critical"]),
        "lag choice": lag_choice(test.var),
        "residuals": _residual_tests(test),
        "grid": _grid(series, test),
    }


def _described(values: pd.Series) -> dict[str, object]:
    return {
        "values": len(values),
        "mean": values.mean(),
        "deviation": values.std(),
        "lowest": values.min(),
        "highest": values.max(),
        "skewness": values.skew(),
        "excess_kurtosis": values.kurt(),
    }


def _unit_roots(values: pd.Series, trend: bool) -> list[float]:
    from statsmodels.tsa.stattools import adfuller, kpss

    if len(values) < 20 or values.nunique() < 3:
        return [np.nan] * 5
    terms = "ct" if trend else "c"
    adf = adfuller(values.to_numpy(), min(MOST_LAGS, len(values) // 5), terms, "BIC", result_object=True)
    with warnings.catch_warnings(action="ignore"):  # Its p-value, which is not shown, is beyond its table.
        steady = kpss(values.to_numpy(), terms, "auto", result_object=True)
    return [adf.statistic, adf.pvalue, adf.lags, steady.statistic, steady.critical_values["5%"]]


def lag_choice(var: Var) -> pd.DataFrame:
    """Information criteria by order, on one sample, from one QR decomposition."""
    count = var.values.shape[1]
    most = max(min(MOST_LAGS, min(len(var.values) // 3, MOST_REGRESSORS) // count), 1)
    longest = replace(var, options=var.options.changed({"lag": most, "extra_lags": 0}))
    rows, orders = longest.row_count, pd.RangeIndex(1, most + 1, name="lag")
    left = np.asarray(np.linalg.qr(np.hstack([longest.regressors, var.values[most:]]), mode="r"))[:, -count:]
    regressors = var.fixed_count + count * orders.to_numpy()
    fits = np.array([np.linalg.slogdet(left[used:].T @ left[used:] / rows)[1] for used in regressors])
    penalties = {"aic": 2, "hq": 2 * np.log(np.log(rows)), "bic": np.log(rows)}
    return pd.DataFrame(
        {name: fits + each * count * regressors / rows for name, each in penalties.items()}, orders
    )


def _residual_tests(test: RecursiveTest) -> pd.DataFrame:
    from statsmodels.stats.diagnostic import acorr_ljungbox, het_arch
    from statsmodels.stats.stattools import jarque_bera

    residuals, rows = test.var.fitted(linked=True)[1], {}
    lags = min(MOST_LAGS, len(residuals) // 5)
    for name, values in zip(test.names[:MOST_LISTED], residuals.T, strict=False):
        if not np.ptp(test.var.values[:, test.names.index(name)]):
            continue
        serial = acorr_ljungbox(values, [test.var.order + lags], model_df=test.var.order).iloc[0]
        rows[name] = [*serial, *het_arch(values, lags, result_object=False)[:2], *jarque_bera(values)[:2]]
    columns = ["ljung_box", "ljung_box_p", "arch", "arch_p", "jarque_bera", "jarque_bera_p"]
    return pd.DataFrame.from_dict(rows, "index", columns=columns).rename_axis("equation")


def _grid(series: Series, test: RecursiveTest) -> pd.DataFrame:
    """Robust F tests of all dates and of evenly spread windows, with no allowance for trying many."""
    rows, lag = {}, test.options.lag
    for sampling, sampled in _samplings(series):
        for tried in sorted({max(lag // 2, 1), lag, min(2 * lag, 24)}):
            options = test.options.changed({"lag": tried, "window": None, "robust": True})
            with suppress(InputError):  # Too few values are left.
                var = recursive_test(sampled, test.source, test.target, options).var
                whole, same_span = (
                    _p_value(var, 0, var.row_count),
                    test.window * var.row_count / test.var.row_count,
                )
                for window in (round(same_span * factor) for factor in (0.5, 1, 2)):
                    if max(var.shortest_window, 2 * var.regressor_count) <= window <= var.row_count:
                        firsts = np.unique(np.linspace(0, var.row_count - window, GRID_WINDOWS).astype(int))
                        on = np.mean([_p_value(var, first, window) < 0.05 for first in firsts])
                        rows[sampling, tried, window] = (whole, on)
    index = pd.MultiIndex.from_tuples(rows, names=["sampling", "lag", "window"])
    return pd.DataFrame(list(rows.values()), index, ["all_dates_p", "windows_on"])


def _p_value(var: Var, first: int, length: int) -> float:
    from scipy.special import fdtrc

    lag, degrees = var.options.lag, length - var.regressor_count
    return float(fdtrc(lag, degrees, var.stretch(first, length) * degrees / length / lag))


def _samplings(series: Series) -> Iterator[tuple[str, Series]]:
    """The values as they are, then each sampling that leaves clearly fewer."""
    prepared = series.prepared
    yield "as tested", series
    # Returns that were sampled once are kept as running totals, and cannot be prepared again.
    if "moves" in series.scales.values() and len(prepared.prices) > len(prepared.returns):
        return
    closes, rows = None if prepared.clock.shifts.any() else prepared.clock.closes, len(prepared.returns)
    for sampling in ("daily", "weekly", "monthly"):
        with suppress(InputError):  # There are no dates, or too few.
            sampled = prepare(
                prepared.prices, Preparation(transforms=prepared.transforms, closes=closes, sampling=sampling)
            )
            if len(sampled.returns) < 0.6 * rows:
                rows = len(sampled.returns)
                yield sampling, Series(sampled)
    dates = prepared.prices.index
    if (
        isinstance(dates, pd.DatetimeIndex)
        and dates.to_period("M").is_unique
        and "moves" not in series.scales.values()
    ):
        quarters = prepared.prices[~dates.to_period("Q").duplicated(keep="last")]
        if 2 <= len(quarters) < 0.6 * rows:
            yield (
                "quarterly",
                Series(prepare(quarters, Preparation(transforms=prepared.transforms, closes=None))),
            )
