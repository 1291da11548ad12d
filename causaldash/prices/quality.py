"""What a careful analyst would notice in a table of prices before trusting any test on it."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.lib.stride_tricks import sliding_window_view

from causaldash.core.arrays import Flags, Floats
from causaldash.core.phrases import counted, listed
from causaldash.prices.jumps import describe_jump, find_jumps
from causaldash.prices.tables import as_numbers, spell_date
from causaldash.prices.transforms import looks_like_returns

_MOST_OF_A_KIND = 8
_FEWEST_VALUES = 20

_STALE_RUN = 10
# A pegged series stays this close to its median on nine days in ten, over at least so many days.
_PEG_BAND = 0.01
_PEG_DAYS = 365
_DUPLICATE_CORRELATION = 0.999
_PAIR_CELLS = 2_000_000
_COPY_DELAYS = range(1, 6)
_COPY_ROWS = 250

# A spike is this many times the usual move of the days around it, and as good as undone the next day.
_SPIKE_SIZE = 8.0
_SPIKE_LEFT_OVER = 0.33
_SPIKE_REACH = 15


@dataclass(frozen=True)
class Observation:
    """``dates`` are the days of spikes or jumps, or the first and last day of the longest stale stretch."""

    kind: Literal["spike", "jump", "stale", "pegged", "duplicate", "copy"]
    series: tuple[str, ...]
    dates: tuple[Any, ...]
    message: str


def inspect_prices(prices: pd.DataFrame, spreads: Collection[str] = ()) -> list[Observation]:
    """Likely typos, splits, stale stretches, pegs and copies: the worst few of each kind come singly.

    ``spreads`` come near zero, where any move is by a large factor, so they have no splits.
    """
    values = as_numbers(prices)
    table = pd.DataFrame(np.where(np.isfinite(values), values, np.nan), prices.index, prices.columns.map(str))
    table = table[~table.index.duplicated()].sort_index()
    columns = [column for _, gappy in table.items() if len(column := gappy.dropna()) >= _FEWEST_VALUES]
    pegged = [found for column in columns if (found := _peg(column))]
    moving = [column for column in columns if not any(column.name in peg.series for peg in pegged)]
    spikes = _worst_first([_spikes(column, table) for column in moving])
    groups = {
        "have spikes that look like typos": spikes,
        "jump by a round factor": [
            found for column in moving if column.name not in spreads and (found := _splits(column, spikes))
        ],
        "have stale stretches": _worst_first([_stale_stretches(column) for column in moving]),
        "hardly move": pegged,
        **_repeats(table[[column.name for column in moving]]),
    }
    return [found for rest, group in groups.items() for found in _shortened(group, rest)]


def _worst_first(found: list[tuple[float, Observation] | None]) -> list[Observation]:
    return [observation for _, observation in sorted(filter(None, found), key=lambda pair: -pair[0])]


def _shortened(found: list[Observation], predicate: str) -> list[Observation]:
    if len(found) <= _MOST_OF_A_KIND:
        return found
    names = tuple(name for observation in found[_MOST_OF_A_KIND - 1 :] for name in observation.series)
    rest = Observation(
        found[0].kind, names, (), f"{len(names)} more series {predicate}: {listed(names, 10)}."
    )
    return [*found[: _MOST_OF_A_KIND - 1], rest]


def _moves(values: Floats) -> Floats:
    """Each day's move from the day before: relative where the level allows it."""
    if looks_like_returns(values):
        return values[1:]
    return np.diff(np.log(values) if values.min() > 0 else values)


def _peg(column: pd.Series) -> Observation | None:
    name, values = str(column.name), column.to_numpy()
    if values.min() == values.max():
        message = f"{name} is {values[0]:g} throughout, so it cannot be tested. Leave it out."
        return Observation("pegged", (name,), (), message)
    dates = column.index
    days = (dates.max() - dates.min()).days if isinstance(dates, pd.DatetimeIndex) else len(dates)
    low, middle, high = np.quantile(values, [0.05, 0.5, 0.95])
    if days < _PEG_DAYS or middle <= 0 or max(high - middle, middle - low) > _PEG_BAND * middle:
        return None
    message = (
        f"{name} nearly always stays within {_PEG_BAND:.0%} of {middle:.5g}, like a pegged price. "
        "Its moves say little about a market."
    )
    return Observation("pegged", (name,), (), message)


