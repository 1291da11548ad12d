"""Closing times: how they are written, and where each series gets its own."""

import re
import zoneinfo
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Ints
from causaldash.core.errors import InputError

TOGETHER, AVERAGE = "together", "average"
Closes = dict[str, str | None] | str | None
"""By series or for all: an hour and zone, ``TOGETHER``, ``AVERAGE``, or None for unknown."""

MARKETS = {
    "US stocks": "16:00 America/New_York",
    "US oil and fuels": "14:30 America/New_York",
    "US gold futures": "13:30 America/New_York",
    "Currencies, New York close": "17:00 America/New_York",
    "ECB reference rates": "14:15 Europe/Berlin",
    "London stocks, Brent spot": "16:30 Europe/London",
    "Frankfurt and Paris stocks": "17:30 Europe/Berlin",
    "Mumbai stocks": "15:30 Asia/Kolkata",
    "Hong Kong stocks": "16:00 Asia/Hong_Kong",
    "Shanghai stocks": "15:00 Asia/Shanghai",
    "Tokyo stocks": "15:00 Asia/Tokyo",
    "Sydney stocks": "16:00 Australia/Sydney",
    "Crypto": "24:00 UTC",
}
"""The usual closing times of some markets, to pick from."""

_HOUR_AND_ZONE = re.compile(r"([0-9]{1,2}):([0-5][0-9])\s+([\w+/-]{1,40})", re.ASCII)


def checked_close(close: Any) -> str | None:
    """One closing time in its standard spelling. "24:00" is the end of the row's date."""
    if close is None:
        return None
    text = str(close).strip()
    if text.lower() in (TOGETHER, AVERAGE, "unknown"):
        return None if text.lower() == "unknown" else text.lower()
    parts = _HOUR_AND_ZONE.fullmatch(text)
    if not parts or (int(parts[1]), int(parts[2])) > (24, 0):
        raise InputError(
            f'"{text:.60}" is not a closing time. Give an hour and a zone, as in "16:30 Europe/London", or '
            f'"{TOGETHER}", "{AVERAGE}" or "unknown".'
        )
    try:
        zoneinfo.ZoneInfo(parts[3])
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise InputError(
            f'There is no time zone "{parts[3]}". Name a region and its city, as in "America/New_York", '
            'or "UTC".'
        ) from None
    return f"{int(parts[1]):02}:{parts[2]} {parts[3]}"


def checked_closes(closes: Any) -> Closes:
    if isinstance(closes, Mapping):
        return {str(name): checked_close(close) for name, close in closes.items()}
    return checked_close(closes)


def is_hour(close: str | None) -> bool:
    return close not in (None, TOGETHER, AVERAGE)


def closes_by_series(defaults: dict[str, str | None], *layers: Closes) -> dict[str, str | None]:
    """``defaults`` with each of ``layers`` laid over it in turn. Other series' entries are ignored."""
    closes = defaults
    for layer in layers:
        closes = {
            name: layer.get(name, close) if isinstance(layer, dict) else layer
            for name, close in closes.items()
        }
    return closes


def carried_closes(prices: pd.DataFrame) -> Closes:
    """What the table itself says, in ``attrs``."""
    return checked_closes(prices.attrs.get("closes") or {})


def closing_instants(dates: pd.DatetimeIndex, close: str) -> Ints:
    """The hour ``close`` on each of ``dates``, in seconds of UTC, with the zone's summer time."""
    hour, zone = close.split()
    local = dates.as_unit("s").normalize() + pd.Timedelta(f"{hour}:00").as_unit("s")
    instants = local.tz_localize(zone, ambiguous=np.zeros(len(local), bool), nonexistent="shift_forward")
    return instants.tz_convert(None).to_numpy().astype("datetime64[s]").astype(np.int64)
