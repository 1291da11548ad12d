"""Rows that divide a grid: the headings of further tables, and days that head their own times."""

from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from causaldash.core.errors import InputError
from causaldash.prices.reading.cells.dates import DAY_AND_CLOCK, looks_like_date
from causaldash.prices.reading.cells.grid import Grid, Positions
from causaldash.prices.reading.cells.numbers import is_blank, is_missing, is_number, matches
from causaldash.prices.reading.layout.outline import Outline, find_outline

# With more headings than this, they are those of a printout's pages.
_MOST_TABLES = 100
_HEADINGS_LOOKED_AT = 50
_TIME_OF_DAY = r"^\d\d?:\d\d"


@dataclass(frozen=True)
class Table:
    title: str
    outline: Outline


def find_tables(grid: Grid) -> list[Table]:
    """The dated tables below one another, or else the whole grid as one."""
    starts = _title_rows(grid)
    found: list[tuple[int, Table]] = []
    for start, end in pairwise([0, *starts, len(grid)] if 0 < len(starts) <= _MOST_TABLES else []):
        with suppress(InputError):
            outline = find_outline(grid.only(np.arange(start, end)))
            if outline.distinct_dates() > 1 and not (found and _continues(found[-1][1].outline, outline)):
                found.append((start, Table(_title(outline), outline)))
    if len(found) < 2:
        return [Table("", find_outline(grid))]
    ends = [*(start for start, _ in found[1:]), len(grid)]
    return [
        replace(table, outline=find_outline(grid.only(np.arange(start, end))))
        for (start, table), end in zip([(0, found[0][1]), *found[1:]], ends, strict=True)
    ]


def _title_rows(grid: Grid) -> Positions:
    """Where each run of blank lines and titles begins that has headings below it, and something above."""
    if len(grid.columns) < 2:
        return np.zeros(0, np.intp)
    rows = np.flatnonzero(is_blank(grid.columns[1]))
    for column in grid.columns[2:]:
        if len(rows):
            rows = rows[is_blank(column.take(rows))]
    if not len(rows):
        return rows
    breaks = np.flatnonzero(np.diff(rows) > 1)
    starts, headings = rows[np.r_[0, breaks + 1]], rows[np.r_[breaks, -1]] + 1
    kept = np.flatnonzero((starts > 0) & (headings < len(grid)))
    worded = np.zeros(len(starts), bool)
    for column in grid.columns[:_HEADINGS_LOOKED_AT]:
        cells = column.take(headings[kept])
        worded[kept] |= ~is_missing(cells)
        kept = kept[~is_number(cells)]
    return np.array(
        [starts[at] for at in kept[: 2 * _MOST_TABLES] if worded[at] and not _is_date(grid, headings[at], 0)],
        np.intp,
    )


def _is_date(grid: Grid, row: int, column: int) -> bool:
    return column < len(grid.columns) and looks_like_date(grid.cell(row, column))


def _headings(outline: Outline) -> list[list[str]]:
    return [list(row) for row in outline.grid.sample.cells[: outline.start] if any(row)]


def _title(outline: Outline) -> str:
    titles = [row[0] for row in _headings(outline) if not any(row[1:])]
    return titles[-1][:80] if titles else f"From {outline.grid.place(outline.start)}"


def _continues(earlier: Outline, later: Outline) -> bool:
    """A table goes on under the same headings, with dates of the same kind that are mostly new."""
    if earlier.dates != later.dates or _headings(earlier)[-1:] != _headings(later)[-1:]:
        return False
    before, after = (each.grid.columns[min(each.dates)][each.start :] for each in (earlier, later))
    return 2 * pc.is_in(after, before).true_count < min(len(before), len(after))


def with_days_filled_in(grid: Grid) -> Grid:
    """Where a row gives the day and those below it only times, each time with its day."""
    sample = grid.sample
    for column in range(min(2, len(grid.columns))):
        texts = pa.array(sample.cells[sample.text[:, column], column], pa.string())
        if 2 * matches(texts, _TIME_OF_DAY).sum() <= len(texts):
            continue
        cells = grid.columns[column]
        timed = matches(cells, _TIME_OF_DAY)
        days = [row for row in np.flatnonzero(~timed).tolist() if _is_date(grid, row, column)]
        first = int(timed.argmax())
        if not days or days[0] > first or any(_is_date(grid, first, at) for at in (0, 1, 2)):
            continue
        latest = (np.searchsorted(days, np.arange(len(grid)), "right") - 1).clip(0)
        day = pc.extract_regex(cells.take(days), f"(?s){DAY_AND_CLOCK}").field("day").take(latest)
        columns = grid.columns.copy()
        columns[column] = pc.if_else(timed, pc.binary_join_element_wise(day, cells, " "), cells)
        # A day's own row is blank or holds totals, unless it has the day's first time.
        bare = [row for row in days if not _has_time(grid.cell(row, column))]
        return replace(grid, columns=columns).only(np.setdiff1d(np.arange(len(grid)), bare))
    return grid


def _has_time(cell: str) -> bool:
    return ":" in cell and "00:00:00" not in cell
