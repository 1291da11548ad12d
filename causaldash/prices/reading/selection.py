"""Which columns are the prices: the adjusted close of each instrument, else its close."""

from collections import defaultdict
from itertools import permutations

import numpy as np
import pandas as pd

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.headings import Column, Kind
from causaldash.prices.reading.numbers import Values, rough_numbers
from causaldash.prices.reading.options import quoted
from causaldash.prices.reading.outline import Outline
from causaldash.prices.reading.vocabulary import Role, split_field, ticker_rank, words

# From one row to the next a volume changes by a tenth or more, and by several times as much as a price.
_VOLUME_MOVE = 0.1
_TIMES_THE_PRICES = 5
_ROWS_COMPARED = 60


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
    close = _close_of_bars(outline, numeric, newest_first)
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


def volumes_among(outline: Outline, chosen: list[Column]) -> list[Column]:
    """Columns that are volumes by their values: large counts that leap about beside a calm price."""
    sample = outline.grid.sample
    rows = slice(outline.start, min(sample.head, outline.start + _ROWS_COMPARED))
    dates = sample.cells[rows, min(outline.dates, default=0)]
    if len(chosen) < 2 or len(set(dates)) < max(8, len(dates) / 2 + 1):  # In a long table, prices leap too.
        return []
    values = pd.DataFrame(rough_numbers(sample.cells[rows, [column.position for column in chosen]]))
    moves = pd.DataFrame(np.log(values.where(values > 0))).diff().abs().median()
    large = values.median() >= np.where((values % 1 > 0).any(), 10_000, 100)
    leaping = moves > max(_VOLUME_MOVE, _TIMES_THE_PRICES * moves[moves > 0].min())
    found = large & leaping & ~(values < 0).any()
    volumes = [
        column for column, is_one in zip(chosen, found, strict=True) if is_one and not _is_price(column)
    ]
    return volumes if (moves.between(0, _VOLUME_MOVE) & ~found).any() else []


def price_rows(names: list[str]) -> list[str]:
    """Where a long table stacks fields ("X open", "X close"), the names of its prices. Otherwise none."""
    fields = {name: split_field(name) for name in names}
    roles = {role for role, _ in fields.values()}
    if None in roles or len(roles) < 2:
        return []
    best: dict[str, str] = {}
    for name in sorted(names, key=lambda name: fields[name][0] or 0):
        best.setdefault(fields[name][1], name)
    return list(best.values())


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


def _close_of_bars(outline: Outline, numeric: list[Column], newest_first: bool) -> Column | None:
    """The close among an open, high, low and close whose headings are missing or in an unknown language."""
    if not 4 <= len(numeric) <= 12 or sum(map(_is_price, numeric)) > 1:
        return None
    sample = outline.grid.sample
    cells = sample.cells[outline.start : sample.head, [column.position for column in numeric]]
    values = rough_numbers(cells[:: -1 if newest_first else 1])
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
    if len(four) < 8:
        return None
    for high, low, opening, close in permutations(range(4)):
        enclosed = (four[:, high] == four.max(axis=1)) & (four[:, low] == four.min(axis=1))
        body = four[:, close] - four[:, opening]
        overnight = np.abs(four[1:, opening] - four[:-1, close]).mean()
        reverse = np.abs(four[1:, close] - four[:-1, opening]).mean()
        if (
            enclosed.mean() > 0.95
            and min(np.mean(body > 0), np.mean(body < 0)) > 0.1
            and overnight < 0.7 * reverse
        ):
            return close
    return None
