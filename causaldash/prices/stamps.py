"""Closing times that a file tells: by its time stamps, or by the line that ends a fetched file."""

import json
from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causaldash.core.errors import InputError
from causaldash.prices.closes import MARKETS, checked_close

END_OF_UTC_DAY = "24:00 UTC"
_CLOSES_LINE = b"\n# closes: "
# A market's short days and a download's live last row have other times.
_USUAL_SHARE = 0.9
# Some vendors stamp a day's close with its opening time, which is before noon or New York's.
_NOON, _NEW_YORK_OPEN = pd.Timedelta(hours=12), pd.Timedelta(hours=9, minutes=30)
_ZONES = ["UTC", *dict.fromkeys(close.split()[1] for close in MARKETS.values())]


def close_of_stamps(written: NDArray[np.datetime64], offsets: NDArray[np.timedelta64] | None) -> str | None:
    """The closing time of daily prices that are stamped ``written`` on a clock ``offsets`` ahead of UTC."""
    if offsets is None or not len(written):
        return None
    instants = pd.DatetimeIndex((written - offsets)[-2_000:]).round("min").tz_localize("UTC")
    days = pd.DatetimeIndex(written[-2_000:]).normalize()

    times, shares = {}, {}
    for zone in _ZONES:
        counted = (instants.tz_convert(zone).tz_localize(None) - days).value_counts(normalize=True)
        if counted.iloc[0] >= _USUAL_SHARE and pd.Timedelta(0) <= counted.index[0] <= pd.Timedelta(days=1):
            times[zone], shares[zone] = counted.index[0], counted.iloc[0]
    own_clock = pd.Series(instants.tz_localize(None) + offsets[-2_000:] - days).median()
    if not times or own_clock < _NOON or times.get("America/New_York") == _NEW_YORK_OPEN:
        return None
    # The zone whose summer time fits best, and then the one nearest to the file's clock.
    zone = min(times, key=lambda zone: (-shares[zone], abs(times[zone] - own_clock)))
    hours, minutes = divmod(int(times[zone].total_seconds()) // 60, 60)
    return f"{hours:02}:{minutes:02} {zone}"


def closes_line(closes: Mapping[str, str | None]) -> str:
    """A comment to end a CSV file with, which ``split_closes`` reads back."""
    return f"{_CLOSES_LINE.decode().lstrip()}{json.dumps(dict(closes))}\n" if closes else ""


def split_closes(content: bytes) -> tuple[bytes, dict[str, str | None]]:
    """A file without its ``closes_line``, and the closing times in that."""
    last_line = content.rfind(b"\n", 0, len(content) - 1)
    if last_line < 0 or not content.startswith(_CLOSES_LINE, last_line):
        return content, {}
    try:
        closes = dict(json.loads(content[last_line + len(_CLOSES_LINE) :]))
    except (ValueError, TypeError, RecursionError):
        raise InputError('The "# closes:" line at the end is damaged. Delete it.') from None
    return content[: last_line + 1], {name: checked_close(close) for name, close in closes.items()}
