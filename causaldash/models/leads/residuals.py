"""What is left of a target and of its sources' earlier moves, once the target's own past is allowed for.

A lead shows as a correlation between the two. Arrays have time as their last axis.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from causaldash.core.arrays import Floats
from causaldash.runtime.compiled import kernel

_OWN_LAGS = 2
# Half-widths of centred means, in steps.
_VOLATILITY_REACH, _LOCAL_FIT_REACH, _SPREAD_REACH = 15, 50, 125
_MEAN_SIZE_TO_DEVIATION = 1.35
# In local standard deviations.
_WILDEST_MOVE, _WILDEST_SOURCE = 8, 4
_STUDENT_DEGREES = 8
_COLLINEAR = 1e-7


class Residuals(NamedTuple):
    """Each is (sources, delays, time), weighted so that the target's moves have a spread of about 1."""

    source: Floats
    bounded_source: Floats
    """With wild days clipped."""
    target: Floats
    target_score: Floats
    """With wild days pulled in."""
    freedom: float
    """The share of the degrees of freedom that the fits leave."""


def residuals(
    target: Floats,
    past: Floats,
    panel: Floats,
    sources: Sequence[int],
    delays: Sequence[int],
    conditional: bool = False,
    known: Sequence[Floats] = (),
) -> Residuals:
    """``past`` is the series whose lags are the target's own past, and ``panel`` holds all the others.

    ``sources`` picks rows of ``panel``. ``conditional`` allows for the other rows at every delay, and
    ``known`` gives more regressors.
    """
    spread = volatility(target)
    weights = np.divide(1, spread, out=np.zeros_like(spread), where=spread > 0)
    own = [np.ones_like(target), *lagged(past, range(1, _OWN_LAGS + 1)), *known]
    basis = _orthonormal(weights * np.array(own))
    rest, fitted = _cleared(weights * target, basis)[None, None], len(basis)
    if conditional and len(panel) > 1:
        earlier, rest = _given_the_others(
            _cleared(weights * lagged(panel, delays), basis), rest[0, 0], sources
        )
        fitted += (len(panel) - 1) * len(delays)
    else:
        earlier = _cleared(weights * lagged(panel[list(sources)], delays), basis)

    # Autocorrelation that changes in a crisis would pass for a lead of every series that moves with this one.
    own_earlier = weights * lagged(past, delays)
    earlier = _cleared(_less_local_fit(earlier, own_earlier), basis)
    rest = _less_local_fit(np.repeat(rest, len(delays), axis=1), own_earlier)
    return Residuals(
        earlier,
        _bounded(earlier),
        np.broadcast_to(rest, earlier.shape),
        np.broadcast_to(_cleared(score(rest), basis), earlier.shape),
        1 - fitted / len(target) - 1 / (2 * _LOCAL_FIT_REACH + 1),
    )


def score(residual: Floats) -> Floats:
    """Student's score function: the best use of fat-tailed moves, and one wild day counts for nothing."""
    return residual / (1 + residual**2 / _STUDENT_DEGREES)


def score_slope(residual: Floats) -> float:
    """The mean derivative of ``score``, which turns a sum of scores into a size."""
    squares = residual**2 / _STUDENT_DEGREES
    return float(np.mean((1 - squares) / (1 + squares) ** 2))


def lagged(values: Floats, delays: Sequence[int]) -> Floats:
    """(..., delays, time), with 0 where there is no earlier value."""
    length = values.shape[-1]
    shifted = np.empty((*values.shape[:-1], len(delays), length))
    for place, delay in enumerate(delays):
        shifted[..., place, :delay] = 0
        shifted[..., place, delay:] = values[..., : max(length - delay, 0)]
    return shifted


def tamed(moves: Floats) -> Floats:
    """One series, centred, with a split or a typing error cut down to a large move. Still days stay 0."""
    moving = moves != 0
    if not moving.any() or np.ptp(moves) <= 1e-12 * np.abs(moves).max():
        return np.zeros_like(moves)
    centred = np.where(moving, moves - np.median(moves[moving]), 0)
    clipped = centred
    for _ in range(2):  # A typing error makes two wild moves, and each widens the other's limit at first.
        limit = _WILDEST_MOVE * volatility(clipped)
        clipped = np.clip(centred, -limit, limit)
    return clipped


