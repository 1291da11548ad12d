"""What every table of series must be, and how its dates are spelled."""

from typing import Any

import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.errors import InputError


def as_numbers(table: pd.DataFrame) -> Floats:
    """The values (dates, series) of a table whose columns are distinct numeric series."""
    _check_columns(table)
    for name, dtype in table.dtypes.items():
        if dtype.kind not in "fiu":
            raise InputError(
                f'Column "{name}" does not hold numbers. Put dates in the index and drop other text, '
                "or read the file with read_prices."
            )
    return table.to_numpy(dtype=float)


def in_date_order(table: pd.DataFrame) -> pd.DataFrame:
    """The table with text names, and ascending dates without a time zone, or row numbers."""
    _check_columns(table)
    dates = table.index
    if isinstance(dates, pd.PeriodIndex):
        dates = dates.to_timestamp()
    elif dates.dtype.kind not in "Miuf":
        try:
            dates = pd.to_datetime(dates, format="ISO8601")
        except (ValueError, TypeError):
            raise InputError(
                f"The index holds {dates[0]!r}, which is not an ISO date. Read the file with read_prices."
            ) from None
    if isinstance(dates, pd.DatetimeIndex) and dates.tz is not None:
        dates = dates.tz_localize(None) if dates.is_normalized else dates.tz_convert(None)
    if dates.hasnans or not dates.is_unique:
        problem = (
            "A date is missing"
            if dates.hasnans
            else f"{spell_date(dates[dates.duplicated()][0])} appears twice"
        )
        raise InputError(f"{problem} in the index. Keep one row for each date.")
    table = table.set_axis(dates).set_axis([str(name) for name in table.columns], axis=1)
    return table if dates.is_monotonic_increasing else table.sort_index()


def _check_columns(table: pd.DataFrame) -> None:
    if not isinstance(table, pd.DataFrame):
        raise InputError(
            f"Expected a pandas DataFrame of dates × series, not {type(table).__name__}. "
            "Read files with read_prices."
        )
    if not table.columns.is_unique:
        repeated = table.columns[table.columns.duplicated()][0]
        raise InputError(f'Two series are called "{repeated}". Give each its own name.')


def spell_date(moment: Any) -> str:
    """A date with its time only if it has one; a table without dates counts rows."""
    if not isinstance(moment, pd.Timestamp):
        return f"row {moment}"
    return moment.strftime("%Y-%m-%d" if moment == moment.normalize() else "%Y-%m-%d %H:%M")
