"""Where the table lies in a grid: which columns hold dates, and at which row the prices start."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from causaldash.core.errors import InputError
from causaldash.prices.reading.cells.counts import Count, find_count, runs_like_calendar
from causaldash.prices.reading.cells.dates import is_mostly_digits, looks_like_date
from causaldash.prices.reading.cells.grid import Grid, Mask, Sample
from causaldash.prices.reading.cells.numbers import rough_numbers
from causaldash.prices.reading.cells.vocabulary import date_rank, heads_row_numbers

NO_PRICES = "No prices found. The file needs a column of dates and a column of numbers for each series."

# Titles and footers hold dates too, so a table's own must date this share of the rows with numbers.
_DATED_SHARE = 0.25
# So many dates or numbers may stand in the notes above the headings: "Start date", "End date", "Saved".
_NOTED = 3
# Further down, the sample skips rows, which would spoil the steps between counted dates.
_UNBROKEN_ROWS = 50
_ROWS_ABOVE_DATES_ACROSS = 30
_UNIX_TIME = re.compile(r"1\d{8}0(000)?")


@dataclass(frozen=True)
class Outline:
    grid: Grid
    start: int
    # Columns of dates, each with the way it counts time, or None if its dates are spelled out.
    dates: dict[int, Count | None]

    @property
    def body(self) -> Mask:
        """The rows of the grid's sample that lie in the table."""
        return self.grid.sample.rows >= self.start

    def cells(self, column: int) -> pa.Array:
        """A whole column of the table."""
        return self.grid.columns[column][self.start :]

    def sampled(self, column: int) -> list[str]:
        """The filled cells of a column in the sample of the table."""
        return [cell for cell in self.grid.sample.cells[self.body, column] if cell]

    def distinct_dates(self) -> int:
        return max((len(set(self.sampled(column))) for column in self.dates), default=0)


@dataclass(frozen=True)
class _Dates:
    """A column of the sample that may hold the table's dates, and in which rows it has one."""

    column: int
    count: Count | None
    rows: Mask


def find_outline(grid: Grid) -> Outline:
    """Dates run down, unless more of them run across. A table may also have none."""
    if not len(grid):
        raise InputError(NO_PRICES)
    spelled = _spelled_dates(grid.sample)
    outline = _dated_outline(grid, spelled)
    row, across = _row_of_dates(grid.sample, spelled)
    # Two dates in a row may be a title's "from" and "to".
    if across > max(2, outline.distinct_dates() if outline else 0) and not (outline and _is_headed(outline)):
        turned = grid.transposed(row)
        outline = _dated_outline(turned, _spelled_dates(turned.sample)) or outline
    outline = outline or Outline(grid, _first_row_of_numbers(grid.sample), {})
    if outline.start >= outline.grid.sample.head:
        raise InputError(
            f"No prices found in the first {outline.grid.sample.head} rows. Delete the text above them."
        )
    return outline


def _spelled_dates(sample: Sample) -> Mask:
    dated = np.zeros_like(sample.text)
    texts = sample.cells[sample.text]
    dates = set(filter(looks_like_date, set(texts)))
    dated[sample.text] = [cell in dates for cell in texts]
    return dated


def _is_headed(outline: Outline) -> bool:
    """Dates both down and across are, for instance, trading days and the months of futures."""
    headings = outline.grid.sample.cells[: outline.start, list(outline.dates)]
    return outline.distinct_dates() > 2 and any(map(date_rank, headings.ravel()))


def _dated_outline(grid: Grid, spelled: Mask) -> Outline | None:
    sample = grid.sample
    found = _spelled_columns(sample, spelled)
    priced = sample.number.any(axis=1)
    # Blanks do not count against a column: a day may be written only beside its first time.
    enough = any(
        dates.rows.sum() >= _DATED_SHARE * (priced & (sample.cells[:, dates.column] != "")).sum()
        for dates in found
    )
    counted = _counted_columns(sample, unheaded=not enough)
    if not (enough or counted):
        return None
    found += counted
    main = max(found, key=lambda dates: dates.rows.sum())
    first, last = _first_dated_row(sample, main), np.flatnonzero(main.rows)[-1]
    kept = sorted((dates for dates in found if dates.rows[first : last + 1].any()), key=lambda d: d.column)
    # Rows just above belong to the table if another column dates them, or if their date is mistyped.
    while first and sample.number[first - 1].any():
        above = first - 1
        if not (
            any(dates.rows[above] for dates in kept) or is_mostly_digits(sample.cells[above, main.column])
        ):
            break
        first = above
    return Outline(grid, int(sample.rows[first]), {dates.column: dates.count for dates in kept})


