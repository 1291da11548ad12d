"""The moment of each row, from the column of dates and any columns that complete it."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causaldash.core.errors import InputError
from causaldash.prices.reading.cells import vocabulary
from causaldash.prices.reading.cells.counts import EPOCHS, RUN_TOGETHER
from causaldash.prices.reading.cells.date_parts import date_part, date_parts, spell_dates
from causaldash.prices.reading.cells.grid import Positions
from causaldash.prices.reading.cells.moments import Moments, days_or_times, parse_counted, parse_spelled
from causaldash.prices.reading.cells.numbers import is_blank
from causaldash.prices.reading.cells.zones import zone_in
from causaldash.prices.reading.layout.headings import Column, Kind
from causaldash.prices.reading.layout.outline import Outline
from causaldash.prices.reading.options import CALENDARS, ReadOptions
from causaldash.prices.reading.series.blocks import Block
from causaldash.prices.stamps import END_OF_UTC_DAY, close_of_stamps

_NUMBERED_QUARTER = r"^((?:19|20)\d\d)[-/:]?0?([1-4])$"


def read_moments(outline: Outline, block: Block, options: ReadOptions, notes: list[str]) -> Moments | None:
    """For each row from the outline's start on. None if the block has no dates."""
    if block.date is None:
        return None
    try:
        moments = _dates(outline, block.date, options, notes)
    except InputError as error:
        raise InputError(f'Column "{block.date.label}": {error.message}', error.remedies) from None
    if moments.calendar and moments.calendar != "gregorian":
        notes.append(f"Dates were converted from the {CALENDARS[moments.calendar]} calendar.")
    # A year or a day may be written only in its first row.
    dittos = is_blank(outline.cells(block.date.position))
    parts = {
        unit: outline.cells(column.position)
        for unit, terms in vocabulary.UNITS.items()
        for column in block.columns
        if unit != "year" and vocabulary.is_one_of(column.heading, terms)
    }
    if parts and _are_years(outline, block.date):
        moments = _completed(_carried_down(moments, dittos), parts)
    clock = next((column for column in block.columns if column.kind is Kind.CLOCK), None)
    if clock is None or (moments.written > moments.written.astype("M8[D]")).any():
        return moments
    times = outline.cells(clock.position)
    moments = _carried_down(moments, dittos & ~is_blank(times))
    return moments.at(_as_times(times, outline.sampled(clock.position)))


def settled(
    moments: Moments, date: Column, series: Positions, options: ReadOptions, notes: list[str]
) -> tuple[Moments, str | None]:
    """The rows' dates, or their times if a day has several; and the closing time, if daily stamps tell it."""
    # CoinGecko's daily prices are all stamped at midnight, but for a live last one, which keeps its day.
    if date.heading == "snapped_at" and (moments.written > moments.written.astype("M8[D]")).sum() <= 1:
        notes.append("A day's close is stamped at the next midnight, so dates were moved back a day.")
        days = (moments.written - np.timedelta64(1, "us")).astype("M8[D]")
        return Moments(days.astype("M8[us]")), END_OF_UTC_DAY
    zone = options.time_zone or (None if options.former_names else zone_in(date.heading))
    found = days_or_times(moments, series, zone, notes)
    times_dropped = found is not moments and found.are_days
    return found, close_of_stamps(moments.written, moments.offsets) if times_dropped else None


def _dates(outline: Outline, date: Column, options: ReadOptions, notes: list[str]) -> Moments:
    cells, count = outline.cells(date.position), outline.dates[date.position]
    respellings = _periods(outline, date, notes) or (RUN_TOGETHER if count == "run together" else [])
    if count and not respellings:
        if count in (*EPOCHS, "Unix time"):
            notes.append(f'The numbers in "{date.label}" were read as {count}.')
        return parse_counted(cells, count)
    for pattern, replacement in respellings:
        cells = pc.replace_substring_regex(cells, pattern, replacement)
    headings = "" if options.former_names else "".join(outline.grid.sample.cells[: outline.start].ravel())
    return parse_spelled(cells, options.date_order, options.calendar, headings)


def _periods(outline: Outline, date: Column, notes: list[str]) -> list[tuple[str, str]]:
    """How to respell periods that one at a time look like months: 2005-1 to 2005-4, or 2001-02 to 2011-12."""
    cells = {cell for cell in outline.sampled(date.position) if cell[0].isdigit()}
    numbered = len(cells) > 4 and all(re.match(_NUMBERED_QUARTER, cell) for cell in cells)
    if numbered and len({cell[-1] for cell in cells}) == 4:
        notes.append(f'The periods in "{date.label}" count from 1 to 4, and were read as quarters.')
        return [(_NUMBERED_QUARTER, r"\1-Q\2")]
    if len(cells) > 2 and all(date_part(cell, "crop year") for cell in cells):
        notes.append(f'Each period in "{date.label}" spans two years, and is dated by the first.')
        return [(r"^(\d{4}) ?[-/–] ?\d+$", r"FY\1")]
    return []


def _are_years(outline: Outline, date: Column) -> bool:
    first = outline.sampled(date.position)[0]
    return bool(date_part(first, "year") or date_part(first, "short year"))


def _carried_down(moments: Moments, rows: np.ndarray) -> Moments:
    return replace(moments, written=np.where(rows, pd.Series(moments.written).ffill(), moments.written))


def _completed(years: Moments, parts: dict[str, pa.Array]) -> Moments:
    """Years with the month, day and so on from other columns."""
    numbers = pd.DataFrame({unit: date_parts(cells, unit) for unit, cells in parts.items()})
    if "month" in parts and not parts["month"][0].as_py().isdigit():  # "Period" may be Q1, or I to IV.
        quarters = date_parts(parts["month"], "quarter")
        numbers = quarters.to_frame("quarter") if quarters.count() >= numbers["month"].count() else numbers
    # Beside a month, a quarter or a week says nothing new.
    numbers = numbers.drop(columns=["quarter", "week"] if "month" in numbers else [], errors="ignore")
    numbers["year"] = pd.DatetimeIndex(years.written).year
    spelled = pa.array(spell_dates(numbers.fillna(0).astype(int)).to_numpy(object), pa.string())
    return replace(parse_spelled(spelled, None, "gregorian", ""), calendar=years.calendar)


def _as_times(cells: pa.Array, sampled: list[str]) -> pa.Array:
    """Times that are stored as numbers have lost their leading zeros (93000), or are hours alone."""
    if not sampled[0].isdigit():
        return cells
    longest = max(map(len, sampled))
    if longest > 2:
        return pc.utf8_lpad(cells, 6 if longest > 4 else 4, "0")
    if "24" in sampled and "0" not in sampled:  # Hour 1 of 24 starts at midnight.
        hours = (date_parts(cells, "time") // 60 - 1).astype("Int64").astype("string")
        cells = pa.array(hours.fillna("none").to_numpy(object), pa.string())
    return pc.binary_join_element_wise(cells, "00", ":")
