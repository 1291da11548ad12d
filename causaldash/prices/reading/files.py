"""One file to its prices, with an account of how it was understood."""

from dataclasses import dataclass, field

import pandas as pd

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.archives import naming, unpack
from causaldash.prices.reading.cells.grid import Grid
from causaldash.prices.reading.file_names import series_name
from causaldash.prices.reading.formats.delimited import read_text
from causaldash.prices.reading.formats.encodings import as_utf8, detect_encoding
from causaldash.prices.reading.formats.frames import PARQUET, STATA, read_parquet, read_stata
from causaldash.prices.reading.formats.records import JSON, read_json
from causaldash.prices.reading.formats.workbooks import WORKBOOK, Workbook
from causaldash.prices.reading.former import former_encoding
from causaldash.prices.reading.layout.headings import Kind, distinct
from causaldash.prices.reading.layout.outline import NO_PRICES, Outline
from causaldash.prices.reading.layout.sections import Table, find_tables, with_days_filled_in
from causaldash.prices.reading.layout.unfolding import unfolded
from causaldash.prices.reading.options import ENCODINGS, ReadOptions, not_found, quoted
from causaldash.prices.reading.series.assembly import Assembly
from causaldash.prices.reading.series.selection import candidates
from causaldash.prices.stamps import split_closes

_WORK_IT_OUT = ReadOptions()
# A sheet or table with this many dates is data, not a cover page or a summary.
_ENOUGH_DATES = 20


@dataclass(frozen=True, eq=False)
class Reading:
    """A file's prices (dates × series), and what a form needs to show and correct how they were read."""

    name: str
    prices: pd.DataFrame
    understood: ReadOptions  # reading the file with these gives the same prices
    layout: str
    notes: tuple[str, ...]
    encoding: str | None  # of a text file that is not plain ASCII
    sheets: tuple[str, ...]
    tables: tuple[str, ...]  # their titles, if there are several
    date_columns: tuple[str, ...]
    ticker_columns: tuple[str, ...]
    columns: tuple[str, ...]
    found_names: tuple[str, ...]  # of the series before ``names`` was applied: the keys for that option
    labels: tuple[tuple[str, str], ...]  # each series' column and ticker, whichever others are read


@dataclass
class _Found:
    """The tables in a file, or in one sheet of it."""

    tables: list[Table]
    notes: list[str] = field(default_factory=list)
    encoding: str | None = None
    sheet: str | None = None
    sheets: tuple[str, ...] = ()

    @property
    def usual(self) -> int:
        """The number of the table to read, unless another is asked for."""
        return next((number for number, table in enumerate(self.tables, 1) if _is_data(table.outline)), 1)


def read_file(name: str, content: bytes, options: ReadOptions = _WORK_IT_OUT) -> Reading:
    """Read a price file in any format, or an archive of one. The content decides, not the name."""
    (inner_name, content), *others = unpack(name, content)
    with naming(name):
        if others:
            raise InputError("The archive has several files. Read it with read_prices, or unpack it first.")
        content, told = split_closes(content)
        found = _open(inner_name, content, options)
        number = _table_number(found, options.table)
        outline = found.tables[number - 1].outline
        table = Assembly(outline, options, series_name(inner_name, options.former_names))
    names = tuple(table.prices.columns)
    table.prices.columns = pd.Index(distinct(options.names.get(old, "").strip() or old for old in names))
    renamed = zip(names, table.prices.columns, strict=True)
    if closes := {new: close for old, new in renamed if (close := told.get(old) or table.close)}:
        table.prices.attrs["closes"] = closes
    several = len(found.tables) > 1
    return Reading(
        name=name,
        prices=table.prices,
        understood=table.understood.changed({"sheet": found.sheet, "table": number if several else None}),
        layout=table.layout,
        notes=tuple(dict.fromkeys([*_choices(found, number), *found.notes, *table.notes])),
        encoding=found.encoding,
        sheets=found.sheets,
        tables=tuple(each.title for each in found.tables) if several else (),
        date_columns=tuple(column.label for column in table.columns if column.kind is Kind.DATE),
        ticker_columns=tuple(column.label for column in table.columns if column.kind is Kind.TEXT),
        columns=tuple(c.label for c in candidates(table.columns) if c.heading or c.kind is Kind.NUMBER),
        found_names=names,
        labels=tuple(table.labels),
    )


def _open(name: str, content: bytes, options: ReadOptions) -> _Found:
    if content.startswith(WORKBOOK):
        return _open_workbook(name, Workbook(content), options)
    if PARQUET.match(content):
        return _tables_in(read_parquet(content), name, options)
    if STATA.match(content):
        return _tables_in(read_stata(content), name, options)
    encoding = options.encoding or detect_encoding(content)
    if options.former_names and not options.encoding and not encoding.startswith(("ascii", "utf")):
        encoding = former_encoding(content)
    text = as_utf8(content, encoding)
    found = _tables_in(read_json(text) if JSON.match(text) else read_text(text), name, options)
    found.encoding = None if encoding == "ascii" else encoding
    return found


def _tables_in(grid: Grid, name: str, options: ReadOptions) -> _Found:
    if not len(grid):
        raise InputError(NO_PRICES)
    notes: list[str] = []
    return _Found(find_tables(with_days_filled_in(unfolded(grid, options, name, notes))), notes)


def _open_workbook(name: str, book: Workbook, options: ReadOptions) -> _Found:
    """The first sheet with enough dates, else the one with the most numbers."""
    if options.sheet not in (None, *book.sheets):
        raise not_found("sheet", str(options.sheet), "sheet", book.sheets)
    opened: list[_Found] = []
    refusals: list[InputError] = []
    for sheet in [options.sheet] if options.sheet else book.sheets:
        grid = book.grid(sheet)
        try:
            found = _tables_in(grid, f"{sheet} {name}", options)
        except InputError as error:
            refusals.append(error)
            continue
        found.sheet, found.sheets = sheet, book.sheets
        if any(_is_data(table.outline) for table in found.tables):
            return found
        opened.append(found)
    # What one sheet has to ask matters more than a few numbers on another.
    doubts = [error for error in refusals if not error.message.startswith("No prices found")]
    if doubts or not opened:
        raise next(iter(doubts + refusals), InputError(NO_PRICES))

    def size(found: _Found) -> tuple[int, int]:
        outline = found.tables[0].outline
        return outline.grid.sample.number.sum(), outline.distinct_dates()

    return max(opened, key=size)


def _is_data(outline: Outline) -> bool:
    return outline.distinct_dates() >= _ENOUGH_DATES and bool(outline.grid.sample.number.any())


def _table_number(found: _Found, wanted: int | None) -> int:
    if wanted and wanted > len(found.tables):
        raise InputError(
            f"There is no table {wanted}: the file has {len(found.tables)}.",
            [Remedy(f"Read table {found.usual}", {"table": found.usual})],
        )
    return wanted or found.usual


def _choices(found: _Found, number: int) -> list[str]:
    """What was chosen among sheets, tables and encodings."""
    notes = []
    if len(found.sheets) > 1:
        others = (sheet for sheet in found.sheets if sheet != found.sheet)
        notes.append(f'Read sheet "{found.sheet}", not {quoted(others)}.')
    if len(found.tables) > 1:
        titles = [table.title for table in found.tables]
        title = titles.pop(number - 1)
        notes.append(f'Read table {number} of {len(found.tables)}, "{title}", not {quoted(titles)}.')
    if found.encoding and not found.encoding.startswith("utf"):
        label = ENCODINGS.get(found.encoding, found.encoding)
        notes.append(f"Read as {label} text. If names are garbled, choose another encoding.")
    return notes