def _splits(column: pd.Series, spikes: list[Observation]) -> Observation | None:
    jumps = [] if looks_like_returns(column.to_numpy()) else find_jumps(column, "log-return")
    typos = column.index.isin(
        [date for found in spikes if column.name in found.series for date in found.dates]
    )
    explained = set(column.index[typos | np.roll(typos, 1)]) if typos.any() else set()
    jumps = [jump for jump in jumps if jump.ratio and jump.date not in explained]
    if not jumps:
        return None
    more = f" It jumps again on {listed(spell_date(jump.date) for jump in jumps[1:])}." if jumps[1:] else ""
    dates = tuple(jump.date for jump in jumps)
    return Observation("jump", (str(column.name),), dates, f"{describe_jump(jumps[0])}.{more}")


def _stale_stretches(column: pd.Series) -> tuple[float, Observation] | None:
    values = column.to_numpy()
    starts = np.flatnonzero(np.r_[True, values[1:] != values[:-1]])
    lengths = np.diff(np.r_[starts, len(values)])
    # Coarse prices repeat by chance, so a run must be longer than their usual repeats would ever give.
    usual = np.minimum(lengths, _STALE_RUN)
    repeats = 1 - len(usual) / usual.sum()
    by_chance = np.log(0.01 / len(values)) / np.log(repeats) if repeats else 0
    stale = lengths >= max(_STALE_RUN, by_chance)
    name, longest = str(column.name), lengths.argmax()
    dates = tuple(column.index[[starts[longest], starts[longest] + lengths[longest] - 1]])
    unchanged = 1 - (len(starts) - 1) / (len(values) - 1)
    if unchanged > 0.5:
        lead = f"{name} is unchanged on {unchanged:.0%} of its dates. At the longest, it stays at"
    elif stale.sum() > 1:
        lead = f"{name} has {stale.sum():,} stale stretches. In the longest, it stays at"
    elif stale.any():
        lead = f"{name} stays at"
    else:
        return None
    message = (
        f"{lead} {values[starts[longest]]:g} for {lengths[longest]:,} dates in a row, from "
        f"{spell_date(dates[0])} to {spell_date(dates[1])}. "
        "A price that is updated late seems to follow others."
    )
    return lengths[longest], Observation("stale", (name,), dates, message)


def _spikes(column: pd.Series, table: pd.DataFrame) -> tuple[float, Observation] | None:
    values = column.to_numpy()
    moves = _moves(values)
    there, back = moves[:-1], moves[1:]
    size = np.minimum(np.abs(there), np.abs(back))
    undone = np.abs(there + back) <= _SPIKE_LEFT_OVER * size
    # Only moves that stand out from the whole series are worth measuring against their neighbours.
    floor = np.median(np.abs(moves[moves != 0])) if moves.any() else np.inf
    found = np.flatnonzero(undone & (size > _SPIKE_SIZE * floor / 2))
    if not len(found):
        return None
    windows = sliding_window_view(
        np.pad(np.abs(moves), _SPIKE_REACH, constant_values=np.nan), 2 * _SPIKE_REACH + 2
    )
    around = np.delete(windows[found], [_SPIKE_REACH, _SPIKE_REACH + 1], axis=1)
    ratios = size[found] / np.maximum(np.nanmean(around, axis=1), floor / 2)
    suspects = [at for at in np.argsort(-ratios)[:20] if ratios[at] >= _SPIKE_SIZE / 2]
    returns = looks_like_returns(values)
    for at in suspects:
        compared = _against_companion(column, found[at] + 1, table, returns)
        ratios[at] = ratios[at] if compared is None else compared
    worst = sorted((at for at in suspects if ratios[at] >= _SPIKE_SIZE), key=lambda at: -ratios[at])
    if not worst:
        return None
    days = found[worst] + 1
    name, dates = str(column.name), tuple(column.index[np.sort(days)])
    before, value, after = values[days[0] - 1 : days[0] + 2]
    others = [spell_date(column.index[day]) for day in days[1:]]
    message = (
        f"{name} is {value:g} on {spell_date(column.index[days[0]])}, between {before:g} and {after:g}. "
        "Unless something happened that day, it is a typo: check the source."
    )
    if others:
        message += f" Also check {', '.join(others[:4])}{' and more' if len(others) > 4 else ''}."
    return ratios[worst[0]], Observation("spike", (name,), dates, message)


