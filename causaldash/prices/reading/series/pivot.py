"""Rows in the file's order to one row per date and one column per series."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import counted
from causaldash.prices.reading import limits
from causaldash.prices.reading.cells.grid import Positions
from causaldash.prices.reading.cells.moments import Moments
from causaldash.prices.reading.cells.numbers import Values
from causaldash.prices.reading.cells.zones import clocks_going_back
from causaldash.prices.reading.series.tickers import Tickers, count_distinct
from causaldash.prices.tables import spell_date


class Pivot:
    """Where each row of a block goes. ``place`` says where a row is in the file."""

    def __init__(self, moments: Moments | None, tickers: Tickers, place: Callable[[int], str]) -> None:
        self._width = len(tickers.names)
        self._place = place
        self.index: pd.Index
        if moments is None:
            rows = pd.Series(tickers.codes).groupby(tickers.codes).cumcount().to_numpy().astype(np.intp)
            self.index = pd.RangeIndex(rows.max() + 1)
        else:
            rows, stamps = moments.ranked
            self.index = pd.DatetimeIndex(stamps, name="date")
        limits.check_cells(len(self.index), self._width)
        self._slots = rows if self._width == 1 else rows * self._width + tickers.codes
        self._in_place = (
            len(rows) == len(self.index) * self._width and (self._slots[1:] > self._slots[:-1]).all()
        )
        repeats = not self._in_place and count_distinct(self._slots) < len(rows)
        self._shared = np.flatnonzero(pd.Index(self._slots).duplicated(keep=False) if repeats else [])

    def spread(
        self, values: Values, names: list[str], keep: Literal["first", "last"] | None, notes: list[str]
    ) -> Values:
        """One column of the file as (series, dates)."""
        if self._in_place:
            return values.reshape(-1, self._width).T
        table = np.full(len(self.index) * self._width, np.nan)
        table[self._slots] = values
        if len(self._shared):
            rows = self._shared[~np.isnan(values[self._shared])]
            groups = pd.Series(values[rows]).groupby(self._slots[rows])
            conflicts = rows[values[rows] != groups.transform("first").to_numpy()]
            if len(conflicts) and keep is None:
                raise self._conflict(values, names, rows, conflicts)
            kept = groups.last() if keep == "last" else groups.first()
            table[kept.index] = kept
            repeats = self._shared[pd.Index(self._slots[self._shared]).duplicated()]
            notes.append(
                f"Where a date has different prices, the {keep} was kept."
                if len(conflicts)
                else f"Dropped {counted(len(repeats), 'repeat')} of a date, from {self._place(repeats[0])}."
            )
        return table.reshape(-1, self._width).T

    def _conflict(self, values: Values, names: list[str], rows: Positions, conflicts: Positions) -> Exception:
        slot = self._slots[conflicts[0]]
        same = rows[self._slots[rows] == slot]
        prices = ", ".join(f"{values[row]:.15g} on {self._place(row)}" for row in (same[0], conflicts[0]))
        times = "twice" if len(same) == 2 else f"{len(same):,} times"
        others = len(np.unique(self._slots[conflicts])) - 1
        moment = self.index[slot // self._width]
        if isinstance(moment, pd.Timestamp) and len(same) == 2 and (zones := clocks_going_back(moment)):
            return InputError(
                f"{spell_date(moment)} appears twice ({prices}), as it does when the clocks go back. "
                "Say which time zone the times are in.",
                zones,
            )
        return InputError(
            f"{spell_date(moment)} appears {times} with different prices for "
            f'"{names[slot % self._width]}" ({prices})'
            + (f", and so do {counted(others, 'other date')}" if others else "")
            + ". Say which to keep.",
            [
                Remedy("Keep the first", {"duplicates": "first"}),
                Remedy("Keep the last", {"duplicates": "last"}),
            ],
        )
