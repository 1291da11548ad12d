"""Dates that are written as numbers: 20240131, 2024.01, counts of days and Unix time."""

import re
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray

from causaldash.prices.reading.cells.calendars import Fit, Stamps, fit, from_parts
from causaldash.prices.reading.cells.numbers import Values, rough_numbers

Count = Literal[
    "years", "YYYY.MM", "YYYYMM", "YYYYMMDD", "YYYYMMDDhhmm", "YYYYMMDDhhmmss", "Excel days", "Unix time",
    "Stata days", "days since 1970", "run together",
]  # fmt: skip

_TRIED = get_args(Count)[:-3]
EPOCHS: dict[Count, str] = {"Excel days": "1899-12-30", "Stata days": "1960", "days since 1970": "1970"}
_MONTH_RUN_TOGETHER = r"^(1[0-2]\d|25\d\d)(0[1-9]|1[0-2])$"
# Dates that need only their marks back, as (pattern, replacement): 1130102 in Taiwan, 14021012 in Iran,
# 25670102 in Thailand, 240131 anywhere; and the months and years of the first and third.
RUN_TOGETHER = [
    (r"^(1[0-2]\d|1[34]\d\d|25\d\d)(0[1-9]|1[0-2])([0-3]\d)$", r"\1-\2-\3"),
    (_MONTH_RUN_TOGETHER, r"\1-\2"),
    (r"^(\d\d)([0-3]\d)(\d\d)$", r"\1-\2-\3"),
    (r"^(1[01]\d|25\d\d)$", r"\1年"),
]
_NO_TIME = np.datetime64("NaT", "us")
_SECOND = 1_000_000
# The rest may be typos and footers.
_NEARLY_ALL = 0.7
_IN_ORDER = 0.95
_EXCEL_1954 = 20_000


def find_count(cells: NDArray[np.object_], headed: bool = False) -> Count | None:
    """The way of counting time, if any, under which nearly all of these numbers are plausible dates.

    Only under a heading that says "Date" may they be anything so short that prices often look the same.
    """
    values = rough_numbers(cells)
    if headed and len(cells) > 12 and all(re.match(_MONTH_RUN_TOGETHER, cell) for cell in cells):
        return "run together"  # Excel's days would go on from 11312 to 11313.
    zero_led = any(re.fullmatch(r"0\d{5}", cell) for cell in cells)  # 050103 is no day of Excel's.
    for count in () if zero_led else _TRIED:
        stamps = from_count(values, count)
        # Smaller numbers than these years' are more likely prices.
        earliest = np.datetime64("1908" if count in ("Excel days", "Unix time") else "1600")
        if np.mean((stamps > earliest) & (stamps < np.datetime64("2100"))) <= _NEARLY_ALL:
            continue
        if count != "Excel days":
            return count
        # Other programs count days from other years, which moves the weekends.
        fitting = (each for each in EPOCHS if fit(from_count(values, each)) is Fit.WORKING_WEEK)
        return next(fitting, count)
    patterns = "|".join(pattern for pattern, _ in RUN_TOGETHER[: None if headed else 1])
    return (
        "run together" if np.mean([bool(re.match(patterns, cell)) for cell in cells]) > _NEARLY_ALL else None
    )


def runs_like_calendar(values: Values, count: Count, named: bool) -> bool:
    """Whether numbers step as dates do. ``named`` ones have a heading that does not speak of dates."""
    if count.startswith("YYYYMM"):  # So many digits fit a date by chance only in a few rows of months.
        return len(values) > (5 if count == "YYYYMM" else 0)
    steps = np.diff(values)
    if len(steps) < (1 if count == "years" and not named else 2) or not steps.any():
        return False
    if max(np.mean(steps >= 0), np.mean(steps <= 0)) < _IN_ORDER:
        return False
    usual = np.median(np.abs(steps))
    match count:
        case "YYYY.MM":
            return bool(np.isclose(usual, 0.01) and np.ptp(values) > 1)
        case "years":
            return bool(usual == 1)
        case "run together":
            return bool(usual in (1, 7, 100))  # A day, a week or a month.
        case _ if count in EPOCHS:
            # Prices lie in this range too. Under a name, only a day or a weekend will do as steps.
            daily = len(steps) >= 20 and np.isin(np.abs(steps), (1, 3)).mean() > 0.9
            return bool(values.min() > _EXCEL_1954 and (daily if named else usual <= 31))
    return True


def from_count(values: Values, count: Count) -> Stamps:
    """NaT where a number is no date."""
    usable = np.abs(values) < 4e18
    values = np.where(usable, values, 0)
    if count == "YYYY.MM":
        return from_count(np.round(values * 100, 6), "YYYYMM")
    if count in EPOCHS:
        usable &= (values > 60) & (values < 100_000)  # Excel's calendar is wrong until March 1900.
        seconds = np.round(np.where(usable, values, 0) * 86_400).astype("m8[s]")
        return np.where(usable, np.datetime64(EPOCHS[count], "us") + seconds, _NO_TIME)
    if count == "Unix time":
        # Seconds, or thousandths, millionths or billionths of one. Near 1970 only the largest value tells.
        size = np.abs(values) if values[usable].min(initial=np.inf) > 3e8 else np.abs(values).max(initial=0)
        per_second = 1000.0 ** np.searchsorted([1e10, 1e13, 1e16], size)
        stamps = np.round(values * (_SECOND / per_second)).astype(np.int64).astype("M8[us]")
        return np.where(usable & (size > 1e8), stamps, _NO_TIME)
    length = 4 if count == "years" else len(count)
    usable &= (values % 1 == 0) & (values >= 10 ** (length - 1)) & (values < 10**length)
    padding = int("0101000000"[length - 4 :] or 0)
    digits = np.where(usable, values, 0).astype(np.int64) * 10 ** (14 - length) + padding
    month, day, hour, minute, second = (digits // 10**place % 100 for place in (8, 6, 4, 2, 0))
    stamps = from_parts(digits // 10**10, month, day) + (hour * 3600 + minute * 60 + second).astype("m8[s]")
    return np.where(usable & (hour < 24) & (minute < 60) & (second < 60), stamps, _NO_TIME)
