"""Where the table lies in a grid: which columns hold dates, and at which row the prices start."""

import re
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from causaldash.core.errors import InputError
from causaldash.prices.reading.dates import looks_like_date
from causaldash.prices.reading.grid import Grid, Mask, Sample
from causaldash.prices.reading.moments import Count, find_count
from causaldash.prices.reading.numbers import Values, parse_numbers
from causaldash.prices.reading.vocabulary import date_rank, heads_row_numbers

NO_PRICES = "No prices found. The file needs a column of dates and a column of numbers for each series."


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

    def sampled(self, column: int) -> list[str]:
        """The filled cells of a column in the sample of the table."""
        return [cell for cell in self.grid.sample.cells[self.body, column] if cell]

    def distinct_dates(self) -> int:
        return max((len(set(self.sampled(column))) for column in self.dates), default=0)


def find_outline(grid: Grid) -> Outline:
    if not len(grid):
        raise InputError(NO_PRICES)
    spelled = _spelled_dates(grid.sample)
    outline = _dated_outline(grid, spelled)
    row, across = _row_of_dates(grid.sample, spelled)
    if across > max(2, outline.distinct_dates() if outline else 0) and not (outline and _is_headed(outline)):
        turned = grid.transposed(row)
        outline = _dated_outline(turned, _spelled_dates(turned.sample)) or outline
    outline = outline or Outline(grid, _first_row_of_numbers(grid.sample), {})
    if outline.start >= outline.grid.sample.head:
        raise InputError(
            f"No prices found in the first {outline.grid.sample.head} rows. Delete the text above them."
        )
    return outline


def is_mostly_digits(cell: str) -> bool:
    """Whether a cell that is not a date was probably meant as one."""
    return sum(map(str.isdigit, cell)) >= max(4, len(cell) / 3)


def _spelled_dates(sample: Sample) -> Mask:
    dated = np.zeros_like(sample.text)
    dated[sample.text] = [looks_like_date(cell) for cell in sample.cells[sample.text]]
    return dated


def _is_headed(outline: Outline) -> bool:
    """Dates both down and across are, for instance, trading days and the months of futures."""
    headings = outline.grid.sample.cells[: outline.start, list(outline.dates)]
    return outline.distinct_dates() > 2 and any(map(date_rank, headings.ravel()))


def _dated_outline(grid: Grid, spelled: Mask) -> Outline | None:
    sample, dated = grid.sample, spelled.copy()
    dates: dict[int, Count | None] = {}
    for column in np.flatnonzero(spelled.sum(axis=0) > sample.number.sum(axis=0)):
        rows = np.flatnonzero(spelled[:, column])
        if 2 * len(rows) >= sample.text[rows[0] : rows[-1] + 1, column].sum():
            dates[int(column)] = None
    # A date in a title or a footer does not make a column of dates.
    enough = sample.number.any(axis=1).sum() / 4
    dates = {column: None for column in dates if (spelled[:, column] & sample.number.any(axis=1)).any()} or {
        column: None for column in dates if spelled[:, column].sum() > 1
    }
    anchored = any(spelled[:, column].sum() >= enough for column in dates)
    for position, count, counted in _counted_dates(sample, unheaded=not anchored):
        dates[position], dated[:, position], anchored = count, counted, True
    if not anchored:
        return None
    lead = max(dates, key=lambda column: dated[:, column].sum())
    first, last = _first_dated_row(sample, dated[:, lead], lead), np.flatnonzero(dated[:, lead])[-1]
    dates = {column: dates[column] for column in sorted(dates) if dated[first : last + 1, column].any()}
    # Rows just above belong to the table if another column dates them, or if their date is mistyped.
    while first and sample.number[first - 1].any():
        if not (dated[first - 1, list(dates)].any() or is_mostly_digits(sample.cells[first - 1, lead])):
            break
        first -= 1
    return Outline(grid, int(sample.rows[first]), dates)


def _first_dated_row(sample: Sample, dated: Mask, column: int) -> int:
    rows = np.flatnonzero(dated)
    headings = [row for row in range(rows[:4][-1]) if date_rank(sample.cells[row, column]) and not dated[row]]
    if headings and headings[0] > rows[0]:
        return int(rows[rows > headings[0]][0])
    filled = np.flatnonzero((sample.cells != "").any(axis=1))
    for row in rows[:3]:
        following = filled[filled > row][:1]
        if sample.number[row].sum() > sample.number[row, column] or dated[following].all():
            return int(row)
    return int(rows[0])


