"""Which dates go with which columns, and which rows belong to the table."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import counted, listed
from causaldash.prices.reading.grid import Mask, Positions
from causaldash.prices.reading.headings import Column, Kind
from causaldash.prices.reading.moments import Moments
from causaldash.prices.reading.numbers import is_blank, is_missing, is_number, matches, parse_numbers
from causaldash.prices.reading.options import ReadOptions, not_found
from causaldash.prices.reading.outline import Outline, is_mostly_digits
from causaldash.prices.reading.vocabulary import date_rank

_SPELL_DATES = "Spell dates like 2024-01-31."
# More unreadable dates than this are a spelling that is not understood, and leaving them out mends nothing.
_STRAY_SHARE = 0.1
_PERIODS = (r"^\d{4}$", r"^\d{4}[- ]?Q\d$", r"^\d{4}[- M](\d\d|[A-Za-z]{3})$")


@dataclass(frozen=True)
class Block:
    """Columns that share a column of dates. A table without dates is one block with none."""

    date: Column | None
    columns: list[Column]


def find_blocks(outline: Outline, columns: list[Column], wanted: str | None) -> list[Block]:
    dates = [column for column in columns if column.kind is Kind.DATE]
    others = [column for column in columns if column.kind is not Kind.DATE]
    if wanted is not None:
        chosen = next((column for column in dates if column.label == wanted), None)
        if chosen is None:
            raise not_found("column of dates called", wanted, "date_column", [date.label for date in dates])
        return [Block(chosen, others)]
    if not dates:
        _check_undated(outline, columns)
        return [Block(None, others)]
    variety = {date: len(set(outline.sampled(date.position))) for date in dates}
    varied = [date for date in dates if 2 * variety[date] > len(outline.sampled(date.position))]
    best = max(dates, key=lambda date: (5 * variety[date] > max(variety.values()), date_rank(date.heading)))
    return _side_by_side(varied, others) or [Block(best, others)]


def _side_by_side(dates: list[Column], others: list[Column]) -> list[Block]:
    """A block for each column of dates, if each has columns of its own to its right, or each to its left."""
    if len(dates) < 2:
        return []
    positions = [date.position for date in dates]
    alike = len({date.heading for date in dates}) == 1
    for shift in (1, 0) if alike else (1,):
        blocks = [Block(date, []) for date in dates]
        owners = np.searchsorted(positions, [column.position for column in others]) - shift
        for column, owner in zip(others, owners.clip(0, len(dates) - 1), strict=True):
            blocks[owner].columns.append(column)
        usable = [[c for c in block.columns if c.kind is Kind.NUMBER or c.heading] for block in blocks]
        if all(usable):
            return blocks
    return []


def _check_undated(outline: Outline, columns: list[Column]) -> None:
    """Dates that cannot be read must not pass for none: the rows might be newest first."""
    for column in columns:
        cells = outline.sampled(column.position)
        if column.kind not in (Kind.TEXT, Kind.CLOCK) or not cells:
            continue
        values = parse_numbers(pa.array(cells), ".")[0]
        meant = date_rank(column.heading) or np.mean([is_mostly_digits(cell) for cell in cells]) > 0.5
        if meant and not (np.diff(values) > 0).all():
            raise InputError(
                f'Column "{column.label}" has dates that cannot be read, such as "{cells[0][:60]}". '
                f"{_SPELL_DATES}"
            )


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
    labels = grid.columns[block.date.position].take(rest)
    priced, worded = np.zeros(len(rest), bool), np.zeros(len(rest), bool)
    for column in block.columns:
        cells = grid.columns[column.position].take(rest)
        above = pc.is_in(cells, grid.columns[column.position][:start]).to_numpy(zero_copy_only=False)
        priced |= is_number(cells) & ~above
        worded |= ~is_missing(cells) & ~above
    comment = matches(grid.columns[0].take(rest), "^#($|[^N])")
    inside = rest < rows.max(initial=0)
    # Below the last date, the first line of words starts the footer.
    footer, priced_below = np.zeros(len(rest), bool), priced[::-1].cumsum()[::-1] - priced
    for at in np.flatnonzero(~inside & (worded | ~is_missing(labels))):
        label = labels[at].as_py() or (grid.cell(rest[at], 0) if block.date.position else "")
        if not (priced[at] and (is_mostly_digits(label) or (not label and priced_below[at]))):
            footer[at:] = True
            break
    faulty = rest[worded & (inside | priced) & ~footer & ~comment]
    if (len(faulty) and not options.text_as_missing) or not len(rows):
        few = len(rows) and len(faulty) <= max(3, _STRAY_SHARE * len(rows))
        places = [f'"{grid.cell(row, block.date.position)[:40]}" ({grid.place(row)})' for row in faulty[:5]]
        raise InputError(
            f'Column "{block.date.label}" has {counted(len(faulty), "cell")} that cannot be read as a date: '
            f"{listed(places + [''] * (len(faulty) - len(places)))}. {_SPELL_DATES}",
            [Remedy("Leave out these rows", {"text_as_missing": True})] if few else [],
        )
    skipped = rest[worded | ~is_missing(labels)]
    if len(skipped):
        notes.append(
            f"Skipped {counted(len(skipped), grid.unit)} without a date, from {grid.place(skipped[0])}."
        )
    return rows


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
    tail = rows[-50:]
    numeric = np.any(
        [is_number(grid.columns[column.position].take(tail)) for column in block.columns], axis=0
    )
    return rows[: len(rows) - int(numeric[::-1].argmax())]
