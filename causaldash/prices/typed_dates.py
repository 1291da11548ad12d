"""One date as a person types it into a box or a flag: read as meant, or refused with the reason."""

import datetime
import re
from contextlib import suppress
from typing import Any, Literal

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.prices.reading.cells.dates import readings

_ISO_WITH_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:")


def typed_date(value: Any, of_period: Literal["first", "last"] | None = None) -> Any:
    """The date that the text ``value`` means; None if it is blank. Anything but text is left as it is.

    Args:
        of_period: Which day a year, quarter or month stands for. By default they are refused.
    """
    if not isinstance(value, str) or _ISO_WITH_TIME.match(value):
        return value
    text = value.strip()
    if not text:
        return None
    if (period := _period(text)) is not None:
        if not of_period:
            raise InputError(
                f'"{text}" is more than one day. Give the day too, as in {period.start_time.date()}.'
            )
        return (period.start_time if of_period == "first" else period.end_time).date()
    found, dates = readings(text), set()
    for day in found.values():
        with suppress(ValueError):
            dates.add(datetime.date(*day))
    if len(dates) == 1:
        return dates.pop()
    if dates:
        raise InputError(
            f'"{text}" could be {" or ".join(map(str, sorted(dates)))}. Type the one that you mean.'
        )
    cause = "is not in the calendar" if found else "is not a date"
    raise InputError(f'"{text:.40}" {cause}. Type year, month and day, as in 2008-09-15.')


def _period(text: str) -> pd.Period | None:
    """The year, quarter or month that ``text`` names."""
    # The reader gives a period's first day.
    day = (int(text), 1, 1) if re.fullmatch(r"\d{4}", text) else readings(text).get(None)
    parts = re.findall(r"\d+|[^\W\d]{3,}", text)
    if not day or day[2] != 1 or len(parts) > 2 or any(part.isdigit() and len(part) > 4 for part in parts):
        return None
    length = "Y" if len(parts) == 1 else "Q" if re.search(r"(?<![a-z])[qt](?![a-z])", text.lower()) else "M"
    with suppress(ValueError):
        return pd.Period(datetime.date(*day), length)
    return None
