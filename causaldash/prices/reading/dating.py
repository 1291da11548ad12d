"""Which dates go with which columns, and which rows belong to the table."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import counted, listed
from causaldash.prices.reading import vocabulary
from causaldash.prices.reading.grid import Positions
from causaldash.prices.reading.headings import Column, Kind
from causaldash.prices.reading.moments import Moments, parse_counted, parse_spelled
from causaldash.prices.reading.numbers import is_blank, is_missing, is_number, parse_numbers
from causaldash.prices.reading.options import CALENDARS, ReadOptions, not_found
from causaldash.prices.reading.outline import Outline, is_mostly_digits
from causaldash.prices.reading.vocabulary import date_rank

_SPELL_DATES = "Spell dates like 2024-01-31."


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


def read_moments(outline: Outline, block: Block, options: ReadOptions, notes: list[str]) -> Moments | None:
    """The moment of each row from the outline's start on."""
    if block.date is None:
        return None

    def cells(column: Column) -> pa.Array:
        return outline.grid.columns[column.position][outline.start :]

    count = outline.dates[block.date.position]
    try:
        moments = (
            parse_counted(cells(block.date), count, options.calendar)
            if count
            else parse_spelled(cells(block.date), options.date_order, options.calendar)
        )
    except InputError as error:
        raise InputError(f'Column "{block.date.label}": {error.message}', error.remedies) from None
    if count in ("Excel days", "Unix time"):
        notes.append(f'The numbers in "{block.date.label}" were read as {count}.')
    if moments.calendar != "gregorian":
        notes.append(f"Dates were converted from the {CALENDARS[moments.calendar]} calendar.")
    if count == "years":
        parts = [
            pc.replace_substring_regex(cells(column), r"^(\d)$", r"Q\1")
            if unit == "quarter"
            else cells(column)
            for unit, terms in vocabulary.CALENDAR.items()
            for column in block.columns
            if vocabulary.is_one_of(column.heading, terms)
        ]
        if parts:
            # A year may be written only beside its first month.
            ditto = is_blank(cells(block.date)) & ~is_blank(parts[0])
            years = pc.fill_null_forward(pc.if_else(ditto, None, cells(block.date))).fill_null("")
            moments = parse_spelled(pc.binary_join_element_wise(years, *parts, "-"), None, None)
    clock = next((column for column in block.columns if column.kind is Kind.CLOCK), None)
    if clock is None or (moments.written > moments.written.astype("M8[D]")).any():
        return moments
    # A day may be written only beside its first time.
    ditto = is_blank(cells(block.date)) & ~is_blank(cells(clock))
    days = np.where(ditto, pd.Series(moments.written).ffill(), moments.written)
    return replace(moments, written=days).at(_as_times(cells(clock), outline.sampled(clock.position)))


def _as_times(cells: pa.Array, sampled: list[str]) -> pa.Array:
    """Times that are stored as numbers have lost their leading zeros (93000), or are hours alone."""
    if not sampled[0].isdigit():
        return cells
    longest = max(map(len, sampled))
    if longest <= 2:
        return pc.binary_join_element_wise(cells, "00", ":")
    return pc.utf8_lpad(cells, 6 if longest > 4 else 4, "0")


def find_rows(
    outline: Outline, block: Block, moments: Moments | None, options: ReadOptions, notes: list[str]
) -> Positions:
    """The rows that are data. Footers and blank rows are not; a price without a date is an error."""
    grid, start = outline.grid, outline.start
    if block.date is None or moments is None:
        return _undated_rows(outline, block)
    dated = ~np.isnat(moments.written)
    if dated.all():
        return np.arange(start, len(grid))
    rows, rest = start + np.flatnonzero(dated), start + np.flatnonzero(~dated)
    labels = grid.columns[block.date.position].take(rest)
    priced, worded = np.zeros(len(rest), bool), np.zeros(len(rest), bool)
    for column in block.columns:
        cells = grid.columns[column.position].take(rest)
        above = pc.is_in(cells, grid.columns[column.position][:start]).to_numpy(zero_copy_only=False)
        priced |= is_number(cells) & ~above
        worded |= ~is_missing(cells) & ~above
    comment = pc.match_substring_regex(grid.columns[0].take(rest), "^#($|[^N])").to_numpy(
        zero_copy_only=False
    )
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
        places = [f'"{grid.cell(row, block.date.position)[:40]}" ({grid.place(row)})' for row in faulty[:5]]
        raise InputError(
            f'Column "{block.date.label}" has {counted(len(faulty), "cell")} that cannot be read as a date: '
            f"{listed(places + [''] * (len(faulty) - len(places)))}. {_SPELL_DATES}",
            [Remedy("Leave out these rows", {"text_as_missing": True})] if len(rows) else [],
        )
    skipped = rest[worded | ~is_missing(labels)]
    if len(skipped):
        notes.append(
            f"Skipped {counted(len(skipped), grid.unit)} without a date, from {grid.place(skipped[0])}."
        )
    return rows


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
