"""One file to its prices, with an account of how it was understood."""

import re
from contextlib import suppress
from dataclasses import dataclass

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.prices.reading.archives import naming, unpack
from causaldash.prices.reading.assembly import Assembly
from causaldash.prices.reading.delimited import read_text
from causaldash.prices.reading.headings import Kind, distinct
from causaldash.prices.reading.options import ReadOptions, not_found, quoted
from causaldash.prices.reading.outline import NO_PRICES, Outline, find_outline
from causaldash.prices.reading.parquet import PARQUET, read_parquet
from causaldash.prices.reading.selection import candidates
from causaldash.prices.reading.workbooks import WORKBOOK, Workbook

_WORK_IT_OUT = ReadOptions()
# A sheet with this many dates is data, not a cover page or a table of contents.
_ENOUGH_DATES = 20


@dataclass(frozen=True, eq=False)
class Reading:
    """A file's prices (dates × series), and what a form needs to show and correct how they were read."""

    name: str
    prices: pd.DataFrame
    understood: ReadOptions  # reading the file with these gives the same prices
    layout: str
    notes: tuple[str, ...]
    sheets: tuple[str, ...]
    date_columns: tuple[str, ...]
    ticker_columns: tuple[str, ...]
    columns: tuple[str, ...]
    found_names: tuple[str, ...]  # of the series before ``names`` was applied: the keys for that option


def read_file(name: str, content: bytes, options: ReadOptions = _WORK_IT_OUT) -> Reading:
    """Read a CSV, Excel or Parquet file, or an archive of one. The content decides, not the name."""
    (inner_name, content), *others = unpack(name, content)
    with naming(name):
        if others:
            raise InputError("The archive has several files. Read it with read_prices, or unpack it first.")
        sheet, sheets, outline = _open(content, options.sheet, options.encoding)
        table = Assembly(outline, options, series_name(inner_name))
        found = tuple(table.prices.columns)
        table.prices.columns = pd.Index(distinct(options.names.get(old, "").strip() or old for old in found))
    if len(sheets) > 1:
        table.notes.insert(
            0, f'Read sheet "{sheet}", not {quoted(other for other in sheets if other != sheet)}.'
        )
    return Reading(
        name=name,
        prices=table.prices,
        understood=table.understood.changed({"sheet": sheet}),
        layout=table.layout,
        notes=tuple(dict.fromkeys(table.notes)),
        sheets=sheets,
        date_columns=tuple(column.label for column in table.columns if column.kind is Kind.DATE),
        ticker_columns=tuple(column.label for column in table.columns if column.kind is Kind.TEXT),
        columns=tuple(c.label for c in candidates(table.columns) if c.heading or c.kind is Kind.NUMBER),
        found_names=found,
    )


def series_name(file_name: str) -> str:
    """A file's name without its folder, its extension and the words that download pages add."""
    stem = re.sub(
        r"(?i)(\.(csv|tsv|tab|txt|dat|prn|xls[xm]?|parquet|pq|zip|gz))+$",
        "",
        re.split(r"[/\\]", file_name)[-1],
    )
    return re.sub(r"(?i)[-_ ]*historical[-_ ]?(data|prices)", "", stem).strip("-_ ") or stem or "Series"


def _open(
    content: bytes, sheet: str | None, encoding: str | None
) -> tuple[str | None, tuple[str, ...], Outline]:
    """The sheet that was read, all sheets, and the outline of the table."""
    if not content.startswith(WORKBOOK):
        return (
            None,
            (),
            find_outline(
                read_parquet(content) if content.startswith(PARQUET) else read_text(content, encoding)
            ),
        )
    book = Workbook(content)
    if sheet is not None:
        if sheet not in book.sheets:
            raise not_found("sheet", sheet, "sheet", book.sheets)
        return sheet, book.sheets, find_outline(book.grid(sheet))
    outlines = {}
    for name in book.sheets:
        grid = book.grid(name)
        with suppress(InputError):
            outline = find_outline(grid)
            if outline.distinct_dates() >= _ENOUGH_DATES and grid.sample.number.any():
                return name, book.sheets, outline
            outlines[name] = outline
    if not outlines:
        raise InputError(NO_PRICES)
    best = max(
        outlines, key=lambda name: (outlines[name].grid.sample.number.sum(), outlines[name].distinct_dates())
    )
    return best, book.sheets, outlines[best]
