"""Turning prices into the changes that the methods test."""

from typing import Literal

import numpy as np

from causaldash.core.arrays import Floats

Transform = Literal[
    "auto",
    "log-return",
    "return",
    "difference",
    "volatility",
    "absolute-difference",
    "absolute",
    "log",
    "none",
]
TRANSFORM_LABELS = {
    "auto": "Log returns, unless already returns",
    "log-return": "Log returns",
    "return": "Simple returns",
    "difference": "Differences",
    "volatility": "Volatility",
    "absolute-difference": "Absolute differences",
    "absolute": "Absolute values",
    "log": "Log levels",
    "none": "Values as they are",
}
NEEDS_POSITIVE = ("log-return", "return", "volatility", "log")
KEEPS_FIRST_DATE = ("none", "log", "absolute")
ON_RUNNING_TOTAL: dict[Transform, Transform] = {"none": "difference", "absolute": "absolute-difference"}
"""What a transform of returns is, as one of their running total."""
_OF_PRICES: dict[Transform, Transform] = {"auto": "log-return", "volatility": "volatility"}
_OF_RETURNS: dict[Transform, Transform] = {"auto": "none", "volatility": "absolute"}


def looks_like_returns(values: Floats) -> bool:
    """Prices, rates and spreads stay near their last value; returns take both signs and forget it."""
    values = values[~np.isnan(values)]
    if len(values) < 8 or min((values < 0).sum(), (values > 0).sum()) < 0.1 * np.count_nonzero(values):
        return False
    centred = values - values.mean()
    return bool(centred[1:] @ centred[:-1] < 0.5 * (centred @ centred))


def resolve_transforms(chosen: list[Transform], values: Floats) -> list[Transform]:
    """Settle "auto" and "volatility" for each column of ``values`` (dates, series)."""
    automatic = [column for column, transform in enumerate(chosen) if transform in _OF_PRICES]
    returns = {column for column in automatic if looks_like_returns(values[:, column])}
    if 2 * len(returns) > len(automatic):
        # Among returns, a small column that is mostly still is a return too: a factor file's risk-free rate.
        scale = max(np.nanmax(np.abs(values[:, column])) for column in returns)
        returns |= {column for column in automatic if _small_and_still(values[:, column], scale)}
    return [
        (_OF_RETURNS if column in returns else _OF_PRICES).get(transform, transform)
        for column, transform in enumerate(chosen)
    ]


def _small_and_still(values: Floats, scale: float) -> bool:
    return bool(np.nanmax(np.abs(values), initial=0) < scale / 10 and np.mean(np.diff(values) == 0) > 0.5)


def apply_transform(values: Floats, transform: Transform) -> Floats:
    """One value for each date but the first."""
    return change_between(values[:-1], values[1:], transform)


def change_between(before: Floats, after: Floats, transform: Transform) -> Floats:
    match transform:
        case "log-return":
            return np.log(after) - np.log(before)
        case "return":
            return after / before - 1
        case "difference":
            return after - before
        case "volatility":
            return np.abs(np.log(after) - np.log(before))
        case "absolute-difference":
            return np.abs(after - before)
        case "absolute":
            return np.abs(after)
        case "log":
            return np.log(after)
        case _:
            return after
