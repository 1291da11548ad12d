"""Spelled dates to days. Only all of them together tell the order of day and month, and the calendar."""

import re

import numpy as np

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.cells.calendars import (
    NO_DAY,
    Day,
    Stamps,
    calendar_of_short_years,
    calendar_of_years,
    gregorian_dates,
    without_era,
)
from causaldash.prices.reading.cells.dates import YEAR_SIGN, Readings, readings
from causaldash.prices.reading.cells.vocabulary import fold
from causaldash.prices.reading.options import Calendar, DateOrder

_ORDERS: tuple[DateOrder, ...] = ("day-first", "month-first", "year-first")
# One or two dates that fit only the other order are typing errors.
_MOST_SLIPS = 2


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
        year_first = order == "year-first" or bool(YEAR_SIGN.search(plain))
        dated = [day for day in days if day != NO_DAY]
        calendar = used = calendar_of_short_years(dated, example, year_first, headings)
    dates = gregorian_dates(days, used)
    if order:
        _check_half_converted(cells, found, dates)
    return dates, order, calendar if used == "gregorian" else used


def _days(found: list[Readings], order: DateOrder | None) -> list[Day]:
    return [each.get(None) or each.get(order, NO_DAY) for each in found]


def _find_order(cells: list[str], dates: dict[DateOrder, Stamps]) -> DateOrder:
    valid = {order: ~np.isnat(stamps) for order, stamps in dates.items()}
    day_only = valid["day-first"] & ~valid["month-first"]
    month_only = valid["month-first"] & ~valid["day-first"]
    most = max(mask.sum() for mask in valid.values())
    orders = [order for order in _ORDERS if valid[order].sum() == most]
    if min(day_only.sum(), month_only.sum()) > _MOST_SLIPS and "year-first" not in orders:
        raise InputError(
            f"Some dates have the day first ({cells[day_only.argmax()]}) and some the month "
            f"({cells[month_only.argmax()]}). Download the file again, or spell all dates in one way."
        )
    orders = _by_how_rows_run(orders, dates)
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


def _by_how_rows_run(orders: list[DateOrder], dates: dict[DateOrder, Stamps]) -> list[DateOrder]:
    """15/03/21 can nearly always be read year first too, but under the wrong order the rows leap by years."""
    if "year-first" not in orders:
        return orders
    days = {order: dates[order][~np.isnat(dates[order])].astype("M8[D]") for order in orders}
    travel = {order: np.abs(np.diff(days[order])).sum() for order in orders}
    others: list[DateOrder] = [order for order in orders if order != "year-first"]
    if any(travel[order] < travel["year-first"] for order in others):
        return others
    # The year seldom comes first, so it takes many dates and a wide margin to settle on that.
    clear = len(days["year-first"]) > 100 and all(5 * travel["year-first"] < travel[each] for each in others)
    return ["year-first"] if clear else orders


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
        if None in each and re.fullmatch(r"[^\W\d]+\W+\d\d|\d\d?\W+[^\W\d]+\.?", cell)
    }
    if len(short) < 3:
        return
    first, steps = next(iter(short)), np.diff(list(short.values()))
    # Read as years, days stay in one month, and the ends of months leap by over half a year.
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