def _spelled_columns(sample: Sample, spelled: Mask) -> list[_Dates]:
    """Columns in which, from the first date to the last, at least half the text is dates."""
    found = []
    for column in np.flatnonzero(spelled.sum(axis=0) > sample.number.sum(axis=0)):
        rows = np.flatnonzero(spelled[:, column])
        if 2 * len(rows) >= sample.text[rows[0] : rows[-1] + 1, column].sum():
            found.append(_Dates(int(column), None, spelled[:, column]))
    # Dates with no number beside them count only if there are no others: the prices may all be spoiled.
    priced = sample.number.any(axis=1)
    beside_numbers = [dates for dates in found if (dates.rows & priced).any()]
    return beside_numbers or [dates for dates in found if dates.rows.sum() > 1]


def _counted_columns(sample: Sample, unheaded: bool) -> list[_Dates]:
    """Numbers are dates under a heading that says so, or in an outer column that runs like a calendar."""
    found: list[_Dates] = []
    numeric = np.flatnonzero(_mostly_numbers(sample))
    # The first number may stand in a note, so the headings are the text above the second.
    counts = sample.number.cumsum(axis=0)
    is_heading = sample.text & (counts < np.minimum(2, counts[-1]))
    for position, column in enumerate(numeric):
        headings = sample.cells[is_heading[:, column], column]
        rank = max(map(date_rank, headings), default=0)
        if not rank and (found or not unheaded):
            continue
        rows, above = sample.number[:, column].copy(), np.flatnonzero(is_heading[:, column])
        # Among JSON's fields, a time may stand anywhere.
        outer = position in (0, 1, len(numeric) - 1) or _UNIX_TIME.fullmatch(
            sample.cells[rows.argmax(), column]
        )
        if not (rank or outer):
            continue
        rows[: above[-1] if len(above) else 0] = False
        values = rough_numbers(sample.cells[rows, column])
        count = find_count(sample.cells[rows, column][:_UNBROKEN_ROWS], rank > 1)
        # Text further up, over a blank corner, is a title.
        cornered = len(above) and sample.text[above[-1] + 1 : rows.argmax()].any()
        named = not rank and len(headings) > 0 and not cornered and not heads_row_numbers(headings[-1])
        # "Date" is believed. "Day high" is not: its prices may be in the range of years or Excel's days.
        if count and (
            rank > 1 or runs_like_calendar(values[: None if rank else _UNBROKEN_ROWS], count, named)
        ):
            found.append(_Dates(int(column), count, rows))
    return found


def _mostly_numbers(sample: Sample) -> Mask:
    """For each column. Headings and footers are text, so a third of the cells will do."""
    return 2 * sample.number.sum(axis=0) > sample.text.sum(axis=0)


def _first_dated_row(sample: Sample, dates: _Dates) -> int:
    """The first date below the heading, with a price beside it or another date beneath it."""
    rows = np.flatnonzero(dates.rows)
    cells = sample.cells[: rows[: _NOTED + 1][-1], dates.column]
    headings = [row for row, cell in enumerate(cells) if date_rank(cell) and not dates.rows[row]]
    if headings and headings[0] > rows[0]:
        return int(rows[rows > headings[0]][0])
    filled = np.flatnonzero((sample.cells != "").any(axis=1))
    for row in rows[:_NOTED]:
        following = filled[filled > row][:1]
        if sample.number[row].sum() > sample.number[row, dates.column] or dates.rows[following].all():
            return int(row)
    return int(rows[0])


def _row_of_dates(sample: Sample, spelled: Mask) -> tuple[int, int]:
    """The row near the top with the most distinct dates or consecutive years, and how many it has."""
    best = (0, 0)
    for row in range(min(sample.head, _ROWS_ABOVE_DATES_ACROSS)):
        count = len(set(sample.cells[row, spelled[row]]))
        numbers = sample.cells[row, sample.number[row]]
        if len(numbers) > 2 and all(re.fullmatch(r"(1[89]|20)\d\d(\d{4}|\d\d)?", cell) for cell in numbers):
            values = rough_numbers(numbers)
            kind = find_count(numbers)
            count = len(values) if kind and runs_like_calendar(values, kind, named=False) else count
        fills_half = 2 * (count + 1) > (sample.cells[row] != "").sum()
        if count > best[1] and fills_half:
            best = (row, count)
    return best


def _first_row_of_numbers(sample: Sample) -> int:
    numeric = _mostly_numbers(sample)
    numbers, texts = sample.number[:, numeric].sum(axis=1), sample.text[:, numeric].sum(axis=1)
    rows = np.flatnonzero((numbers > 0) & (numbers >= texts))
    if len(rows) < 2:
        raise InputError(NO_PRICES)
    # A number in the notes above the headings does not start the table.
    headings = np.flatnonzero(texts[: rows[: _NOTED + 1][-1]] == numeric.sum())
    noted = len(headings) and (sample.text[: headings[-1]].any(axis=1) | (numbers[: headings[-1]] == 0)).all()
    return int(sample.rows[rows[rows > headings[-1]][0] if noted else rows[0]])
