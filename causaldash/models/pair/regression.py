"""Least squares that a few wild days cannot take over, with Newey-West ranges."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from causaldash.core.arrays import Floats

Z_95 = 1.959964
# In standard deviations. Both are wide, so that ordinary days count as in least squares.
_HUBER_THRESHOLD = 3
_WILD_REGRESSOR = 6
_DEVIATION_PER_MEAN_SIZE = math.sqrt(math.pi / 2)
_MOST_ROUNDS = 50
_MOST_LEVERAGE = 0.9


class Estimate(NamedTuple):
    size: float
    error: float
    """The standard error."""

    @property
    def low(self) -> float:
        return self.size - Z_95 * self.error

    @property
    def high(self) -> float:
        return self.size + Z_95 * self.error

    @property
    def z(self) -> float:
        return self.size / self.error if self.error else math.nan

    @property
    def p(self) -> float:
        """Two-sided, against zero."""
        return math.erfc(abs(self.z) / math.sqrt(2))

    def less(self, independent: "Estimate") -> "Estimate":
        return Estimate(self.size - independent.size, math.hypot(self.error, independent.error))

    def columns(self) -> dict[str, float]:
        return {"size": self.size, "low": self.low, "high": self.high}


@dataclass(frozen=True, eq=False)
class Fit:
    """Without the constant. All is NaN if the regressors are flat or collinear."""

    slopes: Floats
    influence: Floats
    """(rows, slopes): each row's part in the slopes' error."""

    def sum_of(self, weights: ArrayLike) -> Estimate:
        """The weighted sum of the slopes."""
        weights = np.asarray(weights, float)
        return Estimate(float(self.slopes @ weights), newey_west(self.influence @ weights))


def huber(outcome: Floats, regressors: Floats) -> Fit:
    """Fit (rows,) on a constant and (rows, slopes): Huber's loss, and Mallows' weights on wild rows."""
    centred = regressors - np.median(regressors, axis=0)
    spread = (
        _DEVIATION_PER_MEAN_SIZE * np.abs(centred).sum(axis=0) / np.maximum((centred != 0).sum(axis=0), 1)
    )
    design = np.column_stack([np.ones(len(outcome)), centred / np.where(spread > 0, spread, 1)])
    if np.linalg.matrix_rank(design.T @ design, rtol=1e-10, hermitian=True) < design.shape[1]:
        return Fit(np.full(len(spread), np.nan), np.full(regressors.shape, np.nan))

    trust = (_WILD_REGRESSOR / np.maximum(np.abs(design).max(axis=1), _WILD_REGRESSOR)) ** 2
    kept = np.ones(len(outcome))
    for _ in range(_MOST_ROUNDS):
        weighted = design.T * (trust * kept)
        coefficients = np.linalg.solve(weighted @ design, weighted @ outcome)
        residuals = outcome - design @ coefficients
        limit = _HUBER_THRESHOLD * _DEVIATION_PER_MEAN_SIZE * np.abs(residuals).mean() or 1
        kept, earlier = limit / np.maximum(np.abs(residuals), limit), kept
        if np.abs(kept - earlier).max() < 1e-4:
            break

    inside = trust * (kept == 1)
    pull = design @ np.linalg.pinv((design.T * inside) @ design, hermitian=True)
    # As in HC3: a row with leverage hides part of its own residual.
    leverage = np.minimum(inside * (pull * design).sum(axis=1), _MOST_LEVERAGE)
    influence = pull[:, 1:] * (trust * kept * residuals / (1 - leverage))[:, None]
    return Fit(coefficients[1:] / spread, influence / spread)


def usual_lags(rows: int) -> int:
    """Schwert's short rule."""
    return int(4 * (rows / 100) ** 0.25)


def newey_west(parts: Floats) -> float:
    """The standard error of the sum of ``parts``, which have mean zero and may be autocorrelated."""
    span = usual_lags(len(parts)) + 1
    # Squared moving sums weigh the autocovariances as Bartlett's kernel does.
    return math.sqrt((np.convolve(parts, np.ones(span)) ** 2).sum() / span)
