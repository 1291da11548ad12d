"""The rows above the prices to a description of each column."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from causaldash.core.errors import InputError
from causaldash.core.spreadsheet import unguarded
from causaldash.prices.reading import vocabulary
from causaldash.prices.reading.moments import CLOCK
from causaldash.prices.reading.outline import Outline
from causaldash.prices.reading.vocabulary import (
    Role,
    date_rank,
    heads_row_numbers,
    split_field,
    ticker_rank,
    words,
)

EXCEL_ERROR = re.compile(r"#[A-Z/0]+[!?]")
_WORDED_NUMBER = re.compile(r"[^\w]*\d+[.,]\d+\D{1,12}|\D{1,4} \d+[.,]\d+")


class Kind(Enum):
    DATE = auto()
    CLOCK = auto()
    ROW_NUMBER = auto()
    TEXT = auto()
    NUMBER = auto()
    EMPTY = auto()  # as far as the sample shows


@dataclass(frozen=True)
class Column:
    position: int
    kind: Kind
    heading: str  # the one cell that says most about it; "" if it has none
    label: str  # how options and messages refer to it; no two columns share one
    role: Role | None
    instrument: str  # what the headings say besides the role


def describe_columns(outline: Outline) -> list[Column]:
    width = len(outline.grid.columns)
    rows = [[_clean(cell) for cell in row] for row in outline.grid.sample.cells[: outline.start] if any(row)]
    kinds = [_kind_of_cells(outline, position) for position in range(width)]
    values = [at for at in range(width) if kinds[at] is Kind.NUMBER]
    values = values or [at for at in range(width) if kinds[at] is not Kind.DATE]
    rows = _aligned(outline, rows, values)
    if len(outline.dates) > 1 and rows and not any(rows[-1][at] for at in values):
        # Side by side, a name may stand above the dates alone.
        rows = [*rows[:-1], ["", *rows[-1][:-1]]] if not date_rank(_corner(rows[-1], outline)) else rows
    main = _main_row(rows, outline, values)
    rows = _spread(rows, main, outline, values)
    headings = [""] * width if main is None else rows[main]
    fields, owners = _fields_and_owners(rows, main, headings, outline, values)
    columns = []
    labels = distinct(
        (f"{owners[at]} {fields[at]}".strip() if kinds[at] in (Kind.NUMBER, Kind.EMPTY) else headings[at])
        or f"Column {at + 1}"
        for at in range(width)
    )
    for at in range(width):
        role, rest = split_field(fields[at])
        kind = _kind_by_heading(outline, at, kinds[at], headings[at], role)
        columns.append(Column(at, kind, headings[at], labels[at], role, f"{owners[at]} {rest}".strip()))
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


def _clean(cell: str) -> str:
    return " ".join(unguarded(cell).split())


def _kind_of_cells(outline: Outline, position: int) -> Kind:
    if position in outline.dates:
        return Kind.DATE
    sample, body = outline.grid.sample, outline.body
    # Rows without any number are footers, or have nothing to tell.
    telling = body & sample.number.any(axis=1)
    body = telling if telling.any() else body
    numbers = sample.number[body, position].sum()
    texts = sample.cells[body & sample.text[:, position], position]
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
    if not (before_dates or heads_row_numbers(heading) or date_rank(heading) > 1 or ticker_rank(heading)):
        return kind
    sample = outline.grid.sample
    cells = sample.cells[outline.body & sample.number[:, position], position]
    whole = all(re.fullmatch(r"'?\d{1,18}", cell) for cell in cells)
    numbers = [int(cell.lstrip("'")) for cell in cells] if whole else []
    steps = np.abs(np.diff(numbers))
    if whole and outline.dates and vocabulary.is_one_of(heading, vocabulary.CLOCK):
        return Kind.CLOCK
    if len(steps) and np.median(steps) == 1 and len(set(numbers)) == len(numbers) and position < 2:
        return Kind.ROW_NUMBER if before_dates or position == 0 else kind
    if date_rank(heading) > 1 and (whole or not outline.dates):
        return Kind.TEXT
    # Codes such as PERMNO are numbers, but either they repeat or the dates do.
    codes = ticker_rank(heading) and (whole or sample.text[outline.body, position].any())
    variety = min(len(set(cells)), outline.distinct_dates() or len(cells))
    return Kind.TEXT if codes and 2 * variety <= len(cells) else kind


def _spread(rows: list[list[str]], main: int | None, outline: Outline, values: list[int]) -> list[list[str]]:
    """A merged heading stands in its first column only. It is one if a fuller row lies beneath."""
    filled = [sum(bool(row[at]) for at in values) for row in rows]
    side_by_side = len(outline.dates) > 1
    for index, row in enumerate(rows):
        if filled[index] >= max(filled[index + 1 :], default=0):
            continue
        if index == main and not _is_fields(rows[index + 1], values):
            continue
        carried = ""
        for at, cell in enumerate(row):
            if at in outline.dates:
                several = side_by_side and sum(bool(row[column]) for column in outline.dates) > 1
                carried = cell if several else ""
            elif at >= min(values, default=0):
                row[at] = carried = cell or carried
    return rows


def _aligned(outline: Outline, rows: list[list[str]], values: list[int]) -> list[list[str]]:
    """R writes no heading above its row names, so its headings stand one column too far left."""
    widths = outline.grid.widths
    if widths is None or len(rows) != 1 or not rows[0][0] or rows[0][-1] or len(rows[0]) - 1 not in values:
        return rows
    first = outline.sampled(0)
    if 0 in outline.dates:
        row_names = not date_rank(rows[0][0]) and any("." in cell for cell in outline.sampled(values[-1]))
    else:
        row_names = first[:3] == ["1", "2", "3"]
    one_short = widths[: outline.start][np.argmax(outline.grid.sample.cells[:, 0] != "")] == len(rows[0]) - 1
    return [["", *rows[0][:-1]]] if row_names and one_short else rows


def _corner(row: list[str], outline: Outline) -> str:
    """The cell of a heading row that stands above the dates."""
    return max((row[column] for column in outline.dates), key=date_rank, default=row[0])


def _main_row(rows: list[list[str]], outline: Outline, values: list[int]) -> int | None:
    """The row that heads the columns, as against titles, units and notes."""
    headed = [index for index, row in enumerate(rows) if any(row[at] for at in values)]
    full = [index for index in headed if 2 * sum(bool(rows[index][at]) for at in values) >= len(values)]
    if not outline.dates:
        most = max((sum(map(bool, rows[index])) for index in full), default=0)
        widest = [index for index in full if sum(map(bool, rows[index])) == most]
        return max(widest, key=lambda index: (len(set(rows[index])), index), default=None)
    corners = {index: _corner(rows[index], outline) for index in headed}
    # "Date, 2024-05-01" and "Start date, ..." are notes: headings have letters, or are the last row.
    dated = [
        index
        for index in headed
        if date_rank(corners[index])
        and (index == headed[-1] or not any(re.match(r"\d+\W\d+\W\d", rows[index][at]) for at in values))
    ]
    candidates = [
        *[index for index in reversed(dated) if date_rank(corners[index]) > 1],
        *[index for index in reversed(dated) if index in full and len(words(corners[index])) < 3],
        *sorted((index for index in full if not corners[index]), key=lambda index: rows[index].count("")),
        *[index for index in full if ticker_rank(corners[index])],
        *reversed(full),
    ]
    return candidates[0] if candidates else None


def _is_fields(row: list[str], values: list[int]) -> bool:
    """Whether a row says Open, Close and the like, as against naming instruments."""
    parts = [split_field(cell) for cell in {row[at] for at in values} if cell]
    return 2 * sum(role is not None and not rest for role, rest in parts) >= max(len(parts), 1)


def _fields_and_owners(
    rows: list[list[str]], main: int | None, headings: list[str], outline: Outline, values: list[int]
) -> tuple[list[str], list[str]]:
    """For each column, its field ("Close") and, if another row names it, its instrument ("AAPL")."""
    nobody = [""] * len(headings)
    if main is None:
        return headings, nobody
    near = sorted(range(len(rows)), key=lambda index: (abs(index - main), index))[:30]
    fields = next((rows[index] for index in near[:3] if _is_fields(rows[index], values)), headings)
    repeated = len({fields[at] for at in values}) < len(values)
    if not repeated and not _is_fields(fields, values):
        return headings, nobody
    if fields is not headings and not repeated and not ticker_rank(_corner(headings, outline)):
        return headings, nobody
    others = [
        index
        for index in near
        if not _is_fields(rows[index], values) and all(rows[index][at] for at in values)
    ]
    if repeated:
        pairs = {index: len({(rows[index][at], fields[at]) for at in values}) for index in others}
        telling = [index for index in others if pairs[index] > len({fields[at] for at in values})]
        owner = max(telling, key=pairs.__getitem__, default=None)
    else:
        named = [index for index in others if ticker_rank(_corner(rows[index], outline))]
        above = [index for index in others if index < main and not _corner(rows[index], outline)]
        owner = next(iter(named + above), None)
    return fields, nobody if owner is None else rows[owner]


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
                f"Line {row + 1} has {width} cells where {expected} are expected, so it is not clear which "
                "is which. Put quotation marks around numbers with a comma in them, or save with semicolons."
            )
