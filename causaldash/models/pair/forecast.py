"""Whether the source's past would have improved a forecast of the target, using only what was known then."""

import math
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.errors import InputError
from causaldash.models.pair.regression import Estimate, newey_west
from causaldash.models.pair.series import Series, complete_rows, lagged
from causaldash.models.verdict import LEVEL

_MOST_LAGS = 5
_FEWEST_ROWS = 80
_LONGEST_TRAINING = 250
_REFITS = 400
_WILD_MOVE = 8
"""In mean sizes of the moves so far, the latest counting most."""


@dataclass(frozen=True, eq=False)
class ForecastGain:
    """One-step forecasts from both series' past, against those from the target's own."""

    gain: float
    """The share of the squared error that the source saved; negative if it added error."""
    low: float
    high: float
    """The gain's 95% range."""
    p: float
    """Of Clark and West's (2007) test that the source is of no use."""
    saved: pd.Series
    """By date, the gain so far, as a share of the whole sample's error."""
    lags: int

    @property
    def helped(self) -> bool:
        return self.gain > 0 and self.p < LEVEL


def forecast_gain(series: Series, source: str, target: str) -> ForecastGain:
    known, overlap = series.timing(source, target)
    outcomes, first = series.moves(target), 1 if known else 1 + overlap
    lags = int(np.clip(len(outcomes) // 150, 1, _MOST_LAGS))
    rows = complete_rows(
        outcomes,
        *lagged(_tamed(outcomes), range(lags + 1)),
        *lagged(_tamed(series.moves(source, target)), range(first, first + lags)),
    )
    if len(rows) < _FEWEST_ROWS:
        raise InputError(f"Judging a forecast takes {_FEWEST_ROWS} values, and there are {len(rows)}.")
    values, training = rows.to_numpy(), min(len(rows) // 3, _LONGEST_TRAINING)
    own, both = (_walk_forward(values[:, 1], values[:, 2:stop], training) for stop in (2 + lags, None))
    own_loss, both_loss = ((values[training:, 0] - forecast) ** 2 for forecast in (own, both))
    if not own_loss.any():
        raise InputError(f'"{target}" does not move, so there is nothing to forecast.')
    saved = (own_loss - both_loss) / own_loss.sum()
    gain = Estimate(saved.sum(), newey_west(saved - saved.sum() * own_loss / own_loss.sum()))
    adjusted = own_loss - both_loss + (own - both) ** 2
    z = Estimate(adjusted.sum(), newey_west(adjusted - adjusted.mean())).z
    so_far = pd.Series(saved.cumsum(), rows.index[training:], name="saved")
    return ForecastGain(float(gain.size), gain.low, gain.high, math.erfc(z / math.sqrt(2)) / 2, so_far, lags)


def _tamed(moves: pd.Series) -> pd.Series:
    """No forecaster would take one wild day at its word. The errors are still of the real moves."""
    limit = _WILD_MOVE * moves.abs().ewm(span=_LONGEST_TRAINING).mean()
    return moves.clip(-limit, limit)


def _walk_forward(outcomes: Floats, regressors: Floats, training: int) -> Floats:
    """Forecasts of the rows after ``training``, each from least squares on earlier rows only."""
    rows = np.column_stack([np.ones(len(outcomes)), regressors, outcomes])
    edges = np.unique(np.linspace(training, len(rows), _REFITS + 1).astype(int))
    products = np.cumsum(
        [rows[first:stop].T @ rows[first:stop] for first, stop in pairwise([0, *edges[:-1]])], 0
    )
    # Series in very different units would otherwise look collinear.
    norms = np.sqrt(products.diagonal(axis1=1, axis2=2)[:, :-1, None]).clip(min=1e-150)
    inverses = np.linalg.pinv(products[:, :-1, :-1] / norms / norms.mT, 1e-12, hermitian=True)
    coefficients = (inverses @ (products[:, :-1, -1:] / norms) / norms)[..., 0]
    return (rows[training:, :-1] * np.repeat(coefficients, np.diff(edges), axis=0)).sum(axis=1)
