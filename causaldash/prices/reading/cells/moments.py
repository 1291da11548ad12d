"""Whole columns to moments in time: dates spelled out or counted, times of day, and time zones."""

import re
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from causaldash.core.cached import cached_property
from causaldash.prices.reading.cells.calendars import Stamps
from causaldash.prices.reading.cells.counts import EPOCHS, Count, from_count
from causaldash.prices.reading.cells.date_orders import parse_days
from causaldash.prices.reading.cells.dates import DAY_AND_CLOCK
from causaldash.prices.reading.cells.numbers import Values, parse_numbers
from causaldash.prices.reading.cells.zones import in_utc
from causaldash.prices.reading.options import Calendar, DateOrder

Spans = NDArray[np.timedelta64]

CLOCK = (
    r"^(?P<hour>\d\d?):?(?P<minute>\d\d)(?::?(?P<second>\d\d(?:[.,]\d+)?))? ?"
    r"(?:(?P<half>[AaPp])\.? ?[Mm]\.?)? ?(?P<zone>[-–+(~A-Za-z].*)?$"
)
# Abbreviations that mean one thing only. With any other, times are taken as they are written.
_ZONE_HOURS = {"Z": 0, "UTC": 0, "GMT": 0, "EST": -5, "EDT": -4, "PDT": -7, "CET": 1, "CEST": 2, "JST": 9}
# No file has more zones than this: they are the ends of intervals, as in 07:00-07:05.
_MOST_ZONES_WEST = 8
_SECOND = 1_000_000
_DAY = 86_400 * _SECOND


@dataclass(frozen=True)
class Moments:
    """``written`` is the time on the file's clock, NaT where a cell is no date; ``offsets`` lead UTC."""

    written: Stamps
    offsets: Spans | None = None
    order: DateOrder | None = None
    calendar: Calendar | None = None

    @cached_property
    def ranked(self) -> tuple[NDArray[np.intp], Stamps]:
        """The position of each moment among the distinct ones, and those in ascending order."""
        ticks = self.written.view(np.int64)
        if (ticks[1:] > ticks[:-1]).all():
            return np.arange(len(ticks)), self.written
        positions, found = pd.factorize(ticks, size_hint=2**14)
        if not (found[1:] > found[:-1]).all():
            order = found.argsort()
            positions, found = order.argsort()[positions], found[order]
        return positions, found.view(self.written.dtype)

    @property
    def are_days(self) -> bool:
        return not (self.ranked[1].view(np.int64) % _DAY).any()

    @property
    def are_newest_first(self) -> bool:
        steps, none = np.diff(self.written[:1000]), np.timedelta64(0, "us")
        return bool((steps < none).sum() > (steps > none).sum())

    def take(self, rows: NDArray) -> "Moments":
        offsets = None if self.offsets is None else self.offsets[rows]
        return replace(self, written=self.written[rows], offsets=offsets)

    def at(self, clocks: pa.Array) -> "Moments":
        """These days, at the times of day in ``clocks``."""
        spans, offsets = _parse_clocks(clocks)
        return replace(self, written=self.written + spans, offsets=offsets)


def parse_spelled(
    cells: pa.Array, order: DateOrder | None, calendar: Calendar | None, headings: str
) -> Moments:
    # Other calendars are written like ISO 8601 too.
    if calendar in (None, "gregorian") and re.match(r"1[6-9]|20[0-3]", cells[0].as_py()):
        with suppress(pa.ArrowInvalid):
            _parse_iso(cells[:1])  # Failing on every cell is slow.
            return _parse_iso(cells)
    distinct = cells.dictionary_encode()
    parts = pc.extract_regex(distinct.dictionary, f"(?s){DAY_AND_CLOCK}")
    days = parts.field("day").dictionary_encode()
    stamps, order, calendar = parse_days(days.dictionary.to_pylist(), order, calendar, headings)
    moments = Moments(stamps[days.indices.to_numpy()], order=order, calendar=calendar)
    return moments.at(parts.field("clock")).take(distinct.indices.to_numpy())


def _parse_iso(cells: pa.Array) -> Moments:
    """The quick way, for ISO 8601 throughout. Otherwise raises ArrowInvalid."""
    zone = re.search(r":\d\d(?:\.\d+)?(Z|[-+][\d:]+)$", cells[0].as_py())
    if zone is None:
        return Moments(cells.cast(pa.timestamp("us")).to_numpy())
    universal = cells.cast(pa.timestamp("us", "UTC")).to_numpy()
    if pc.ends_with(cells, "Z").true_count == len(cells):
        return Moments(universal, np.zeros(len(cells), "m8[us]"))
    if len(pc.unique(pc.utf8_slice_codeunits(cells[:200], -6))) > _MOST_ZONES_WEST:
        raise pa.ArrowInvalid
    local = pc.binary_slice(cells.cast(pa.binary()), 0, -len(zone[1])).view(pa.string())
    written = local.cast(pa.timestamp("us")).to_numpy()
    return Moments(written, written - universal)


