"""Windowed Granger beside statsmodels."""

import itertools

import pandas as pd
import statsmodels.api as sm
from statsmodels.regression.rolling import RollingOLS
from statsmodels.tsa.stattools import grangercausalitytests

import causaldash as cd
from benchmarks.timing import best_seconds, print_table
from tests.support.panels import as_prices, garch_returns


def statsmodels_loop_seconds(returns: pd.DataFrame, window: int) -> float:
    """``grangercausalitytests`` at lag 1 on every window and pair, scaled up from 200 calls."""
    pair, count = returns.to_numpy()[:, :2], returns.shape[1]
    sample = best_seconds(lambda: [grangercausalitytests(pair[s : s + window], [1]) for s in range(200)], 3)
    return sample / 200 * (len(returns) - window + 1) * count * (count - 1)


def rolling_ols_seconds(returns: pd.DataFrame, window: int) -> float:
    """``RollingOLS`` at lag 1 on every pair, scaled up from one."""
    lagged, count = sm.add_constant(returns.iloc[:-1, :2].to_numpy()), returns.shape[1]
    target = returns.iloc[1:, 0].to_numpy()
    return best_seconds(lambda: RollingOLS(target, lagged, window - 1).fit().pvalues, 2) * count * (count - 1)


def _rows(series: int, days: int, window: int) -> list[list[str]]:
    returns = garch_returns(series, days, seed=days)
    prices = as_prices(returns)
    loop, rolling = statsmodels_loop_seconds(returns, window), rolling_ols_seconds(returns, window)
    ours = {
        "`measure(...).p_values`": lambda: cd.measure(returns, cd.Granger(), window).p_values,
        "`analyze(...).summary()`": lambda: cd.analyze(prices, cd.Granger(), window).summary(),
    }
    timed = {name: best_seconds(work, 20 if series < 10 else 2) for name, work in ours.items()}
    size = f"{series} × {days:,}, window {window}"
    return [
        [size, name, f"{seconds * 1000:,.1f}", f"{loop / seconds:,.0f}×", f"{rolling / seconds:,.0f}×"]
        for name, seconds in timed.items()
    ]


def main() -> None:
    print_table(
        "Granger",
        ["series × days", "call", "ms", "against `grangercausalitytests`", "against `RollingOLS`"],
        itertools.chain(_rows(4, 2500, 30), _rows(23, 4100, 150)),
    )


if __name__ == "__main__":
    main()
