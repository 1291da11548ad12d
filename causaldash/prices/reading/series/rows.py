"""Which rows of a table are data, as against footers, comments and totals."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import counted
from causaldash.prices.reading.cells.dates import is_mostly_digits
from causaldash.prices.reading.cells.grid import Mask, Positions
from causaldash.prices.reading.cells.moments import Moments
from causaldash.prices.reading.cells.numbers import is_blank, is_missing, is_number, matches
from causaldash.prices.reading.layout.headings import Column
from causaldash.prices.reading.layout.outline import Outline
from causaldash.prices.reading.options import ReadOptions
from causaldash.prices.reading.series.blocks import SPELL_DATES, Block

# More unreadable dates than this are a spelling that is not understood, and leaving them out mends nothing.
_STRAY_SHARE = 0.1
_PERIODS = (r"^\d{4}$", r"^\d{4}[- ]?Q\d$", r"^\d{4}[- M](\d\d|[A-Za-z]{3})$")
_LONGEST_FOOTER = 50


def find_rows(
    outline: Outline, block: Block, moments: Moments | None, options: ReadOptions, notes: list[str]
) -> Positions:
    """The rows that are data. Footers and blank rows are not; a price without a date is an error."""
    grid, start = outline.grid, outline.start
    if block.date is None or moments is None:
        return _undated_rows(outline, block)
    dated, totals = ~np.isnat(moments.written), _longer_periods(outline, block.date, notes)
    if dated.all() and not totals.any():
        return np.arange(start, len(grid))
    rows, rest = start + np.flatnonzero(dated & ~totals), start + np.flatnonzero(~dated & ~totals)
    faulty, skipped = _sort_out(outline, block, block.date, rest, rows.max(initial=0))
    if (len(faulty) and not options.text_as_missing) or not len(rows):
        few = len(rows) and len(faulty) <= max(3, _STRAY_SHARE * len(rows))
        raise InputError(
            f'Column "{block.date.label}" has {counted(len(faulty), "cell")} that cannot be read as a date: '
            f"{grid.show(faulty, block.date.position)}. {SPELL_DATES}",
            [Remedy("Leave out these rows", {"text_as_missing": True})] if few else [],
        )
    if len(skipped):
        notes.append(
            f"Skipped {counted(len(skipped), grid.unit)} without a date, from {grid.place(skipped[0])}."
        )
    return rows


def _sort_out(
    outline: Outline, block: Block, date: Column, rows: Positions, last_dated: int
) -> tuple[Positions, Positions]:
    """Of ``rows``, which have no date: those that should have one, and all that are not blank."""
    grid = outline.grid
    labels = grid.columns[date.position].take(rows)
    priced, worded = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
    for column in block.columns:
        cells = grid.columns[column.position].take(rows)
        headings = pc.is_in(cells, grid.columns[column.position][: outline.start]).to_numpy(False)
        priced |= is_number(cells) & ~headings
        worded |= ~is_missing(cells) & ~headings
    filled, inside = worded | ~is_missing(labels), rows < last_dated
    # Below the last date, the first line of words starts the footer.
    footer, priced_below = np.zeros(len(rows), bool), priced[::-1].cumsum()[::-1] - priced
    for at in np.flatnonzero(~inside & filled):
        label = labels[at].as_py() or grid.cell(rows[at], 0)
        if not (priced[at] and (is_mostly_digits(label) or (not label and priced_below[at]))):
            footer[at:] = True
            break
    comment = matches(grid.columns[0].take(rows), "^#($|[^N])")  # But not #N/A.
    return rows[worded & (inside | priced) & ~footer & ~comment], rows[filled]


def _longer_periods(outline: Outline, date: Column, notes: list[str]) -> Mask:
    """The rows of years and quarters in a column that has their months too, or of years among quarters."""
    cells = outline.cells(date.position)
    if not matches(pa.array(outline.sampled(date.position)), "|".join(_PERIODS[1:])).any():
        return np.zeros(len(cells), bool)
    found = [rows for pattern in _PERIODS if (rows := matches(cells, pattern)).any()]
    if len(found) < 2 or found[-1].sum() < 2 * found[-2].sum():
        return np.zeros(len(cells), bool)
    longer = np.any(found[:-1], axis=0)
    notes.append(f"Left out {counted(int(longer.sum()), 'row')} of years or quarters among shorter periods.")
    return longer


def _undated_rows(outline: Outline, block: Block) -> Positions:
    """Filled rows, down to the last one with a number."""
    grid, start = outline.grid, outline.start
    filled = np.zeros(len(grid) - start, bool)
    for column in block.columns:
        filled |= ~is_blank(grid.columns[column.position][start:])
    rows = start + np.flatnonzero(filled)
    if not len(rows):
        return rows
    tail = rows[-_LONGEST_FOOTER:]
    numeric = np.any(
        [is_number(grid.columns[column.position].take(tail)) for column in block.columns], axis=0
    )
    return rows[: len(rows) - int(numeric[::-1].argmax())]
