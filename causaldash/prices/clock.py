"""When each price was struck, and so what a target may see of the other series.

Returns that overlap in time are simultaneous, whatever their dates (Hayashi and Yoshida 2005). A source may
use only prices struck at or before the moment when the target's return began: an as-of join for each pair.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.prices.closes import AVERAGE, closing_instants, is_hour
from causaldash.prices.transforms import (
    KEEPS_FIRST_DATE,
    NEEDS_POSITIVE,
    ON_RUNNING_TOTAL,
    Transform,
    change_between,
    looks_like_returns,
)

_MOST_PLACES_KEPT = 1_000_000


@dataclass(frozen=True, eq=False)
class Quotes:
    """Every price before the join and the sampling. A *place* is a position along their dates."""

    levels: Floats
    """(series, places): the price in force, which is a running total for data given as returns."""
    transforms: tuple[Transform, ...]
    """What turns each series' levels into its returns."""
    struck: Ints
    """(series, places): where the price in force was struck, or where its averaging began."""
    instants: dict[str, Ints]
    """For each closing hour, its instant at each place."""
    bounds: Ints
    """(series, rows + 1): the places between which each return runs."""
    usable: Ints | None = None
    """(target, series, rows + 1): ``bounds`` as each target may use them, if worked out beforehand."""


def _quotes_of(
    table: pd.DataFrame, transforms: Sequence[Transform], closes: Sequence[str | None], bounds: Ints
) -> Quotes:
    """From values (dates × series, NaN where there is none), and ``bounds`` as rows of that ``table``.

    Place 0 stands before the first date, for a first return to start from; in ``bounds`` it is row -1.
    """
    values, transforms = np.insert(table.to_numpy(dtype=float).T, 0, np.nan, axis=1), list(transforms)
    for series, transform in enumerate(transforms):
        if transform in ON_RUNNING_TOTAL and looks_like_returns(values[series]):
            values[series, 0] = 0
            values[series], transforms[series] = (
                pd.Series(values[series]).cumsum(),
                ON_RUNNING_TOTAL[transform],
            )
    levels = np.ascontiguousarray(pd.DataFrame(values.T).ffill().bfill().to_numpy().T)
    quoted, places = ~np.isnan(values), np.arange(values.shape[1])
    # A repeated price is a holiday's, or a stale quote: it was struck when it last moved.
    moved = np.diff(levels, prepend=np.nan) != 0
    moved[np.arange(len(levels)), quoted.argmax(axis=1)] = True
    struck = np.maximum.accumulate(np.where(moved, places, 0), axis=1)
    for series in np.flatnonzero([close == AVERAGE for close in closes]).tolist():
        last_quoted = np.maximum.accumulate(np.where(quoted[series], places, 0))
        struck[series] = last_quoted[np.maximum(struck[series] - 1, 0)]
    return Quotes(levels, tuple(transforms), struck, _instants(table.index, closes), bounds + 1)


def _instants(dates: pd.Index, closes: Sequence[str | None]) -> dict[str, Ints]:
    hours = {close for close in closes if close and is_hour(close)}
    if not isinstance(dates, pd.DatetimeIndex):
        # Numbered rows are days, with the zones as they stand in January.
        day, seconds = pd.DatetimeIndex(["2025-01-15"]), np.arange(len(dates) + 1) * 86_400
        return {close: closing_instants(day, close) + seconds for close in hours}
    if not dates.is_normalized:  # Time stamps are in order already.
        return {}
    days = dates.insert(0, dates[0] - pd.Timedelta(days=1))
    return {close: closing_instants(pd.DatetimeIndex(days), close) for close in hours}


