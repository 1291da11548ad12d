"""Which columns are the prices: the adjusted close of each instrument, else its close."""

from collections import defaultdict
from itertools import permutations

import numpy as np
import pyarrow.compute as pc

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.headings import Column, Kind
from causaldash.prices.reading.numbers import Values, rough_numbers
from causaldash.prices.reading.options import quoted
from causaldash.prices.reading.outline import Outline
from causaldash.prices.reading.vocabulary import Role, split_field, ticker_rank, words

# From one row to the next a volume changes by a tenth or more, and by several times as much as a price.
_VOLUME_MOVE = 0.1
_TIMES_THE_PRICES = 5
_FEWEST_ROWS, _ROWS_COMPARED = 8, 60


def candidates(columns: list[Column]) -> list[Column]:
    """Columns that could be read as series. A close is one even if it holds only text."""
    return [
        column
        for column in columns
        if column.kind in (Kind.NUMBER, Kind.EMPTY)
        or (column.kind is Kind.TEXT and _is_price(column) and not column.instrument)
    ]


def choose_prices(
    outline: Outline, columns: list[Column], newest_first: bool, former: bool
) -> dict[Column, str]:
    """The price columns, each with the name of its instrument, or "" if the headings give none."""
    usable = candidates(columns)
    numeric = [column for column in usable if column.kind is Kind.NUMBER]
    close = _close_of_bars(outline, columns, numeric, newest_first, former)
    if not any(_is_price(column) and not column.instrument for column in usable):
        if close is not None:
            return {close: close.instrument if close.role is not None else ""}
        _check_close_exists(numeric)
    instruments = defaultdict(list)
    for column in usable:
        instruments[column.instrument if column.role is not None else column.label].append(column)
    unnamed = instruments.get("", [])
    if any(map(_is_price, unnamed)):
        # Beside a close with its open or its ticker, other numbers are about the same instrument.
        tickers = any(column.kind is Kind.TEXT and ticker_rank(column.heading) for column in columns)
        if close or tickers or any(column.role is Role.OTHER for column in unnamed):
            return _best(unnamed, "")
    chosen: dict[Column, str] = {}
    beside_series = any(column.role is None for column in numeric)
    for instrument, members in instruments.items():
        # Among other series, "Real Price" and "Real Dividend" are two more, not fields of one.
        apart = not former and len(members) > 1 and all(map(_is_vague_field, members)) and beside_series
        fields = len(members) > 1 or members[0].label != members[0].heading
        if any(map(_is_price, members)) and fields and not apart:
            chosen |= _best(members, instrument)
        else:
            chosen |= {column: column.label for column in members}
    filled = [column for column in chosen if column.kind is not Kind.EMPTY] or list(chosen)
    if len(filled) == 1 and (not filled[0].heading or (_is_price(filled[0]) and not filled[0].instrument)):
        chosen[filled[0]] = ""
    return dict(sorted(chosen.items(), key=lambda item: item[0].position))


def _first_values(outline: Outline, columns: list[Column], wanted: list[Column]) -> Values:
    """The first rows of the ``wanted`` columns. In a long table, those of its first instrument."""
    sample, positions = outline.grid.sample, [column.position for column in wanted]
    top = sample.cells[outline.start : sample.head][:_ROWS_COMPARED]
    if not outline.dates or 2 * len(set(top[:, min(outline.dates)])) > len(top):
        return rough_numbers(top[:, positions])
    same = np.ones(len(outline.cells(0)), bool)
    for column in columns:
        if column.kind is Kind.TEXT:
            cells = outline.cells(column.position)
            same &= pc.equal(cells, cells[0]).to_numpy(zero_copy_only=False)
    rows = np.flatnonzero(same)[:_ROWS_COMPARED]
    dates, *cells = (outline.cells(at).take(rows).to_pylist() for at in (min(outline.dates), *positions))
    # Where the dates still repeat, the rows are of several instruments, whose prices leap too.
    usable = 2 * len(set(dates)) > len(dates) or any(column.kind is Kind.CLOCK for column in columns)
    return rough_numbers(np.array(cells, object).T[: None if usable else 0])


