"""Prices with a known long-run tie, and the slow way to a Wald statistic, for benchmarks and tests."""

import numpy as np
import pandas as pd
from scipy.signal import lfilter

from tests.support.panels import as_prices, garch_returns


def tied_prices(
    days: int, half_life: float, seed: int, share: float = 1.0, later: float = 0.0
) -> pd.DataFrame:
    """S1 closes ``share`` of the gap to S0, and S0 the rest. S1 closes ``later`` of a day after S0."""
    ticks = 4
    shocks = garch_returns(2, days * ticks, seed).to_numpy() / np.sqrt(ticks)
    kept = 0.5 ** (1 / (half_life * ticks))
    gap = lfilter([0, 1], [1, -kept], shocks[:, 1] - shocks[:, 0])
    path = (shocks + (1 - kept) * np.outer(gap, [1 - share, -share])).cumsum(axis=0)
    closes = {"S0": path[::ticks, 0], "S1": path[round(later * ticks) :: ticks, 1]}
    return 100 * np.exp(pd.DataFrame(closes, pd.bdate_range("2000-01-03", periods=days)))


def random_walks(series: int, days: int, seed: int, kind: str = "plain") -> pd.DataFrame:
    """No lead and no tie. ``kind`` is "plain", "clustered" (GARCH), "calming" or "noisy" (quotes)."""
    random, returns = np.random.default_rng([seed, 1]), garch_returns(series, days, seed)
    if kind == "plain":
        returns[:] = random.normal(0, 0.01, returns.shape)
    if kind == "calming":
        returns.iloc[: days // 5] *= 3
    noise = random.normal(0, 0.005, returns.shape) if kind == "noisy" else 0
    return as_prices(returns) * np.exp(noise)


def wald_by_qr(regressors: np.ndarray, outcome: np.ndarray, tested: list[int], robust: bool = False) -> float:
    q, r = np.linalg.qr(regressors)
    rows = np.linalg.inv(r)[tested]
    projected = q.T @ outcome
    slopes, residuals = rows @ projected, outcome - q @ projected
    if robust:
        parts = (q @ rows.T) * residuals[:, None]
        covariance = parts.T @ parts
    else:
        covariance = rows @ rows.T * (residuals @ residuals) / len(outcome)
    return slopes @ np.linalg.solve(covariance, slopes)