@dataclass(frozen=True, eq=False)
class Clock:
    """Series go by their position among the columns of the returns. Matrices are (source, target)."""

    closes: dict[str, str | None]
    """Each series' closing time, or None if it is unknown."""
    returns: Floats
    """(series, time)."""
    shifts: Ints
    quotes: Quotes | None = None
    """None if no time is known."""
    rows: Ints | None = None
    """Which rows of the quotes' returns are left, if some were dropped."""

    @cached_property
    def averaged(self) -> Flags:
        """For each series: whether its values are averages over their periods."""
        return np.array([close == AVERAGE for close in self.closes.values()])

    @cached_property
    def known(self) -> Flags:
        """Whether the pair's prices can be put in order. An hour against "together" cannot."""
        given = np.array([close is not None for close in self.closes.values()])
        hour = np.array([is_hour(close) for close in self.closes.values()])
        alike = (hour[:, None] == hour) | self.averaged[:, None] | self.averaged
        return given[:, None] & given & alike

    @cached_property
    def alters(self) -> Flags:
        """Whether ``seen_by(target)[source]`` differs from the source's returns."""
        targets = range(len(self.returns))
        return np.column_stack([(self.seen_by(target) != self.returns).any(axis=1) for target in targets])

    @cached_property
    def offset(self) -> Ints:
        """The usual number of whole rows that the rule holds the source back, holidays aside.

        For an unknown pair, the extra rows at which shifts make same-day moves appear; ``seen_by`` does not
        apply those.
        """
        offset = np.maximum(self.shifts - self.shifts[:, None], 0)
        if (quotes := self.quotes) is None:
            return offset
        rows = np.arange(quotes.bounds.shape[1])
        for target, own in enumerate(quotes.bounds):
            began = quotes.struck[target, own] if self.averaged[target] else own
            usable = self._usable(quotes, target, began)
            for source in np.flatnonzero(self.known[:, target]):
                offset[source, target] = np.median(rows - self._nearest_bounds[source, usable[source]])
        return offset

    def seen_by(self, target: int) -> Floats:
        """The returns (series, time) of which ``target`` may use every lag from 1 up.

        Each other series runs between its last prices struck at or before the target's. The target itself,
        unknown pairs, and whatever the rule leaves alone are as in ``returns``, to the bit. Read only.
        """
        if (quotes := self.quotes) is None:
            return self.returns
        usable = self._usable_bounds(quotes, target)
        seen, rows = self.returns, slice(None) if self.rows is None else self.rows
        for source in np.flatnonzero((usable != quotes.bounds).any(axis=1)):
            levels = quotes.levels[source].take(usable[source])
            other = levels != quotes.levels[source].take(quotes.bounds[source])
            if (altered := (other[:-1] | other[1:])[rows]).any():
                seen = seen.copy() if seen is self.returns else seen
                changes = change_between(levels[:-1], levels[1:], quotes.transforms[source])
                np.putmask(seen[source], altered, changes[rows])
        return seen

    def between(self, first: int, stop: int) -> Self:
        """The clock of ``returns[:, first:stop]``."""
        returns, quotes, rows = self.returns[:, first:stop], self.quotes, self.rows
        if rows is not None:
            rows = rows[first:stop]
            first, stop, rows = rows[0], rows[-1] + 1, rows - rows[0]
        if quotes:
            usable = None if quotes.usable is None else quotes.usable[..., first : stop + 1]
            quotes = replace(quotes, bounds=quotes.bounds[:, first : stop + 1], usable=usable)
        return replace(self, returns=returns, quotes=quotes, rows=rows)

    def for_surrogates(self) -> Self:
        """With the joins that all surrogates share worked out, unless they would take much memory."""
        count = len(self.returns)
        if (quotes := self.quotes) is None or count * quotes.bounds.size > _MOST_PLACES_KEPT:
            return self
        usable = np.array([self._usable_bounds(quotes, target) for target in range(count)])
        return replace(self, quotes=replace(quotes, usable=usable))

    def of_surrogate(self, returns: Floats) -> Self:
        """The same strike times for made-up ``returns``, which have no prices between their rows."""
        if (quotes := self.quotes) is None:
            return replace(self, returns=returns)
        transforms: tuple[Transform, ...] = tuple(
            "none" if transform in KEEPS_FIRST_DATE else "difference" for transform in quotes.transforms
        )
        at_bounds, levels = np.zeros(quotes.bounds.shape), np.empty(quotes.levels.shape)
        at_bounds[:, 1:][:, slice(None) if self.rows is None else self.rows] = returns
        for series, values in enumerate(at_bounds):
            if transforms[series] == "none":
                values[0] = returns[series, 0]
            else:
                values = values.cumsum()
            levels[series] = values.take(self._nearest_bounds[series])
        quotes = replace(quotes, levels=levels, transforms=transforms)
        return replace(self, returns=returns, quotes=quotes)

    @cached_property
    def _nearest_bounds(self) -> Ints:
        """(series, places): which of its bounds each place is nearest to."""
        assert self.quotes
        places, numbers = np.arange(self.quotes.levels.shape[1]), np.arange(self.quotes.bounds.shape[1])
        nearest = [np.interp(places, bounds, numbers) for bounds in self.quotes.bounds]
        return np.floor(np.add(nearest, 0.5)).astype(np.int64)

    def on_rows(self, kept: Flags) -> Self:
        """The clock of ``returns[kept]``, for a mask over their rows."""
        rows = np.flatnonzero(kept) if self.rows is None else self.rows[kept]
        return replace(self, returns=np.ascontiguousarray(self.returns[:, kept]), rows=rows)

    def _usable_bounds(self, quotes: Quotes, target: int) -> Ints:
        if quotes.usable is not None:
            return quotes.usable[target]
        return self._usable(quotes, target, quotes.struck[target, quotes.bounds[target]])

    def _usable(self, quotes: Quotes, target: int, began: Ints) -> Ints:
        """(series, rows + 1): each series' last place at or before the target's places ``began``."""
        closes = list(self.closes.values())
        own = quotes.instants.get(closes[target] or "")
        places = np.arange(quotes.levels.shape[1], dtype=float)
        # Rounded down, this is searchsorted, and several times as fast for moments that are in order.
        as_of = {
            close: np.interp(own[began], instants, places).astype(np.int64)
            for close, instants in quotes.instants.items()
            if own is not None and close != closes[target]
        }
        usable = quotes.bounds.copy()
        for source in np.flatnonzero(self.known[:, target]):
            if source != target:
                np.minimum(usable[source], as_of.get(closes[source] or "", began), out=usable[source])
        return usable


def clock_of(
    quoted: pd.DataFrame,
    rows: pd.DataFrame,
    returns: pd.DataFrame,
    transforms: list[Transform],
    closes: dict[str, str | None],
    shifts: dict[str, int],
) -> Clock:
    """For ``returns`` that were taken between each series' own ``rows`` (row numbers) of ``quoted``."""
    quotes = None
    if any(closes.values()) and len(returns):
        bounds = rows.to_numpy(dtype=np.int64).T
        if len(returns) == len(rows):
            bounds = np.insert(bounds, 0, bounds[:, 0] - 1, axis=1)
        usable = quoted.mask((quoted <= 0) & np.isin(transforms, NEEDS_POSITIVE))
        quotes = _quotes_of(usable, transforms, list(closes.values()), bounds)
    moved = np.array([shifts.get(name, 0) for name in closes])
    return Clock(closes, np.ascontiguousarray(returns.to_numpy().T), moved, quotes)
