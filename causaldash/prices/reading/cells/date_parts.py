"""Cells that give only part of a date, such as "Jan", "Q3" or "2012-13", to numbers that count that unit."""

import re
from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa

from causaldash.prices.reading.cells.calendars import without_era
from causaldash.prices.reading.cells.dates import looks_like_date, readings
from causaldash.prices.reading.cells.months import month_number
from causaldash.prices.reading.cells.vocabulary import fold

_LONGEST_PART = 40
_FOOTNOTE = r"(?: ?(?:年度?|\*+|[(\[]?[pre][)\]]?|[(\[]\d[)\]]| \d[/)]))?"
_ORDINAL = r"(?:st|nd|rd|th|er|[eo°.]|-и)?"
_QUARTER = fold(r"(?:q|qtr|quarter|quartal|t|trim|trimestre|k|kw|kvartal|кв|квартал|季度?|四半期|분기)\.?")
_NUMERALS = {
    numeral: number
    for numerals in ("1 2 3 4", "i ii iii iv", "一 二 三 四", "first second third fourth")
    for number, numeral in enumerate(numerals.split(), 1)
}
_NUMERAL = f"({'|'.join(_NUMERALS)})"
_NUMBERED_MONTH = fold(r"(?:m|month ?|tháng ?)?(0?[1-9]|1[0-2]) ?(?:月份?|월)?")
_ROMAN = {fold(numeral): number for number, numeral in enumerate("ⅠⅡⅢⅣⅤⅥⅦⅧⅨⅩⅪⅫ", 1)}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


def date_part(cell: str, unit: str) -> int | None:
    """The number of the month, day and so on that a cell names. A bare number may be any of several."""
    return _UNITS[unit](fold(cell[:_LONGEST_PART]).removesuffix(".0"))


def date_parts(cells: pa.Array, unit: str) -> pd.Series:
    """``date_part`` of a whole column, with NaN for None."""
    distinct = cells.dictionary_encode()
    numbers = np.array([date_part(cell, unit) for cell in distinct.dictionary.to_pylist()], float)
    return pd.Series(numbers[distinct.indices.to_numpy()])


def spell_dates(parts: pd.DataFrame) -> pd.Series:
    """Columns of whole numbers, named by their units, as text for the rest of the reader: 2024-Q3."""
    spelled = parts["year"].astype(str)
    for unit, mark in (("quarter", "-Q"), ("week", "-W"), ("month", "-"), ("day", "-")):
        if unit in parts:
            figures = parts[unit].astype(str)
            spelled += mark + (figures.str.zfill(2) if unit == "week" else figures)
    return spelled


def _figure(pattern: str, text: str) -> int | None:
    match = re.fullmatch(pattern, text)
    return int(match[1]) if match else None


def _year(text: str) -> int | None:
    return _figure(rf"(?:[fc]y ?)?((?:1[6-9]|20|25)\d\d){_FOOTNOTE}", without_era(text))


def _crop_year(text: str) -> int | None:
    """The first of two years: 2012-13."""
    years = re.fullmatch(r"(\d{4}) ?[-/–] ?(\d\d|\d{4})", text)
    return int(years[1]) if years and (int(years[2]) - int(years[1])) % 100 == 1 else None


def _quarter(text: str) -> int | None:
    if match := re.fullmatch(rf"{_QUARTER} ?0?{_NUMERAL}|第?{_NUMERAL}{_ORDINAL} ?(?:{_QUARTER})?", text):
        return _NUMERALS[match[1] or match[2]]
    months = [month_number(word) for word in re.split("[-–]", text)] if re.search("[-–]", text) else []
    return next((quarter for quarter in range(1, 5) if months == [3 * quarter - 2, 3 * quarter]), None)


def _month(text: str) -> int | None:
    return _figure(_NUMBERED_MONTH, text) or _ROMAN.get(text) or month_number(text)


def _month_of_year(text: str) -> int | None:
    """Months since the year 0. Spreadsheets store a month as its first day."""
    year, month, day = readings(text.removesuffix(" 00:00:00")).get(None, (0, 0, 0))
    return 12 * year + month - 1 if day == 1 else None


def _day_of_year(text: str) -> int | None:
    """As MMDD, from "Jan 5"."""
    figures = re.findall(r"\d+", text)
    month = len(figures) == 1 and len(figures[0]) <= 2 and month_number(re.sub(r"[\d\W]", "", text))
    return 100 * month + int(figures[0]) if month else None


def _monday(text: str) -> int | None:
    """Days since 1970 of the Monday that begins "2024 Jan- 1 to Jan- 5"."""
    start = re.split(r" to | - ", text)[0]
    day = pd.to_datetime(start.replace("- ", "-"), errors="coerce") if looks_like_date(start) else None
    return (day - pd.Timestamp(0)).days if isinstance(day, pd.Timestamp) and day.day_of_week == 0 else None


def _weekday(text: str) -> int | None:
    return next((at for at, day in enumerate(_WEEKDAYS) if re.fullmatch(rf"{day}(\w*day)?", text)), None)


def _time(text: str) -> int | None:
    """Minutes since midnight of "H7", "07:30" or the interval "07 - 08"."""
    clock = r"([01]?\d|2[0-4])(?:h|:([0-5]\d)(?::00)?)?"
    match = re.fullmatch(rf"(?:h|he|hr|hour ?)?{clock}(?: ?[-–] ?{clock})?", text)
    return 60 * int(match[1]) + int(match[2] or 0) if match else None


def _date(text: str) -> int | None:
    """1 for a whole date. Which day it is takes all the dates together to tell."""
    return 1 if looks_like_date(text) and len(re.findall(r"\d+|[a-z]{3,}", text)) > 2 else None


_UNITS: dict[str, Callable[[str], int | None]] = {
    "year": _year,
    "short year": partial(_figure, r"(1?\d?\d)年?"),
    "crop year": _crop_year,
    "half": partial(_figure, r"(?:h|s|half ?)([12])"),
    "quarter": _quarter,
    "month": _month,
    "month of year": _month_of_year,
    "week": partial(_figure, r"(?:(?:w|wk|kw|week) ?)?(0?[1-9]|[1-4]\d|5[0-3])"),
    "Monday": _monday,
    "weekday": _weekday,
    "day": partial(_figure, rf"(?:d|day ?)?(0?[1-9]|[12]\d|3[01]){_ORDINAL}日?"),
    "day of year": _day_of_year,
    "date": _date,
    "time": _time,
}
