"""Spellings of a day, month or quarter to dates. A period stands for its first day."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

import numpy as np

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.calendars import (
    NO_DAY,
    Day,
    Stamps,
    calendar_of_short_years,
    calendar_of_years,
    full_year,
    gregorian_dates,
    without_era,
)
from causaldash.prices.reading.months import SHORTEST_NAME, is_weekday, month_number
from causaldash.prices.reading.options import Calendar, DateOrder
from causaldash.prices.reading.vocabulary import fold

# Year, month and day, by the order that gives them. The key is None if the spelling allows only one reading.
Readings = dict[DateOrder | None, Day]

# Separates the day from the time of day. Python and Arrow both use it.
DAY_AND_CLOCK = r"^(?P<day>.*?)(?:[ T,_]+(?P<clock>\d\d?:\d\d.*|\d{6}Z?))?$"
_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first", "year-first")
_FILLERS = set(fold("de del of st nd rd th er г р r m d gada 年 月 日 년 월 일").split())
_YEAR_SIGN = re.compile(fold("年|년"))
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


def parse_days(
    cells: list[str], order: DateOrder | None, calendar: Calendar | None = None, headings: str = ""
) -> tuple[Stamps, DateOrder | None, Calendar | None]:
    """The dates of distinct cells (NaT for others), and the order and calendar that they turn out to have.

    Order and calendar are None if the spelling leaves no choice.
    The script of the table's ``headings`` is a clue to the calendar.
    """
    found = [readings(cell) for cell in cells]
    _check_month_and_year(cells, found)
    example = next((cell for cell, each in zip(cells, found, strict=True) if each), None)
    if example is None:
        return gregorian_dates([NO_DAY] * len(cells), "gregorian"), None, calendar
    used = calendar or calendar_of_years([next(iter(each.values())) for each in found if each], example)
    if all(None in each for each in found if each):
        order = None
    elif order is None and used == "minguo":
        order = "year-first"
    elif order is None:
        order = _find_order(cells, {each: gregorian_dates(_days(found, each), used) for each in _ORDERS})
    days, plain = _days(found, order), without_era(fold(example))
    if calendar is None and used == "gregorian" and not re.search(r"\d{3}", plain) and max(days) != NO_DAY:
        year_first = order == "year-first" or bool(_YEAR_SIGN.search(plain))
        dated = [day for day in days if day != NO_DAY]
        calendar = used = calendar_of_short_years(dated, example, year_first, headings)
    dates = gregorian_dates(days, used)
    if order:
        _check_half_converted(cells, found, dates)
    return dates, order, calendar if used == "gregorian" else used


def _days(found: list[Readings], order: DateOrder | None) -> list[Day]:
    return [each.get(None) or each.get(order, NO_DAY) for each in found]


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
        # A letter that touches the first number is an era, though H is Monday in Hungary.
        if not all(map(is_weekday, names)) or re.match(r"[^\W\d]\.?\d", text):
            return {}
        found = _three_numbers(*numbers)
        if None in found or not _YEAR_SIGN.search(text):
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


def _find_order(cells: list[str], dates: dict[DateOrder, Stamps]) -> DateOrder:
    valid = {order: ~np.isnat(stamps) for order, stamps in dates.items()}
    day_only = valid["day-first"] & ~valid["month-first"]
    month_only = valid["month-first"] & ~valid["day-first"]
    most = max(mask.sum() for mask in valid.values())
    orders = [order for order in _ORDERS if valid[order].sum() == most]
    if min(day_only.sum(), month_only.sum()) > 2 and "year-first" not in orders:
        raise InputError(
            f"Some dates have the day first ({cells[day_only.argmax()]}) and some the month "
            f"({cells[month_only.argmax()]}). Download the file again, or spell all dates in one way."
        )
    # 15/03/21 can nearly always be read year first too, but the rows then leap about by years. The other
    # way round it takes far more to overrule the usual orders.
    travel = {order: np.abs(np.diff(dates[order][valid[order]].astype("M8[D]"))).sum() for order in orders}
    if "year-first" in orders and travel["year-first"] > min(travel.values()):
        orders.remove("year-first")
    elif (
        "year-first" in orders
        and most > 100
        and all(5 * travel["year-first"] < travel[o] for o in orders[:-1])
    ):
        orders = ["year-first"]
    differs = np.any([valid[orders[0]] & (dates[order] != dates[orders[0]]) for order in orders], axis=0)
    if not differs.any():
        return orders[0]
    if "month-first" in orders and _are_american_months(cells, dates["month-first"]):
        return "month-first"
    example = differs.argmax()
    meanings = " or ".join(f"{dates[order][example].item():%d %B %Y}".lstrip("0") for order in orders)
    raise InputError(
        f"Day and month cannot be told apart: {cells[example]} is {meanings}. Say which comes first.",
        [Remedy(_describe(order, dates[order][valid[order]]), {"date_order": order}) for order in orders],
    )


def _are_american_months(cells: list[str], stamps: Stamps) -> bool:
    """1/1/2010, 2/1/2010 and so on for over a year, with slashes and no zeros, as Americans write."""
    dated = [cell for cell, missing in zip(cells, np.isnat(stamps), strict=True) if not missing]
    days = np.unique(stamps[~np.isnat(stamps)])
    over_a_year = days[-1] - days[0] > np.timedelta64(366, "D")
    return over_a_year and all(re.fullmatch(r"[1-9]\d?/1/\d+", cell) for cell in dated)


def _describe(order: DateOrder, stamps: Stamps) -> str:
    days = np.unique(stamps.astype("M8[D]"))
    gaps = np.diff(days).astype(int)
    monthly = ", evenly by month" if len(gaps) > 1 and gaps.min() >= 28 and gaps.max() <= 31 else ""
    return f"{order.replace('-', ' ').capitalize()}: {days[0]} to {days[-1]}{monthly}"


def _check_month_and_year(cells: list[str], found: list[Readings]) -> None:
    """ "Jan 24" and "24-Jan" are months of 2024, unless the 25th of January comes next."""
    short = {
        cell: 12 * each[None][0] + each[None][1]
        for cell, each in zip(cells, found, strict=True)
        if len(cell) < 13 and None in each and re.fullmatch(r"[^\W\d]+\W+\d\d|\d\d?\W+[^\W\d]+\.?", cell)
    }
    if len(short) < 3:
        return
    first, steps = next(iter(short)), np.diff(list(short.values()))
    # Read as years, days stay in one month, and the ends of months leap to and fro.
    if np.mean(steps % 12 == 0) > 0.5 or (first[0].isdigit() and np.median(np.abs(steps)) > 6):
        raise InputError(f'Dates such as "{first}" have no year. Save the file with full dates.')


def _check_half_converted(cells: list[str], found: list[Readings], stamps: Stamps) -> None:
    """A spreadsheet set to another country swaps day and month where it can, and leaves the rest as text."""
    fixed = [at for at, each in enumerate(found) if None in each]
    steps = np.sign(np.diff(stamps[~np.isnat(stamps)]).astype(np.int64))
    if len(fixed) > 1 and len(set(steps)) > 1 and all(found[at][None][2] <= 12 for at in fixed):
        raise InputError(
            f"Only the dates up to the 12th, such as {cells[fixed[0]]}, were converted, and they are out of "
            "order: a spreadsheet has probably swapped their day and month. Use the original download."
        )
