"""Telling a close or a volume by its values, where the headings are missing or in an unknown language."""

from itertools import permutations

import numpy as np
import pyarrow.compute as pc

from causaldash.prices.reading.cells.numbers import Values, rough_numbers
from causaldash.prices.reading.layout.headings import Column, Kind
from causaldash.prices.reading.layout.outline import Outline

# From one row to the next a volume changes by a tenth or more, and by several times as much as a price.
_VOLUME_MOVE = 0.1
_TIMES_THE_PRICES = 5
_FEWEST_ROWS, _ROWS_COMPARED = 8, 60


def _first_values(outline: Outline, columns: list[Column], wanted: list[Column]) -> Values:
    """The first rows of the ``wanted`` columns. In a long table, those of its first instrument."""
    sample, positions = outline.grid.sample, [column.position for column in wanted]
    top = sample.cells[outline.start : sample.head][:_ROWS_COMPARED]
    if not outline.dates or 2 * len(set(top[:, min(outline.dates)])) > len(top):
        return rough_numbers(top[:, positions])
    same = np.ones(len(outline.cells(0)), bool)
    for column in columns:
        if column.kind is Kind.TEXT:
            cells = outline.cells(column.position)
            same &= pc.equal(cells, cells[0]).to_numpy(zero_copy_only=False)
    rows = np.flatnonzero(same)[:_ROWS_COMPARED]
    dates, *cells = (outline.cells(at).take(rows).to_pylist() for at in (min(outline.dates), *positions))
    # Where the dates still repeat, the rows are of several instruments, whose prices leap too.
    usable = 2 * len(set(dates)) > len(dates) or any(column.kind is Kind.CLOCK for column in columns)
    return rough_numbers(np.array(cells, object).T[: None if usable else 0])


def volumes_among(outline: Outline, columns: list[Column], chosen: list[Column]) -> list[Column]:
    """Columns that are volumes by their values: large counts that leap about beside a calm price."""
    values = _first_values(outline, columns, chosen) if len(chosen) > 1 else np.zeros((0, 0))
    if len(values) < _FEWEST_ROWS:
        return []
    moves = _medians(np.abs(np.diff(np.log(np.where(values > 0, values, np.nan)), axis=0)))
    # A count is whole. With decimals it takes the size of a turnover.
    large = _medians(values) >= np.where((values % 1 > 0).any(axis=0), 10_000, 100)
    calmest = moves[moves > 0].min(initial=np.inf)
    found = large & (moves > max(_VOLUME_MOVE, _TIMES_THE_PRICES * calmest)) & ~(values < 0).any(axis=0)
    if calmest > _VOLUME_MOVE:
        return []
    return [column for column, is_one in zip(chosen, found, strict=True) if is_one and not column.is_price]


def _medians(values: Values) -> Values:
    """Of each column, without its blanks."""
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    return np.sort(values, axis=0)[counts // 2, np.arange(len(counts))]


def close_of_bars(
    outline: Outline, columns: list[Column], numeric: list[Column], newest_first: bool, former: bool
) -> Column | None:
    """The close among an open, high, low and close whose headings are missing or in an unknown language."""
    # No download of one instrument has over a dozen fields.
    if not 4 <= len(numeric) <= 12 or sum(column.is_price for column in numeric) > 1:
        return None
    values = _first_values(outline, [] if former else columns, numeric)[:: -1 if newest_first else 1]
    found = []
    for first in range(len(numeric) - 3):
        four = values[:, first : first + 4]
        close = _find_close(four[~np.isnan(four).any(axis=1)])
        if close is not None:
            found.append(first + close)
    # Two sets of bars that do not overlap are two instruments.
    return numeric[found[0]] if found and found[-1] - found[0] < 4 else None


def _find_close(four: Values) -> int | None:
    """High and low enclose the other two, which cross, and of which the open follows the last close."""
    if len(four) < _FEWEST_ROWS:
        return None
    for high, low, opening, close in permutations(range(4)):
        enclosed = (four[:, high] == four.max(axis=1)) & (four[:, low] == four.min(axis=1))
        body = four[:, close] - four[:, opening]
        overnight = np.abs(four[1:, opening] - four[:-1, close]).mean()
        reverse = np.abs(four[1:, close] - four[:-1, opening]).mean()
        # Nearly all bars enclose, a tenth go each way, and the order of open and close shows clearly.
        if (
            enclosed.mean() > 0.95
            and min(np.mean(body > 0), np.mean(body < 0)) > 0.1
            and overnight < 0.7 * reverse
        ):
            return close
    return None