def _against_companion(column: pd.Series, day: int, table: pd.DataFrame, returns: bool) -> float | None:
    """The spike's ratio in the spread to the series that tracks this one best, if any does.

    News moves both and cancels out; a typo stands out all the more.
    """
    first = max(0, day - 1 - _SPIKE_REACH)
    near = table.loc[column.index[first : day + 2 + _SPIKE_REACH]].to_numpy()
    moves = near[1:] if returns else np.diff(np.log(np.where(near > 0, near, np.nan)), axis=0)
    own = moves[:, [list(table.columns).index(str(column.name))]]
    spike = [day - first - 1, day - first]
    spreads = np.abs(own - moves)
    usual = np.delete(spreads, spike, axis=0).mean(axis=0)
    alone = np.abs(np.delete(own, spike)).mean()
    # A copy of the series has the same typo.
    tracking = np.flatnonzero(
        (usual < 0.8 * alone) & (usual > 0.001 * alone) & np.isfinite(spreads).all(axis=0)
    )
    if not len(tracking):
        return None
    best = tracking[usual[tracking].argmin()]
    return spreads[spike, best].min() / max(usual[best], alone * 2 / 3)


def _repeats(table: pd.DataFrame) -> dict[str, list[Observation]]:
    if table.shape[1] < 2:
        return {}
    moves = np.full(table.shape, np.nan, order="F")
    for at, values in enumerate(table.to_numpy().T):
        rows = np.flatnonzero(~np.isnan(values))
        moves[rows[1:], at] = _moves(values[rows])
    return {
        "repeat others": _duplicates(table.columns, moves[:: max(1, moves.size // _PAIR_CELLS)]),
        "are late copies, or their originals": _late_copies(table.columns, moves),
    }


def _alike(first: Floats, second: Floats) -> Flags:
    """(series, series): whose moves are the same, or mirror each other, in the rows that both have."""
    has_first, has_second = ((~np.isnan(moves)).astype(float) for moves in (first, second))
    first, second = np.nan_to_num(first), np.nan_to_num(second)
    shared, first_sums, second_sums = has_first.T @ has_second, first.T @ has_second, has_first.T @ second
    with np.errstate(invalid="ignore", divide="ignore"):
        spreads = ((first**2).T @ has_second - first_sums**2 / shared) * (
            has_first.T @ second**2 - second_sums**2 / shared
        )
        correlation = (first.T @ second - first_sums * second_sums / shared) / np.sqrt(spreads)
    return (np.abs(correlation) > _DUPLICATE_CORRELATION) & (shared >= _FEWEST_VALUES - 1)


def _late_copies(names: pd.Index, moves: Floats) -> list[Observation]:
    found = []
    for delay in _COPY_DELAYS:
        # A copy's first values are filled in somehow, so they are not compared.
        rows = np.arange(2 * delay + 1, len(moves))[:: len(moves) // _COPY_ROWS + 1]
        alike = _alike(moves[rows - delay], moves[rows])
        for original, copy in np.argwhere(alike & ~alike.diagonal()):
            message = (
                f"{names[copy]} repeats {names[original]} {counted(delay, 'date')} later. It is a copy, not "
                "a follower: leave it out, or mend its dates."
            )
            found.append(Observation("copy", (names[original], names[copy]), (), message))
    return found


def _duplicates(columns: pd.Index, moves: Floats) -> list[Observation]:
    """Groups of series that move as one."""
    alike = _alike(moves, moves)
    found, seen = [], np.zeros(len(alike), bool)
    for row in alike:
        if (row & ~seen).sum() > 1:
            names = tuple(columns[row & ~seen])
            seen |= row
            message = (
                f"{', '.join(names[:-1][:10])} and {names[-1]} move as one: they are the same series, "
                "or one is fixed to the other. Keep only one of them."
            )
            found.append(Observation("duplicate", names, (), message))
    return found
