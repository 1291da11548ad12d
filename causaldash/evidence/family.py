"""The one test behind every verdict.

Several tests at 5% would flag noise far more than one time in twenty. So each kind of result is put on
one scale, its excess over the usual in standard deviations, and ranked among each draw's *largest*
excess of any kind. The scales come from the data and the draws alike, so under the null the data are
just one more draw and the test is exact, whatever the shapes of the distributions.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from causaldash.core.arrays import Floats

LEVEL = 0.05
_SMALLEST_SPREAD = 0.005


@dataclass(frozen=True, eq=False)
class Yardstick:
    """One statistic, in the data and in each draw; NaN where it is undefined."""

    observed: float
    draws: Floats
    counts: bool = True
    """Counts are skewed, so they are compared as logarithms."""
    two_sided: bool = False
    handicap: float = 0.0
    """Standard deviations taken off, so that side results leave most of the 5% to the links."""

    def p(self, values: ArrayLike) -> Floats:
        """Against the draws of this statistic alone."""
        values, draws = np.asarray(values, float), self.draws[~np.isnan(self.draws)]
        p = _rank(values, draws)
        if self.two_sided:
            p = np.minimum(1, 2 * np.minimum(p, _rank(-values, -draws)))
        return np.where(np.isnan(values), np.nan, p)

    def excess(self, values: ArrayLike) -> Floats:
        centre, spread = self._scale
        distance = (self._even(np.asarray(values, float)) - centre) / spread
        excess = (np.abs(distance) if self.two_sided else distance) - self.handicap
        return np.where(np.isnan(excess), -np.inf, excess)

    def value_at(self, excess: float) -> float:
        centre, spread = self._scale
        value = centre + (excess + self.handicap) * spread
        return float(np.expm1(value) if self.counts else value)

    def _even(self, values: Floats) -> Floats:
        return np.log1p(values) if self.counts else values

    @cached_property
    def _scale(self) -> tuple[float, float]:
        pooled = np.sort(self._even(np.append(self.draws, self.observed)))
        pooled = pooled[~np.isnan(pooled)]
        if len(pooled) < 3:
            return np.nan, np.nan
        # A strong effect must not widen the scale on which weaker ones are judged.
        pooled = np.clip(pooled, pooled[1], pooled[-2])
        centre = pooled.mean()
        # Nor may a count that hardly varies make one step look enormous.
        half_step = 0.5 * np.exp(-centre) if self.counts else 0
        return centre, max(pooled.std(), half_step, _SMALLEST_SPREAD)


class FamilyTest:
    def __init__(self, yardsticks: Iterable[Yardstick]) -> None:
        self._yardsticks = list(yardsticks)
        self._largest = np.max([stick.excess(stick.draws) for stick in self._yardsticks], axis=0)

    def p(self, yardstick: Yardstick, values: ArrayLike) -> Floats:
        """How often chance gives a result of any kind that stands out as much."""
        return np.maximum(_rank(yardstick.excess(values), self._largest), yardstick.p(values))

    @property
    def overall_p(self) -> float:
        return float(np.nanmin([self.p(stick, stick.observed) for stick in self._yardsticks]))

    def ceiling(self, yardstick: Yardstick) -> float:
        """The value that a result must exceed to pass."""
        return yardstick.value_at(np.sort(self._largest)[-_in_tail(len(self._largest), LEVEL)])


def band(draws: Floats) -> tuple[float, float]:
    """The central 95% of the defined draws, between two of their own values; NaN if few are defined."""
    defined = np.sort(draws[~np.isnan(draws)])
    if len(defined) < 10:
        return np.nan, np.nan
    outer = _in_tail(len(defined), LEVEL / 2)
    return float(defined[outer - 1]), float(defined[-outer])


def _in_tail(draws: int, share: float) -> int:
    return max(1, (draws + 1) // round(1 / share))


def _rank(values: Floats, draws: Floats) -> Floats:
    """(1 + draws at least as large) / (1 + draws)."""
    return (1 + len(draws) - np.searchsorted(np.sort(draws), values)) / (1 + len(draws))
