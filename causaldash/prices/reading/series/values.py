"""The cells of the price columns to numbers, with a question for whatever is in doubt."""

import re
from collections.abc import Iterable

import numpy as np
import pyarrow as pa

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import counted
from causaldash.prices.reading.cells.grid import Grid, Mask, Positions
from causaldash.prices.reading.cells.numbers import (
    Values,
    evident_mark,
    first_ambiguous,
    mark_from_thousands,
    matches,
    parse_numbers,
)
from causaldash.prices.reading.cells.vocabulary import words
from causaldash.prices.reading.layout.headings import EXCEL_ERROR, Column, Kind
from causaldash.prices.reading.layout.outline import Outline
from causaldash.prices.reading.options import DecimalMark

# What statistical archives write for a missing value.
PLACEHOLDERS = (-99.99, -999.0, -9999.0, -99999.0)
_NO_PRICE_IS_LARGER = 1e7


def find_decimal(
    outline: Outline, prices: Iterable[Column], columns: list[Column], notes: list[str]
) -> DecimalMark:
    """The mark that the prices need, else the one that the other columns need, else the file's habit."""
    grid = outline.grid

    def written(chosen: Iterable[Column], rows: Positions) -> list[pa.Array]:
        stored = grid.stored
        return [
            grid.columns[column.position].take(
                rows if stored is None else rows[~stored[rows, column.position]]
            )
            for column in chosen
        ]

    def joined(cells: list[pa.Array]) -> pa.Array:
        return pa.concat_arrays([pa.array([], pa.string()), *cells])

    sampled = grid.sample.rows[outline.body]
    numeric = [column for column in columns if column.kind is Kind.NUMBER]
    mark = evident_mark(joined(written(prices, sampled))) or evident_mark(joined(written(numeric, sampled)))
    if mark:
        return mark
    cells = written(prices, np.arange(outline.start, len(grid)))
    mark = evident_mark(joined(cells)) or mark_from_thousands(cells)
    example = None if mark else first_ambiguous(joined(cells))
    if example is None:
        return mark or "."
    # Countries that write 31.12.2024 mostly group thousands with a point, and semicolons go with a comma.
    dotted = any(
        re.match(r"\d\d?\.\d\d?\.", cell) for at in outline.dates for cell in outline.sampled(at)[:1]
    )
    seen: DecimalMark = "," if "," in example else "."
    if (grid.separator == ";") if seen == "," else not dotted:
        notes.append(f'The "{seen}" in numbers such as {example} was read as the decimal mark.')
        return seen
    meanings = {mark: f"{parse_numbers(pa.array([example]), mark)[0][0]:g}" for mark in (".", ",")}
    raise InputError(
        f'"{example}" may mean {" or ".join(meanings.values())}, and nothing else in the file tells which. '
        "Say which mark is the decimal one.",
        [Remedy(f"Read it as {meaning}", {"decimal": mark}) for mark, meaning in meanings.items()],
    )


def read_values(
    grid: Grid, column: Column, rows: Positions, decimal: DecimalMark, notes: list[str]
) -> tuple[Values, Positions]:
    """The numbers of a column in ``rows``, and the rows whose cells are text."""
    cells = grid.take(column.position, rows)
    values, text = parse_numbers(cells, decimal)
    if grid.stored is not None and decimal != ".":
        stored = grid.stored[rows, column.position]
        values, text = np.where(stored, parse_numbers(cells, ".")[0], values), text & ~stored
    _check_decimals_kept(grid, column, rows, cells, values, text)
    lowest = np.fmin.reduce(values)
    if lowest in PLACEHOLDERS and not ((values > lowest) & (values < lowest / 2)).any():
        notes.append(f'{lowest:g} in "{column.label}" was read as a missing value.')
        values = np.where(values == lowest, np.nan, values)
    if lowest < 0 and words(column.heading) == ("prc",):
        notes.append(f'A minus in "{column.label}" marks the midpoint of bid and ask, and was dropped.')
        values = np.abs(values)
    return values, rows[text]


def _check_decimals_kept(
    grid: Grid, column: Column, rows: Positions, cells: pa.Array, values: Values, text: Mask
) -> None:
    """A spreadsheet that groups thousands with a point takes 3867.596247 for 3.867.596.247.

    That shows in the few cells with too few decimals to be mistaken, or in leaps by powers of ten.
    """
    if text.any():
        grouped = matches(cells, r"^-?\d{1,3}(\.\d{3}){2,}$|^-?\d{1,3}(,\d{3}){3,}$")
        sound = matches(cells, r"^-?\d{1,9}[.,]\d\d?$|^-?0[.,]\d+$") & (text != text[grouped.argmax()])
        if grouped.sum() > 2 and (sound.any() or text[grouped].sum() > len(rows) / 2):
            raise _lost_decimals(grid, column, rows[grouped])
    if np.fmax.reduce(values) > _NO_PRICE_IS_LARGER:
        filled = np.flatnonzero(values > 0)
        steps = np.diff(np.log10(values[filled]))
        # By over three times, and within an eighth of a power of ten.
        leaps = steps[np.abs(steps) > 0.5]
        by_tens = np.abs(leaps - leaps.round()) < 0.05
        # Two tickers that take turns leap in every row, and ordinary large numbers keep their decimals.
        huge = filled[values[filled] > _NO_PRICE_IS_LARGER]
        if 6 <= len(leaps) < len(steps) / 2 and by_tens.mean() > 0.9 and not (values[huge] % 1).any():
            raise _lost_decimals(grid, column, rows[huge])


def _lost_decimals(grid: Grid, column: Column, damaged: Positions) -> InputError:
    return InputError(
        f'The file is damaged: {counted(len(damaged), "cell")} in column "{column.label}" have lost their '
        f"decimal mark, such as {grid.show(damaged[:1], column.position)}. "
        "A spreadsheet set to another country does that, and it cannot be undone. Use the original download, "
        "without saving it in a spreadsheet."
    )


def text_error(grid: Grid, text: dict[Column, Positions], date: Column | None) -> InputError:
    """The error for cells that are neither numbers nor marked as missing."""
    column, rows = next(iter(text.items()))
    subject = "is not a number" if len(rows) == 1 else "are not numbers"
    more = f" There is text in {counted(len(text) - 1, 'other column')} too." if len(text) > 1 else ""
    return InputError(
        f'Column "{column.label}" has {counted(len(rows), "cell")} that {subject}: '
        f"{grid.show(rows, column.position, date.position if date else None)}.{more} "
        "Correct the file, or treat text as missing.",
        [Remedy("Treat text as missing", {"text_as_missing": True})],
    )


def no_numbers_error(grid: Grid, text: dict[Column, Positions]) -> InputError:
    """The error for a table whose price columns have no number at all."""
    if not text:
        return InputError(
            "No prices found: every price cell is blank or marked as missing. Download the file again."
        )
    column, rows = next(iter(text.items()))
    cell = grid.cell(rows[0], column.position)
    if EXCEL_ERROR.match(cell):
        return InputError(
            f"No prices found: the price cells hold the Excel error {cell}, which usually means that the "
            "workbook was recalculated without its data add-in. Refresh it on the terminal, paste as values "
            "and upload it again."
        )
    return InputError(
        f'No prices found: column "{column.label}" has only text, such as '
        f"{grid.show(rows[:1], column.position)}. Check the decimal mark, or write prices as plain numbers."
    )
