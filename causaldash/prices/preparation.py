"""Prices to returns: choose, join on common dates, shift, sample and transform. Nothing is ever filled."""

import datetime
from dataclasses import dataclass
from typing import Annotated, Any, Literal

import numpy as np
import pandas as pd
from pydantic import Field, ValidationInfo, field_validator

from causaldash.core.arrays import Flags, Floats
from causaldash.core.errors import InputError, Notice, Remedy
from causaldash.core.options import Options
from causaldash.prices.clock import Clock, clock_of
from causaldash.prices.closes import TOGETHER, carried_closes, checked_closes, closes_by_series, is_hour
from causaldash.prices.coverage import coverage_table, no_overlap, shortened_sample
from causaldash.prices.derived import Derived, from_flags, spreads_of, with_derived
from causaldash.prices.jumps import Jump, adjusted, find_jumps, overnight, tamed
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
    resolve_transforms,
    return_origin,
)
from causaldash.prices.typed_dates import typed_date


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
    keep_overnight: bool = Field(
        False,
        title="Keep overnight returns",
        description="Test the return from one day's last intraday bar to the next day's first too.",
    )
    keep_wild: bool = Field(
        False,
        title="Count wild moves in full",
        description="Otherwise a move of 15 times the usual size counts as one of the usual size.",
    )
    adjust_splits: tuple[str, ...] = Field(
        (),
        title="Adjust for splits",
        description="Series whose prices are rescaled before each jump by a round factor, such as 4 or 100.",
    )

    _checked_closes = field_validator("closes", mode="before")(checked_closes)
    _from_flags = field_validator("derived", mode="before")(from_flags)

    @field_validator("start", "end", mode="before")
    @classmethod
    def _as_typed(cls, value: Any, info: ValidationInfo) -> Any:
        return typed_date(value, "first" if info.field_name == "start" else "last")


@dataclass(frozen=True, eq=False)
class Prepared:
    prices: pd.DataFrame
    """The chosen series on their common dates, shifted and sampled."""
    as_dated: pd.DataFrame
    """The same values, each on the date that it has in the data, as ``skip_dates`` names it."""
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
    jumps: tuple[Jump, ...]
    """The wild moves in the prices. ``returns`` has usual ones for them, unless ``keep_wild`` is set."""
    adjusted: tuple[Jump, ...]
    """The jumps that ``adjust_splits`` took out of the prices."""
    nights: int
    """How many returns span a closed market. They are left out, unless ``keep_overnight`` is set."""

    @property
    def coverage(self) -> pd.DataFrame:
        """For each series: its first and last date, its values, and the common dates it cost."""
        return coverage_table(self.dates, self.returns.columns, self.present)

    @property
    def shortened(self) -> Notice | None:
        """Says which series cut the sample short, if any does."""
        return shortened_sample(self.dates, self.returns.columns, self.present)


def prepare(prices: pd.DataFrame, options: Preparation) -> Prepared:
    prices = with_derived(prices, options.derived, options.closes, options.adjust_splits)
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
    chosen = [
        "difference" if transform == "auto" and name in spreads_of(options.derived) else transform
        for name, transform in zip(names, chosen, strict=True)
    ]
    transforms = resolve_transforms(chosen, values)
    applied = transforms.copy()
    splits = {name: find_jumps(table[name], "log-return") for name in options.adjust_splits if name in names}
    for name, found in splits.items():
        table[name] = adjusted(table[name], found)
    timed = has_times(table.index, ~np.isnan(values))
    stamped = {name: TOGETHER if is_timed else None for name, is_timed in zip(names, timed, strict=True)}
    closes = closes_by_series(stamped, carried_closes(prices), options.closes)
    if options.sampling != "as-is" or periods:
        # A period's return is the change in the running total, which keeps the days that the join drops.
        for place, name in enumerate(names):
            origin = return_origin(values[:, place]) if transforms[place] in ON_RUNNING_TOTAL else None
            if origin is not None:
                table[name] = (table[name] - origin).cumsum()
                applied[place] = ON_RUNNING_TOTAL[transforms[place]]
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

    left_out = _cells_at(quoted, table.iloc[np.flatnonzero(non_positive.any(axis=1))])
    tested, jumps = _with_wild_moves_tamed(quoted, left_out, chosen, applied, options.keep_wild)
    levels = joined if tested is quoted else pd.DataFrame(_values_at(tested, rows), rows.index, names)
    returns = _transformed(levels, applied)
    clock = clock_of(tested, rows, returns, applied, closes, options.shifts or {})
    # Values that are tested as they are do not span the night.
    nights = overnight(joined.index) if len(returns) < len(joined) else np.zeros(len(returns), bool)
    if nights.any() and not options.keep_overnight:
        returns, clock = returns[~nights], clock.on_rows(~nights)
    return Prepared(
        prices=joined,
        as_dated=_on_own_dates(quoted, rows) if options.shifts or options.sampling != "as-is" else joined,
        returns=returns,
        transforms=dict(zip(names, transforms, strict=True)),
        dates=table.index,
        present=present,
        non_positive=[spell_date(date) for date in table.index[np.flatnonzero(non_positive.any(axis=1))]],
        clock=clock,
        by_period=Notice(periods.note) if periods else None,
        jumps=tuple(jump for jump in jumps if rows.index[0] < jump.date <= rows.index[-1])
        if len(rows)
        else (),
        adjusted=tuple(jump for found in splits.values() for jump in found if jump.ratio),
        nights=int(nights.sum()),
    )


def _with_wild_moves_tamed(
    quoted: pd.DataFrame, left_out: Flags, chosen: list[Transform], applied: list[Transform], keep: bool
) -> tuple[pd.DataFrame, list[Jump]]:
    """The values to test, and their jumps. Levels are tamed, so that every use of them agrees."""
    counted = quoted.mask(left_out) if left_out.any() else quoted
    found = {
        name: (jumps, transform)
        for (name, column), asked, transform in zip(counted.items(), chosen, applied, strict=True)
        if asked not in KEEPS_FIRST_DATE and (jumps := find_jumps(column, transform))
    }
    if found and not keep:
        quoted = quoted.copy()
        for name, (jumps, transform) in found.items():
            quoted[name] = tamed(quoted[name], jumps, transform)
    return quoted, [jump for jumps, _ in found.values() for jump in jumps]


def _transformed(levels: pd.DataFrame, transforms: list[Transform]) -> pd.DataFrame:
    values = levels.to_numpy().T
    if all(kind == "none" for kind in transforms):
        return levels
    if all(kind in KEEPS_FIRST_DATE for kind in transforms):
        columns, dates = list(map(change_between, values, values, transforms)), levels.index
    else:
        columns, dates = list(map(apply_transform, values, transforms)), levels.index[1:]
    return pd.DataFrame(np.array(columns).T, dates, levels.columns, copy=False)


def _on_own_dates(quoted: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    return quoted.where(_cells_at(quoted, rows)).dropna(how="all")


def _cells_at(quoted: pd.DataFrame, rows: pd.DataFrame) -> Flags:
    """(dates, series): each series' own ``rows`` of ``quoted``."""
    cells = np.zeros(quoted.shape, bool)
    np.put_along_axis(cells, rows.to_numpy(dtype=np.int64), True, axis=0)
    return cells


def _values_at(quoted: pd.DataFrame, rows: pd.DataFrame) -> Floats:
    """Each series' values at its own ``rows`` of ``quoted``, and NaN where it has no row."""
    values = np.take_along_axis(quoted.to_numpy(), rows.fillna(0).to_numpy(dtype=np.int64), axis=0)
    return np.where(rows.isna(), np.nan, values)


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
