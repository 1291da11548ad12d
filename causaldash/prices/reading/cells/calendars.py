"""Dates in national calendars and eras to Gregorian ones."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date
from enum import IntEnum
from functools import cache

import numpy as np
from numpy.typing import NDArray

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading.cells.months import month_number
from causaldash.prices.reading.options import CALENDARS, Calendar

Stamps = NDArray[np.datetime64]
Day = tuple[int, int, int]
"""Year, month and day."""

NO_DAY: Day = (0, 0, 0)
_BUDDHIST_LEAD = 543
_MINGUO_START = 1911
_ERA_YEAR = re.compile(
    r"([明大昭平令][治正和成]?|[mtshr]|showa|heisei|reiwa)\.? ?(\d\d?|元)(?= ?年|[-./] ?\d|\d{4}$)"
)
_MINGUO_YEAR = re.compile(r"(?:中華)?民國 ?(\d{2,3})")
_THAI_MONTH = re.compile(r"([ก-๎][ก-๎.]*)[- ]*(?:[พค]\.ศ\. ?)?(\d{2}|\d{4})$")
_HAN = r"[\u3040-\u9fff]"
# The calendars that are written with two digits for the year, and the script of those who do so.
_SCRIPTS: dict[Calendar, str] = {"buddhist": r"[ก-๎]", "minguo": _HAN, "persian": r"[\u0600-\u06ff]"}
_GREGORIAN = Remedy("They are Gregorian", {"calendar": "gregorian"})


class Fit(IntEnum):
    """How well a reading of dates agrees with the working week."""

    IMPOSSIBLE = 0  # some do not exist, or are yet to come
    ODD_WEEK = 1  # two days are skipped week after week, but not Saturday and Sunday
    POSSIBLE = 2
    WORKING_WEEK = 3


def fit(dates: Stamps) -> Fit:
    days = np.unique(dates.astype("M8[D]"))
    if np.isnat(days).any() or days[-1] > np.datetime64(date.today()) + 366:
        return Fit.IMPOSSIBLE
    before_gaps = days[:-1][np.diff(days).astype(int) == 3]
    # One working day in five ends a week. It takes a few weeks to tell them from holidays.
    if len(before_gaps) < max(3, len(days) / 10):
        return Fit.POSSIBLE
    return Fit.WORKING_WEEK if np.is_busday(before_gaps, weekmask="Fri").mean() > 0.7 else Fit.ODD_WEEK


def from_parts(year: NDArray, month: NDArray, day: NDArray) -> Stamps:
    """NaT where there is no such day."""
    months = ((year - 1970) * 12 + month - 1).astype("M8[M]")
    days = months.astype("M8[D]") + (day - 1).astype("m8[D]")
    exists = (year >= 1000) & (year <= 2500) & (month >= 1) & (month <= 12) & (days.astype("M8[M]") == months)
    return np.where(exists, days.astype("M8[us]"), np.datetime64("NaT", "us"))


def gregorian_dates(days: list[Day], calendar: Calendar) -> Stamps:
    converted = days if calendar == "gregorian" else [_to_gregorian(day, calendar) for day in days]
    return from_parts(*np.array(converted, np.int64).reshape(-1, 3).T)


def full_year(year: int) -> int:
    """Two digits stand for the latest such year up to next year."""
    latest = date.today().year + 1
    return latest - (latest - year) % 100


def full_years(years: NDArray) -> NDArray:
    """Of a column of short years. Those that count on past 99 are Minguo."""
    return years + _MINGUO_START if (years > 99).any() else np.vectorize(full_year)(years)


def without_era(text: str) -> str:
    """A folded date that names its era (h31.3.18, 民國113年1月2日) or a Thai month, in plain figures."""
    if (match := _ERA_YEAR.match(text)) and match[1] in _japanese_eras():
        year = _japanese_eras()[match[1]] + int(match[2].replace("元", "1")) - 1
        return f"{year}{text[match.end() :].replace('.', '-')}"
    if match := _MINGUO_YEAR.match(text):
        return f"{_MINGUO_START + int(match[1])}{text[match.end() :]}"
    if (match := _THAI_MONTH.search(text)) and (month := month_number(match[1])):
        year = int(match[2]) + (2500 if len(match[2]) == 2 else 0)
        return "-".join(filter(None, [str(year), str(month), text[: match.start()].strip("- ")]))
    return text


@cache
def _japanese_eras() -> dict[str, int]:
    """The first year of each modern era, by its name and by its initial in either script."""
    from japanera import ERA_DATA_GENERAL

    modern = [era for era in ERA_DATA_GENERAL if era.since.year >= 1868]
    names = ((name, era) for era in modern for name in (era.kanji, era.english_vowel_shortened.lower()))
    return {key: era.since.year for name, era in names for key in (name, name[0])}


def calendar_of_years(days: list[Day], example: str) -> Calendar:
    """The calendar in which these years, as written, are recent ones."""
    years = sorted(year for year, _, _ in days)
    usual, this_year = years[len(years) // 2], date.today().year
    # Taiwan's years have had three digits since 2011. One or two such may be typing errors.
    if sum(100 <= year < 200 for year in years) > min(2, len(years) / 2):
        return "minguo"
    if 2400 < usual <= this_year + _BUDDHIST_LEAD + 1:
        return "buddhist"
    if 1300 < usual < 1500:
        return _solar_or_lunar(days, example)
    if this_year + 20 < years[0] < this_year + 60:  # Nepal is 57 years ahead.
        raise InputError(
            f"Dates such as {example} lie decades ahead, so they may be in another calendar, such as "
            "Nepal's. Save the file with Gregorian dates.",
            [_GREGORIAN],
        )
    return "gregorian"


def _solar_or_lunar(days: list[Day], example: str) -> Calendar:
    """Both count from the Hijra. The one fits in which more of the days exist, and are not far ahead."""
    latest = np.datetime64(f"{date.today().year + 2}")
    both: tuple[Calendar, ...] = ("persian", "hijri")
    valid = {calendar: (gregorian_dates(days, calendar) < latest).sum() for calendar in both}
    if valid["persian"] == valid["hijri"]:
        raise _which_calendar(days, example, both)
    return max(both, key=valid.__getitem__)


def calendar_of_short_years(days: list[Day], example: str, year_first: bool, headings: str) -> Calendar:
    """Years of two digits look Gregorian in any calendar. The weekends may tell, or the headings' script."""
    gregorian = fit(gregorian_dates(days, "gregorian"))
    last_century = max(days)[0] < 2000
    candidates: dict[Calendar, bool] = {
        "buddhist": True,
        "minguo": year_first and last_century,
        "persian": year_first,
    }
    for calendar in filter(candidates.get, _SCRIPTS):
        native = re.search(_SCRIPTS[calendar], headings)
        if not (native or (last_century and calendar != "persian")):
            continue
        own = fit(gregorian_dates(days, calendar))
        if own > gregorian and (native or own is Fit.WORKING_WEEK):
            return calendar
        if native and own is gregorian is not Fit.IMPOSSIBLE:
            raise _which_calendar(days, example, ("gregorian", calendar))
    if year_first and gregorian is Fit.ODD_WEEK and re.search(_HAN, headings):
        raise InputError(
            f"Dates such as {example} fall on weekends, so their years may count from an era. Put the era's "
            "letter before each, as in H31.3.18, or save the file with years of four digits.",
            [_GREGORIAN],
        )
    return "gregorian"