def _counted_dates(sample: Sample, unheaded: bool) -> list[tuple[int, Count, Mask]]:
    """Numbers are dates under a heading that says so, or in an outer column that runs like a calendar."""
    found: list[tuple[int, Count, Mask]] = []
    numeric = np.flatnonzero(sample.number.sum(axis=0) > sample.text.sum(axis=0) / 2)
    for position, column in enumerate(numeric):
        rows = sample.number[:, column].copy()
        above = np.flatnonzero(sample.text[: np.flatnonzero(rows)[:2][-1], column])
        headings = sample.cells[above, column]
        headed = any(map(date_rank, headings))
        if not headed and not (unheaded and not found and position in (0, 1, len(numeric) - 1)):
            continue
        rows[: above[-1] if len(above) else 0] = False
        values = _values(sample.cells[rows, column])
        count = find_count(values[:50])
        if count is None:
            continue
        named = len(headings) > 0 and not heads_row_numbers(headings[-1])
        if headed:
            # "Day high" is no date, though its prices may be in the range of years or Excel's days.
            plausible = max(map(date_rank, headings)) > 1 or _runs_like_calendar(values, count, named=False)
        else:
            plausible = _runs_like_calendar(values[:50], count, named)
        if plausible:
            found.append((int(column), count, rows))
    return found


def _values(cells: np.ndarray) -> Values:
    return parse_numbers(pa.array([cell.replace(",", ".") for cell in cells], pa.string()), ".")[0]


def _runs_like_calendar(values: Values, count: Count, named: bool) -> bool:
    steps = np.diff(values)
    if count.startswith("YYYYMM"):
        return len(values) > (5 if count == "YYYYMM" else 0)
    if len(steps) < 2 or max(np.mean(steps >= 0), np.mean(steps <= 0)) < 0.95 or not steps.any():
        return False
    if count == "YYYY.MM":
        return bool(np.isclose(np.median(np.abs(steps)), 0.01) and np.ptp(values) > 1)
    if count == "years":
        return bool(np.median(np.abs(steps)) == 1)
    if count == "Unix time":
        return True
    # Under a name, only the steps of a calendar will do: a day, or a weekend.
    daily = len(steps) >= 20 and np.isin(np.abs(steps), (1, 3)).mean() > 0.9
    return bool(values.min() > 20_000 and (daily if named else np.median(np.abs(steps)) <= 31))


def _row_of_dates(sample: Sample, spelled: Mask) -> tuple[int, int]:
    """The row near the top with the most distinct dates or consecutive years, and how many it has."""
    best = (0, 0)
    for row in range(min(sample.head, 30)):
        count = len(set(sample.cells[row, spelled[row]]))
        numbers = sample.cells[row, sample.number[row]]
        if len(numbers) > 2 and all(re.fullmatch(r"(1[89]|20)\d\d(\d{4})?", cell) for cell in numbers):
            values = _values(numbers)
            kind = find_count(values)
            count = len(values) if kind and _runs_like_calendar(values, kind, named=False) else count
        if count > max(best[1], (sample.cells[row] != "").sum() / 2 - 1):
            best = (row, count)
    return best


def _first_row_of_numbers(sample: Sample) -> int:
    numeric = sample.number.sum(axis=0) > sample.text.sum(axis=0) / 2
    numbers, texts = sample.number[:, numeric].sum(axis=1), sample.text[:, numeric].sum(axis=1)
    rows = np.flatnonzero((numbers > 0) & (numbers >= texts))
    if len(rows) < 2:
        raise InputError(NO_PRICES)
    # A number in the notes above the headings does not start the table.
    headings = np.flatnonzero(texts[: rows[:4][-1]] == numeric.sum())
    noted = len(headings) and (sample.text[: headings[-1]].any(axis=1) | (numbers[: headings[-1]] == 0)).all()
    return int(sample.rows[rows[rows > headings[-1]][0] if noted else rows[0]])
