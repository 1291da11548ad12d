"""Predictability improvement over a whole series, with its parameters chosen on earlier days."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy

from causaldash.core.arrays import Floats
from causaldash.methods.base import ordered_pairs
from causaldash.methods.guards import refuse_long_job, whole_values
from causaldash.methods.neighbours import nearest
from causaldash.prices.rossler import rossler
from causaldash.runtime.execution import run_tasks

HISTORY = 50_000
"""The search is quadratic, so it uses no more than this many of the latest values."""
_TITLE = "Predictability improvement"
_SHORTEST = 120
PERFECT_FORECAST = 1e-20
"""A mean squared error below this share of the variance is rounding, and cannot be improved."""


class Description(NamedTuple):
    """A day is described by ``history`` values that lie ``delay`` apart."""

    history: int
    delay: int

    def points(self, series: Floats) -> Floats:
        """(coordinates, time). The first few wrap round, and are never used."""
        return np.array([np.roll(series, back * self.delay) for back in range(self.history)])


@dataclass(frozen=True)
class Grid:
    """The candidates of the search. Among equals the first wins."""

    targets: tuple[Description, ...]
    sources: tuple[Description, ...]
    neighbours: tuple[int, ...]
    weights: tuple[float, ...]
    most_forecasts: int = HISTORY

    @property
    def reach(self) -> int:
        return max((history - 1) * delay for history, delay in self.targets + self.sources)

    def forecasts(self, length: int) -> int:
        """The length of the test block, and of the validation block before it."""
        return min(length // 5, self.most_forecasts)


_SHORT = tuple(Description(history, 1) for history in (1, 2, 3))
GRIDS = {
    "returns": Grid(_SHORT, _SHORT, (8, 32, 64), (0.5, 1, 2)),
    "smooth": Grid(
        tuple(itertools.starmap(Description, itertools.product(range(3, 8), (1, 2)))),
        (Description(3, 1),),
        (8,),
        (0.025, 0.05, 0.1, 0.2, 0.35, 0.5, 1),
        most_forecasts=1000,
    ),
}


class _Own(NamedTuple):
    description: Description
    neighbours: int
    validation_errors: Floats
    test_errors: Floats


class _Answer(NamedTuple):
    p_value: float = np.nan
    gain: float = np.nan
    own_error: float = np.nan
    mixed_error: float = np.nan
    f_test_p_value: float = np.nan
    target_history: float = np.nan
    target_delay: float = np.nan
    neighbours: float = np.nan
    source_history: float = np.nan
    source_delay: float = np.nan
    source_weight: float = np.nan


def search_pairs(returns: pd.DataFrame, grid: Grid, into: int | None = None) -> pd.DataFrame:
    """For each pair, or each ``into`` one series: the test, its errors and the chosen parameters.

    A ``source_weight`` of 0 means that the source did not help on the validation block. A series that does
    not move before the test block gives NaN.
    """
    values = whole_values(returns, _TITLE, _SHORTEST)[:, -HISTORY:]
    series_count, length = values.shape
    targets = range(series_count) if into is None else [into]
    pairs = [(source, target) for source in range(series_count) for target in targets if source != target]
    searches = len(pairs) * (len(grid.sources) * len(grid.weights) + 1) + series_count * (
        len(grid.targets) + 1
    )
    each = 6e-10 * length + 2e-7 * max(grid.neighbours)
    refuse_long_job(_TITLE, searches * grid.forecasts(length) * each)
    alone = run_tasks(partial(_best_own, grid), list(values[targets]), "Forecasting each series")
    own = dict(zip(targets, alone, strict=True))
    cases = [(values[source], values[target], own[target]) for source, target in pairs]
    answers = run_tasks(partial(_answer, grid), cases, "Forecasting from pairs")
    index = ordered_pairs(returns.columns)
    return pd.DataFrame(list(answers), index[np.isin(index.codes[1], targets)], dtype=float)


def errors_by_coupling(couplings: Sequence[float]) -> pd.DataFrame:
    """How well Y of the Rössler pair is forecast alone and with X, and the p-values of X → Y and Y → X."""
    rows = run_tasks(_rossler_row, list(couplings), "Trying couplings")
    columns = ["own_error", "mixed_error", "p_value", "reverse_p_value"]
    return pd.DataFrame(list(rows), pd.Index(np.array(couplings, float), name="coupling"), columns)


def _rossler_row(coupling: float) -> list[float]:
    answers = search_pairs(rossler(coupling), GRIDS["smooth"])
    forward, reverse = answers.iloc[0], answers.iloc[1]
    return [forward["own_error"], forward["mixed_error"], forward["p_value"], reverse["p_value"]]


def _errors(
    grid: Grid,
    target: Floats,
    description: Description,
    counts: Sequence[int],
    *,
    test: bool,
    source_points: Floats | None = None,
    source_weight: float = 0.0,
) -> list[Floats]:
    """The errors on the test or the validation block, for each number of neighbours in ``counts``."""
    size = grid.forecasts(len(target))
    start = len(target) - size * (1 if test else 2)
    days = np.arange(start, start + size)
    times, distances = nearest(
        description.points(target),
        days - 1,
        (grid.reach, start - 1),
        max(counts),
        extra=source_points,
        extra_weight=source_weight,
    )
    errors = []
    for count in counts:
        farthest = distances[:, count - 1 : count]
        weights = np.exp(-distances[:, :count] / np.where(farthest > 0, farthest, 1))
        forecasts = (weights * target[times[:, :count] + 1]).sum(axis=1) / weights.sum(axis=1)
        errors.append(target[days] - forecasts)
    return errors


def _first_best(errors: Sequence[Floats]) -> int:
    """Candidates that pick the same neighbours, as a copy of the target does, must not win by rounding."""
    scores = np.mean(np.square(errors), axis=1)
    return int(np.argmax(scores <= scores.min() * (1 + 1e-12)))


def _best_own(grid: Grid, target: Floats) -> _Own:
    tried = [
        errors
        for description in grid.targets
        for errors in _errors(grid, target, description, grid.neighbours, test=False)
    ]
    best = _first_best(tried)
    description, count = list(itertools.product(grid.targets, grid.neighbours))[best]
    return _Own(description, count, tried[best], _errors(grid, target, description, [count], test=True)[0])


def _answer(grid: Grid, case: tuple[Floats, Floats, _Own]) -> _Answer:
    source, target, own = case
    known = slice(-len(own.test_errors))
    if np.ptp(source[known]) == 0 or np.ptp(target[known]) == 0:
        return _Answer()
    ratio = target[known].var() / source[known].var()

    def mixed_errors(weight: float, description: Description, test: bool) -> Floats:
        points, scale = description.points(source), weight**2 * ratio
        return _errors(
            grid,
            target,
            own.description,
            [own.neighbours],
            test=test,
            source_points=points,
            source_weight=scale,
        )[0]

    choices = list(itertools.product(grid.weights, grid.sources))
    best = _first_best([own.validation_errors, *(mixed_errors(*choice, test=False) for choice in choices)])
    own_error = float(np.mean(own.test_errors**2))
    alone = _Answer(1, 0, own_error, own_error, 1, *own.description, own.neighbours, source_weight=0)
    if best == 0 or own_error <= PERFECT_FORECAST * target[known].var():
        return alone
    weight, description = choices[best - 1]
    errors = mixed_errors(weight, description, test=True)
    mixed_error, degrees = float(np.mean(errors**2)), len(errors) - 1
    return alone._replace(
        p_value=_diebold_mariano(own.test_errors**2 - errors**2),
        gain=1 - mixed_error / own_error,
        mixed_error=mixed_error,
        f_test_p_value=scipy.special.betainc(
            degrees / 2, degrees / 2, errors.var() / (errors.var() + own.test_errors.var())
        ),
        source_history=description.history,
        source_delay=description.delay,
        source_weight=weight,
    )


def _diebold_mariano(savings: Floats) -> float:
    """One-sided, with Bartlett's long-run variance."""
    count, centred = len(savings), savings - savings.mean()
    lags = int(np.cbrt(count + 0.5))
    products = sum((1 - lag / (lags + 1)) * (centred[lag:] @ centred[:-lag]) for lag in range(1, lags + 1))
    variance = (centred @ centred + 2 * products) / count
    return float(scipy.special.ndtr(-savings.mean() / np.sqrt(variance / count))) if variance > 0 else 1.0
