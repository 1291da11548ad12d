"""Prices to returns: choose, join on common dates, shift, sample and transform. Nothing is ever filled."""

import datetime
from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field, field_validator

from causaldash.core.arrays import Flags, Floats
from causaldash.core.errors import InputError, Notice, Remedy
from causaldash.core.options import Options
from causaldash.prices.clock import Clock, quotes_of
from causaldash.prices.closes import TOGETHER, carried_closes, checked_closes, closes_by_series, is_hour
from causaldash.prices.coverage import coverage_table, no_overlap, shortened_sample
from causaldash.prices.derived import Derived, from_flags, with_derived
from causaldash.prices.periods import join_periods
from causaldash.prices.sampling import before_joining, check_one_clock, has_times, sample
from causaldash.prices.tables import as_numbers, in_date_order, spell_date
from causaldash.prices.transforms import (
    KEEPS_FIRST_DATE,
    NEEDS_POSITIVE,
    ON_RUNNING_TOTAL,
    TRANSFORM_LABELS,
    Transform,
    apply_transform,
    change_between,
    looks_like_returns,
    resolve_transforms,
)


class Preparation(Options):
    series: tuple[str, ...] | None = Field(None, title="Series", description="The series to compare.")
    start: datetime.date | None = Field(None, title="From", description="The first date to use.")
    end: datetime.date | None = Field(None, title="To", description="The last date to use.")
    transform: Transform = Field(
        "auto",
        title="Test on",
        description="Trending prices fake links, so changes are tested.",
        json_schema_extra={"labels": dict(TRANSFORM_LABELS)},
    )
    transforms: dict[str, Transform] | None = Field(
        None, title="Transform by series", description="Another transform for a series."
    )
    shifts: dict[str, Annotated[int, Field(ge=-30, le=30)]] | None = Field(
        None,
        title="Shift by series",
        description="1 counts each value on the next date, for a file whose dates are wrong.",
    )
    closes: dict[str, str | None] | str | None = Field(
        {},
        title="Closing times",
        description='When each price was struck, by series or for all: "16:30 Europe/London", "together", '
        '"average" or "unknown". By default, as the data say.',
    )
    sampling: Literal["as-is", "daily", "weekly", "monthly"] = Field(
        "as-is",
        title="Sampling",
        description="Weekly values weaken leads that come only from closing times.",
        json_schema_extra={
            "labels": {"as-is": "Every date", "daily": "Daily", "weekly": "Weekly", "monthly": "Monthly"}
        },
    )
    skip_dates: tuple[datetime.datetime, ...] = Field(
        (), title="Dates left out", description="Dates to leave out, such as typing errors."
    )
    skip_non_positive: bool = Field(
        False,
        title="Leave out prices of zero or less",
        description="Such a price has no return, so its date is dropped.",
    )
    derived: tuple[Derived, ...] = Field(
        (),
        max_length=100,
        title="Derived series",
        description='A weighted sum or ratio of series, as {"name": "Crack", "weights": {"Diesel": 42, '
        '"WTI": -1}}; add "per": NAME to divide.',
    )

    _checked_closes = field_validator("closes", mode="before")(checked_closes)
    _from_flags = field_validator("derived", mode="before")(from_flags)


@dataclass(frozen=True, eq=False)
class Prepared:
    prices: pd.DataFrame
    """The chosen series on their common dates, shifted and sampled."""
    returns: pd.DataFrame
    transforms: dict[str, Transform]
    dates: pd.Index
    """Every date in range, before the join."""
    present: Flags
    """(dates, series): which values exist."""
    non_positive: list[str]
    """The dates that were left out for a price of zero or less."""
    clock: Clock
    """When each price was struck. If rows of ``returns`` are dropped, ``Clock.on_rows`` must follow."""
    by_period: Notice | None
    """Says so, if the series were joined by week, month, quarter or year."""

    @property
    def coverage(self) -> pd.DataFrame:
        """For each series: its first and last date, its values, and the common dates it cost."""
        return coverage_table(self.dates, self.returns.columns, self.present)

    @property
    def shortened(self) -> Notice | None:
        """Says which series cut the sample short, if any does."""
        return shortened_sample(self.dates, self.returns.columns, self.present)


