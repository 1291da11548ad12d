"""Cells that give only part of a date, such as "Jan", "Q3" or "2012-13"."""

import re
from functools import lru_cache

import pandas as pd

from causaldash.prices.reading.calendars import without_era
from causaldash.prices.reading.dates import full_year, looks_like_date, month_number, readings
from causaldash.prices.reading.vocabulary import fold

_QUARTER = r"(?:(?:q|qtr|quarter|quartal|t|trim)\.?)"
# What one cell may say of a date. A bare number may be any of several parts.
_PARTS = {
    "year": r"((?:1[6-9]|20|25)\d\d)(?: ?[年*]| ?\(?[pre]\)?)?",
    "half": r"(?:h|s|half ?)([12])",
    "quarter": rf"{_QUARTER} ?([1-4])|([1-4])(?:st|nd|rd|th|\.)? ?{_QUARTER}?",
    "month": r"(?:m|month ?|thang ?)?(0?[1-9]|1[0-2]) ?(?:月|월)?",
    "day": r"(?:d|day ?)?(0?[1-9]|[12]\d|3[01])(?:\.|日)?",
    "hour": r"(?:h|he|hr|hour ?)?([01]?\d|2[0-4])(?:h|:00(?::00)?(?: ?- ?\d\d?:00)?)?",
}
_ROMAN = {"i": 1, "ii": 2, "iii": 3, "iv": 4}
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")


@lru_cache(maxsize=4096)
def date_part(cell: str, unit: str) -> int | None:
    """The number of the month, day and so on that a cell names."""
    text = without_era(fold(cell[:40])).removesuffix(".0")
    if unit == "date":
        return 1 if looks_like_date(cell) else None
    if unit == "week":  # Its Monday, as a count of days: "2024 Jan- 1 to Jan- 5".
        start = re.split(r" to | - ", cell)[0]
        monday = pd.to_datetime(start.replace("- ", "-"), errors="coerce") if looks_like_date(start) else None
        return monday.toordinal() if isinstance(monday, pd.Timestamp) and monday.day_of_week == 0 else None
    if unit == "short year":
        return full_year(text) if re.fullmatch(r"\d\d?", text) else None
    if unit == "crop year":  # The first of two: "2012-13".
        years = re.fullmatch(r"(\d{4}) ?[-/–] ?(\d\d|\d{4})", text)
        return int(years[1]) if years and (int(years[2]) - int(years[1])) % 100 == 1 else None
    if unit == "month of year":  # As YYYYMM.
        year, month, day = readings(cell).get(None, (0, 0, 0))
        return 100 * year + month if day == 1 and len(re.findall(r"\w+", text)) <= 2 else None
    if unit == "day of year":  # As MMDD.
        figures, named = re.findall(r"\d+", text), month_number(re.sub(r"[\d\W]", "", text))
        return 100 * named + int(figures[0]) if named and len(figures) == 1 and len(figures[0]) <= 2 else None
    if unit == "weekday":
        return next((at for at, day in enumerate(_WEEKDAYS) if re.fullmatch(f"{day}(\\w*day)?", text)), None)
    if match := re.fullmatch(_PARTS[unit], text):
        return int(next(filter(None, match.groups())))
    return month_number(text) if unit == "month" else _ROMAN.get(text) if unit == "quarter" else None
