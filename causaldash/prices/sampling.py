"""Daily, weekly or monthly values, and lining up series that are dated differently."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags
from causaldash.core.errors import InputError, Remedy

_PERIODS = {"daily": "D", "weekly": "W", "monthly": "M"}
# Holidays part a few periods; past this, the series date their periods differently.
_NOTICEABLY_MORE = 1.1


def sample(table: pd.DataFrame, sampling: str) -> pd.DataFrame:
    """Each series' last value in each period, dated by the period's last day in the table."""
    dates = pd.DatetimeIndex(table.index)
    periods = dates.to_period(_PERIODS[sampling])
    return table.groupby(periods).last().set_axis(dates[~periods.duplicated(keep="last")].normalize())


def before_joining(table: pd.DataFrame, sampling: str) -> pd.DataFrame:
    """Days, so that a period's values are of one day; whole periods if the series seldom share a day."""
    days = sample(table, "daily")
    apart = _meets_more(pd.DatetimeIndex(days.index), days.notna().to_numpy(), sampling)
    return sample(days, sampling) if apart else days


def sampling_remedies(dates: pd.Index, present: Flags) -> tuple[Remedy, ...]:
    """The sampling that gives the series most dates in common, if that is more than they have now."""
    if not isinstance(dates, pd.DatetimeIndex):
        return ()
    shared = {name: _shared_periods(dates.to_period(period), present) for name, period in _PERIODS.items()}
    best = max(shared, key=shared.__getitem__)
    return (_sampled(best),) if shared[best] > _NOTICEABLY_MORE * present.all(axis=1).sum() else ()


def has_times(dates: pd.Index, present: Flags) -> Flags:
    """For each series: whether its values have times of day."""
    if not isinstance(dates, pd.DatetimeIndex) or dates.is_normalized:
        return np.zeros(present.shape[1], bool)
    return np.asarray(present[dates != dates.normalize()].any(axis=0))


def check_one_clock(dates: pd.Index, names: pd.Index, present: Flags) -> None:
    """A daily close would meet an intraday series at the midnight before it, and so seem to lead it."""
    timed = has_times(dates, present)
    if timed.any() and not timed.all():
        raise InputError(
            f'"{names[timed][0]}" has times of day and "{names[~timed][0]}" has only dates, so they do not '
            "line up. Sample them daily.",
            [_sampled("daily")],
        )


def _sampled(sampling: str) -> Remedy:
    return Remedy(f"Sample {sampling}", {"preparation": {"sampling": sampling}})


def _meets_more(dates: pd.DatetimeIndex, present: Flags, sampling: str) -> bool:
    periods = dates.to_period(_PERIODS[sampling])
    return (
        _shared_periods(periods, present)
        > _NOTICEABLY_MORE * periods[np.flatnonzero(present.all(axis=1))].nunique()
    )


def _shared_periods(periods: pd.PeriodIndex, present: Flags) -> int:
    return int(pd.DataFrame(present).groupby(periods).any().all(axis=1).sum())