@kernel
def volatility(moves: Floats) -> Floats:
    """The standard deviation of the other days nearby that moved; 0 where none did.

    With a day's own move in it, large moves would weigh less, and sizes would come out too small.
    """
    sizes, moved = _around(np.abs(moves)), _around((moves != 0).astype(np.float64))
    for day, move in enumerate(moves):
        nearby = sizes[day] / moved[day] if moved[day] > 0 and sizes[day] > 0 else abs(move)
        sizes[day] = _MEAN_SIZE_TO_DEVIATION * nearby
    return sizes


@kernel
def _around(values: Floats) -> Floats:
    """Sums with triangular weights, and none on the day itself."""
    sums = _centred_sums(_centred_sums(values, _VOLATILITY_REACH), _VOLATILITY_REACH)
    return sums - values * _centred_sums(np.ones(len(values)), _VOLATILITY_REACH)


@kernel
def _centred_sums(values: Floats, reach: int) -> Floats:
    length = len(values)
    running, total = np.zeros(length + 2 * reach + 1), 0.0
    for step in range(length):
        total += values[step]
        running[step + reach + 1] = total
    running[length + reach + 1 :] = total
    return running[2 * reach + 1 :] - running[:length]


@kernel
def _less_local_fit(values: Floats, regressors: Floats) -> Floats:
    """``values`` (any, delays, time) less their moving fit on ``regressors`` (delays, time)."""
    left = np.empty(values.shape)
    for delay, regressor in enumerate(regressors):
        squares = _centred_sums(regressor**2, _LOCAL_FIT_REACH)
        # The ridge is for stretches in which the target stands still.
        scaled = regressor / (squares + 1e-3)
        for row in range(len(values)):
            series = values[row, delay]
            left[row, delay] = series - scaled * _centred_sums(series * regressor, _LOCAL_FIT_REACH)
    return left


@kernel
def _bounded(values: Floats) -> Floats:
    bounded = np.empty(values.shape)
    allowance = _WILDEST_SOURCE**2 / _centred_sums(np.ones(values.shape[2]), _SPREAD_REACH)
    for row in range(values.shape[0]):
        for delay in range(values.shape[1]):
            series, clipped = values[row, delay], bounded[row, delay]
            squares = _centred_sums(series**2, _SPREAD_REACH)
            for step in range(len(series)):
                limit = np.sqrt(abs(squares[step] * allowance[step]))
                clipped[step] = min(max(series[step], -limit), limit)
    return bounded


def _orthonormal(regressors: Floats) -> Floats:
    """Rows that span the same space, without those that add nothing."""
    lengths = np.linalg.norm(regressors, axis=1, keepdims=True)
    regressors = regressors / np.where(lengths > 0, lengths, 1)
    sizes, directions = np.linalg.eigh(regressors @ regressors.T)
    kept = sizes > _COLLINEAR
    return (directions[:, kept] / np.sqrt(sizes[kept])).T @ regressors


def _cleared(values: Floats, basis: Floats) -> Floats:
    rows = values.reshape(-1, values.shape[-1])
    left = (rows @ -basis.T) @ basis
    left += rows
    return _unless_explained(left, np.vecdot(rows, rows)).reshape(values.shape)


def _unless_explained(left: Floats, squares_before: Floats) -> Floats:
    """What an exact fit leaves is rounding, which must not be tested."""
    left[np.vecdot(left, left) <= _COLLINEAR * squares_before] = 0
    return left


def _given_the_others(earlier: Floats, target: Floats, sources: Sequence[int]) -> tuple[Floats, Floats]:
    """Each source's lags and the target, less their fits on every other series' lags, from one inverse."""
    count, delays, length = earlier.shape
    lengths = np.linalg.norm(earlier, axis=2, keepdims=True)
    design = (earlier / np.where(lengths > 0, lengths, 1)).reshape(-1, length)
    precision = np.linalg.inv(design @ design.T + _COLLINEAR**1.5 * np.eye(count * delays))
    coefficients = precision @ (design @ target)
    unexplained = target - coefficients @ design
    rows = precision.reshape(count, delays, -1)[list(sources)]
    blocks = np.array(
        [row[:, source * delays : (source + 1) * delays] for row, source in zip(rows, sources, strict=True)]
    )
    own_parts = np.linalg.solve(blocks, rows).reshape(-1, count * delays) @ design
    own_parts = _unless_explained(own_parts, np.ones(len(own_parts))).reshape(len(rows), delays, length)
    effects = coefficients.reshape(count, 1, delays)[list(sources)] @ own_parts
    return own_parts * lengths[list(sources)], unexplained + effects
