"""In a long table, which series each row belongs to."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.spreadsheet import unguarded
from causaldash.prices.reading import limits
from causaldash.prices.reading.cells.grid import Grid, Positions
from causaldash.prices.reading.cells.moments import Moments
from causaldash.prices.reading.cells.vocabulary import fold, ticker_rank, words
from causaldash.prices.reading.layout.headings import Column, Kind, distinct
from causaldash.prices.reading.layout.outline import Outline
from causaldash.prices.reading.options import ReadOptions, not_found

# With more rows than this to a date, repeats are the layout and not a fault.
_STACKED = 1.2
# What India's exchanges call a series.
_SHARE_CLASSES = ("EQ", "BE", "BL", "BZ", "SM", "ST", "IV", "RR", "GB", "GS")


@dataclass(frozen=True)
class Tickers:
    """For each row its position in ``names``. A table that is not long has one name, which may be ""."""

    codes: Positions
    names: list[str]
    columns: tuple[Column, ...] = ()


def with_codes_as_text(
    outline: Outline, columns: list[Column], moments: Moments | None, wanted: str | None
) -> list[Column]:
    """The columns, of which one that holds numbers for tickers (600101) is then no longer a price."""
    code = next((column for column in columns if column.label == wanted), None)
    code = code or (_column_of_codes(outline, columns, moments) if moments else None)
    return [
        replace(column, kind=Kind.TEXT) if column is code and column.kind is Kind.NUMBER else column
        for column in columns
    ]


def _is_whole(cell: str) -> bool:
    return cell.removesuffix(".0").isdigit()


def _column_of_codes(outline: Outline, columns: list[Column], moments: Moments) -> Column | None:
    """Whole numbers that tell apart the rows of each date, and come back date after date."""
    whole = [
        column
        for column in columns
        if column.kind is Kind.NUMBER
        and column.role is None
        and len(cells := outline.sampled(column.position)) > 2 * len(set(cells))
        and 2 * sum(map(_is_whole, cells)) > len(cells)
    ]
    if not whole:
        return None
    dated = np.flatnonzero(~np.isnat(moments.written))
    dates, stamps = moments.take(dated).ranked
    if len(dated) <= _STACKED * len(stamps):
        return None
    # A column of text that does the same has the first claim.
    for column in [column for column in columns if column.kind is Kind.TEXT] + whole:
        tickers = _encode(outline.grid, column, outline.start + dated)
        told_apart = count_distinct(dates * len(tickers.names) + tickers.codes) > _STACKED * len(stamps)
        # Instruments come and go, but not so fast that there are thrice as many as on the fullest day.
        if told_apart and len(tickers.names) <= 3 * np.bincount(dates).max():
            return column
    return None


def find_tickers(
    grid: Grid, columns: list[Column], rows: Positions, dates: Positions | None, options: ReadOptions
) -> Tickers:
    """``dates`` numbers the distinct dates of ``rows`` from 0."""
    wanted = options.ticker_column
    texts = [column for column in columns if column.kind is Kind.TEXT]
    if wanted is not None:
        texts = [column for column in columns if column.label == wanted]
        if not texts:
            raise not_found(
                "column", wanted, "ticker_column", [c.label for c in columns if c.kind is Kind.TEXT]
            )
    texts.sort(key=lambda column: -ticker_rank(column.heading))
    if not texts:
        return Tickers(np.zeros(len(rows), np.intp), [""])
    encoded = {column: _encode(grid, column, rows) for column in texts}
    named = [column for column in texts if wanted or ticker_rank(column.heading)]
    if not (wanted or options.former_names):
        named = [column for column in named if not _names_nothing(column, encoded[column].names)]
    keys = [] if dates is None or wanted else _telling_apart(encoded, dates, named)
    # Tickers that never share a date are still different series, but an id for every row is no ticker.
    keys = keys or [column for column in named[:1] if wanted or 2 * len(encoded[column].names) <= len(rows)]
    if not keys:
        return Tickers(np.zeros(len(rows), np.intp), [""])
    codes = encoded[keys[0]].codes
    for key in keys[1:]:
        codes = pd.factorize(codes * len(encoded[key].names) + encoded[key].codes)[0]
    last = np.zeros(codes.max() + 1, np.intp)
    last[codes] = np.arange(len(codes), dtype=np.int32)

    def names_in(column: Column) -> list[str]:
        return [encoded[column].names[code] for code in encoded[column].codes[last]]

    names = [" ".join(parts).strip() for parts in zip(*map(names_in, keys), strict=True)]
    if "" in names and len(names) > 1:
        row = rows[np.argmax(codes == names.index(""))]
        raise InputError(
            f'Column "{keys[0].label}" is blank on {grid.place(row)}, so the row belongs to no series. '
            "Fill it in, or delete the row."
        )
    # Rows may be told apart by a permanent number, and still be best known by their latest ticker.
    if named and len(keys) == 1 and len(set(names_in(named[0])) - {""}) == len(names):
        names = names_in(named[0])
    return Tickers(codes, distinct(names), tuple(keys))


def _names_nothing(column: Column, names: list[str]) -> bool:
    """A file's one class of shares ("EQ" under "Series"), or a vendor's own number under "Name" or "Id"."""
    if len(names) > 1:
        return False
    if names[0].isdigit():
        return words(column.heading)[-1] in ("name", "id", "key")
    return words(column.heading) == ("series",) and names[0] in _SHARE_CLASSES


def _encode(grid: Grid, column: Column, rows: Positions) -> Tickers:
    cells = grid.take(column.position, rows).dictionary_encode()
    # Spreadsheets keep the zeros of a code with an apostrophe or a formula: '000001, ="000001".
    names = [
        re.sub(r"""^'(\d+)$|^="(\w+)"$|^(\d+)\.0$""", r"\1\2\3", unguarded(cell))
        for cell in cells.dictionary.to_pylist()
    ]
    return _without_slips(Tickers(cells.indices.to_numpy().astype(np.intp), names))


