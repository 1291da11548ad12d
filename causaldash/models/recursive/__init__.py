"""Forward, rolling and recursive Granger tests, after Shi, Hurn and Phillips (2020)."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError, Remedy
from causaldash.models.pair.series import Series, complete_rows
from causaldash.models.recursive.model import SEQUENCES, Var
from causaldash.models.recursive.options import RecursiveOptions
from causaldash.runtime.execution import worker_count
from causaldash.runtime.limits import refuse_hours

MOST_REGRESSORS = 250
_SECONDS_PER_DRAW = 1e-3
_TOO_LONG = "Sample weekly or monthly, choose fewer dates or series, or do without robust errors."


@dataclass(frozen=True, eq=False)
class RecursiveTest:
    """Null hypothesis: the source never helps predict the target. Parts are computed when asked for."""

    source: str
    target: str
    names: list[str]
    """The series in the model: the target, the source, then the controls."""
    dates: pd.Index
    var: Var

    @property
    def options(self) -> RecursiveOptions:
        return self.var.options

    @property
    def window(self) -> int:
        return self.var.window

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Wald statistics by end date: ``forward``, ``rolling`` and ``recursive``."""
        self.check_cost(bootstrap=False)
        found = self.var.sequences()
        if np.isnan(found).all():
            raise InputError(
                f'"{self.source}" or "{self.target}" does not move, or is made wholly of the other series. '
                "Do without controls, or choose other series.",
                [Remedy("Do without controls", {"recursive": {"controls": False}})] if self.names[2:] else [],
            )
        return pd.DataFrame(found, self.dates[-len(found) :], list(SEQUENCES))

    @cached_property
    def whole_sample(self) -> float:
        """The Wald statistic of all dates at once."""
        return self.var.whole_sample()

    @cached_property
    def _null_maxima(self) -> pd.DataFrame:
        self.check_cost()
        return pd.DataFrame(np.sort(self.var.null_maxima(), axis=0), columns=list(SEQUENCES))

    @cached_property
    def critical_values(self) -> pd.Series:
        """For each sequence, what it passes in 5% of samples without the link."""
        return self._null_maxima.iloc[-((self.options.draws + 1) // 20)].rename("critical_value")

    @cached_property
    def summary(self) -> pd.DataFrame:
        """By sequence: its ``largest`` value, ``at`` which date, ``critical_value``, ``p``, ``passes``."""
        largest = self.statistics.max()
        return pd.DataFrame(
            {
                "largest": largest,
                "at": self.statistics.fillna(-1).idxmax(),
                "critical_value": self.critical_values,
                "p": ((1 + (self._null_maxima >= largest).sum()) / (1 + self.options.draws)).where(
                    largest.notna()
                ),
                "passes": largest > self.critical_values,
            }
        ).rename_axis("sequence")

    @cached_property
    def episodes(self) -> pd.DataFrame:
        """Runs above the line: ``sequence``, ``from_date``, ``to_date``, ``values``, ``largest``."""
        rows = []
        for name in SEQUENCES:
            values = self.statistics[name]
            above = values.to_numpy() > self.critical_values[name]
            for first, stop in np.flatnonzero(np.diff(above, prepend=False, append=False)).reshape(-1, 2):
                run = values.iloc[first:stop]
                rows.append((name, run.index[0], run.index[-1], len(run), run.max()))
        return pd.DataFrame(rows, columns=["sequence", "from_date", "to_date", "values", "largest"])

    def completed(self) -> Self:
        """With the statistics and the bootstrap done, so that it can be kept."""
        _ = self.summary
        return self

    def check_cost(self, bootstrap: bool = True) -> None:
        refuse_hours(self.seconds(bootstrap), "These tests", _TOO_LONG)

    def seconds(self, bootstrap: bool = True) -> float:
        """Roughly how long the statistics take, with or without their critical values."""
        var = self.var
        drawing = self.options.draws * (var.seconds(var.drawn_rows) + _SECONDS_PER_DRAW) if bootstrap else 0
        return (var.seconds(var.row_count) + drawing) / worker_count()


def recursive_test(series: Series, source: str, target: str, options: RecursiveOptions) -> RecursiveTest:
    series.places(source, target)
    controls = [name for name in series.names if name not in (source, target)] if options.controls else []
    names, values_of = [target, source, *controls], series.level if options.levels else series.tested
    table = complete_rows(*(values_of(name, target) for name in names))
    var = Var(table.to_numpy(dtype=float), options)
    _check(var)
    return RecursiveTest(source, target, names, table.index, var)


def _check(var: Var) -> None:
    regressors, shortest, rows = var.regressor_count, var.shortest_window, max(var.row_count, 0)
    fewer = (
        [Remedy("Do without controls", {"recursive": {"controls": False}})] if var.values.shape[1] > 2 else []
    )
    if regressors > MOST_REGRESSORS or shortest > rows:
        raise InputError(
            f"This model has {regressors:,} coefficients for {rows:,} values; it may have "
            f"{MOST_REGRESSORS} at most, and 10 fewer than the values. Use fewer lags or series.",
            fewer,
        )
    if not shortest <= var.window <= rows:
        raise InputError(
            f"The shortest stretch (window) cannot be {var.window:,}: with {regressors} coefficients it must "
            f"lie between {shortest} and {rows:,}.",
            [Remedy("Use the usual stretch", {"recursive": {"window": None}})],
        )
