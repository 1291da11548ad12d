"""Simulated returns whose true links are known, for benchmarks and tests."""

import numpy as np
import pandas as pd


def garch_returns(
    series: int, days: int, seed: int, correlation: float = 0.5, autocorrelation: float = 0.0
) -> pd.DataFrame:
    """No series leads another: t(5) shocks under one shared GARCH(1,1) variance (0.02, 0.10, 0.88)."""
    random = np.random.default_rng(seed)
    burn_in = 200
    draws = random.standard_t(5, (days + burn_in, series + 1)) * np.sqrt(3 / 5)
    shocks = np.sqrt(correlation) * draws[:, :1] + np.sqrt(1 - correlation) * draws[:, 1:]
    energy = (shocks**2).mean(axis=1)
    returns = np.zeros_like(shocks)
    variance = 1.0
    for day in range(1, len(shocks)):
        returns[day] = autocorrelation * returns[day - 1] + np.sqrt(variance) * shocks[day]
        variance = 0.02 + (0.10 * energy[day] + 0.88) * variance
    dates = pd.date_range("2000-01-03", periods=days, freq="B" if days <= 50_000 else "min")
    return pd.DataFrame(0.01 * returns[burn_in:], dates, [f"S{number}" for number in range(series)])


def with_lead(
    returns: pd.DataFrame,
    source: str,
    target: str,
    strength: float,
    days: slice = slice(None),
    delay: int = 1,
) -> pd.DataFrame:
    """Add ``strength`` × the source of ``delay`` days before to the target on ``days``."""
    push = np.zeros(len(returns))
    push[days] = strength * returns[source].shift(delay, fill_value=0).to_numpy()[days]
    return returns.assign(**{target: returns[target] + push})


def as_prices(returns: pd.DataFrame) -> pd.DataFrame:
    return 100 * np.exp(returns.cumsum())
