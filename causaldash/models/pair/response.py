"""How much of a move in the source reaches the target, and how soon: distributed-lag regressions."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError
from causaldash.methods.chi_square import chi_square_tails
from causaldash.models.pair.regression import Estimate, Fit, huber
from causaldash.models.pair.series import Series, complete_rows, lagged

HORIZON = 10
DELAYS = 5
"""The steps that the delayed size adds up."""
PARTS = ("at once", "delayed", "in all")
FEWEST_ROWS = 40
_FEWEST_IN_A_PERIOD = 60
_MOST_PERIODS = 60
_EQUAL_PERIODS = 20


@dataclass(frozen=True, eq=False)
class PassThrough:
    """Sizes are the target's move for a move of 1 in the source: in percent for prices tested as returns."""

    series: Series
    source: str
    target: str

    @cached_property
    def _timing(self) -> tuple[bool, int]:
        return self.series.timing(self.source, self.target)

    @property
    def overlap(self) -> int:
        """The steps after the same date that still overlap the source's move in time."""
        return min(self._timing[1], HORIZON - 1)

    def _rows(self, delays: int) -> pd.DataFrame:
        """The target's move, the source's moves that overlap it, and ``delays`` that came before it."""
        series, first = self.series, 1 if self._timing[0] else 1 + self.overlap
        return complete_rows(
            series.moves(self.target),
            *lagged(series.moves(self.source), range(self.overlap + 1)),
            *lagged(series.moves(self.source, self.target), range(first, first + delays)),
        )

    @cached_property
    def _short_rows(self) -> pd.DataFrame:
        return self._rows(DELAYS)

    @cached_property
    def _parts(self) -> dict[str, Floats]:
        at_once = (np.arange(self.overlap + 1 + DELAYS) <= self.overlap).astype(float)
        return dict(zip(PARTS, (at_once, 1 - at_once, np.ones_like(at_once)), strict=True))

    def response(self, start: Any = None, end: Any = None) -> pd.DataFrame:
        fit = self._usable(between(self._rows(HORIZON - self.overlap), start, end))
        steps = pd.RangeIndex(HORIZON + 1, name="step")
        totals = [fit.sum_of(steps <= step).columns() for step in steps]
        added = [fit.sum_of(steps == step) for step in steps]
        timing = np.select(
            [steps == 0, steps <= self.overlap, (steps == self.overlap + 1) & (not self._timing[0])],
            ["same date", "clock", "lead or clock"],
            "later",
        )
        return pd.DataFrame(totals, steps).assign(
            added=[each.size for each in added], added_p=[each.p for each in added], timing=timing
        )

    def _usable(self, rows: pd.DataFrame) -> Fit:
        if len(rows) < FEWEST_ROWS:
            raise InputError(
                f"Measuring a response takes {FEWEST_ROWS} values besides its lags, and these dates hold "
                f"{len(rows)}. Choose a longer stretch."
            )
        fit = _fitted(rows)
        if np.isnan(fit.slopes).any():
            raise InputError(f'"{self.source}" moves too little on these dates to measure a response to it.')
        return fit

    def _sizes(self, fit: Fit) -> dict[str, Estimate]:
        return {part: fit.sum_of(weights) for part, weights in self._parts.items()}

    @cached_property
    def _whole(self) -> Fit:
        return self._usable(self._short_rows)

    def sizes(self) -> pd.DataFrame:
        rows = [
            {**size.columns(), "p": size.p, "steady_p": self._steadiness(self._parts[part])}
            for part, size in self._sizes(self._whole).items()
        ]
        return pd.DataFrame(rows, pd.Index(PARTS, name="part"))

    def _steadiness(self, weights: Floats) -> float:
        """The score test of one size in all periods, each period scaled by its own noise."""
        pulls = self._whole.influence @ weights
        parts = [pulls[span] for _, span in self._periods() if pulls[span].any()]
        if len(parts) < 2:
            return np.nan
        statistic = sum(part.sum() ** 2 / (part @ part) for part in parts)
        return float(chi_square_tails(np.array([[statistic]]), np.array([[len(parts)]], np.uint8))[0, 0])

    def _periods(self) -> Iterator[tuple[str | None, slice]]:
        """Calendar years with their names if there are enough of them, or else equal stretches."""
        dates = self._short_rows.index
        if isinstance(dates, pd.DatetimeIndex):
            years, firsts, counts = np.unique(dates.year, return_index=True, return_counts=True)
            full = counts >= _FEWEST_IN_A_PERIOD
            if 5 <= full.sum() <= _MOST_PERIODS:
                for year, first, count in zip(years[full], firsts[full], counts[full], strict=True):
                    yield str(year), slice(first, first + count)
                return
        count = min(len(dates) // _FEWEST_IN_A_PERIOD, _EQUAL_PERIODS)
        for first, stop in pairwise(np.linspace(0, len(dates), count + 1).astype(int)):
            yield None, slice(first, stop)

    def over_time(self) -> pd.DataFrame:
        found = []
        for year, span in self._periods():
            rows = self._short_rows.iloc[span]
            period = {"year": year, "from_date": rows.index[0], "to_date": rows.index[-1]}
            found += [
                {**period, "part": part, **size.columns()}
                for part, size in self._sizes(_fitted(rows)).items()
            ]
        return pd.DataFrame(found, columns=["year", "from_date", "to_date", "part", "size", "low", "high"])

    def asymmetry(self) -> pd.DataFrame:
        values = self._short_rows.to_numpy()
        self._usable(self._short_rows)
        fit = huber(values[:, 0], np.hstack([values[:, 1:].clip(min=0), values[:, 1:].clip(max=0)]))
        found = [
            _compared(
                {
                    "rises": fit.sum_of(np.kron([1, 0], weights)),
                    "falls": fit.sum_of(np.kron([0, 1], weights)),
                },
                fit.sum_of(np.kron([1, -1], weights)),
            )
            for weights in self._parts.values()
        ]
        return pd.DataFrame(found, pd.Index(PARTS, name="part"))

    def splits(self, events: Iterable[tuple[str, Any]]) -> pd.DataFrame:
        """For each (label, date) that has enough rows on both sides."""
        rows, found = self._short_rows, []
        for label, date in events if isinstance(rows.index, pd.DatetimeIndex) else ():
            place = int(rows.index.searchsorted(pd.Timestamp(date)))
            if FEWEST_ROWS <= place <= len(rows) - FEWEST_ROWS:
                before, after = (self._sizes(_fitted(side)) for side in (rows[:place], rows[place:]))
                found += [
                    {"event": label, "date": pd.Timestamp(date), "part": part}
                    | _compared(
                        {"before": before[part], "after": after[part]}, after[part].less(before[part])
                    )
                    for part in PARTS
                ]
        return pd.DataFrame(found) if found else pd.DataFrame(columns=["event", "date", "part", "p"])


def between(rows: pd.DataFrame, start: Any, end: Any) -> pd.DataFrame:
    """From one date or row number to another, either of which may be text."""
    try:
        if not isinstance(rows.index, pd.DatetimeIndex):
            start, end = (None if each is None else float(each) for each in (start, end))
        return rows.loc[start:end]
    except (TypeError, ValueError, KeyError):
        raise InputError(f"{start!r:.40} to {end!r:.40} is not a range of these dates.") from None


def _fitted(rows: pd.DataFrame) -> Fit:
    values = rows.to_numpy()
    return huber(values[:, 0], values[:, 1:])


def _compared(sides: dict[str, Estimate], difference: Estimate) -> dict[str, float]:
    columns: dict[str, float] = {}
    for name, side in {**sides, "difference": difference}.items():
        columns |= {name: side.size, f"{name}_low": side.low, f"{name}_high": side.high}
    return {**columns, "p": difference.p}
