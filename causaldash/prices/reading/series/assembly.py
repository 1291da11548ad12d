"""An outlined grid to a table of named series."""

import math
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from causaldash.core.phrases import counted
from causaldash.prices.reading import limits
from causaldash.prices.reading.cells.grid import Positions, each_column
from causaldash.prices.reading.cells.moments import Moments
from causaldash.prices.reading.cells.numbers import Values
from causaldash.prices.reading.cells.vocabulary import split_field
from causaldash.prices.reading.layout.headings import (
    Column,
    Kind,
    check_row_lengths,
    describe_columns,
    distinct,
)
from causaldash.prices.reading.layout.outline import Outline
from causaldash.prices.reading.options import ReadOptions, not_found, quoted
from causaldash.prices.reading.parts import outer_join
from causaldash.prices.reading.series.blocks import Block, find_blocks
from causaldash.prices.reading.series.date_columns import read_moments, settled
from causaldash.prices.reading.series.pivot import Pivot
from causaldash.prices.reading.series.rows import find_rows
from causaldash.prices.reading.series.selection import (
    candidates,
    choose_columns,
    price_rows,
)
from causaldash.prices.reading.series.tickers import Tickers, find_tickers, with_codes_as_text
from causaldash.prices.reading.series.values import find_decimal, no_numbers_error, read_values, text_error


def _has_number(values: Values) -> bool:
    return len(values) > 0 and not (math.isnan(values[-1]) and np.isnan(values).all())


