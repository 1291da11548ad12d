"""Granger causality: does the source's past improve a linear forecast of the target?"""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray
from pydantic import Field

from causaldash.core.arrays import Floats, Ints
from causaldash.methods.base import SignificanceTest, Tested, one_window_table, ordered_pairs, pairs_into
from causaldash.methods.chi_square import chi_square_limit, chi_square_tails
from causaldash.methods.granger.kernel import Design, granger_statistics
from causaldash.methods.granger.moments import MOST_LAGS, score_statistics

_LONGEST_LAG = 30
# Rows for each unit by which the robust statistic must top its mean, for a near-perfect lead to be found
# in a quarter of windows, and in most. Measured on heavy-tailed returns at lags of 1 to 30.
_FEWEST_ROWS, _AMPLE_ROWS = 2.2, 6


class Granger(SignificanceTest):
    """Null hypothesis: given the target's own past, the source's past adds nothing to a linear forecast."""

    name = "granger"
    title = "Granger"
    description = "Does one series' recent past improve a straight-line forecast of another?"
    default_window = 30

    lag: Literal["own", "bic"] | Annotated[int, Field(ge=1, le=_LONGEST_LAG)] = Field(
        "own",
        title="Steps looked back",
        description="Fix it if the lead-lag profile shows a slower lead.",
        json_schema_extra={
            "labels": {"own": "As the target's own past needs", "bic": "Best fit (more false links)"}
        },
    )
    max_lag: int = Field(
        3,
        ge=1,
        le=_LONGEST_LAG,
        title="Most steps to choose from",
        description="Applies when the steps are not fixed.",
    )
    test: Literal["robust", "f"] = Field(
        "robust",
        title="Test",
        description="The robust test stays honest when volatility changes.",
        json_schema_extra={"labels": {"robust": "Robust score test", "f": "Classic F test"}},
    )
    conditional: bool = Field(
        False,
        title="Allow for the other series",
        description="Hides links that only pass through, or come from, a third series.",
    )
    extra_lags: int = Field(
        0,
        ge=0,
        le=3,
        title="Untested extra steps",
        description="Set 1 when you test price levels, not returns (Toda-Yamamoto).",
    )

    @property
    def _longest_lag(self) -> int:
        return self.lag if isinstance(self.lag, int) else self.max_lag

    def shortest_testable_window(self, series_count: int) -> int:
        reach = self._longest_lag + self.extra_lags
        # The lags use up rows, and the largest regression must leave one degree of freedom.
        solvable = reach + reach * (series_count if self.conditional else 2) + 2
        return max(solvable, self._window_to_reject(series_count, _FEWEST_ROWS))

    def ample_window(self, series_count: int) -> int:
        return max(self.shortest_window(series_count), self._window_to_reject(series_count, _AMPLE_ROWS))

    def _window_to_reject(self, series_count: int, rows_per_unit: float) -> int:
        """The robust statistic cannot exceed the number of rows, however strong the lead."""
        if self.test != "robust":
            return 0
        tested = self.lag if isinstance(self.lag, int) else 1
        others = (tested + self.extra_lags) * series_count + 1 if self.conditional else 0
        pairs = series_count * (series_count - 1) if self.false_discovery else 1
        level = self.levels[0] / pairs
        # Heavy tails make each further unit dearer.
        climb = max(chi_square_limit(tested, level) - tested, 0) * np.cbrt(np.log(level) / np.log(0.05))
        return self._longest_lag + self.extra_lags + 2 * tested + others + int(rows_per_unit * climb)

    def seconds_per_link(self, series_count: int, window: int) -> float:
        if self._from_moments:
            return 4e-8 + 1.2e-10 * window * (self.lag**1.5 if isinstance(self.lag, int) else 1)
        tested = self.lag if isinstance(self.lag, int) else self.max_lag if self.lag == "bic" else 1.3
        columns = (tested + self.extra_lags) * (series_count if self.conditional else 2)
        return 6e-8 * (1 if self.test == "robust" else 4) + 1e-10 * window * columns * (columns + 4)

    def step_cost(self, step: int) -> float:
        return min(step, 6) if self._from_moments else 1

    def into_cost(self, series_count: int) -> float:
        return 1

    def test_block(self, values: Floats, window: int, step: int) -> Tested:
        return self._test(values, np.arange(len(values)), window, step)

    def test_into(self, values: Floats, target: int, window: int, step: int) -> Tested:
        return self._test(values, np.array([target]), window, step)

    def whole_sample_into(self, returns: pd.DataFrame, target: int) -> pd.DataFrame:
        tested = self.test_into(np.array(returns.to_numpy(dtype=float).T, order="C"), target, len(returns), 1)
        return one_window_table(tested, ordered_pairs(returns.columns)[pairs_into(returns.shape[1], target)])

    @property
    def _from_moments(self) -> bool:
        """Whether the quick kernel can do this test."""
        plain = self.test == "robust" and self.lag != "bic" and not self.conditional and not self.extra_lags
        return plain and self._longest_lag <= MOST_LAGS

    def _test(self, values: Floats, targets: Ints, window: int, step: int) -> Tested:
        window, step = int(window), int(step)
        design = Design(
            window=window,
            longest_lag=self._longest_lag,
            extra_lags=self.extra_lags,
            choose_own_lag=not isinstance(self.lag, int),
            choose_source_lag=self.lag == "bic",
            conditional=self.conditional,
            robust=self.test == "robust",
        )
        # Windows that are far apart share too little to repay their sums.
        if self._from_moments and step <= 2 + window // 8:
            statistics, lags = _quick_statistics(values, targets, step, design)
        else:
            first_days = np.arange(0, values.shape[1] - window + 1, step)
            statistics, lags, degrees = granger_statistics(values, targets, first_days, design)
        if design.robust:
            p_values = chi_square_tails(statistics, lags)
        else:
            p_values = scipy.special.fdtrc(lags.astype(float), degrees, statistics)
        return p_values, {"statistic": statistics.astype(np.float32), "lag": lags}


def _quick_statistics(
    values: Floats, targets: Ints, step: int, design: Design
) -> tuple[Floats, NDArray[np.uint8]]:
    """From sums of products, and by Gram-Schmidt wherever those are too coarse."""
    statistics, lags = score_statistics(values, targets, step, design)
    if (unsure := np.isnan(statistics)).any():
        windows = np.flatnonzero(unsure.any(axis=1))
        exact, exact_lags, _ = granger_statistics(values, targets, windows * step, design)
        statistics[unsure], lags[unsure] = exact[unsure[windows]], exact_lags[unsure[windows]]
    return statistics, lags
