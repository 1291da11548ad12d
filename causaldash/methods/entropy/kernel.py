"""Transfer entropy between series cut into thirds. Each third is a set of bits, so counting is quick."""

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.columns import pair_column
from causaldash.methods.lanes import WIDTH, bits, count_bits, load
from causaldash.runtime.compiled import inlined, kernel, leaf_kernel

_WORD = 64
_WILD = 10
"""In widths of the middle third."""


def entropy_statistics(
    values: Floats,
    window: int,
    step: int,
    direction_only: bool = False,
    whiten: bool = False,
    into: int | None = None,
) -> tuple[Floats, Floats, NDArray[np.uint8]]:
    """The entropy in nats, Pearson's statistic and its degrees of freedom, each (windows, pairs).

    The pairs are all, or those ``into`` one series.
    With ``direction_only``, the statistic leaves out the days on which the target ends in its middle third.
    With ``whiten``, it is of the target's next value less what a straight line on today's foretells.
    """
    from scipy import ndimage

    series_count, length = values.shape
    windows = (length - window) // step + 1
    centres = window // 2 + step * np.arange(windows)
    ranks = [-(-thirds * window // 3) - 1 for thirds in (1, 2)]
    cuts = np.array(
        [[ndimage.rank_filter(series, rank, window)[centres] for rank in ranks] for series in values]
    )
    # The extra row is for the whitened target.
    padded = np.zeros((series_count + 1, length + _WORD))
    padded[:-1, :length] = values
    counts = np.arange(1.0, window)
    # An empty cell, row or column adds nothing to any sum.
    n_log_n, inverse = np.append(0, counts * np.log(counts)), np.append(0, 1 / counts)
    targets = np.arange(series_count) if into is None else np.array([into])
    entropy, statistics = np.empty((2, windows, len(targets) * (series_count - 1)))
    degrees = np.empty(entropy.shape, np.uint8)
    _fill(
        padded,
        targets,
        cuts,
        window,
        step,
        direction_only,
        whiten,
        n_log_n,
        inverse,
        entropy,
        statistics,
        degrees,
    )
    return entropy, statistics, degrees


@kernel
def _fill(
    values: Floats,
    targets: Ints,
    cuts: Floats,
    window: int,
    step: int,
    direction_only: bool,
    whiten: bool,
    n_log_n: Floats,
    inverse: Floats,
    entropy: Floats,
    statistics: Floats,
    degrees: NDArray[np.uint8],
) -> None:
    series_count, words = len(values) - 1, -(-window // _WORD)
    thirds = np.zeros((series_count + 1, 3, words + 1), np.int64)
    moves, move_counts = np.empty((3, 3, words), np.int64), np.empty((3, 3), np.int64)
    for number in range(len(entropy)):
        for series in range(series_count):
            low_cut, high_cut = cuts[series, 0, number], cuts[series, 1, number]
            _mark_thirds(values, series, number * step, window, low_cut, high_cut, thirds)
        for target in targets:
            # The entropy is always of the values as they are, and the statistic of the last round.
            for whitened in range(1 + whiten):
                if whitened:
                    low_cut, high_cut = cuts[target, 0, number], cuts[target, 1, number]
                    _whiten(values[target, number * step :], low_cut, high_cut, values[series_count, :window])
                    _mark_thirds(values, series_count, 0, window, low_cut, high_cut, thirds)
                _mark_moves(thirds, target, series_count if whitened else target, moves, move_counts)
                for source in range(series_count):
                    if source == target:
                        continue
                    information, statistic, freedom = _tables(
                        thirds, source, moves, move_counts, direction_only, n_log_n, inverse
                    )
                    pair = pair_column(source, target, series_count, len(targets))
                    statistics[number, pair], degrees[number, pair] = max(statistic, 0.0), freedom
                    if not whitened:
                        entropy[number, pair] = max(information, 0.0) / (window - 1)


@leaf_kernel
def _whiten(series: Floats, low_cut: float, high_cut: float, whitened: Floats) -> None:
    """Thirds allow for only part of a value's pull on the next, and a related series would supply the rest.

    The slope is between the means of the outer thirds, which a wild day hardly moves. Values on a cut stay,
    or the least slope would split a crowd of stale days.
    """
    centre, reach = (low_cut + high_cut) / 2, _WILD * (high_cut - low_cut)
    days, sides, today_sum, next_sum, today_contrast, next_contrast = len(whitened) - 1, 0, 0.0, 0.0, 0.0, 0.0
    for day in range(days):
        side = int(series[day] > high_cut) - int(series[day] < low_cut)
        today, following = _within(series[day] - centre, reach), _within(series[day + 1] - centre, reach)
        sides, today_sum, next_sum = sides + side, today_sum + today, next_sum + following
        today_contrast, next_contrast = today_contrast + side * today, next_contrast + side * following
    spread = today_contrast - sides / days * today_sum
    slope = (next_contrast - sides / days * next_sum) / spread if spread > 0 else 0.0
    for day in range(days):
        value = series[day + 1]
        on_a_cut = (value == low_cut) | (value == high_cut)
        whitened[day + 1] = value if on_a_cut else value - slope * _within(series[day] - centre, reach)


@inlined
def _within(value: float, reach: float) -> float:
    return min(max(value, -reach), reach)


@inlined
def _mark_thirds(
    values: Floats, series: int, start: int, window: int, low_cut: float, high_cut: float, thirds: Ints
) -> None:
    for word in range(thirds.shape[2] - 1):
        low, not_high = 0, 0
        for bit in range(0, _WORD, WIDTH):
            chunk = load(values, (series, start + word * _WORD + bit))
            low |= bits(chunk <= low_cut) << bit
            not_high |= bits(chunk <= high_cut) << bit
        left = window - word * _WORD
        inside = -1 if left >= _WORD else ~(-1 << left)
        thirds[series, 0, word] = inside & low
        thirds[series, 1, word] = inside & not_high & ~low
        thirds[series, 2, word] = inside & ~not_high


@inlined
def _mark_moves(thirds: Ints, target: int, outcome: int, moves: Ints, counts: Ints) -> None:
    """The days on which each third of the target is followed by each third of the ``outcome``."""
    for today in range(3):
        for tomorrow in range(3):
            count = 0
            for word in range(moves.shape[2]):
                later = thirds[outcome, tomorrow, word] >> 1 & ~(-1 << _WORD - 1)
                later |= thirds[outcome, tomorrow, word + 1] << _WORD - 1
                moves[today, tomorrow, word] = thirds[target, today, word] & later
                count += count_bits(moves[today, tomorrow, word])
            counts[today, tomorrow] = count


@inlined
def _split(
    thirds: Ints, source: int, moves: Ints, today: int, tomorrow: int, total: int
) -> tuple[int, int, int]:
    """How many days of one move find the source in each third."""
    low, high = 0, 0
    for word in range(moves.shape[2]):
        low += count_bits(moves[today, tomorrow, word] & thirds[source, 0, word])
        high += count_bits(moves[today, tomorrow, word] & thirds[source, 2, word])
    return low, total - low - high, high


@inlined
def _tables(
    thirds: Ints,
    source: int,
    moves: Ints,
    move_counts: Ints,
    direction_only: bool,
    n_log_n: Floats,
    inverse: Floats,
) -> tuple[float, float, int]:
    """Sum over today's third the 3 × 3 tables of the source's third against the target's next."""
    information, statistic, freedom = 0.0, 0.0, 0
    for today in range(3):
        columns = move_counts[today, 0], move_counts[today, 1], move_counts[today, 2]
        cells = (
            _split(thirds, source, moves, today, 0, columns[0]),
            _split(thirds, source, moves, today, 1, columns[1]),
            _split(thirds, source, moves, today, 2, columns[2]),
        )
        # Ties can empty an outer third, and the middle then stands for that direction.
        middle = int(not (direction_only and columns[0] > 0 and columns[2] > 0))
        tested = columns[0], middle * columns[1], columns[2]
        concentration, filled_rows, filled_columns = 0.0, 0, 0
        for third in range(3):
            row, squares = 0, 0.0
            for tomorrow in range(3):
                cell = cells[tomorrow][third]
                row += cell
                squares += cell * cell * inverse[np.uint64(tested[tomorrow])]
                information += n_log_n[np.uint64(cell)]
            information -= n_log_n[np.uint64(row)] + n_log_n[np.uint64(columns[third])]
            row -= (1 - middle) * cells[1][third]
            concentration += squares * inverse[np.uint64(row)]
            filled_rows += row > 0
            filled_columns += tested[third] > 0
        information += n_log_n[np.uint64(sum(columns))]
        statistic += sum(tested) * (concentration - 1)
        freedom += max(filled_rows - 1, 0) * (filled_columns - 1)
    return information, statistic, freedom