def _without_slips(tickers: Tickers) -> Tickers:
    """A rare "aapl." among many "AAPL" is the same ticker. Two common spellings are two tickers."""
    plain = [fold(name).rstrip(".") for name in tickers.names]
    if len(set(plain)) == len(plain):
        return tickers
    counts = np.bincount(tickers.codes)
    commonest = {plain[code]: code for code in counts.argsort()}
    usual = np.array([commonest[name] for name in plain])
    merged, kept = pd.factorize(np.where(4 * counts < counts[usual], usual, np.arange(len(plain))))
    return Tickers(merged[tickers.codes], [tickers.names[code] for code in kept])


def _telling_apart(encoded: dict[Column, Tickers], slots: Positions, named: list[Column]) -> list[Column]:
    """The fewest columns that tell rows of the same date apart."""
    count = int(slots.max()) + 1
    keys: list[Column] = []
    while count < len(slots):
        stacked = len(slots) > _STACKED * count
        slots = pd.factorize(slots)[0] if keys else slots
        trials = {
            column: slots * len(tickers.names) + tickers.codes
            for column, tickers in encoded.items()
            if column not in keys
            and 1 < len(tickers.names) <= len(slots) / 2
            and (column in named or (stacked and (np.bincount(tickers.codes) > 1).sum() > 1))
        }
        counts = {column: count_distinct(trial) for column, trial in trials.items()}
        best = max(counts, key=lambda column: (counts[column], -len(encoded[column].names)), default=None)
        if best is None or counts[best] <= count * (1 if best in named and not keys else _STACKED):
            break
        keys.append(best)
        slots, count = trials[best], counts[best]
    return keys


def count_distinct(slots: Positions) -> int:
    if slots.max() > limits.MAX_CELLS:
        return len(pd.unique(slots))
    taken = np.zeros(slots.max() + 1, bool)
    taken[slots] = True
    return int(np.count_nonzero(taken))