class Assembly:
    """Reads one table, and keeps what was found on the way."""

    def __init__(self, outline: Outline, options: ReadOptions, default_name: str) -> None:
        self._outline, self._options, self._default_name = outline, options, default_name
        self.notes: list[str] = []
        self.close: str | None = None
        self._read: list[Column] = []
        self.labels: list[tuple[str, str]] = []
        self._text: dict[Column, Positions] = {}
        self._ticker_columns: tuple[Column, ...] = ()

        self.columns = describe_columns(outline, options.former_names)
        blocks = find_blocks(outline, self.columns, options.date_column)
        first = read_moments(outline, blocks[0], options, self.notes)
        if len(blocks) == 1:  # Only the dates can show that a column of numbers holds tickers.
            self.columns = with_codes_as_text(outline, self.columns, first, options.ticker_column)
            blocks = find_blocks(outline, self.columns, options.date_column)
        self._chosen, self._wanted_tickers = choose_columns(outline, self.columns, first, options, self.notes)
        self._blocks = [block for block in blocks if not self._chosen.keys().isdisjoint(block.columns)]
        moments = [
            first if block is blocks[0] else read_moments(outline, block, options, self.notes)
            for block in self._blocks
        ]
        self._order = next((found.order for found in moments if found and found.order), None)
        self._calendar = (first and first.calendar) or options.calendar
        limits.check_series(sum(column.kind is Kind.NUMBER for column in self._chosen))
        self._decimal = options.decimal or find_decimal(outline, self._chosen, self.columns, self.notes)

        tables = [self._read_block(*pair) for pair in zip(self._blocks, moments, strict=True)]
        if not self._read:
            raise no_numbers_error(outline.grid, self._text)
        self.prices = outer_join([table for table in tables if table is not None])
        self.prices.columns = pd.Index(distinct(self.prices.columns))
        self._note_left_out()

    @property
    def understood(self) -> ReadOptions:
        date = self._blocks[0].date if len(self._blocks) == 1 else None
        found = {
            "date_column": date.label if date else None,
            "date_order": self._order,
            "calendar": self._calendar,
            "decimal": self._decimal,
            "ticker_column": self._options.ticker_column,
            "columns": (*(column.label for column in self._read), *self._wanted_tickers),
        }
        return self._options.changed(found)

    @property
    def layout(self) -> str:
        if self._blocks[0].date is None:
            return "numbers without dates"
        if self._outline.grid.unit == "column":
            return "one row per series, dates across"
        if len(self._blocks) > 1:
            return "series side by side, each with its own dates"
        if self._ticker_columns and self.prices.shape[1] > len(self._read):
            return f"one row per date and {quoted(column.label for column in self._ticker_columns)}"
        return "one series" if self.prices.shape[1] == 1 else "one column per series"

    def _read_block(self, block: Block, moments: Moments | None) -> pd.DataFrame | None:
        outline, options, grid = self._outline, self._options, self._outline.grid
        members = set(block.columns)
        prices = [column for column in self._chosen if column in members]
        rows = find_rows(outline, replace(block, columns=prices), moments, options, self.notes)
        limits.check_rows(len(rows))
        check_row_lengths(outline, self.columns, rows)
        if not len(rows):
            return None
        if moments and len(rows) < len(moments.written):
            moments = moments.take(rows - outline.start)
        dates = moments.ranked[0] if moments else None
        others = [column for column in block.columns if column not in self._chosen]
        tickers = find_tickers(grid, others, rows, dates, options)
        self._ticker_columns += tickers.columns
        if wanted := list(dict.fromkeys(self._wanted_tickers)) or price_rows(tickers.names):
            kept, tickers = self._narrowed(tickers, wanted)
            rows, moments = rows[kept], moments and moments.take(kept)
        limits.check_series(len(tickers.names))
        if moments and block.date:
            moments, close = settled(moments, block.date, tickers.codes, options, self.notes)
            self.close = close or self.close
        return self._read_prices(block, prices, rows, moments, tickers)

    def _narrowed(self, tickers: Tickers, wanted: list[str]) -> tuple[Positions, Tickers]:
        """Which of the rows belong to the wanted tickers, and to which."""
        for name in set(wanted) - {ticker or self._default_name for ticker in tickers.names}:
            choices = [column.label for column in candidates(self.columns)]
            raise not_found("column", name, "columns", [*choices, *filter(None, tickers.names)])
        codes = pd.Index(wanted).get_indexer(
            pd.Index([name or self._default_name for name in tickers.names])
        )[tickers.codes]
        return np.flatnonzero(codes >= 0), Tickers(codes[codes >= 0], wanted)

    def _read_prices(
        self, block: Block, prices: list[Column], rows: Positions, moments: Moments | None, tickers: Tickers
    ) -> pd.DataFrame | None:
        grid, options = self._outline.grid, self._options
        notes: dict[Column, list[str]] = {column: [] for column in prices}
        answers = each_column(
            lambda column: read_values(grid, column, rows, self._decimal, notes[column]), prices, len(rows)
        )
        parsed = dict(zip(prices, answers, strict=True))
        self.notes += chain(*notes.values())
        self._text |= {column: text for column, (_, text) in parsed.items() if len(text)}
        filled = {column: values for column, (values, _) in parsed.items() if _has_number(values)}
        if not filled:
            return None
        # A column of remarks is left out whole, but a column of prices never is on account of its text.
        faulty = [column for column in prices if column in filled or column.kind is not Kind.EMPTY]
        text = {column: self._text[column] for column in faulty if column in self._text}
        if text and not options.text_as_missing:
            raise text_error(grid, text, block.date)
        self.notes += [
            f'Treated {counted(len(found), "cell")} of text in "{column.label}" as missing.'
            for column, found in text.items()
        ]
        limits.check_series(len(filled) * len(tickers.names))
        pivot = Pivot(moments, tickers, lambda row: grid.place(rows[row]))
        limits.check_cells(len(pivot.index), len(filled) * len(tickers.names))
        names, series = [], []
        for number, (column, values) in enumerate(filled.items(), len(self._read) + 1):
            own = [
                self._name(ticker, column, number, len(filled), len(tickers.names))
                for ticker in tickers.names
            ]
            series.append(pivot.spread(values, own, options.duplicates, self.notes))
            names += own
        self._read += filled
        table = pd.DataFrame(np.concatenate(series).T, pivot.index, names, copy=False)
        empty = np.array([not _has_number(values) for part in series for values in part])
        labels = [(column.label, ticker) for column in filled for ticker in tickers.names]
        self.labels += [label for label, blank in zip(labels, empty, strict=True) if not blank]
        if not empty.any():
            return table
        self.notes.append(f"No prices for {quoted(table.columns[empty])}.")
        return table.loc[:, ~empty]

    def _name(self, ticker: str, column: Column, number: int, columns: int, tickers: int) -> str:
        """Of a series in the ``number``-th column read, among so many ``columns`` and ``tickers``."""
        instrument = self._chosen[column]
        if instrument and not column.heading and instrument == column.label:
            instrument = f"{self._default_name} {number}"
        if columns == 1 and (tickers > 1 or not instrument or split_field(column.heading)[1] == ""):
            return ticker or instrument or self._default_name
        return f"{ticker if tickers > 1 else ''} {instrument or column.label}".strip()

    def _note_left_out(self) -> None:
        used = {*self._read, *self._ticker_columns}
        unused = [column for column in self.columns if column not in used]
        empty = [column.label for column in unused if column in self._chosen and column.heading]
        left = [c.label for c in unused if c not in self._chosen and c.kind in (Kind.NUMBER, Kind.TEXT)]
        if empty:
            self.notes.append(f"No prices in {quoted(empty)}.")
        if left:
            self.notes.append(f"Read {quoted(c.label for c in self._read)}, and left out {quoted(left)}.")
        above = int(self._outline.grid.sample.cells[: self._outline.start].astype(bool).any(axis=1).sum())
        if above > 1:
            self.notes.append(
                f"The {above} filled {self._outline.grid.unit}s before the prices are titles and headings."
            )
