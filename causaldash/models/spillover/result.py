"""Spillover as tables, and the decision whether it is more than unrelated series give."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
import scipy

from causaldash.core.arrays import Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.models.spillover.design import Design, check_design, chosen_design, seconds_for
from causaldash.models.spillover.kernel import Shares
from causaldash.models.spillover.options import SpilloverOptions
from causaldash.models.spillover.screening import DERIVED, check_two_remain, flat_and_copied
from causaldash.models.spillover.windows import (
    EXPLOSIVE_GROWTH,
    fit_whole,
    fit_windows,
    mean_received,
    unrelated_totals,
)
from causaldash.prices.preparation import Prepared

UNGROUPED = "Other"
_TAIL = 0.025
_MOST_SNAPSHOTS, _MOST_SNAPSHOT_CELLS = 300, 2_000_000


class Reading(NamedTuple):
    date: Any
    """The window's last date, or its last row."""
    total: float


class Unrelated(NamedTuple):
    """The total that unrelated series give in one window: its mean, and the range that holds 95%."""

    mean: float
    low: float
    high: float


class Snapshots(NamedTuple):
    windows: Ints
    tables: Floats
    """(windows, receiver, sender)"""


@dataclass(frozen=True, eq=False)
class Spillover:
    """What ``spillover`` returns. Figures are in percent, and each is computed when first asked for.

    Args:
        prepared: The prices on their common dates, and the values that were modelled.
        design: The ``lag``, ``horizon`` and ``window`` that were used.
        series: The series in the model.
        left_out: The other series, each with the reason.
        values: (dates, series).
        whole: The fit to all the dates at once.
        groups: The series in each group.
    """

    prepared: Prepared
    design: Design
    series: pd.Index
    left_out: dict[str, str]
    values: Floats
    whole: Shares
    groups: Mapping[str, Sequence[str]]

    @property
    def dates(self) -> pd.Index:
        """The end of each window."""
        return self.prepared.returns.index[self.design.window - 1 :]

    @property
    def table(self) -> pd.DataFrame:
        """Over the whole sample, the part of each row's forecast error that comes from each column."""
        return self._as_table(self.whole.tables[..., 0])

    @property
    def overall(self) -> float:
        """The total of ``table``."""
        return float(self.whole.received.mean())

    @property
    def ranking(self) -> pd.DataFrame:
        """Each series' ``sent``, ``received`` and ``net`` over the whole sample, the largest net first."""
        sent, received = self.whole.sent[:, 0], self.whole.received[:, 0]
        table = pd.DataFrame({"sent": sent, "received": received, "net": sent - received}, self.series)
        return table.rename_axis("series").sort_values("net", ascending=False, kind="stable")

    @property
    def net_flows(self) -> pd.DataFrame:
        """Over the whole sample, what each row receives from each column, less what it sends back."""
        return self.table - self.table.to_numpy().T

    @cached_property
    def rolling(self) -> Shares:
        return fit_windows(self.values, np.arange(len(self.dates)), self.design)

    @cached_property
    def total(self) -> pd.Series:
        """By window end, the mean received. NaN where the window is explosive."""
        return pd.Series(mean_received(self.rolling.received), self.dates, name="total")

    @property
    def same_day(self) -> pd.Series:
        """The total at horizon 1, which is only same-day correlation."""
        return pd.Series(mean_received(self.rolling.same_day), self.dates, name="same_day")

    @property
    def sent(self) -> pd.DataFrame:
        """Window end × series, as are ``received`` and ``net``. NaN where a series is flat or a copy."""
        return pd.DataFrame(self.rolling.sent.T, self.dates, self.series)

    @property
    def received(self) -> pd.DataFrame:
        return pd.DataFrame(self.rolling.received.T, self.dates, self.series)

    @property
    def net(self) -> pd.DataFrame:
        return self.sent - self.received

    @property
    def explosive(self) -> pd.Index:
        """The ends of the windows whose fit makes shocks grow without limit."""
        return self.dates[~(self.rolling.growth <= EXPLOSIVE_GROWTH)]

    @property
    def whole_is_explosive(self) -> bool:
        return not self.whole.growth[0] <= EXPLOSIVE_GROWTH

    @property
    def gaps(self) -> pd.Series:
        """For each series that some windows cannot use, how many; explosive windows do not count."""
        missing = np.isnan(self.rolling.received) & (self.rolling.growth <= EXPLOSIVE_GROWTH)
        counts = pd.Series(missing.sum(axis=1), self.series)
        return counts[counts > 0]

    @cached_property
    def latest(self) -> Reading:
        """The last window that has a total. It seldom needs the other windows."""
        last = fit_windows(self.values, np.array([len(self.dates) - 1]), self.design)
        if np.isfinite(total := mean_received(last.received)[0]):
            return Reading(self.dates[-1], float(total))
        return self._reading(self._measured[-1])

    @property
    def peak(self) -> Reading:
        return self._reading(self._peak_window)

    @cached_property
    def unrelated(self) -> Unrelated:
        totals = unrelated_totals(self.values, self.design)
        totals = totals[np.isfinite(totals)]
        if not len(totals):
            raise self._nothing_measured()
        low, high = np.quantile(totals, [_TAIL, 1 - _TAIL], method="weibull").tolist()
        return Unrelated(float(totals.mean()), low, high)

    @property
    def related_now(self) -> bool:
        """Whether the latest total is above what unrelated series give."""
        return self.latest.total > self.unrelated.high

    @property
    def related_in_history(self) -> bool:
        """Whether more windows are above what unrelated series give than luck would put there."""
        above = np.mean(self.total.to_numpy()[self._measured] > self.unrelated.high)
        separate_windows = len(self.values) / self.design.window
        return bool(above > _TAIL + 3 * np.sqrt(_TAIL * (1 - _TAIL) / separate_windows))

    @property
    def has_steady_sender(self) -> bool:
        """Whether the first of the ranking is a net sender in separate windows by more than luck gives.

        Some series always comes first, so the t test's 5% is shared among them all.
        """
        net = self.net[self.ranking.index[0]].iloc[:: -self.design.window].dropna()
        if len(net) < 3:
            return False
        needed = scipy.special.stdtrit(len(net) - 1, 1 - 2 * _TAIL / len(self.series))
        return bool(net.mean() > needed * net.sem())

    @cached_property
    def snapshots(self) -> Snapshots:
        """The tables of a few hundred evenly spaced windows, with the peak and the latest among them."""
        count = min(_MOST_SNAPSHOTS, max(_MOST_SNAPSHOT_CELLS // len(self.series) ** 2, 2))
        spaced = self._measured[np.linspace(0, len(self._measured) - 1, count).round().astype(int)]
        windows = np.union1d(spaced, [self._peak_window])
        tables = fit_windows(self.values, windows, self.design, np.arange(len(self.series))).tables
        return Snapshots(windows, np.moveaxis(tables, -1, 0))

    def table_at(self, date: Any) -> pd.DataFrame:
        """The table of the last window that ends on or before ``date``."""
        start = self.dates.slice_locs(end=date)[1] - 1
        if start < 0:
            raise InputError(f"No window has ended by {date}. The first ends on {self.dates[0]}.")
        shares = fit_windows(self.values, np.array([start]), self.design, np.arange(len(self.series)))
        return self._as_table(shares.tables[..., 0])

    def net_flow(self, source: str, target: str) -> pd.Series:
        """By window end, what ``target`` receives from ``source``, less what it sends back."""
        for name in {source, target}.difference(self.series):
            raise InputError(f'There is no series "{name}" here. Choose from: {listed(self.series, 20)}.')
        picked = np.array([self.series.get_loc(source), self.series.get_loc(target)])
        tables = fit_windows(self.values, np.arange(len(self.dates)), self.design, picked).tables
        return pd.Series(tables[1, 0] - tables[0, 1], self.dates, name="net_flow")

    @property
    def group_of(self) -> pd.Series:
        """Each series' group, as a category. Those in none are in "Other"."""
        named = {name: group for group, members in self.groups.items() for name in members}
        groups = [named.get(name, UNGROUPED) for name in self.series]
        order = [group for group in dict.fromkeys([*self.groups, UNGROUPED]) if group in groups]
        return pd.Series(pd.Categorical(groups, order), self.series, name="group")

    @property
    def is_grouped(self) -> bool:
        return len(self.group_of.cat.categories) > 1

    def with_groups(self, groups: Mapping[str, Sequence[str]] | None) -> Self:
        """The same fits under other groups."""
        regrouped = copy(self)
        vars(regrouped)["groups"] = groups or {}
        return regrouped

    def completed(self) -> Self:
        """With all that the views show computed now, so that it can be cached or fail at once."""
        _ = self.latest, self.snapshots, self.unrelated
        return self

    @property
    def group_table(self) -> pd.DataFrame:
        """What the average series of each row's group receives from the other series of each column's."""
        groups = self.group_of.cat
        members = np.eye(len(groups.categories))[groups.codes]
        from_others = self.whole.tables[..., 0] * (1 - np.eye(len(self.series)))
        flows = members.T @ from_others @ members / members.sum(axis=0)[:, None]
        return pd.DataFrame(flows, groups.categories.rename("receives"), groups.categories.rename("sends"))

    @property
    def group_totals(self) -> pd.DataFrame:
        """At the dates of ``snapshots``, the parts of the total ``within`` and ``between`` groups."""
        codes, (windows, tables) = self.group_of.cat.codes.to_numpy(), self.snapshots
        usable = np.isfinite(tables.diagonal(axis1=1, axis2=2)).sum(axis=1)
        between = np.nansum(tables[:, codes[:, None] != codes], axis=1) / usable
        parts = {"within": self.total.to_numpy()[windows] - between, "between": between}
        return pd.DataFrame(parts, self.dates[windows])

    @cached_property
    def _measured(self) -> Ints:
        windows = np.flatnonzero(self.total.notna())
        if not len(windows):
            raise self._nothing_measured()
        return windows

    @property
    def _peak_window(self) -> int:
        return int(self._measured[self.total.to_numpy()[self._measured].argmax()])

    def _nothing_measured(self) -> InputError:
        return InputError(
            "No window gives a spillover: in each the series are flat or grow explosively. Use a longer "
            "window, or changes in place of levels."
        )

    def _reading(self, window: int) -> Reading:
        return Reading(self.dates[window], float(self.total.iloc[window]))

    def _as_table(self, cells: Floats) -> pd.DataFrame:
        return pd.DataFrame(cells, self.series.rename("receives"), self.series.rename("sends"))

    def __repr__(self) -> str:
        size = f"{len(self.series)} series, {len(self.dates):,} windows"
        return f"<Spillover: {size}, {self.overall:.1f}% overall>"


def measure_spillover(prepared: Prepared, options: SpilloverOptions) -> Spillover:
    """Fits the whole sample, and leaves the windows for later."""
    names, everything = prepared.returns.columns, prepared.returns.to_numpy(float)
    left_out = flat_and_copied(everything, names) if len(everything) > 2 else {}
    while True:
        check_two_remain(names, left_out)
        kept = np.array([name not in left_out for name in names])
        series, values = names[kept], np.ascontiguousarray(everything[:, kept])
        design = chosen_design(options, len(series), len(values))
        check_design(design, len(series), len(values))
        whole = fit_whole(values, design)
        if not (derived := np.isnan(whole.received[:, 0])).any():
            return Spillover(prepared, design, series, left_out, values, whole, options.groups or {})
        left_out |= dict.fromkeys(series[derived], DERIVED)


def spillover_seconds(prepared: Prepared, options: SpilloverOptions) -> float:
    """Roughly how long a ``completed`` spillover takes. A refusal takes no time."""
    length, series = prepared.returns.shape
    design = chosen_design(options, series, length)
    try:
        check_design(design, series, length)
    except InputError:
        return 0
    return seconds_for(design, series, length)
