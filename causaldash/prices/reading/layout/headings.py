"""The rows above the prices to a description of each column."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from causaldash.core.errors import InputError
from causaldash.prices.reading.cells import vocabulary
from causaldash.prices.reading.cells.grid import Mask
from causaldash.prices.reading.cells.moments import CLOCK
from causaldash.prices.reading.cells.numbers import rough_numbers
from causaldash.prices.reading.cells.vocabulary import (
    Role,
    date_rank,
    heads_row_numbers,
    split_field,
    ticker_rank,
)
from causaldash.prices.reading.layout.heading_rows import find_headings
from causaldash.prices.reading.layout.outline import Outline

EXCEL_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_WORDED_NUMBER = re.compile(r"[^\w]*\d+[.,]\d+\D{1,12}|\D{1,4} \d+[.,]\d+")


class Kind(Enum):
    DATE = auto()
    CLOCK = auto()
    ROW_NUMBER = auto()
    TEXT = auto()
    NUMBER = auto()
    EMPTY = auto()  # as far as the sample shows


@dataclass(frozen=True, eq=False)
class Column:
    position: int
    kind: Kind
    heading: str  # the one cell that says most about it; "" if it has none
    label: str  # how options and messages refer to it; no two columns share one
    role: Role | None
    instrument: str  # what the headings say besides the role

    @property
    def is_price(self) -> bool:
        return self.role is not None and self.role is not Role.OTHER


def describe_columns(outline: Outline, former: bool) -> list[Column]:
    # Rows without any number are footers, or have nothing to tell.
    telling = outline.body & outline.grid.sample.number.any(axis=1)
    rows = telling if telling.any() else outline.body
    kinds = [_kind_of_cells(outline, rows, position) for position in range(len(outline.grid.columns))]
    values = [at for at, kind in enumerate(kinds) if kind is Kind.NUMBER]
    values = values or [at for at, kind in enumerate(kinds) if kind is not Kind.DATE]
    headings, fields, owners, wrapped = find_headings(outline, values, former)
    labels = distinct(
        wrapped.get(at)
        or (f"{owners[at]} {fields[at]}".strip() if kind in (Kind.NUMBER, Kind.EMPTY) else headings[at])
        or f"Column {at + 1}"
        for at, kind in enumerate(kinds)
    )
    columns = []
    for at, label in enumerate(labels):
        heading = wrapped.get(at, headings[at])
        role, rest = (None, heading) if at in wrapped else split_field(fields[at])
        kind = _kind_by_heading(outline, at, kinds[at], heading, role)
        if not former and kind is Kind.NUMBER and _is_year_fraction(outline, at, heading):
            kind = Kind.TEXT
        columns.append(Column(at, kind, heading, label, role, f"{owners[at]} {rest}".strip()))
    return columns


def distinct(names: Iterable[str]) -> list[str]:
    """The names, with repeats numbered: Gold, Gold (2)."""
    names = list(names)
    taken, seen, result = set(names), Counter[str](), []
    for name in names:
        seen[name] += 1
        numbered = name
        while seen[name] > 1 and (numbered := f"{name} ({seen[name]})") in taken:
            seen[name] += 1
        taken.add(numbered)
        result.append(numbered)
    return result


def _kind_of_cells(outline: Outline, rows: Mask, position: int) -> Kind:
    if position in outline.dates:
        return Kind.DATE
    sample = outline.grid.sample
    numbers = np.count_nonzero(sample.number[rows, position])
    texts = sample.cells[rows & sample.text[:, position], position]
    # A mark such as "closed" may fill most of a column of prices, but many different words do not.
    if numbers and 4 * numbers >= len(set(texts)):
        return Kind.NUMBER
    if not len(texts):
        return Kind.EMPTY
    if np.mean([":" in cell and bool(re.match(CLOCK, cell)) for cell in texts[:20]]) > 0.8:
        return Kind.CLOCK
    # Prices that cannot be read must be reported, not left out as remarks.
    spoiled = all(map(EXCEL_ERROR.match, texts)) or all(map(_WORDED_NUMBER.fullmatch, texts))
    return Kind.NUMBER if spoiled else Kind.TEXT


def _kind_by_heading(outline: Outline, position: int, kind: Kind, heading: str, role: Role | None) -> Kind:
    if kind is not Kind.NUMBER or role is not None:
        return kind
    before_dates = position < min(outline.dates, default=0)
    timed = vocabulary.is_one_of(heading, vocabulary.CLOCK)
    named = heads_row_numbers(heading) or date_rank(heading) > 1 or ticker_rank(heading)
    if not (before_dates or timed or named):
        return kind
    sample = outline.grid.sample
    cells = sample.cells[outline.body & sample.number[:, position], position]
    whole = all(re.fullmatch(r"'?\d{1,18}", cell) for cell in cells)
    numbers = [int(cell.lstrip("'")) for cell in cells] if whole else []
    steps = np.abs(np.diff(numbers))
    if whole and outline.dates and timed:
        return Kind.CLOCK
    # A count by ones in the first columns.
    if len(steps) and np.median(steps) == 1 and len(set(numbers)) == len(numbers) and position < 2:
        return Kind.ROW_NUMBER if before_dates or position == 0 else kind
    if date_rank(heading) > 1 and (whole or not outline.dates):
        return Kind.TEXT
    # Codes such as PERMNO are numbers, but either they repeat or the dates do.
    codes = ticker_rank(heading) and (whole or sample.text[outline.body, position].any())
    variety = min(len(set(cells)), outline.distinct_dates() or len(cells))
    return Kind.TEXT if codes and 2 * variety <= len(cells) else kind


def _is_year_fraction(outline: Outline, position: int, heading: str) -> bool:
    """The date once more, as 2010.04."""
    if not date_rank(heading):
        return False
    values = rough_numbers(outline.grid.sample.cells[outline.body, position])
    steps = np.sign(np.diff(values := values[~np.isnan(values)]))
    return len(set(steps)) == 1 and bool(((values > 1600) & (values < 2100)).all())


def check_row_lengths(outline: Outline, columns: list[Column], rows: np.ndarray) -> None:
    """Prices beyond the last heading mean that a separator stands inside a number or a name."""
    grid = outline.grid
    if grid.widths is None or not len(rows):
        return
    if grid.widths.min() == grid.widths.max():
        return
    widths = grid.widths[rows]
    headed = max((column.position + 1 for column in columns if column.heading), default=0)
    expected = max(grid.widths[: outline.start].max(initial=0) + (not columns[0].heading), headed)
    if not headed:
        expected = int(np.bincount(widths).argmax())
    suspects = rows[(widths != widths.max()) if grid.separator == " " else (widths > expected)]
    for row in suspects[:1000]:
        width = grid.widths[row]
        if grid.separator == " " or any(grid.cell(row, at) for at in range(expected, width)):
            raise InputError(
                f"Line {grid.line(row) + 1} has {width} cells where {expected} are expected, so it is not "
                "clear which is which. Put quotation marks around numbers with a comma in them, or save with "
                "semicolons."
            )
