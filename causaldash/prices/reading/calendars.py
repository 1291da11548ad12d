"""Dates in national calendars and eras to Gregorian ones."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from functools import cache

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.options import CALENDARS, Calendar

Day = tuple[int, int, int]
"""Year, month and day."""

NO_DAY: Day = (0, 0, 0)
_BUDDHIST_LEAD = 543
_MINGUO_START = 1911
_ERA_YEAR = re.compile(r"(明治|大正|昭和|平成|令和|[明大昭平令mtshr])\.? ?(\d\d?|元)(?= ?年|[-./]\d)")
_MINGUO_YEAR = re.compile(r"(?:中華)?民國 ?(\d{2,3})")
_THAI_MONTH = re.compile(r"([ก-๎][ก-๎. ]*?)[- ]*(\d{2}|\d{4})$")


def without_era(text: str) -> str:
    """A folded date that names its era (h31.3.18, 民國113年1月2日) or a Thai month, in plain figures."""
    if match := _ERA_YEAR.match(text):
        year = _japanese_eras()[match[1]] + int(match[2].replace("元", "1")) - 1
        return f"{year}{text[match.end() :].replace('.', '-')}"
    if match := _MINGUO_YEAR.match(text):
        return f"{_MINGUO_START + int(match[1])}{text[match.end() :]}"
    if (match := _THAI_MONTH.search(text)) and (month := _thai_months().get(_thai_letters(match[1]))):
        year = int(match[2]) + (2500 if len(match[2]) == 2 else 0)
        return "-".join(filter(None, [str(year), str(month), text[: match.start()].strip("- ")]))
    return text


@cache
def _japanese_eras() -> dict[str, int]:
    """The first year of each modern era, by its name and by its initial in either script."""
    from japanera import ERA_DATA_GENERAL

    modern = [era for era in ERA_DATA_GENERAL if era.since.year >= 1868]
    return {
        name: era.since.year for era in modern for name in (era.kanji, era.kanji[0], era.english[0].lower())
    }


@cache
def _thai_months() -> dict[str, int]:
    from babel.dates import get_month_names

    names = (get_month_names(width, locale="th") for width in ("wide", "abbreviated"))
    return {_thai_letters(name): month for each in names for month, name in each.items()}


def _thai_letters(name: str) -> str:
    return "".join(filter(str.isalpha, name))


def find_calendar(days: list[Day], example: str) -> Calendar:
    """The calendar in which these years, as written, are recent ones."""
    years = sorted(year for year, _, _ in days)
    usual, this_year = years[len(years) // 2], date.today().year
    # Taiwan's years have had three digits since 2011, and earlier ones look like any two-digit year.
    if sum(100 <= year < 200 for year in years) > min(2, len(years) / 2):
        return "minguo"
    if 2400 < usual <= this_year + _BUDDHIST_LEAD + 1:
        return "buddhist"
    if 1300 < usual < 1500:
        return _solar_or_lunar(days, example)
    if this_year + 20 < years[0] < this_year + 60:
        raise InputError(
            f"Dates such as {example} lie decades ahead, so they may be in another calendar, such as "
            "Nepal's. Save the file with Gregorian dates.",
            [Remedy("They are Gregorian", {"calendar": "gregorian"})],
        )
    return "gregorian"


def _solar_or_lunar(days: list[Day], example: str) -> Calendar:
    """Both count from the Hijra. One fits if every day exists in it, and none lies in the future."""
    latest = (date.today().year + 1, 12, 31)
    both: tuple[Calendar, ...] = ("persian", "hijri")
    converted = {calendar: [to_gregorian(day, calendar) for day in days] for calendar in both}
    valid = {calendar: sum(NO_DAY < day <= latest for day in converted[calendar]) for calendar in both}
    if valid["persian"] != valid["hijri"]:
        return max(both, key=valid.__getitem__)
    raise InputError(
        f"Dates such as {example} may be in the Persian or the Hijri calendar. Say which.",
        [
            Remedy(f"{CALENDARS[calendar]}: up to {max(converted[calendar])[0]}", {"calendar": calendar})
            for calendar in both
        ],
    )


def to_gregorian(written: Day, calendar: Calendar) -> Day:
    """``NO_DAY`` if the calendar has no such day. A year of two digits comes as 19xx or 20xx."""
    year, month, day = written
    abridged = 1900 < year < 2100
    match calendar:
        case "buddhist":
            return (2500 + year % 100 if abridged else year) - _BUDDHIST_LEAD, month, day
        case "minguo":
            return (year % 100 if abridged else year) + _MINGUO_START, month, day
        case "persian" | "hijri":
            with suppress(ValueError, OverflowError):
                return _converter(calendar)(year, month, day).timetuple()[:3]
            return NO_DAY
    return written


@cache
def _converter(calendar: Calendar) -> Callable[[int, int, int], date]:
    from hijridate import Hijri
    from persiantools.jdatetime import JalaliDate

    kind = Hijri if calendar == "hijri" else JalaliDate
    return lambda year, month, day: kind(year, month, day).to_gregorian()
