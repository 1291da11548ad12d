"""Joining weekly, monthly and slower series by the period that they cover, whatever day they are stamped.

Yahoo dates a week on its Monday and fills it with Friday's close, and most vendors date a month on its first
day. Joined on those dates, the slower series would hold the future, and seem to lead.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.core.phrases import listed
from causaldash.prices.tables import as_numbers
from causaldash.prices.transforms import looks_like_returns

# Each period with the days that usually part its values, finest first.
_SPACINGS = {"week": (6, 8), "month": (28, 31), "quarter": (89, 93), "year": (364, 367)}
_MONTHS = {"month": 1, "quarter": 3, "year": 12}
_MONDAY, _FRIDAY, _SUNDAY = 0, 4, 6
# In standard errors: how much better another reading of a weekly stamp must fit than the usual one.
_CLEARLY_BETTER = 1.5


@dataclass(frozen=True, eq=False)
class PeriodJoin:
    table: pd.DataFrame
    """Each slow series' values on the day that their period ends for all finer series."""
    coarsest: Flags
    """For each series: whether it sets the spacing."""
    note: str


def join_periods(table: pd.DataFrame) -> PeriodJoin | None:
    """For a sorted table of numbers (dates × series). None if the series line up as they are dated."""
    if not isinstance(table.index, pd.DatetimeIndex):
        return None
    values = as_numbers(table)
    present = ~np.isnan(values)
    if present.all():
        return None
    days = table.index.to_numpy().astype("datetime64[D]").astype(np.int64)
    ranks = np.array([_rank(days[rows]) for rows in present.T])
    if not ranks.any():
        return None
    used = present.any(axis=0)
    series = [pd.Series(values[rows, at], days[rows]) for at, rows in enumerate(present.T)]
    period = list(_SPACINGS)[ranks.max() - 1]
    alike = (ranks[used] == ranks.max()).all()
    if alike and _stamped_alike(days[present.any(axis=1)], present[present.any(axis=1)], period):
        return None
    for rank, name in enumerate(_SPACINGS, 1):
        finer = [series[at] for at in np.flatnonzero(used & (ranks < rank))]
        members = np.flatnonzero(ranks == rank)
        if len(members):
            for at, moved in zip(
                members, _restamped([series[at] for at in members], finer, name), strict=True
            ):
                series[at] = moved
    columns = [
        one.set_axis(pd.DatetimeIndex(one.index.to_numpy().astype("datetime64[D]")).as_unit(table.index.unit))
        if rank
        else table.iloc[:, at].dropna()
        for at, (one, rank) in enumerate(zip(series, ranks, strict=True))
    ]
    joined = pd.concat(columns, axis="columns", keys=table.columns, sort=True)
    joined.index.name = table.index.name
    joined.attrs = table.attrs
    coarsest = ranks == ranks.max()
    return PeriodJoin(joined, coarsest, _note(table.columns[coarsest].tolist(), period, bool(alike)))


def _note(names: list[str], period: str, alike: bool) -> str:
    if alike:
        return f"The series date their {period}s on different days, so they are joined by {period}."
    return (
        f"{listed(names, 3)} {'has' if len(names) == 1 else 'have'} one value a {period}, so the series are "
        f"joined by {period}, each with its last value of the {period}."
    )


def _rank(days: Ints) -> int:
    """0 for daily or irregular dates, and otherwise the place of their period in ``_SPACINGS``, from 1."""
    if len(days) < 4:
        return 0
    # The last gap may end in a download's unfinished period.
    gaps = np.diff(days)[:-1]
    for rank, (shortest, longest) in enumerate(_SPACINGS.values(), 1):
        if shortest <= np.median(gaps) <= longest + 2 * (rank > 1) and np.mean(gaps < shortest / 2) < 0.02:
            return rank
    return 0


def _stamped_alike(days: Ints, present: Flags, period: str) -> bool:
    """Whether series of one spacing share a date in every period that they share."""
    by_period = pd.DataFrame(present).groupby(_period_ends(days, period, _SUNDAY)).any()
    return bool(present.all(axis=1).sum() >= by_period.all(axis=1).sum())


