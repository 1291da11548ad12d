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
    "auto": "Log returns, unless returns or rates",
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
_OF_RATES: dict[Transform, Transform] = {"auto": "difference", "volatility": "absolute-difference"}
# The range of interest rates, in percent.
_LOWEST_RATE, _NEAR_ZERO, _HIGHEST_RATE = -2, 0.25, 25


def looks_like_returns(values: Floats) -> bool:
    """Prices, rates and spreads stay near their last value; returns fall on both sides of 0 and forget it."""
    return return_origin(values) is not None


def return_origin(values: Floats) -> int | None:
    """What stands for no change: 0 among returns, and 1 among gross returns (1 + r). None for a level."""
    values = values[~np.isnan(values)]
    if len(values) < 8:
        return None
    for origin in (0, 1):
        below, above = (values < origin).sum(), (values > origin).sum()
        near = origin == 0 or (values.min() > 0 and abs(np.median(values) - 1) < 0.05)
        if near and min(below, above) >= 0.1 * (below + above):
            centred = values - values.mean()
            return origin if centred[1:] @ centred[:-1] < 0.5 * (centred @ centred) else None
    return None


def resolve_transforms(chosen: list[Transform], values: Floats) -> list[Transform]:
    """Settle "auto" and "volatility" for each column of ``values`` (dates, series)."""
    automatic = {
        column: values[:, column][~np.isnan(values[:, column])]
        for column, transform in enumerate(chosen)
        if transform in _OF_PRICES
    }
    returns = {column for column, own in automatic.items() if looks_like_returns(own)}
    if returns and 2 * len(returns) >= len(automatic):
        scale = max(automatic[column].std() for column in returns)
        returns |= {column for column, own in automatic.items() if _is_risk_free_return(own, scale)}

    def settled(column: int, transform: Transform) -> Transform:
        if column not in automatic:
            return transform
        if column in returns:
            return _OF_RETURNS[transform]
        return (_OF_RATES if _is_rate_near_zero(automatic[column]) else _OF_PRICES)[transform]

    return [settled(column, transform) for column, transform in enumerate(chosen)]


def _is_risk_free_return(values: Floats, scale: float) -> bool:
    """Beside returns of the size ``scale``: small, and too coarse or too jumpy for its size to be a price."""
    level = np.abs(values).mean() if len(values) > 1 else np.inf
    if level > scale / 4:
        return False
    moves = np.abs(np.diff(values))
    return bool(np.mean(moves == 0) > 0.2 or moves.mean() > 0.03 * level)


def _is_rate_near_zero(values: Floats) -> bool:
    """A small price moves in proportion to its level. A rate moves by its usual steps right down to zero."""
    if len(values) < 8 or not _LOWEST_RATE < values.min() <= _NEAR_ZERO or values.max() > _HIGHEST_RATE:
        return False
    moves = np.abs(np.diff(values))
    floor, low, high = np.quantile(values, [0.02, 0.1, 0.8])
    if not moves.any() or floor > _NEAR_ZERO:
        return False
    if floor <= 5 * moves[moves > 0].min():  # A few ticks from zero, or below it.
        return True
    relative = moves / np.maximum(values[1:], floor)
    return bool(relative[values[1:] <= low].mean() > max(0.03, 4 * relative[values[1:] >= high].mean()))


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