def _which_calendar(days: list[Day], example: str, both: tuple[Calendar, ...]) -> InputError:
    last = {each: np.fmax.reduce(gregorian_dates(days, each)).astype("M8[Y]") for each in both}
    first, second = (CALENDARS[each] for each in both)
    return InputError(
        f"Dates such as {example} may be in the {first} or the {second} calendar. Say which.",
        [Remedy(f"{CALENDARS[each]}: up to {last[each]}", {"calendar": each}) for each in both],
    )


def _to_gregorian(written: Day, calendar: Calendar) -> Day:
    """``NO_DAY`` if the calendar has no such day. A year of two digits comes as 19xx or 20xx."""
    year, month, day = written
    short = 1900 < year < 2100
    if calendar == "buddhist":
        return (2500 + year % 100 if short else year) - _BUDDHIST_LEAD, month, day
    if calendar == "minguo":
        return (year % 100 if short else year) + _MINGUO_START, month, day
    with suppress(ValueError, OverflowError):
        return _converter(calendar)(year - 600 if short else year, month, day).timetuple()[:3]
    return NO_DAY


@cache
def _converter(calendar: Calendar) -> Callable[[int, int, int], date]:
    from hijridate import Hijri
    from persiantools.jdatetime import JalaliDate

    kind = Hijri if calendar == "hijri" else JalaliDate
    return lambda year, month, day: kind(year, month, day).to_gregorian()
