"""A VAR and its generalised variance decomposition in each window, with one window in each lane.

``gram`` holds every stage in turn. Its first ``regressors`` columns are the lagged values and the rest are
today's. Factoring leaves the Cholesky factor in the lagged columns and the residual products in the corner;
solving then puts each series' coefficients in its own row.
"""

from typing import NamedTuple

import numpy as np

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.lanes import WIDTH, Lanes, bits, load, root, spread, store, where
from causaldash.models.spillover.moments import aligned_zeros, empty_sums, move_window, write_lane
from causaldash.runtime.compiled import inlined, kernel

# Rows that are multiplied at once. Arrays have spare rows, so that the last few need no loop of their own.
_ROWS = 4
Rows = tuple[Lanes, Lanes, Lanes, Lanes]
_ECHO_STRETCH, _ECHO_STRETCHES = 16, 4
_DIED_OUT = 1e-8


class Shares(NamedTuple):
    """Percentages, with windows on the last axis. A series that a window cannot use is NaN there."""

    received: Floats
    """(series, windows)"""
    sent: Floats
    same_day: Floats
    """(series, windows): what is received at horizon 1."""
    tables: Floats
    """(picked, picked, windows): rows receive."""
    growth: Floats
    """(windows,): the factor by which a shock's echo grows each step; about the VAR's largest root."""


