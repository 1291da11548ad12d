"""Finding a fold: headings that are parts of the dates that the rows begin, as in years by months."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.cells import vocabulary
from causaldash.prices.reading.cells.date_parts import date_part
from causaldash.prices.reading.cells.dates import looks_like_date
from causaldash.prices.reading.cells.grid import Grid
from causaldash.prices.reading.cells.months import month_number
from causaldash.prices.reading.cells.numbers import rough_numbers
from causaldash.prices.reading.cells.vocabulary import fold, is_one_of
from causaldash.prices.reading.options import ReadOptions

_HEADING_ROWS = 40
_MOST_COLUMNS = 400
# The columns of names and dates stand among so many at either side.
_MARGIN = 12
_ROWS_LOOKED_AT = 60
# Of a column that gives part of the date. The rest are totals.
_DATED_SHARE = 0.7
# For each unit that may run across: the fewest columns, and the sets of units that the rows may add.
_SHAPES: dict[str, tuple[int, list[tuple[str, ...]]]] = {
    "day": (28, [("year", "month"), ("month of year",), ("month",)]),
    "time": (23, [("date",)]),
    "weekday": (5, [("Monday",)]),
    "week": (52, [("year",)]),
    "month of year": (2, [("day",)]),
    "month": (3, [("year", "day"), ("year",), ("crop year",), ("short year",), ("day",)]),
    "quarter": (4, [("year",), ("short year",)]),
    "half": (2, [("year",)]),
    "year": (2, [("month", "day"), ("day of year",), ("quarter",), ("month",), ("week",)]),
    "crop year": (2, [("month",)]),
    "date": (2, [("time",)]),
}
_ACROSS_WHOLE_DATES = ("day", "time", "weekday")
_LAST = {"quarter": 4, "month": 12, "day": 31}
_MONTHS = list(range(1, 13))


@dataclass(frozen=True)
class Fold:
    row: int  # of the headings
    across: str  # their unit
    numbers: dict[int, int]  # by column, what its heading counts
    down: dict[str, int]  # by unit, the column that gives it
    guessed: bool = False  # the headings are in no language that is known


def find_fold(grid: Grid, options: ReadOptions) -> Fold | None:
    found = None if options.across == "series" else next(_folds(grid), None)
    return found if found and (options.across or _are_periods(grid, found)) else None


def heading_rows(grid: Grid) -> Iterator[int]:
    """The rows near the top, until dated prices begin."""
    sample = grid.sample
    for row in range(min(sample.head - 1, _HEADING_ROWS)):
        if sample.number[row].sum() > 1 and any(map(looks_like_date, sample.cells[row, :2])):
            return
        yield row


def _folds(grid: Grid) -> Iterator[Fold]:
    cells = grid.sample.cells
    for row in heading_rows(grid):
        headings = {at: cell for at, cell in enumerate(cells[row, :_MOST_COLUMNS]) if cell}
        dated = any(date_part(cell, "date") for cell in cells[row + 1, :2])
        # Twelve words after the year, and perhaps one more for the whole year.
        twelve = not dated and max(headings, default=0) in (12, 13) and grid.sample.text[row, _MONTHS].all()
        for across in _ACROSS_WHOLE_DATES if dated else _SHAPES:
            numbers = _counted_headings(headings, across)
            if twelve and across == "month" and _are_months_in_place(headings):
                numbers = {month: month for month in _MONTHS}
            for units in _SHAPES[across][1] if numbers else ():
                if down := _columns_of(grid, row, list(numbers), units):
                    yield Fold(row, across, numbers, down)
        if twelve and (down := _columns_of(grid, row, _MONTHS, ("year",))):
            yield Fold(row, "month", {month: month for month in _MONTHS}, down, guessed=True)


def _counted_headings(headings: dict[int, str], unit: str) -> dict[int, int]:
    """By column, the numbers of the headings that name the unit. Empty unless enough of them count on."""
    fewest = _SHAPES[unit][0]
    if len(headings) < fewest or all(date_part(headings.get(at, ""), unit) is None for at in range(_MARGIN)):
        return {}
    numbers = {at: number for at, cell in headings.items() if (number := date_part(cell, unit)) is not None}
    steps = np.diff(list(numbers.values()))
    distinct = len(set(numbers.values())) == len(numbers)
    if unit == "month":
        # M1 to M3 are money, I to IV quarters, and M1, M3, M6 futures, so few or uneven months need names.
        clues = (
            all(month_number(fold(headings[at])) for at in numbers),
            len(set(steps % 12)) == 1,  # A crop year runs on into January.
            len(numbers) >= 6,
        )
        counting = distinct and sum(clues) >= 2
    elif unit in ("year", "time", "month of year"):  # Some may be skipped.
        counting = bool((steps > 0).all() or (steps < 0).all())
    else:
        counting = unit == "date" or (distinct and len(set(steps)) == 1)
    return numbers if counting and len(numbers) >= fewest else {}


def _are_months_in_place(headings: dict[int, str]) -> bool:
    """Initials, or a language of which only some months are known, such as "mai"."""
    initials = "".join(fold(headings[month][0]) for month in _MONTHS)
    known = sum(date_part(headings[month], "month") == month for month in _MONTHS)
    return initials in ("jfmamjjasond", "efmamjjasond") or known >= 3


def _columns_of(grid: Grid, row: int, values: list[int], units: tuple[str, ...]) -> dict[str, int]:
    """Which other column gives each unit in the rows below. Empty unless all are found."""
    sample, width = grid.sample, len(grid.columns)
    priced = row + 1 + np.flatnonzero(sample.number[row + 1 : sample.head, values].any(axis=1))
    beside = {
        at: list(filter(None, sample.cells[priced[:_ROWS_LOOKED_AT], at]))
        for at in range(width)
        if at not in values and not _MARGIN <= at < width - _MARGIN
    }
    found: dict[str, int] = {}
    for unit in units:
        column = next(
            (at for at, cells in beside.items() if _gives(unit, sample.cells[row, at], cells)), None
        )
        if column is None:
            return {}
        found[unit] = column
        del beside[column]
    return found


def _gives(unit: str, heading: str, cells: list[str]) -> bool:
    """Most cells name the unit, and the heading is no such cell."""
    numbers = [number for cell in cells if (number := date_part(cell, unit)) is not None]
    if len(numbers) <= _DATED_SHARE * len(cells) or date_part(heading, unit) is not None:
        return False
    if not all(cell.isdigit() for cell in cells if date_part(cell, unit) is not None) or unit == "year":
        return True
    # Bare numbers need a heading, or to count from 1 to the unit's end.
    counting = numbers[:4] == [1, 2, 3, 4] and max(numbers) == _LAST.get(unit)
    named = is_one_of(heading, vocabulary.UNITS.get(unit.removeprefix("short "), []))
    return named or unit == "month of year" or (counting and (unit == "day" or not heading))


def _are_periods(grid: Grid, found: Fold) -> bool:
    """Columns 1 to 12 may as well be maturities or deciles. Periods run on from one row into the next."""
    sample, columns = grid.sample, list(found.numbers)
    numbered = all(map(str.isdigit, sample.cells[found.row, columns]))
    if found.across in ("year", "month of year", "week") or not (numbered or found.guessed):
        return True
    # Only a calendar has so many, counted from the start, or has days down and twelve across.
    if (found.across, len(columns)) in (("day", 31), ("time", 24)) or (
        len(columns) == 12 and "day" in found.down
    ):
        return True
    if (found.across, len(columns)) not in (("month", 12), ("quarter", 4)):
        return False
    values = pd.DataFrame(rough_numbers(sample.cells[found.row + 1 : sample.head, columns]))
    first, last = values.iloc[:, 0], values.iloc[:, -1]
    onward = min((first - last.shift(rows)).abs().median() for rows in (1, -1))
    downward, sideways = (values.diff(axis=axis).abs().median().median() for axis in (0, 1))
    # In one series, December to January is a step like any other, and a year's move is about twice that.
    if onward > 3 * sideways:
        return False
    if max(onward, sideways) < 0.6 * downward:
        return True
    if found.guessed:
        return False
    raise InputError(
        f"The columns 1 to {len(columns)} may be the {found.across}s of one series, or a series each. "
        "Say which.",
        [
            Remedy(f"They are {found.across}s", {"across": "periods"}),
            Remedy("They are series", {"across": "series"}),
        ],
    )