def prepare(prices: pd.DataFrame, options: Preparation) -> Prepared:
    prices = with_derived(prices, options.derived, options.closes)
    table = _chosen_series(in_date_order(prices), options)
    periods = join_periods(table)
    table = _in_range(periods.table if periods else table, options)
    names, values = table.columns, as_numbers(table)
    if np.isinf(values).any():
        row, column = np.argwhere(np.isinf(values))[0]
        raise InputError(
            f'"{names[column]}" is infinite on {spell_date(table.index[row])}. Blank that value.'
        )
    chosen = [(options.transforms or {}).get(name, options.transform) for name in names]
    spreads = {each.name for each in options.derived if each.is_spread}
    chosen = [
        "difference" if transform == "auto" and name in spreads else transform
        for name, transform in zip(names, chosen, strict=True)
    ]
    transforms = resolve_transforms(chosen, values)
    applied = transforms.copy()
    timed = has_times(table.index, ~np.isnan(values))
    stamped = {name: TOGETHER if is_timed else None for name, is_timed in zip(names, timed, strict=True)}
    closes = closes_by_series(stamped, carried_closes(prices), options.closes)
    if options.sampling != "as-is" or periods:
        # A period's return is the change in the running total, which keeps the days that the join drops.
        for place, name in enumerate(names):
            if transforms[place] in ON_RUNNING_TOTAL and looks_like_returns(values[:, place]):
                table[name], applied[place] = table[name].cumsum(), ON_RUNNING_TOTAL[transforms[place]]
        if any(map(is_hour, closes.values())) or not timed.all():
            table = sample(table, "daily")
    # Joining, shifting and sampling move row numbers about, so that each value keeps the time of its row.
    quoted = pd.DataFrame(as_numbers(table), table.index, names)
    numbers = np.where(quoted.isna(), np.nan, np.arange(len(quoted))[:, None])
    table = pd.DataFrame(numbers, quoted.index, names, copy=False)
    if periods:
        table = table[quoted.loc[:, periods.coarsest].notna().any(axis=1)]
    if options.sampling != "as-is":
        table = before_joining(table, options.sampling)
    values = _values_at(quoted, table)

    present = ~np.isnan(values)
    check_one_clock(table.index, names, present)
    common = np.asarray(present.all(axis=1))
    if common.sum() < 2:
        raise no_overlap(table.index, names, present)
    non_positive = (values <= 0) & np.isin(transforms, NEEDS_POSITIVE) & common[:, None]
    if non_positive.any():
        if not options.skip_non_positive:
            raise _no_return(table, values, non_positive, transforms)
        common &= ~non_positive.any(axis=1)
    rows = _shifted(table[common], options.shifts or {})
    if options.sampling in ("weekly", "monthly"):
        rows = sample(rows, options.sampling)
    joined = pd.DataFrame(_values_at(quoted, rows), rows.index, names, copy=False)

    returns = joined
    if any(kind not in KEEPS_FIRST_DATE for kind in applied):
        columns = map(apply_transform, joined.to_numpy().T, applied)
        returns = pd.DataFrame(np.array(list(columns)).T, joined.index[1:], names, copy=False)
    elif any(kind != "none" for kind in applied):
        columns = map(change_between, joined.to_numpy().T, joined.to_numpy().T, applied)
        returns = pd.DataFrame(np.array(list(columns)).T, joined.index, names, copy=False)
    dropped = [spell_date(table.index[row]) for row in np.unique(np.nonzero(non_positive)[0]).tolist()]
    clock = _clock(quoted, rows, returns, applied, closes, options.shifts or {})
    by_name = dict(zip(names, transforms, strict=True))
    return Prepared(
        joined, returns, by_name, table.index, present, dropped, clock, periods and Notice(periods.note)
    )


def _values_at(quoted: pd.DataFrame, rows: pd.DataFrame) -> Floats:
    """Each series' values at its own ``rows`` of ``quoted``, and NaN where it has no row."""
    values = np.take_along_axis(quoted.to_numpy(), rows.fillna(0).to_numpy(dtype=np.int64), axis=0)
    return np.where(rows.isna(), np.nan, values)


