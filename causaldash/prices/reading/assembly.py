"""An outlined grid to a table of named series."""

import math
from dataclasses import replace
from itertools import chain

import numpy as np
import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.phrases import counted
from causaldash.prices.reading import limits
from causaldash.prices.reading.date_columns import read_moments
from causaldash.prices.reading.dating import Block, find_blocks, find_rows
from causaldash.prices.reading.grid import Positions, each_column
from causaldash.prices.reading.headings import Column, Kind, check_row_lengths, describe_columns, distinct
from causaldash.prices.reading.moments import Moments, settle
from causaldash.prices.reading.numbers import Values
from causaldash.prices.reading.options import ReadOptions, not_found, quoted
from causaldash.prices.reading.outline import NO_PRICES, Outline
from causaldash.prices.reading.pivot import Pivot
from causaldash.prices.reading.selection import candidates, choose_prices, price_rows, volumes_among
from causaldash.prices.reading.tickers import Tickers, find_tickers, with_codes_as_text
from causaldash.prices.reading.values import find_decimal, no_numbers_error, read_values, text_error
from causaldash.prices.reading.vocabulary import split_field
from causaldash.prices.reading.zones import zone_in
from causaldash.prices.stamps import END_OF_UTC_DAY, close_of_stamps


def outer_join(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Tables side by side on all their dates, within the limits."""
    series = sum(table.shape[1] for table in tables)
    limits.check_series(series)
    if len(tables) == 1:
        return tables[0].copy(deep=False)
    index = tables[0].index
    for table in tables[1:]:
        index = index.union(table.index)
        limits.check_rows(len(index))
    limits.check_cells(len(index), series)
    joined = pd.concat([table.reindex(index) for table in tables], axis="columns", sort=False)
    return joined.set_axis(
        pd.Index(index.to_numpy(), name="date") if isinstance(index, pd.DatetimeIndex) else index
    )


def _is_daily_snapshot(moments: Moments) -> bool:
    """CoinGecko's daily prices are all stamped at midnight, but for a live last one."""
    return (moments.written > moments.written.astype("M8[D]")).sum() <= 1


def _has_number(values: Values) -> bool:
    return len(values) > 0 and not (math.isnan(values[-1]) and np.isnan(values).all())


class Assembly:
    """Reads one table, and keeps what was found on the way."""

    def __init__(self, outline: Outline, options: ReadOptions, default_name: str) -> None:
        self._outline, self._options, self._default_name = outline, options, default_name
        self.notes: list[str] = []
        self.close: str | None = None
        self.columns = describe_columns(outline, options.former_names)
        blocks = find_blocks(outline, self.columns, options.date_column)
        first = read_moments(outline, blocks[0], options, self.notes)
        if len(blocks) == 1:
            self.columns = with_codes_as_text(outline, self.columns, first, options.ticker_column)
            blocks = find_blocks(outline, self.columns, options.date_column)
        self._chosen, self._wanted_tickers = self._choose(first)
        self._blocks = [block for block in blocks if not self._chosen.keys().isdisjoint(block.columns)]
        moments = [
            first if block is blocks[0] else read_moments(outline, block, options, self.notes)
            for block in self._blocks
        ]
        self._order = next((found.order for found in moments if found and found.order), None)
        self._calendar = (first and first.calendar) or options.calendar
        limits.check_series(sum(column.kind is Kind.NUMBER for column in self._chosen))
        self._decimal = options.decimal or find_decimal(outline, self._chosen, self.columns, self.notes)
        self._read: list[Column] = []
        self.labels: list[tuple[str, str]] = []
        self._text: dict[Column, Positions] = {}
        self._ticker_columns: tuple[Column, ...] = ()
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

    def _choose(self, moments: Moments | None) -> tuple[dict[Column, str], list[str]]:
        """The price columns with their names, and the entries of ``columns`` that can only be tickers."""
        wanted = self._options.columns or ()
        usable = {column.label: column for column in candidates(self.columns)}
        if not usable:
            raise InputError(NO_PRICES)
        steps = np.diff(moments.written[:1000]) if moments else np.zeros(1, "m8[us]")
        newest_first = (steps < np.timedelta64(0, "us")).sum() > (steps > np.timedelta64(0, "us")).sum()
        try:
            usual = choose_prices(self._outline, self.columns, newest_first, self._options.former_names)
        except InputError:
            if not usable.keys() & set(wanted):
                raise
            usual = {}
        known = {name: column for column, name in usual.items()} | usable
        picked = [known[name] for name in wanted if name in known]
        chosen = {column: usual.get(column, column.label) for column in picked} or self._without_volumes(
            usual
        )
        return chosen, [name for name in wanted if name not in known]

    def _without_volumes(self, chosen: dict[Column, str]) -> dict[Column, str]:
        volumes = (
            [] if self._options.former_names else volumes_among(self._outline, self.columns, list(chosen))
        )
        if volumes:
            self.notes.append(
                f"Left out {quoted(column.label for column in volumes)}: the values are like a volume's, not "
                "a price's. Choose the columns to read them anyway."
            )
        return {column: name for column, name in chosen.items() if column not in volumes}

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
            moments = self._settled(moments, block.date, tickers)
        return self._read_prices(block, prices, rows, moments, tickers)

    def _settled(self, moments: Moments, date: Column, tickers: Tickers) -> Moments:
        """The rows' dates, or their times if a day has several. Daily stamps may tell the closing time."""
        options = self._options
        if date.heading == "snapped_at" and _is_daily_snapshot(moments):
            self.close = END_OF_UTC_DAY
            self.notes.append(
                "A day's close is stamped at the next midnight, so dates were moved back a day."
            )
            # A download's last row is live, and keeps its own day.
            return Moments((moments.written - np.timedelta64(1, "us")).astype("M8[D]").astype("M8[us]"))
        zone = options.time_zone or (None if options.former_names else zone_in(date.heading))
        settled = settle(moments, tickers.codes, zone, self.notes)
        if settled is not moments and settled.are_days:
            self.close = close_of_stamps(moments.written, moments.offsets)
        return settled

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
