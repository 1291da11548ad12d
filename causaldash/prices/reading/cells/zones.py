"""Times on a local clock, which repeats an hour each autumn, to UTC."""

import re

import numpy as np
import pandas as pd

from causaldash.core.errors import Remedy
from causaldash.prices.reading.cells.calendars import Stamps
from causaldash.prices.reading.cells.grid import Positions
from causaldash.prices.reading.options import zone_names

# The common clocks that change, by the names that headings give them.
_CLOCKS = {
    "CET/CEST": "Europe/Berlin",
    "GMT/BST": "Europe/London",
    "EET/EEST": "Europe/Helsinki",
    "WET/WEST": "Europe/Lisbon",
    "EST/EDT": "America/New_York",
    "CST/CDT": "America/Chicago",
    "PST/PDT": "America/Los_Angeles",
    "AEST/AEDT": "Australia/Sydney",
}


def zone_in(heading: str) -> str | None:
    """The zone that a heading such as "MTU (CET/CEST)" or "Time (Asia/Tokyo)" names."""
    names = re.findall(r"[A-Za-z]+/[A-Za-z_/]+", heading)
    return next((_CLOCKS.get(name, name) for name in names if name in _CLOCKS or name in zone_names()), None)


def in_utc(written: Stamps, series: Positions, zone: str) -> Stamps:
    """Of a series' two rows with one time, the earlier is still in summer time."""
    newest_first = written[0] > written[-1]
    repeats = pd.MultiIndex.from_arrays([series, written]).duplicated("last" if newest_first else "first")
    local = pd.DatetimeIndex(written).tz_localize(zone, ambiguous=~repeats, nonexistent="shift_forward")
    return np.asarray(local.tz_convert(None), "M8[us]")


def clocks_going_back(moment: pd.Timestamp) -> list[Remedy]:
    """A remedy for each of the common zones in which this time came twice."""
    return [
        Remedy(f"Times are in {zone}", {"time_zone": zone})
        for zone in _CLOCKS.values()
        if pd.isna(moment.tz_localize(zone, ambiguous="NaT", nonexistent="shift_forward"))
    ]
