"""What one cell may mean as a day, month or quarter. A period stands for its first day."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

from causaldash.prices.reading.cells.calendars import (
    Day,
    full_year,
    without_era,
)
from causaldash.prices.reading.cells.months import SHORTEST_NAME, is_weekday, month_number
from causaldash.prices.reading.cells.vocabulary import fold
from causaldash.prices.reading.options import DateOrder

# Year, month and day, by the order that gives them. The key is None if the spelling allows only one reading.
Readings = dict[DateOrder | None, Day]

# Separates the day from the time of day. Python and Arrow both use it.
DAY_AND_CLOCK = r"^(?P<day>.*?)(?:[ T,_]+(?P<clock>\d\d?:\d\d.*|\d{6}Z?))?$"
_FILLERS = set(fold("de del of st nd rd th er г р r m d gada 年 月 日 년 월 일").split())
YEAR_SIGN = re.compile(fold("年|년"))
_TRIPLE = re.compile(r"(\d{1,4}) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d{1,4})\.?|(\d{4})(\d\d)(\d\d)")
_YEAR_MONTH = re.compile(
    r"(?P<year>\d{4}|1[0-2]\d) ?[-/:m]m?(?P<month>\d\d?)|(?P<month2>\d\d?)[-/](?P<year2>\d{4})"
)
_QUARTER = re.compile(r"(\d{4})[-/: ]?[qtk]([1-4])|[qtk]([1-4])[-/ ]?(\d{4})|([1-4])q ?(\d{4})")
_BRACKETED_WEEKDAY = re.compile(r" ?\([^\W\d]{1,3}\)$")
_RANGE = re.compile(r"(\d{4}-\d\d-\d\d)(?:/| - | to )\d{4}-\d\d-\d\d")
_WEEK = re.compile(r"(\d{4})-?w(\d\d)")
_YEAR = re.compile(r"(?:yr?|fy) ?(\d{4})|(\d{4}|1[01]\d)(?: \[yr\d{4}\]| ?年度?)")


def looks_like_date(cell: str) -> bool:
    """Whether a cell that is not a number is spelled like a date, be it one that does not exist."""
    parts = re.match(DAY_AND_CLOCK, cell) if len(cell) < 80 else None
    return bool(parts and readings(parts["day"]))


def is_mostly_digits(cell: str) -> bool:
    """Whether a cell that is not a date was probably meant as one."""
    return sum(map(str.isdigit, cell)) >= max(4, len(cell) / 3)


@lru_cache(maxsize=4096)
def readings(cell: str) -> Readings:
    """What a cell may mean, in its own calendar. Empty if it is no date."""
    if len(cell) > 60 or not re.search(r"[\d元]", cell):
        return {}
    text = without_era(fold(cell).strip("'\"=\u200e\u200f ").replace("–", "-"))
    text = _BRACKETED_WEEKDAY.sub("", text)
    if match := _RANGE.fullmatch(text):
        text = match[1]
    if match := _TRIPLE.fullmatch(text):
        return _three_numbers(*filter(None, match.groups()))
    if match := _YEAR_MONTH.fullmatch(text):
        return {None: (int(match["year"] or match["year2"]), int(match["month"] or match["month2"]), 1)}
    if match := _QUARTER.fullmatch(text):
        quarter, year = sorted(map(int, filter(None, match.groups())))
        return {None: (year, 3 * quarter - 2, 1)}
    if match := _YEAR.fullmatch(text):
        return {None: (int(match[1] or match[2]), 1, 1)}
    if match := _WEEK.fullmatch(text):
        with suppress(ValueError):
            return {None: date.fromisocalendar(int(match[1]), int(match[2]), 1).timetuple()[:3]}
    return _with_words(text)


def _three_numbers(first: str, middle: str, last: str) -> Readings:
    if (len(first) == 4 or re.fullmatch(r"[01]\d\d", first)) and len(last) <= 2:
        return {None: (int(first), int(middle), int(last))}
    found: Readings = {}
    if len(first) <= 2 and len(last) in (2, 4):
        found["day-first"] = (_year(last), int(middle), int(first))
        found["month-first"] = (_year(last), int(first), int(middle))
    if len(first) == 2 and len(last) <= 2:
        found["year-first"] = (_year(first), int(middle), int(last))
    return found


def _with_words(text: str) -> Readings:
    numbers, words = re.findall(r"\d+", text), re.findall(r"[^\W\d_]+", text)
    names = [word for word in words if word not in _FILLERS]
    if not words or len(names) > 2 or not 1 <= len(numbers) <= 3:
        return {}
    if len(numbers) == 3:
        if not all(map(is_weekday, names)):
            return {}
        found = _three_numbers(*numbers)
        if None in found or not YEAR_SIGN.search(text):
            return found
        return {None: found["year-first"]} if "year-first" in found else {}
    if not names:  # 2024年1月
        is_month = len(numbers) == 2 and len(numbers[0]) in (3, 4)
        return {None: (int(numbers[0]), int(numbers[1]), 1)} if is_month else {}
    # "mar" is both a month and a Tuesday, and the weekday comes first.
    month = len(names[-1]) >= SHORTEST_NAME and month_number(names[-1])
    if not month or not all(map(is_weekday, names[:-1])):
        return {}
    *day, year = numbers[::-1] if len(numbers[0]) == 4 else numbers
    # A spreadsheet takes "Jan-05" for a day, and writes it back as "5-Jan".
    if len(year) not in (2, 4) and (day or not re.match(r"\d-", text)):
        return {}
    return {None: (_year(year), month, int(day[0]) if day else 1)}


def _year(digits: str) -> int:
    return int(digits) if len(digits) == 4 else full_year(int(digits))