@kernel
def decompose(values: Floats, starts: Ints, window: int, lag: int, horizon: int, picked: Ints) -> Shares:
    """For the windows of ``values`` (dates, series) at ``starts``, padded to a whole number of lanes."""
    series, rows, padded = values.shape[1], window - lag, -(-len(starts) // WIDTH) * WIDTH
    regressors, columns = series * lag, series * (lag + 1)
    shares = Shares(
        np.empty((series, padded)),
        np.empty((series, padded)),
        np.empty((series, padded)),
        np.empty((len(picked), len(picked), padded)),
        np.empty(padded),
    )
    sums, gram = empty_sums(columns), aligned_zeros(columns + _ROWS, columns)
    floors, inverses = np.zeros((columns, WIDTH)), np.zeros((regressors, WIDTH))
    weights, table = np.zeros((series + _ROWS, WIDTH)), aligned_zeros(series, series + _ROWS)
    responses = aligned_zeros(_ROWS, horizon * series)
    echo = aligned_zeros(1, regressors + _ECHO_STRETCH * series + _ROWS)
    for first in range(0, len(starts), WIDTH):
        for place in range(first, min(first + WIDTH, len(starts))):
            move_window(sums, values, starts[place - 1] if place else -1, starts[place], rows)
            write_lane(sums, rows, place - first, gram, floors)
        _factor(gram, floors, inverses)
        _solve(gram, inverses)
        _weigh_shocks(gram, floors, inverses, weights)
        _propagate(gram, weights, horizon, responses, table)
        _write_shares(gram, weights, table, picked, first, shares)
        store(shares.growth, first, _echo_growth(gram, weights, regressors, echo))
    shares.growth[:] = shares.growth ** (0.5 / _ECHO_STRETCH)
    return shares


@inlined
def _column(array: Floats, top: int, column: int) -> Rows:
    return (
        load(array, (top, column)),
        load(array, (top + 1, column)),
        load(array, (top + 2, column)),
        load(array, (top + 3, column)),
    )


@inlined
def _add_scaled(sums: Rows, rows: Rows, by: Lanes) -> Rows:
    return sums[0] + rows[0] * by, sums[1] + rows[1] * by, sums[2] + rows[2] * by, sums[3] + rows[3] * by


@inlined
def _products(
    left: Floats, top: int, left_from: int, right: Floats, row: int, right_from: int, count: int
) -> Rows:
    """The dot products of ``_ROWS`` rows of ``left`` with one of ``right``, which is then read only once."""
    sums = (spread(0.0), spread(0.0), spread(0.0), spread(0.0))
    for place in range(count):
        sums = _add_scaled(
            sums, _column(left, top, left_from + place), load(right, (row, right_from + place))
        )
    return sums


@inlined
def _two_responses(
    responses: Floats, first: int, gram: Floats, row: int, regressors: int, known: int
) -> tuple[Rows, Rows]:
    """``_products`` with two rows of coefficients at once. Most of the time goes here, in reading memory."""
    sums = next_sums = (spread(0.0), spread(0.0), spread(0.0), spread(0.0))
    for place in range(known):
        earlier, column = _column(responses, 0, first + place), regressors - known + place
        sums = _add_scaled(sums, earlier, load(gram, (row, column)))
        next_sums = _add_scaled(next_sums, earlier, load(gram, (row + 1, column)))
    return sums, next_sums


@inlined
def _record(moved: Rows, one: int, now: int, top: int, responses: Floats, table: Floats) -> None:
    for shock in range(_ROWS):
        store(responses, (shock, now + one), moved[shock])
        store(table, (one, top + shock), load(table, (one, top + shock)) + moved[shock] * moved[shock])


@kernel
def _factor(gram: Floats, floors: Floats, inverses: Floats) -> None:
    """A regressor that adds nothing to the earlier ones gets an inverse pivot of 0, which leaves it out."""
    regressors, columns = len(inverses), gram.shape[1]
    for column in range(columns):
        for top in range(column, columns, _ROWS):
            explained = _products(gram, top, 0, gram, column, 0, min(column, regressors))
            for row in range(_ROWS):
                store(gram, (top + row, column), load(gram, (top + row, column)) - explained[row])
        inverse = spread(1.0)
        if column < regressors:
            pivot = load(gram, (column, column))
            inverse = where(load(floors, column) < pivot, 1.0 / root(pivot), 0.0)
            store(inverses, column, inverse)
        for row in range(column + 1, columns):
            entry = load(gram, (row, column)) * inverse
            store(gram, (row, column), entry)
            store(gram, (column, row), entry)


@kernel
def _solve(gram: Floats, inverses: Floats) -> None:
    regressors = len(inverses)
    for top in range(regressors, gram.shape[1], _ROWS):
        for column in range(regressors - 1, -1, -1):
            later = _products(gram, top, column + 1, gram, column, column + 1, regressors - column - 1)
            for row in range(_ROWS):
                rest = load(gram, (top + row, column)) - later[row]
                store(gram, (top + row, column), rest * load(inverses, column))


@kernel
def _weigh_shocks(gram: Floats, floors: Floats, inverses: Floats, weights: Floats) -> None:
    """One over each series' residual variance, or 0 if it is flat or follows from the others."""
    regressors, series = len(inverses), len(weights) - _ROWS
    for one in range(series):
        variance = load(gram, (regressors + one, regressors + one))
        usable = load(floors, regressors + one) < variance
        for column in range(one, regressors, series):
            usable = usable & (spread(0.0) < load(inverses, column))
        store(weights, one, where(usable, 1.0 / variance, 0.0))


@kernel
def _propagate(gram: Floats, weights: Floats, horizon: int, responses: Floats, table: Floats) -> None:
    """Fill ``table`` with each series' squared responses to each shock, summed over the horizon."""
    series = len(table)
    regressors = gram.shape[1] - series
    for top in range(0, series, _ROWS):
        for shock in range(_ROWS):
            for one in range(series):
                impact = load(gram, (regressors + top + shock, regressors + one))
                store(responses, (shock, one), impact)
                store(table, (one, top + shock), impact * impact)
        for step in range(1, horizon):
            now = step * series
            known = min(now, regressors)
            for one in range(0, series, 2):
                moved, next_moved = _two_responses(
                    responses, now - known, gram, regressors + one, regressors, known
                )
                _record(moved, one, now, top, responses, table)
                if one + 1 < series:
                    _record(next_moved, one + 1, now, top, responses, table)
    for one in range(series):
        for shock in range(series):
            store(table, (one, shock), load(table, (one, shock)) * load(weights, shock))


@kernel
def _write_shares(
    gram: Floats, weights: Floats, table: Floats, picked: Ints, at: int, shares: Shares
) -> None:
    received, sent, same_day, tables, _ = shares
    series = len(table)
    regressors = gram.shape[1] - series
    for one in range(series):
        store(sent, (one, at), where(load(weights, one) == 0.0, np.nan, 0.0))
    for one in range(series):
        whole = at_once = spread(0.0)
        for shock in range(series):
            impact = load(gram, (regressors + one, regressors + shock))
            whole = whole + load(table, (one, shock))
            at_once = at_once + impact * impact * load(weights, shock)
        unused = load(weights, one) == 0.0
        for shock in range(series):
            share = where(unused, 0.0, load(table, (one, shock)) * (100.0 / whole))
            store(table, (one, shock), where(unused | (load(weights, shock) == 0.0), np.nan, share))
            if shock != one:
                store(sent, (shock, at), load(sent, (shock, at)) + share)
        store(received, (one, at), 100.0 - load(table, (one, one)))
        own = load(gram, (regressors + one, regressors + one))
        store(same_day, (one, at), where(unused, np.nan, 100.0 - 100.0 * own / at_once))
    for row in range(len(picked)):
        for column in range(len(picked)):
            store(tables, (row, column, at), load(table, (picked[row], picked[column])))


@kernel
def _echo_growth(gram: Floats, weights: Floats, regressors: int, echo: Floats) -> Lanes:
    """Power iteration: a shock's energy in the last stretch of steps, over that in the stretch before."""
    series = gram.shape[1] - regressors
    for column in range(regressors):
        weight = load(weights, column % series)
        store(echo, (0, column), where(weight == 0.0, 0.0, np.sin(1.0 + column * column) / root(weight)))
    energy = earlier = spread(0.0)
    for _ in range(_ECHO_STRETCHES):
        earlier, energy, last = energy, spread(0.0), spread(0.0)
        for now in range(regressors, regressors + _ECHO_STRETCH * series, series):
            for top in range(0, series, _ROWS):
                moved = _products(gram, regressors + top, 0, echo, 0, now - regressors, regressors)
                for row in range(_ROWS):
                    store(echo, (0, now + top + row), moved[row])
            last = spread(0.0)
            for one in range(series):
                last = last + load(echo, (0, now + one)) * load(echo, (0, now + one)) * load(weights, one)
            energy = energy + last
        if not bits(spread(_DIED_OUT) < last):
            return spread(0.0)
        for column in range(regressors):
            store(echo, (0, column), load(echo, (0, _ECHO_STRETCH * series + column)))
    return where(spread(_DIED_OUT) < energy, energy / earlier, 0.0)
