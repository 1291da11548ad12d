"""The rows above the prices to a heading, a field and an instrument for each column."""

import re
from collections import Counter
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from causaldash.core.spreadsheet import unguarded
from causaldash.prices.reading.cells.date_parts import date_part
from causaldash.prices.reading.cells.numbers import is_number
from causaldash.prices.reading.cells.vocabulary import (
    date_rank,
    heads_names,
    heads_note,
    split_field,
    ticker_rank,
    words,
)
from causaldash.prices.reading.layout.outline import Outline


class Headings(NamedTuple):
    """Each list has an entry for every column."""

    main: list[str]  # the one cell that says most about it
    fields: list[str]  # such as "Close"
    owners: list[str]  # the instrument, if another row names it
    wrapped: dict[int, str]  # by column, the whole of a heading that runs over several rows


def find_headings(outline: Outline, values: list[int], former: bool) -> Headings:
    """``values`` are the columns that hold numbers."""
    above = outline.grid.sample.cells[: outline.start]
    rows = [[" ".join(unguarded(cell).split()) for cell in row] for row in above if any(row)]
    rows = _aligned(outline, rows, values)
    if len(outline.dates) > 1 and rows and not any(rows[-1][at] for at in values):
        # Side by side, a name may stand above the dates alone.
        rows = [*rows[:-1], ["", *rows[-1][:-1]]] if not date_rank(_corner(rows[-1], outline)) else rows
    rows = rows if former else _without_notes(rows, outline, values)
    main = _main_row(rows, outline, values, former)
    nobody = [""] * len(outline.grid.columns)
    if main is None:
        return Headings(nobody, nobody, nobody, {})
    if not former and (wrapped := _wrapped(rows[: main + 1], values)):
        return Headings(rows[main], rows[main], nobody, wrapped)
    rows = _spread(rows, main, outline, values)
    return Headings(rows[main], *_fields_and_owners(rows, main, outline, values), {})


def _without_notes(rows: list[list[str]], outline: Outline, values: list[int]) -> list[list[str]]:
    """Without the rows of units, codes and the like that stand below a row of distinct names."""

    def is_note(row: list[str], among_notes: bool = False) -> bool:
        label, cells = _corner(row, outline), [row[at] for at in values]
        if not label or date_rank(label) > 1 or ticker_rank(label):
            return False
        numbers = bool(is_number(pa.array(cells, pa.string())).all())
        if date_rank(label):  # "Release date" or "Data type", though the last row may head the dates.
            dates = all(date_part(cell, "date") for cell in cells)
            return dates or (among_notes and (numbers or row is not rows[-1]))
        return among_notes or heads_note(label) or numbers

    def distinct(row: list[str]) -> int:
        return len({row[at] for at in values} - {""})

    naming = [at for at, row in enumerate(rows) if distinct(row) == len(values) and not is_note(row)]
    if not naming or not outline.dates:
        return rows
    names = next((at for at in naming if heads_names(_corner(rows[at], outline))), naming[0])
    # Once the same word stands under every name ("Daily"), the labelled rows are about the series.
    among_notes = any(
        distinct(row) == 1 < len(values) and all(row[at] for at in values) and not _is_fields(row, values)
        for row in rows[names + 1 : -1]
    )
    below = [row for row in rows[names + 1 :] if _is_fields(row, values) or not is_note(row, among_notes)]
    if heads_names(_corner(rows[names], outline)):  # Their codes are then notes too.
        below = [row for row in below if _is_fields(row, values) or not ticker_rank(_corner(row, outline))]
    return [*rows[: names + 1], *below]


def _wrapped(rows: list[list[str]], values: list[int]) -> dict[int, str]:
    """Headings that are wrapped over as many rows as each needs, and end in the last of ``rows``.

    Unlike merged ones, few of them end alike, and all that end vaguely ("Price") have words above.
    """
    stacks = {at: list(takewhile(bool, (row[at] for row in reversed(rows))))[::-1] for at in values}
    uses = Counter(rows[-1][at] for at in values)
    vague = [at for at in values if stacks[at] and _is_vague(rows[-1][at], uses)]
    heights = {len(stack) for stack in stacks.values() if stack}
    repeated = sum(count for heading, count in uses.items() if heading and count > 1)
    if len(heights) < 2 or 2 * repeated > len(values) or any(len(stacks[at]) < 2 for at in vague):
        return {}
    return {at: " ".join(stack) for at, stack in stacks.items() if at in vague or date_rank(" ".join(stack))}


def _is_vague(heading: str, uses: Counter[str]) -> bool:
    return uses[heading] > 1 or split_field(heading)[1] == ""


def _spread(rows: list[list[str]], main: int, outline: Outline, values: list[int]) -> list[list[str]]:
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


def _main_row(rows: list[list[str]], outline: Outline, values: list[int], former: bool) -> int | None:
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
        *[index for index in full if heads_names(corners[index]) and not former],
        *[index for index in full if ticker_rank(corners[index])],
        *reversed(full),
    ]
    return candidates[0] if candidates else None


def _is_fields(row: list[str], values: list[int]) -> bool:
    """Whether a row says Open, Close and the like, as against naming instruments."""
    parts = [split_field(cell) for cell in {row[at] for at in values} if cell]
    return 2 * sum(role is not None and not rest for role, rest in parts) >= max(len(parts), 1)


def _fields_and_owners(
    rows: list[list[str]], main: int, outline: Outline, values: list[int]
) -> tuple[list[str], list[str]]:
    """For each column, its field ("Close") and, if another row names it, its instrument ("AAPL")."""
    headings, nobody = rows[main], [""] * len(rows[main])
    # The fields adjoin the main row, but the instruments may be anywhere in a block of notes.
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
