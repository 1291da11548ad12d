"""Moves that would outweigh all others in a window: splits, changes of unit, typos, and nights."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.prices.tables import spell_date
from causaldash.prices.transforms import KEEPS_FIRST_DATE, NEEDS_POSITIVE, Transform

# The usual move is the size that four in five stay below, nearby and in the whole series. Fifteen times
# that is 19 standard deviations, which real crashes seldom reach.
_USUAL_QUANTILE = 0.8
_WILD = 15
_NEARBY = 20
_SOON = 5
_SAMPLE = 500
# Calm prices and minute bars leap by many times their usual move on ordinary news.
_SMALLEST_WILD_LOG_RETURN = 0.1
# A series with more leaps than this, such as a policy rate, moves by leaps.
_MOST_WILD, _MOST_WILD_SHARE = 4, 0.002
_ROUND_RATIOS = np.array([1.5, 2, 3, 4, 5, 6, 7, 8, 10, 15, 20, 25, 30, 40, 50, 100, 1000])
# Splits of 5 for 4 and 4 for 3 are the size of crashes. They must fit closely, and count in full.
_SMALL_SPLITS = np.array([4 / 5, 3 / 4])
_STRIKING = 8
_SHORTEST_NIGHT = np.timedelta64(3, "h")


@dataclass(frozen=True)
class Jump:
    """A wild move or a likely split of ``series`` from ``before`` to ``after``, on ``date``."""

    series: str
    date: Any
    before: float
    after: float
    ratio: float | None
    """The round factor that would explain it, such as 0.25 for a split of four for one."""
    excess: float
    """How far the move, in logs for a price, goes beyond one of the usual size. 0 if it is not wild."""


def overnight(dates: pd.Index) -> Flags:
    """For each date but the first: whether it is an intraday bar that follows a closed market."""
    if not isinstance(dates, pd.DatetimeIndex) or len(dates) < 3:
        return np.zeros(max(len(dates) - 1, 0), bool)
    gaps = np.diff(dates.to_numpy())
    bar = np.partition(gaps, len(gaps) // 4)[len(gaps) // 4]
    # Told by the gap and not by the date: in UTC, Sydney trades through midnight, and crypto never stops.
    closed = (gaps > 2 * bar) & (gaps >= _SHORTEST_NIGHT)
    return closed & (bar < np.timedelta64(12, "h"))


def find_jumps(column: pd.Series, transform: Transform) -> list[Jump]:
    """The wild values and splits that ``transform`` would give for one series, which may have blanks."""
    logs = transform in NEEDS_POSITIVE
    values, dates = column.to_numpy(float), column.index
    usable = values > 0 if logs else ~np.isnan(values)
    if not usable.all():
        values, dates = values[usable], dates[usable]
    if len(values) <= _NEARBY:
        return []
    if transform in KEEPS_FIRST_DATE:
        moves = values[1:] - np.median(values[:: len(values) // _SAMPLE + 1])
    else:
        moves = np.diff(np.log(values) if logs else values)
    floor = _SMALLEST_WILD_LOG_RETURN if logs else 0
    if max(moves.max(), -moves.min()) <= max(floor, _STRIKING * _usual(moves)):
        return []
    found, nights = [], overnight(dates)
    for alike in (np.flatnonzero(~nights), np.flatnonzero(nights)):
        for at, usual in _beyond(_STRIKING if logs else _WILD, moves, alike, floor):
            wild = abs(moves[at]) > _WILD * usual
            ratio = (
                (wild and _round_ratio(moves, at, usual)) or _small_split(moves, at, usual) if logs else None
            )
            excess = moves[at] - np.sign(moves[at]) * usual if wild else 0.0
            if wild or ratio:
                found.append(Jump(str(column.name), dates[at + 1], values[at], values[at + 1], ratio, excess))
    rare = len(found) <= max(_MOST_WILD, _MOST_WILD_SHARE * len(moves))
    return sorted((jump for jump in found if rare or jump.ratio), key=lambda jump: jump.date)


def _usual(moves: Floats) -> float:
    """A stale series would have none, so only real moves count."""
    sizes = np.abs(moves[:: len(moves) // _SAMPLE + 1])
    sizes = sizes[sizes > 0]
    rank = int(_USUAL_QUANTILE * (len(sizes) - 1))
    return float(np.partition(sizes, rank)[rank]) if len(sizes) > 4 else np.inf


def _beyond(times: int, moves: Floats, among: Ints, floor: float) -> list[tuple[int, float]]:
    """The places ``among`` some of the moves of so many ``times`` the usual one, each with that one."""
    among = among[moves[among] != 0]
    own = moves[among]
    overall = _usual(own)
    suspects = np.flatnonzero(np.abs(own) > max(floor, times * overall))
    usual = (max(overall, _usual(own[max(at - _NEARBY, 0) : at + _NEARBY + 1])) for at in suspects)
    return [
        (among[at], size) for at, size in zip(suspects, usual, strict=True) if abs(own[at]) > times * size
    ]


def _round_ratio(moves: Floats, at: int, usual: float) -> float | None:
    """The day's own move comes on top of a split."""
    misses = np.abs(abs(moves[at]) - np.log(_ROUND_RATIOS))
    ratio = _ROUND_RATIOS[misses.argmin()]
    # A split lasts. What is soon undone is a spike, unless it is by a power of ten.
    fits = misses.min() < 2.5 * usual and (_lasts(moves, at) or ratio in (10, 100, 1000))
    return float(ratio ** np.sign(moves[at])) if fits else None


def _small_split(moves: Floats, at: int, usual: float) -> float | None:
    misses = np.abs(moves[at] - np.log(_SMALL_SPLITS))
    return float(_SMALL_SPLITS[misses.argmin()]) if misses.min() < usual and _lasts(moves, at) else None


def _lasts(moves: Floats, at: int) -> bool:
    return abs(moves[max(at - _SOON, 0) : at + _SOON + 1].sum()) > abs(moves[at]) / 2


def adjusted(column: pd.Series, jumps: list[Jump]) -> pd.Series:
    """Prices with those before each jump by a round ratio put in the units of those after it."""
    factors = np.ones(len(column))
    for jump in jumps:
        factors[: column.index.searchsorted(jump.date)] *= jump.ratio or 1
    return column * factors


def tamed(column: pd.Series, jumps: list[Jump], transform: Transform) -> pd.Series:
    """Values whose ``transform`` has a move of the usual size for each jump, and is otherwise the same."""
    excess = pd.Series({jump.date: jump.excess for jump in jumps}).reindex(column.index, fill_value=0.0)
    if transform in KEEPS_FIRST_DATE:
        return column - excess
    return column / np.exp(excess.cumsum()) if transform in NEEDS_POSITIVE else column - excess.cumsum()


def describe_jump(jump: Jump) -> str:
    move = f"{jump.series} goes from {jump.before:g} to {jump.after:g} on {spell_date(jump.date)}"
    if jump.ratio is None:
        return move
    factor = max(jump.ratio, 1 / jump.ratio)
    cause = "a change of unit" if factor >= 100 else "a split that was not adjusted for"
    return f"{move}, a factor of {round(factor, 2):g}, like {cause}"
