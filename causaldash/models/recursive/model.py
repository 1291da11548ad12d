"""The lag-augmented VAR behind the tests: its Wald sequences, and samples drawn without the link."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from causaldash.core.arrays import Floats
from causaldash.core.cached import cached_property
from causaldash.models.recursive.kernel import SMALLEST_PIVOT, STARTS, simulate, wald_by_start
from causaldash.models.recursive.options import RecursiveOptions
from causaldash.runtime.execution import run_tasks

SEQUENCES = ("forward", "rolling", "recursive")
_SECONDS_PER_UPDATE = 8e-11
_SECONDS_PER_PRODUCT = 6e-11


@dataclass(frozen=True, eq=False)
class Var:
    values: Floats
    """(dates, series): the target, then the source, then the controls."""
    options: RecursiveOptions

    @property
    def order(self) -> int:
        return self.options.lag + self.options.extra_lags

    @property
    def row_count(self) -> int:
        return len(self.values) - self.order

    @property
    def fixed_count(self) -> int:
        """The constant, and the trend if there is one."""
        return 2 if self.options.trend else 1

    @property
    def regressor_count(self) -> int:
        return self.fixed_count + self.order * self.values.shape[1]

    @property
    def shortest_window(self) -> int:
        return self.regressor_count + 10

    @property
    def window(self) -> int:
        return self.options.window or max(self.row_count // 5, self.shortest_window)

    @cached_property
    def regressors(self) -> Floats:
        """The constant and the trend, then every series at lag 1, at lag 2 and so on."""
        fixed = np.vander(np.arange(self.row_count) / self.row_count, self.fixed_count, increasing=True)
        lags = [self.values[self.order - lag : -lag] for lag in range(1, self.order + 1)]
        return np.hstack([fixed, *lags])

    @property
    def source_columns(self) -> list[int]:
        return list(range(self.fixed_count + 1, self.regressor_count, self.values.shape[1]))

    @cached_property
    def _kernel_rows(self) -> Floats:
        tested = self.source_columns[: self.options.lag]
        others = np.delete(self.regressors, tested, axis=1)
        rows = np.column_stack([others, self.regressors[:, tested], self.values[self.order :, 0]])
        spread = rows[:, 1:].std(axis=0)
        rows[:, 1:] = (rows[:, 1:] - rows[:, 1:].mean(axis=0)) / np.where(spread > 0, spread, 1)
        return np.ascontiguousarray(rows)

    def whole_sample(self) -> float:
        """The Wald statistic of all rows."""
        return self.stretch(0, self.row_count)

    def stretch(self, first: int, length: int) -> float:
        """The Wald statistic of one stretch of rows, for which one decomposition is quicker than updates."""
        q, r = np.linalg.qr(self._kernel_rows[first : first + length])
        tested = slice(-1 - self.options.lag, -1)
        if (r.diagonal()[tested.start :] ** 2).min() < SMALLEST_PIVOT:
            return np.nan
        scores, parts = r[tested, -1] / r[-1, -1], q[:, tested] * q[:, -1:]
        covariance = parts.T @ parts if self.options.robust else np.eye(len(scores)) / length
        if np.linalg.matrix_rank(covariance, hermitian=True) < len(scores):
            return np.nan
        return float(scores @ np.linalg.solve(covariance, scores))

    def sequences(self) -> Floats:
        """(ends, 3): the forward, rolling and recursive statistics."""
        options, ends = self.options, self.row_count - self.window + 1
        found = np.full((ends, len(SEQUENCES)), np.nan)
        task = partial(
            wald_by_start, self._kernel_rows, tested=options.lag, window=self.window, robust=options.robust
        )
        firsts = range(0, ends, STARTS)
        for first, block in zip(firsts, run_tasks(task, firsts, "Testing stretches"), strict=True):
            block[np.isinf(block)] = np.nan  # Too few rows moved for a robust covariance.
            if not first:
                found[:, 0] = block[:, 0]
            found[first : first + STARTS, 1] = block[first:].diagonal()
            found[:, 2] = np.fmax(found[:, 2], np.fmax.reduce(block, axis=1))
        return found

    def seconds(self, rows: int) -> float:
        """Roughly the core time of the sequences of a sample with that many rows."""
        width, ends = self.regressor_count + 1, rows - self.window + STARTS
        updates = ends * (rows + self.window) / 2 * (width + 6) ** 2 * _SECONDS_PER_UPDATE
        if not self.options.robust:
            return updates
        lag = self.options.lag
        products = ends**2 / 2 * (rows + 2 * self.window) / 3 * (lag + 1) * (width + 2 * lag + 4)
        return updates + products * _SECONDS_PER_PRODUCT

    @property
    def drawn_rows(self) -> int:
        hold = self.options.hold
        return min(self.window + hold - 1, self.row_count) if hold else self.row_count

    def fitted(self, linked: bool) -> tuple[Floats, Floats]:
        """Least squares: coefficients (regressors, equations) and residuals (rows, equations)."""
        outcomes, regressors = self.values[self.order :], self.regressors
        norms = np.linalg.norm(regressors, axis=0)
        scale = np.where(norms > 0, norms, 1)
        scaled = regressors / scale
        coefficients = np.asarray(np.linalg.lstsq(scaled, outcomes)[0], float)
        if not linked:
            scaled[:, self.source_columns] = 0
            coefficients[:, 0] = np.linalg.lstsq(scaled, outcomes[:, 0])[0]
        coefficients /= scale[:, None]
        return coefficients, outcomes - regressors @ coefficients

    def null_maxima(self) -> Floats:
        """(draws, 3): each sequence's largest value in samples from the VAR without the link."""
        task = partial(self._drawn_maxima, *self.fitted(linked=False))
        return np.array(list(run_tasks(task, range(self.options.draws), "Drawing samples without the link")))

    def _drawn_maxima(self, coefficients: Floats, residuals: Floats, draw: int) -> Floats:
        random, rows = np.random.default_rng([self.options.seed, draw]), self.drawn_rows
        if self.options.hold:
            shocks = residuals[random.integers(len(residuals), size=rows)]
        else:
            # Random signs keep each date's volatility, which resampling would even out.
            shocks = residuals * random.choice([-1.0, 1.0], (rows, 1))
        fixed, count = self.fixed_count, self.values.shape[1]
        path = simulate(
            np.ascontiguousarray(self.values[: self.order]),
            np.ascontiguousarray(coefficients[fixed:]).reshape(self.order, count, count),
            np.ascontiguousarray(shocks + self.regressors[:rows, :fixed] @ coefficients[:fixed]),
        )
        drawn = replace(self, values=path, options=self.options.model_copy(update={"window": self.window}))
        return np.fmax.reduce(drawn.sequences(), initial=0)
