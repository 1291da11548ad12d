"""Sizes, delays and dates in the units that suit the data."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from causaldash.prices.preparation import Prepared
from causaldash.prices.tables import spell_date

_STEPS = {
    "minute": "1min",
    "hour": "1h",
    "day": "1D",
    "week": "7D",
    "month": "30D",
    "quarter": "91D",
    "year": "365D",
}
_IN_PERCENT = ("log-return", "return", "log", "volatility")
_NUMBERS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


def in_words(count: int) -> str:
    return _NUMBERS[count] if count < len(_NUMBERS) else f"{count:,}"


def step_name(dates: pd.Index) -> str:
    """What one row is: "day", "week" and so on."""
    if not isinstance(dates, pd.DatetimeIndex):
        return "row"
    spacing = pd.Timedelta(np.median(np.diff(dates.to_numpy()[:1000])))
    return next(
        (name for name, length in _STEPS.items() if 0.9 < spacing / pd.Timedelta(length) < 1.1), "step"
    )


def how_soon(delay: int, step: str) -> str:
    return f"the next {step}" if delay == 1 else f"{in_words(delay)} {step}s later"


def rough_date(moment: Any, doubt: Any) -> str:
    """No finer than ``doubt``, a length of time, allows."""
    if not isinstance(moment, pd.Timestamp):
        return spell_date(moment)
    days = doubt / pd.Timedelta(days=1)
    form = "%Y" if days > 540 else "%B %Y" if days >= 20 else "%d %B %Y" if days >= 1 else "%d %b %Y %H:%M"
    return moment.strftime(form).lstrip("0")


class SizeUnits(NamedTuple):
    """For the size of one link."""

    move: str
    """The source's move, such as "a 1% move"."""
    scale: float
    suffix: str

    @classmethod
    def of(cls, prepared: Prepared, source: str, target: str) -> "SizeUnits":
        cause, effect = (prepared.transforms[name] for name in (source, target))
        move = (
            "a 1% move"
            if cause in _IN_PERCENT
            else "a 1-point move"
            if cause == "difference"
            else "a move of 1"
        )
        if cause == "volatility":
            move = "a move 1% larger than usual"
        suffix = "%" if effect in _IN_PERCENT else " points" if effect == "difference" else ""
        if effect == "volatility":
            suffix += " more movement"
        return cls(move, 100.0 ** ((effect in _IN_PERCENT) - (cause in _IN_PERCENT)), suffix)

    def number(self, size: float, beside: float | None = None) -> str:
        """With the decimals that give ``beside``, or else the size itself, two figures."""
        reference = abs(self.scale * (size if beside is None else beside))
        decimals = int(np.clip(1 - np.floor(np.log10(reference)), 0, 12)) if 0 < reference < np.inf else 2
        if 0.015 <= reference < 10:
            decimals = 2
        return f"{self.scale * size:z,.{decimals}f}".replace("-", "−")

    def amount(self, size: float) -> str:
        return self.number(size) + self.suffix

    def range(self, low: float, high: float) -> str:
        widest = max(abs(low), abs(high))
        return " to ".join(self.number(end, widest) for end in sorted((low, high)))
