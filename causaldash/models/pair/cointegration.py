"""Engle-Granger tests of every pair of series at once, from one matrix of cross products."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from causaldash.core.arrays import Floats, Ints
from causaldash.models.pair.regression import usual_lags

DRAWS = 999
_MOST_LAGS = 12
_ROWS_AT_ONCE = 4096
_MOST_SIGNS = 10_000
_BLOCKS = 200
_DRAWS_AT_ONCE = 20
_COLLINEAR = 1e-11
_SPIKE = 8
"""In mean sizes of a move."""


class CrossProducts:
    """Of each series' lagged moves, its last level and its move, for ``levels`` (dates, series)."""

    def __init__(self, levels: Floats) -> None:
        self.lags = min(usual_lags(len(levels)), _MOST_LAGS)
        self.levels = (levels - levels.mean(axis=0)) / levels.std(axis=0)
        self.correlations = self.levels.T @ self.levels / len(levels)
        moves = sliding_window_view(np.diff(self.levels, axis=0), self.lags + 1, axis=0)
        self.rows, count, terms = len(moves), levels.shape[1], self.lags + 2
        last = self.levels[self.lags : -1, :, None]
        products, self._sums = np.zeros((count * terms,) * 2), np.zeros((count, terms))
        for first in range(0, self.rows, _ROWS_AT_ONCE):
            span = slice(first, first + _ROWS_AT_ONCE)
            block = np.concatenate([moves[span, :, :-1], last[span], moves[span, :, -1:]], axis=2)
            self._sums += block.sum(axis=0)
            block = block.reshape(len(block), -1)
            products += block.T @ block
        self._products = products.reshape(count, terms, count, terms).transpose(0, 2, 1, 3)

    def statistics(self) -> Floats:
        """(series, series): each pair's Engle-Granger statistic, from the weaker of its two orders.

        It is NaN where one series is a multiple of the other. The diagonal has each series' own augmented
        Dickey-Fuller statistic, with a constant.
        """
        each, products = np.arange(len(self._sums)), self._products
        own, slopes = products[each, each], self.correlations[..., None, None]
        gaps = own[:, None] + slopes**2 * own - slopes * (products + products.swapaxes(0, 1))
        apart = 1 - self.correlations**2 > _COLLINEAR
        found = np.full(apart.shape, np.nan)
        found[apart] = _t_of_level(gaps[apart], self.rows - self.lags - 1)
        means = self._sums[:, :, None] * self._sums[:, None, :] / self.rows
        found[each, each] = _t_of_level(own - means, self.rows - self.lags - 2)
        return np.maximum(found, found.T)

    def drawn(self) -> Floats:
        """(draws, series, series): ``statistics`` of series that wander with no tie.

        A wild bootstrap (Cavaliere and Taylor 2008): random signs on the moves keep their correlations and
        changes of volatility, which the tabulated critical values leave out. The statistic's distribution
        hardly depends on how often a path is observed, so each is observed at a few hundred dates.
        """
        moves = np.diff(self.levels[:: -(-len(self.levels) // _MOST_SIGNS)], axis=0)
        random, drift, count = np.random.default_rng(0), moves.mean(axis=0), moves.shape[1]
        steps = np.stack(
            [
                len(block) * drift + random.choice([-1.0, 1.0], (DRAWS, len(block))) @ (block - drift)
                for block in np.array_split(moves, min(_BLOCKS, len(moves)))
            ],
            axis=1,
        )
        cases = np.indices((count, count)).reshape(2, -1)
        found = [_without_lags(some, *cases) for some in np.array_split(steps, DRAWS // _DRAWS_AT_ONCE)]
        both_orders = np.concatenate(found).reshape(DRAWS, count, count)
        return np.maximum(both_orders, both_orders.mT)


def _t_of_level(products: Floats, degrees: int) -> Floats:
    """From (cases, terms, terms), whose last two terms are the level and the move that it explains."""
    lagged, across = products[:, :-2, :-2], products[:, :-2, -2:]
    ridge = 1e-12 * products[:, -1:, -1:].clip(min=1e-30) * np.eye(lagged.shape[1])
    left = products[:, -2:, -2:] - across.mT @ np.linalg.solve(lagged + ridge, across)
    return _t(left[:, 0, 0], left[:, 0, 1], left[:, 1, 1], degrees)


def _t(squares: Floats, products: Floats, outcome_squares: Floats, degrees: int) -> Floats:
    with np.errstate(invalid="ignore", divide="ignore"):
        return products * np.sqrt(degrees / (squares * outcome_squares - products**2))


def _without_lags(moves: Floats, explained: Ints, by: Ints) -> Floats:
    """(draws, cases): Engle-Granger statistics from moves (draws, dates, series).

    Where ``explained`` and ``by`` are one series, its own Dickey-Fuller statistic.
    """
    levels = np.concatenate([np.zeros_like(moves[:, :1]), moves.cumsum(axis=1)], axis=1)
    levels -= levels.mean(axis=1, keepdims=True)
    squares, move_squares = levels.mT @ levels, moves.mT @ moves
    slopes = np.where(explained == by, 0, squares[:, explained, by] / squares[:, by, by].clip(min=1e-300))
    start, end = (levels[:, row, explained] - slopes * levels[:, row, by] for row in (0, -1))
    gap = squares[:, explained, explained] - slopes * squares[:, explained, by] - end**2
    gap_moves = move_squares[:, explained, explained] - slopes * (
        2 * move_squares[:, explained, by] - slopes * move_squares[:, by, by]
    )
    # Summing by parts gives the sum of each move times the level before it.
    return _t(gap, (end**2 - start**2 - gap_moves) / 2, gap_moves, moves.shape[1] - 1)


def without_spikes(levels: Floats) -> Floats:
    """(dates, series). A wild price that is gone the next day would pass for a gap that closed."""
    if len(levels) < 3:
        return levels
    moves = np.diff(levels, axis=0)
    usual = np.abs(moves).sum(axis=0) / np.maximum(np.count_nonzero(moves, axis=0), 1)
    before, after = levels[:-2], levels[2:]
    between = levels[1:-1].clip(np.minimum(before, after), np.maximum(before, after))
    calmed = np.where(np.abs(levels[1:-1] - between) > _SPIKE * usual, between, levels[1:-1])
    return np.concatenate([levels[:1], calmed, levels[-1:]])
