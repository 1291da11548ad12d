"""One test for several kinds of result at once (Westfall and Young's smallest p).

Several tests at 5% would flag noise far more than one time in twenty. So each result takes its rank
among the runs, and is set against each draw's *best* rank of any kind. Ranks, unlike standard
deviations, lose nothing when a statistic meets its upper bound. Data and draws are treated alike, so
under the null the data are just one more draw and the test is exact.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from causaldash.core.arrays import Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.models.verdict import LEVEL

_SMALLEST_SPREAD = 0.005


@dataclass(frozen=True, eq=False)
class Statistic:
    """One statistic, in the data and in each draw; NaN where it is undefined."""

    observed: float
    draws: Floats
    counts: bool = True
    """Counts are skewed, so distances between them are taken in logarithms."""
    two_sided: bool = False

    def p(self, values: ArrayLike) -> Floats:
        """Against the draws of this statistic alone."""
        values, draws = np.asarray(values, float), self.draws[~np.isnan(self.draws)]
        p = (1 + self._as_extreme(values, draws)) / (1 + len(draws))
        return np.where(np.isnan(values), np.nan, np.minimum(1, 2 * p) if self.two_sided else p)

    def standing(self, values: ArrayLike) -> Floats:
        """How much values of the data stand out, on a scale that all statistics share."""
        values = np.asarray(values, float)
        return self._standing(values, 1 + self._as_extreme(values, self.draws))

    @property
    def standing_of_draws(self) -> Floats:
        return self._standing(self.draws, self._as_extreme(self.draws, np.append(self.draws, self.observed)))

    def _as_extreme(self, values: Floats, runs: Floats) -> Ints:
        """How many ``runs`` are at least as extreme. Undefined ones count, so as to flatter no value."""
        defined = np.sort(runs[~np.isnan(runs)])
        passed = np.searchsorted(defined, values)
        if self.two_sided:
            passed = np.maximum(passed, len(defined) - np.searchsorted(defined, values, "right"))
        return len(runs) - passed

    def _standing(self, values: Floats, ranks: Ints) -> Floats:
        """Minus the rank. Each statistic has a first place, so those are ordered by standard deviations."""
        centre, spread = self._scale
        distance = np.abs(self._even(values) - centre) / spread
        return np.where(np.isnan(distance), -np.inf, np.where(ranks == 1, distance, -ranks))

    def _even(self, values: Floats) -> Floats:
        return np.log1p(values) if self.counts else values

    @cached_property
    def _scale(self) -> tuple[float, float]:
        pooled = np.sort(self._even(np.append(self.draws, self.observed)))
        pooled = pooled[~np.isnan(pooled)]
        if len(pooled) < 3:
            return np.nan, np.nan
        # The first place must not widen the scale on which it is judged.
        pooled = np.clip(pooled, pooled[1], pooled[-2])
        centre = pooled.mean()
        # Nor may a count that hardly varies make one step look enormous.
        half_step = 0.5 * np.exp(-centre) if self.counts else 0
        return centre, max(pooled.std(), half_step, _SMALLEST_SPREAD)


class FamilyTest:
    def __init__(self, statistics: Iterable[Statistic]) -> None:
        self._best = np.sort(np.max([statistic.standing_of_draws for statistic in statistics], axis=0))

    def p(self, statistic: Statistic, values: ArrayLike) -> Floats:
        """How often chance gives a result of any kind that stands out as much."""
        as_good = len(self._best) - np.searchsorted(self._best, statistic.standing(values))
        return np.maximum((1 + as_good) / (1 + len(self._best)), statistic.p(values))


def band(draws: Floats) -> tuple[float, float]:
    """The central 95% of the defined draws, between two of their own values; NaN if few are defined."""
    defined = np.sort(draws[~np.isnan(draws)])
    if len(defined) < 10:
        return np.nan, np.nan
    outer = max(1, (len(defined) + 1) // round(2 / LEVEL))
    return float(defined[outer - 1]), float(defined[-outer])
