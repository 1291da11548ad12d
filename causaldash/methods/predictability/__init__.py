"""Predictability improvement (Krakovská 2017): does the source improve a forecast by similar days?"""

import itertools
import math
from typing import Literal

import numpy as np
import pandas as pd
import scipy
from pydantic import Field

from causaldash.core.arrays import Floats
from causaldash.methods.base import SignificanceTest, Tested, pair_positions
from causaldash.methods.guards import still_pairs
from causaldash.methods.predictability.kernel import ERROR, NULL_VARIANCE, WEIGHT_GAP, forecast_sums
from causaldash.methods.predictability_search import GRIDS, PERFECT_FORECAST, search_pairs

_FEWEST_DAYS = 59
"""With fewer days to forecast, false links pass the nominal rate."""
# Below these, only rounding separates a sum from 0.
_SAME_WEIGHTS = 1e-12
_NO_VARIANCE = 1e-14


class Predictability(SignificanceTest):
    """Null hypothesis: neighbours chosen by both series forecast no better than those of the target alone."""

    name = "predictability"
    title = "Predictability improvement"
    description = (
        "Does one series improve a forecast of another made from similar days? Finds curved links too."
    )
    default_window = 250

    history: int = Field(
        1,
        ge=1,
        le=7,
        title="Days of history",
        description="How many recent values describe a day. A lead is seen only if it is this short.",
    )
    delay: int = Field(
        1,
        ge=1,
        le=10,
        title="Spacing of the history",
        description="Days between those values, when there are several.",
    )
    search: Literal["returns", "smooth"] = Field(
        "returns",
        title="Kind of series",
        description="Sets what the whole-sample answer tries. The windows do not use it.",
        json_schema_extra={
            "labels": {"returns": "Noisy, like returns", "smooth": "Smooth, like an oscillator"}
        },
    )

    @property
    def _reach(self) -> int:
        return (self.history - 1) * self.delay

    def _days(self, window: int) -> int:
        return window - 1 - self._reach

    def _neighbours(self, window: int) -> int:
        return math.isqrt(9 * self._days(window))

    def shortest_testable_window(self, series_count: int) -> int:
        excluded = 2 * self._reach + 3
        windows = itertools.count(_FEWEST_DAYS + 1 + self._reach)
        return next(window for window in windows if self._days(window) - excluded > self._neighbours(window))

    def seconds_per_link(self, series_count: int, window: int) -> float:
        searches = 0.5 + 1.5 / (series_count - 1)
        return searches * window * (1.3e-9 * self._neighbours(window) + 3e-11 * window + 3e-8)

    def step_cost(self, step: int) -> float:
        return min(0.4 + 0.6 * step, 20)

    def into_cost(self, series_count: int) -> float:
        return 1.8

    def test_block(self, values: Floats, window: int, step: int) -> Tested:
        return self._test(values, window, step, None)

    def test_into(self, values: Floats, target: int, window: int, step: int) -> Tested:
        return self._test(values, window, step, target)

    def _test(self, values: Floats, window: int, step: int, into: int | None) -> Tested:
        # Rounding to 24 bits makes true ties of the near-ties that subtracting tick-sized prices leaves.
        # Scaling by a power of two is exact, and keeps fourth powers in range.
        fractions, exponents = np.frexp(values)
        exponents -= np.frexp(np.abs(values).max(axis=1, keepdims=True))[1]
        values = np.ldexp(fractions.astype(np.float32).astype(float), exponents)
        window, step = int(window), int(step)
        sums = forecast_sums(values, window, step, self.history, self.delay, self._neighbours(window), into)
        sources, targets = pair_positions(len(values), into)
        own, mixed = sums.own[:, targets], sums.mixed[:, sources, targets - (into or 0)]
        saved, null_variance = own[..., ERROR] - mixed[..., ERROR], 4 * (own + mixed)[..., NULL_VARIANCE]
        nothing_to_gain = (
            ((own + mixed)[..., WEIGHT_GAP] < _SAME_WEIGHTS)
            | (own[..., ERROR] <= PERFECT_FORECAST * self._days(window) * sums.variance[:, targets])
            | (null_variance <= _NO_VARIANCE * own[..., ERROR] ** 2)
        )
        with np.errstate(divide="ignore", invalid="ignore"):
            gain = np.where(nothing_to_gain, 0, saved / own[..., ERROR])
            z = np.where(nothing_to_gain, 0, saved / np.sqrt(null_variance))
        p_values = np.where(nothing_to_gain, 1, scipy.special.ndtr(-z))
        still = still_pairs(values, window, step, into)
        p_values[still] = gain[still] = z[still] = np.nan
        return p_values, {"gain": gain, "z": z}

    def whole_sample(self, returns: pd.DataFrame) -> pd.DataFrame:
        """Forecasts of the last days, with parameters chosen on earlier ones: see ``search_pairs``."""
        return search_pairs(returns, GRIDS[self.search])

    def whole_sample_into(self, returns: pd.DataFrame, target: int) -> pd.DataFrame:
        return search_pairs(returns, GRIDS[self.search], target)
