"""Which column of dates goes with which other columns."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from causaldash.core.errors import InputError
from causaldash.prices.reading.cells.dates import is_mostly_digits
from causaldash.prices.reading.cells.numbers import parse_numbers
from causaldash.prices.reading.cells.vocabulary import date_rank
from causaldash.prices.reading.layout.headings import Column, Kind
from causaldash.prices.reading.layout.outline import Outline
from causaldash.prices.reading.options import not_found

SPELL_DATES = "Spell dates like 2024-01-31."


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
    # A date of release or expiry hardly varies, however it is headed.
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
                f"{SPELL_DATES}"
            )
