"""Panels of returns in which no series leads another, each with something that can pass for a lead."""

import numpy as np
import pandas as pd
from scipy import signal

from tests.support.panels import garch_returns


def _framed(values: np.ndarray) -> pd.DataFrame:
    dates = pd.bdate_range("2000-01-03", periods=len(values))
    return pd.DataFrame(0.01 * values, dates, [f"S{number}" for number in range(values.shape[1])])


def _joint(draws: np.ndarray, correlation: float | np.ndarray) -> np.ndarray:
    return np.sqrt(correlation) * draws[:, :1] + np.sqrt(1 - correlation) * draws[:, 1:]


def crisis(seed: int, series: int = 4, days: int = 1500) -> pd.DataFrame:
    """On days 600 to 899 volatility triples, correlation goes from 0.3 to 0.85, and autocorrelation from 0.05
    to -0.25."""
    inside = (np.arange(days) >= 600) & (np.arange(days) < 900)
    draws = np.random.default_rng(seed).standard_t(5, (days, series + 1)) * np.sqrt(3 / 5)
    shocks = _joint(draws, np.where(inside, 0.85, 0.3)[:, None])
    energy, returns, variance = (shocks**2).mean(axis=1), np.zeros_like(shocks), 1.0
    for day in range(1, days):
        memory, scale = (-0.25, 3) if inside[day] else (0.05, 1)
        returns[day] = memory * returns[day - 1] + scale * np.sqrt(variance) * shocks[day]
        variance = 0.02 + (0.10 * energy[day] + 0.88) * variance
    return _framed(returns)


def mostly_still(seed: int, series: int = 4, days: int = 1500) -> pd.DataFrame:
    returns = garch_returns(series, days, seed)
    return returns * (np.random.default_rng([seed, 1]).random(returns.shape) > 0.6)


def skewed(seed: int, series: int = 4, days: int = 1500) -> pd.DataFrame:
    """Falls are rarer and larger than rises, and raise every series' volatility."""
    shocks = _joint((4 - np.random.default_rng(seed).gamma(4, size=(days, series + 1))) / 2, 0.5)
    energy, scales, variance = (shocks**2 * (0.02 + 0.14 * (shocks < 0))).mean(axis=1), np.ones(days), 1.0
    for day in range(days):
        scales[day], variance = np.sqrt(variance), 0.02 + (energy[day] + 0.88) * variance
    return _framed(shocks * scales[:, None])


def quarter_days(seed: int, days: int = 1500, correlation: float = 0.7) -> pd.DataFrame:
    """Four markets that move at once, and close six hours apart: S0 first. ``attrs`` has the times."""
    quarters = 50 * garch_returns(4, 4 * days + 4, seed, correlation).to_numpy()
    returns = _framed(
        np.column_stack(
            [quarters[market : market + 4 * days, market].reshape(days, 4).sum(axis=1) for market in range(4)]
        )
    )
    returns.attrs["closes"] = {f"S{market}": f"{3 + 6 * market:02}:00 UTC" for market in range(4)}
    return returns


def seasonal(seed: int, months: int = 300) -> pd.DataFrame:
    returns = garch_returns(3, months, seed).set_axis(pd.date_range("1990-01-31", periods=months, freq="ME"))
    return returns.add(
        0.01 * np.random.default_rng([seed, 1]).normal(size=12)[np.arange(months) % 12], axis=0
    )


def noisy_quote(seed: int, days: int = 1500) -> pd.DataFrame:
    """S1 is quoted with an error of half a typical day's move, which the next quote undoes."""
    returns = garch_returns(2, days, seed, 0.7)
    errors = 0.5 * returns["S1"].std() * np.random.default_rng([seed, 1]).normal(size=days + 1)
    return returns.assign(S1=returns["S1"] + np.diff(errors))


def wandering(seed: int, series: int = 4, days: int = 1500) -> pd.DataFrame:
    """Noise around slow levels that have nothing to do with each other."""
    steps = np.random.default_rng([seed, 1]).normal(size=(days, series))
    return garch_returns(series, days, seed, 0) + 0.0012 * signal.lfilter([1], [1, -0.99], steps, axis=0)