def _period_ends(days: Ints, period: str, last_weekday: int) -> Ints:
    if period == "week":
        return days + (last_weekday - _weekdays(days)) % 7
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    following = (months // _MONTHS[period] + 1) * _MONTHS[period]
    return following.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64) - 1


def _weekdays(days: Ints) -> Ints:
    return (days + 3) % 7  # Day 0 was a Thursday.


def _restamped(members: list[pd.Series], finer: list[pd.Series], period: str) -> list[pd.Series]:
    """Series of one spacing, each value dated on the finer series' last common day of its period."""
    if period == "week":
        members = _on_week_ends(members, finer)
    last_weekday = max(_usual_weekday(one) for one in members)
    ends = [_period_ends(one.index.to_numpy(), period, last_weekday) for one in members]
    if finer:
        days = finer[0].index.unique()
        for one in finer[1:]:
            days = days.intersection(one.index.unique())
    else:
        days = pd.Index(np.concatenate([one.index for one in members]))
    last_days = pd.Series(days).groupby(_period_ends(days.to_numpy(), period, last_weekday)).max()
    moved = []
    for one, own_ends in zip(members, ends, strict=True):
        dates = last_days.reindex(own_ends).to_numpy(float)
        moved.append(one.groupby(np.where(np.isnan(dates), own_ends, dates).astype(np.int64)).last())
    return moved


def _usual_weekday(one: pd.Series) -> int:
    return int(np.bincount(_weekdays(one.index.to_numpy())).argmax())


def _on_week_ends(members: list[pd.Series], finer: list[pd.Series]) -> list[pd.Series]:
    """Weekly series dated on the day that each was struck. Those whose stamps leave no doubt go first."""
    placed, others = {}, [one.groupby(level=0).last() for one in finer]
    order = sorted(
        range(len(members)),
        key=lambda at: (_usual_weekday(members[at]) == _SUNDAY, len(_ends_of(members[at]))),
    )
    for at in order:
        readings = [_moved(members[at], later) for later in _ends_of(members[at])]
        fits = np.array([max((_fit(one, other) for other in others), default=0.0) for one in readings])
        fits[0] += _CLEARLY_BETTER / np.sqrt(len(members[at]))
        placed[at] = readings[int(fits.argmax())]
        others = others if finer else [*others[:4], placed[at]]
    return [placed[at] for at in range(len(members))]


def _ends_of(one: pd.Series) -> list[int]:
    """How many days after its stamp a weekly value may have been struck, the usual reading first."""
    weekday = _usual_weekday(one)
    if weekday == _MONDAY:
        return [_FRIDAY, _SUNDAY, 0]
    if weekday == _SUNDAY:  # It closes the week for pandas, and opens it for some vendors.
        return [0, _FRIDAY + 1, _SUNDAY]
    return [0, _FRIDAY - weekday] if weekday < _FRIDAY else [0]


def _moved(one: pd.Series, later: int) -> pd.Series:
    """Stamps that a holiday moved go back to the usual weekday first."""
    days, weekday = one.index.to_numpy(), _usual_weekday(one)
    usual = days + (weekday - _weekdays(days) + 3) % 7 - 3
    if weekday == _MONDAY:  # A download's last row is dated on any day of its week.
        usual = days - _weekdays(days)
    return one.groupby(usual + later).last()


def _fit(weekly: pd.Series, other: pd.Series) -> float:
    """How closely two series move together over the weeks of the first, whichever way."""
    level = other.cumsum() if looks_like_returns(other.to_numpy()) else other
    beside = level.reindex(weekly.index, method="ffill", tolerance=6).diff().to_numpy()
    own: Floats = (weekly if looks_like_returns(weekly.to_numpy()) else weekly.diff()).to_numpy()
    ranks = pd.DataFrame({"own": own, "beside": beside}).dropna().rank().to_numpy()
    if len(ranks) < 4 or not np.ptp(ranks, axis=0).all():
        return 0.0
    return float(abs(np.corrcoef(ranks.T)[0, 1]))
