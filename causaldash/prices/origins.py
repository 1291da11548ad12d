"""Where each series that was read comes from, whatever it is called."""

from collections.abc import Sequence
from functools import lru_cache

import pandas as pd

from causaldash.prices.reading import Joined, Reading
from causaldash.prices.reading.assembly import outer_join
from causaldash.prices.reading.joining import _with_parts_joined

Label = tuple[str, str]
"""A column's label, and the ticker if the rows hold several series."""


def labels(reading: Reading) -> tuple[Label, ...]:
    """One for each series. Reading another column too leaves them as they are."""
    return _labels(reading.understood.columns or (), reading.columns, reading.found_names)


@lru_cache(maxsize=64)
def _labels(read: tuple[str, ...], offered: tuple[str, ...], names: tuple[str, ...]) -> tuple[Label, ...]:
    columns = [name for name in read if name in offered]
    tickers = [name for name in read if name not in offered]
    if len(columns) == len(names):
        return tuple((column, tickers[0] if len(tickers) == 1 else "") for column in columns)
    if len(columns) == 1:
        return tuple((columns[0], name) for name in names)
    longest_first = sorted(columns, key=len, reverse=True)
    ends = (next((column for column in longest_first if name.endswith(f" {column}")), "") for name in names)
    return tuple(
        (column, name.removesuffix(column).strip()) for column, name in zip(ends, names, strict=True)
    )


def origins(readings: Sequence[Reading], joined: Joined) -> tuple[list[tuple[int, int]], pd.DataFrame]:
    """Each joined series' reading and place in it, and the table before slow series are joined by period."""
    if len(readings) == 1:
        return [(0, place) for place in range(joined.prices.shape[1])], joined.prices
    tables, places = _with_parts_joined(list(readings))[0], []
    for at, (reading, table) in enumerate(zip(readings, tables, strict=True)):
        own = reading.prices.columns.tolist()
        # A series in parts that is named after its file drops the part from its name.
        renamed = next((name for name in own if name not in table), "")
        places += [(at, own.index(name if name in own else renamed)) for name in table.columns]
    as_dated = outer_join([table for table in tables if len(table.columns)])
    as_dated = as_dated.set_axis(joined.prices.columns, axis="columns")
    as_dated.attrs = joined.prices.attrs
    return places, as_dated