def parse_counted(cells: pa.Array, count: Count) -> Moments:
    values = parse_numbers(cells, ".")[0]
    if count in (*EPOCHS, "YYYY.MM"):
        values = np.where(np.isnan(values), parse_numbers(cells, ",")[0], values)
    offsets = np.zeros(len(values), "m8[us]") if count == "Unix time" else None
    return Moments(from_count(values, count), offsets)


def _parse_clocks(cells: pa.Array) -> tuple[Spans, Spans | None]:
    """Time since midnight (none for a blank, NaT for other text), and the zones' offsets if any has one."""
    distinct = cells.dictionary_encode()
    parts = pc.extract_regex(distinct.dictionary, CLOCK).flatten()
    hour, minute, second, half, zone = (part.fill_null("") for part in parts)
    hours, minutes = parse_numbers(hour, ".")[0], parse_numbers(minute, ".")[0]
    seconds = np.nan_to_num(parse_numbers(pc.replace_substring(second, ",", "."), ".")[0])
    half = pc.utf8_lower(half).to_numpy(zero_copy_only=False)
    hours = np.where(half == "", hours, hours % 12 + 12 * (half == "p"))
    total = np.where(
        (hours <= 24) & (minutes < 60) & (seconds < 61), hours * 3600 + minutes * 60 + seconds, np.nan
    )
    total[pc.equal(distinct.dictionary, "").to_numpy(zero_copy_only=False)] = 0
    rows = distinct.indices.to_numpy()
    zones = zone.dictionary_encode()
    leads = np.array([_zone_seconds(name) for name in zones.dictionary.to_pylist()], float)
    if np.isnan(leads).all() or len(set(leads[leads < 0])) > _MOST_ZONES_WEST:
        return _spans(total)[rows], None
    return _spans(total)[rows], _spans(np.nan_to_num(leads))[zones.indices.to_numpy()][rows]


def _spans(seconds: Values) -> Spans:
    return np.round(seconds * _SECOND).astype("m8[us]")


def _zone_seconds(zone: str) -> float:
    if match := re.match(r"(?:UTC|GMT)? ?([-+])(\d\d?):?(\d\d)?\b", zone):
        return int(f"{match[1]}1") * (int(match[2]) * 3600 + int(match[3] or 0) * 60)
    return 3600 * _ZONE_HOURS.get(zone.upper(), np.nan)


def days_or_times(moments: Moments, series: NDArray[np.intp], zone: str | None, notes: list[str]) -> Moments:
    """Plain dates if no series has two times on one day; otherwise times, in UTC where a zone is known."""
    if moments.are_days:
        return moments
    written = moments.written
    days = written.view(np.int64) // _DAY
    if not _is_daily(written, days, series):
        if moments.offsets is None and zone:
            notes.append(f"Times were read as those of {zone}, and are now in UTC.")
            return Moments(in_utc(written, series, zone))
        if moments.offsets is None:
            return moments
        notes.append("Times are in UTC.")
        return Moments(written - moments.offsets)
    # A working week from Sunday evening to Thursday evening is Monday to Friday on the market's own clock.
    weekdays = set(pd.DatetimeIndex(written).day_of_week.unique())
    clocks = written.view(np.int64) - days * _DAY
    universal = moments.offsets is not None and not moments.offsets.any()
    # Midnight from Sydney to Europe is 13:00 or later in UTC. On another clock, only late evening will do.
    evening = clocks.min() >= _DAY * (13 if universal else 21) / 24 and not (clocks % (1800 * _SECOND)).any()
    if moments.offsets is not None and evening and weekdays == {6, 0, 1, 2, 3}:
        notes.append("Each day is stamped on the evening before, so dates were moved to the trading day.")
        return Moments(((days + 1) * _DAY).view("M8[us]"))
    notes.append("There is one price a day, so the time of day was dropped.")
    return Moments((days * _DAY).view("M8[us]"))


def _is_daily(written: Stamps, days: NDArray[np.int64], series: NDArray[np.intp]) -> bool:
    # The first rows settle it for nearly every intraday file.
    groupings = (
        pd.Series(written[:end]).groupby([days[:end], series[:end]], sort=False) for end in (2_000, None)
    )
    return all(times.min().equals(times.max()) for times in groupings)