def _clock(
    quoted: pd.DataFrame,
    rows: pd.DataFrame,
    returns: pd.DataFrame,
    transforms: list[Transform],
    closes: dict[str, str | None],
    shifts: dict[str, int],
) -> Clock:
    quotes = None
    if any(closes.values()) and len(returns):
        bounds = rows.to_numpy(dtype=np.int64).T
        if len(returns) == len(rows):
            bounds = np.insert(bounds, 0, bounds[:, 0] - 1, axis=1)
        usable = quoted.mask((quoted <= 0) & np.isin(transforms, NEEDS_POSITIVE))
        quotes = quotes_of(usable, transforms, list(closes.values()), bounds)
    moved = np.array([shifts.get(name, 0) for name in closes])
    return Clock(closes, np.ascontiguousarray(returns.to_numpy().T), moved, quotes)


def _chosen_series(prices: pd.DataFrame, options: Preparation) -> pd.DataFrame:
    closes = options.closes if isinstance(options.closes, dict) else ()
    for name in (*(options.series or ()), *(options.transforms or ()), *(options.shifts or ()), *closes):
        if name not in prices.columns:
            listed = ", ".join(prices.columns[:20])
            everything = dict.fromkeys(
                ["series", "transforms", "shifts", *(["closes"] if name in closes else [])]
            )
            raise InputError(
                f'There is no series "{name}". Choose from: {listed}.',
                [Remedy("Use all series", {"preparation": everything})],
            )
    chosen = prices if options.series is None else prices[list(dict.fromkeys(options.series))]
    if chosen.shape[1] < 2:
        raise InputError(
            f"Causality needs at least two series, not {chosen.shape[1]}. Add another series or file."
        )
    return chosen


def _in_range(table: pd.DataFrame, options: Preparation) -> pd.DataFrame:
    if not (options.start or options.end or options.skip_dates or options.sampling != "as-is"):
        return table
    whole = {"start": None, "end": None}
    if not isinstance(table.index, pd.DatetimeIndex):
        raise InputError(
            "This table has no dates, so it cannot be cut or sampled by date. Clear those settings.",
            [Remedy("Clear them", {"preparation": {**whole, "skip_dates": [], "sampling": "as-is"}})],
        )
    days = table.index.to_numpy().astype("datetime64[D]")
    kept = ~table.index.isin(options.skip_dates)
    kept &= (days >= np.datetime64(options.start or datetime.date.min)) & (
        days <= np.datetime64(options.end or datetime.date.max)
    )
    if not kept.any():
        raise InputError(
            f"No prices lie in the chosen dates. The data run from {spell_date(table.index[0])} to "
            f"{spell_date(table.index[-1])}; choose a start before the end, inside that range.",
            [Remedy("Use all dates", {"preparation": whole})],
        )
    return table[kept]


def _shifted(table: pd.DataFrame, shifts: dict[str, int]) -> pd.DataFrame:
    if not any(shifts.values()):
        return table
    return pd.concat([table[name].shift(shifts.get(name, 0)) for name in table.columns], axis=1).dropna()


def _no_return(
    table: pd.DataFrame, values: Floats, non_positive: Flags, transforms: list[Transform]
) -> InputError:
    row, column = np.argwhere(non_positive)[0]
    name, date, count = table.columns[column], spell_date(table.index[row]), non_positive.any(axis=1).sum()
    affected = table.columns[np.flatnonzero(non_positive.any(axis=0))]
    without_logs: dict[Transform, Transform] = {"volatility": "absolute-difference", "log": "none"}
    instead = without_logs.get(transforms[column], "difference")
    remedies = [
        Remedy(
            f"Use {TRANSFORM_LABELS[instead].lower()} for {name if len(affected) == 1 else 'those series'}",
            {"preparation": {"transforms": dict.fromkeys(affected, instead)}},
        ),
        Remedy(
            f"Leave out {date}" if count == 1 else f"Leave out those {count:,} dates",
            {"preparation": {"skip_non_positive": True}},
        ),
    ]
    if count > len(table) / 10:  # No price at all, then: an oscillator, say.
        remedies[1] = Remedy(
            "Test the values as they are", {"preparation": {"transform": "none", "transforms": None}}
        )
    lacking = "logarithm" if transforms[column] == "log" else "return"
    more = f" ({count:,} dates have such a price)" if count > 1 else ""
    return InputError(
        f'"{name}" is {values[row, column]:g} on {date}{more}, and a price of zero or less has no {lacking}. '
        "Use differences, or the values as they are, or leave such dates out.",
        remedies,
    )