def volumes_among(outline: Outline, columns: list[Column], chosen: list[Column]) -> list[Column]:
    """Columns that are volumes by their values: large counts that leap about beside a calm price."""
    values = _first_values(outline, columns, chosen) if len(chosen) > 1 else np.zeros((0, 0))
    if len(values) < _FEWEST_ROWS:
        return []
    moves = _medians(np.abs(np.diff(np.log(np.where(values > 0, values, np.nan)), axis=0)))
    # A count is whole. With decimals it takes the size of a turnover.
    large = _medians(values) >= np.where((values % 1 > 0).any(axis=0), 10_000, 100)
    calmest = moves[moves > 0].min(initial=np.inf)
    found = large & (moves > max(_VOLUME_MOVE, _TIMES_THE_PRICES * calmest)) & ~(values < 0).any(axis=0)
    if calmest > _VOLUME_MOVE:
        return []
    return [column for column, is_one in zip(chosen, found, strict=True) if is_one and not _is_price(column)]


def _medians(values: Values) -> Values:
    """Of each column, without its blanks."""
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    return np.sort(values, axis=0)[counts // 2, np.arange(len(counts))]


def price_rows(names: list[str]) -> list[str]:
    """Where a long table stacks fields ("X open", "X close"), the names of its prices. Otherwise none."""
    fields = {name: split_field(name) for name in names}
    roles = {role for role, _ in fields.values()}
    if None in roles or len(roles) < 2:
        return []
    best: dict[str, str] = {}
    for name in sorted(names, key=lambda name: fields[name][0] or 0):
        best.setdefault(fields[name][1], name)
    # Beside a plain "price", a "market cap" is about the same instrument.
    return [best[""]] if "" in best and fields[best[""]][0] is not Role.OTHER else list(best.values())


def _is_price(column: Column) -> bool:
    return column.role is not None and column.role is not Role.OTHER


def _is_vague_field(column: Column) -> bool:
    return column.role is Role.PRICE or "dividend" in words(column.heading)


def _best(members: list[Column], instrument: str) -> dict[Column, str]:
    """The most wanted kind of price that is filled in. "Close (A)" and "Close (B)" are both kept."""

    def field(column: Column) -> list[str]:
        return [word for word in words(column.heading) if not word[0].isdigit()]

    prices = list(filter(_is_price, members))
    best = min(prices, key=lambda column: (column.kind is Kind.EMPTY, column.role))
    equals = [c for c in prices if (c.role, c.kind, field(c)) == (best.role, best.kind, field(best))]
    return {column: column.label if len(equals) > 1 else instrument for column in equals}


def _check_close_exists(numeric: list[Column]) -> None:
    fields = [column for column in numeric if column.role is Role.OTHER and not column.instrument]
    if len(fields) >= 3 and 2 * len(fields) > len(numeric):
        likely = sorted(numeric, key=lambda column: column in fields)
        raise InputError(
            f"None of the columns {quoted([column.label for column in numeric], 8)} is a closing price. "
            "Choose the column to read.",
            [Remedy(f'Read "{column.label}"', {"columns": (column.label,)}) for column in likely[:6]],
        )


def _close_of_bars(
    outline: Outline, columns: list[Column], numeric: list[Column], newest_first: bool, former: bool
) -> Column | None:
    """The close among an open, high, low and close whose headings are missing or in an unknown language."""
    if not 4 <= len(numeric) <= 12 or sum(map(_is_price, numeric)) > 1:
        return None
    values = _first_values(outline, [] if former else columns, numeric)[:: -1 if newest_first else 1]
    found = []
    for first in range(len(numeric) - 3):
        four = values[:, first : first + 4]
        close = _find_close(four[~np.isnan(four).any(axis=1)])
        if close is not None:
            found.append(first + close)
    # Two sets of bars that do not overlap are two instruments.
    return numeric[found[0]] if found and found[-1] - found[0] < 4 else None


def _find_close(four: Values) -> int | None:
    """High and low enclose the other two, which cross, and of which the open follows the last close."""
    if len(four) < _FEWEST_ROWS:
        return None
    for high, low, opening, close in permutations(range(4)):
        enclosed = (four[:, high] == four.max(axis=1)) & (four[:, low] == four.min(axis=1))
        body = four[:, close] - four[:, opening]
        overnight = np.abs(four[1:, opening] - four[:-1, close]).mean()
        reverse = np.abs(four[1:, close] - four[:-1, opening]).mean()
        # Nearly all bars enclose, a tenth go each way, and the order of open and close shows clearly.
        if (
            enclosed.mean() > 0.95
            and min(np.mean(body > 0), np.mean(body < 0)) > 0.1
            and overnight < 0.7 * reverse
        ):
            return close
    return None
