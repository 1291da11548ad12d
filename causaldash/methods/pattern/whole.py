"""Pattern causality over a whole series, as Stavroglou and others define it (PNAS 2019 and 2020)."""

from functools import partial
from typing import Literal

import numpy as np
import pandas as pd
import scipy
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field

from causaldash.core.arrays import Floats, Ints
from causaldash.core.options import Options
from causaldash.methods.base import ordered_pairs
from causaldash.methods.guards import refuse_long_job, whole_values
from causaldash.methods.neighbours import nearest
from causaldash.runtime.execution import run_tasks

HISTORY = 20_000
"""A point's neighbours come from this many points before it, so that time grows only with the length."""
_FLAT = np.finfo(float).eps


class Recipe(Options):
    """The choices that only the whole-series definition has."""

    horizon: int = Field(
        0, ge=0, le=100, title="Days ahead", description="How far ahead the target's pattern is guessed."
    )
    relative: bool = Field(
        False, title="Relative steps", description="Divide each step by its older value. For price levels."
    )
    weighted: bool = Field(
        False,
        title="Weigh by size",
        description="Count a hit by the guessed move's size against the source's.",
    )
    metric: Literal["euclidean", "manhattan"] = Field(
        "euclidean", title="Distance", description="How the likeness of two stretches is measured."
    )


def whole_shares(returns: pd.DataFrame, dimension: int, delay: int, recipe: Recipe) -> pd.DataFrame:
    shortest = 2 * ((dimension - 1) * delay + recipe.horizon) + dimension + 2
    values = whole_values(returns, "Pattern causality", shortest)
    series_count, length = values.shape
    searching = min(length / 2, HISTORY) * (dimension + 2) * 1e-10
    judging = (series_count - 1) * dimension**2 * 3e-8
    refuse_long_job("Pattern causality", series_count * length * (searching + judging))
    task = partial(_shares_from, values, dimension, delay, recipe)
    shares = np.vstack(list(run_tasks(task, range(series_count), "Reading the whole sample")))
    return pd.DataFrame(shares, ordered_pairs(returns.columns), ["total", "positive", "negative", "dark"])


def _shares_from(values: Floats, dimension: int, delay: int, recipe: Recipe, source: int) -> Floats:
    span, count = (dimension - 1) * delay, dimension + 1
    points = sliding_window_view(values, span + 1, axis=1)[:, :, ::delay].transpose(0, 2, 1)
    times = np.arange(count + span + recipe.horizon, points.shape[2] - recipe.horizon)
    allowed = np.maximum(times - span - HISTORY, 0), times - span
    neighbours, _ = nearest(points[source], times, allowed, count, manhattan=recipe.metric == "manhattan")
    moves = np.ptp(values, axis=1) > 0
    # Relative steps divide by zero; an undefined one leaves its point unjudged.
    with np.errstate(divide="ignore", invalid="ignore"):
        cause = _steps(points[source], recipe)[:, times]
        return np.array(
            [
                _shares(cause, points[target], times, neighbours.T + recipe.horizon, recipe)
                if moves[source] and moves[target]
                else [np.nan] * 4
                for target in range(len(values))
                if target != source
            ]
        )


def _steps(points: Floats, recipe: Recipe) -> Floats:
    steps = np.diff(points, axis=0)
    return steps / points[:-1] if recipe.relative else steps


def _pattern(steps: Floats) -> Floats:
    return np.sign(steps) * (np.abs(steps) >= _FLAT)


def _guess(points: Floats, steps: Floats, times: Ints, analogues: Ints, recipe: Recipe) -> Floats:
    """The weighted mean of the target's steps at the ``analogues`` (neighbours, times)."""
    here, order = points[:, times], 1 if recipe.metric == "manhattan" else 2
    distances = np.array([np.linalg.norm(here - points[:, there], order, axis=0) for there in analogues])
    total = distances.sum(axis=0)
    weights = np.exp(-distances / np.where(total > 0, total, 1))
    guess, flat = np.zeros((2, len(steps), len(times)))
    for weight, there in zip(weights / weights.sum(axis=0), analogues, strict=True):
        moves = steps[:, there]
        guess += weight * moves
        flat += moves == 0
    return np.where(flat >= len(points), 0, guess)


def _shares(cause: Floats, points: Floats, times: Ints, analogues: Ints, recipe: Recipe) -> list[float]:
    steps = _steps(points, recipe)
    guess, effect = _guess(points, steps, times, analogues, recipe), steps[:, times + recipe.horizon]
    guessed, caused = np.sign(guess), _pattern(cause)
    strength = np.ones(len(times))
    if recipe.weighted:
        size = np.linalg.norm(cause, axis=0)
        strength = np.where(size > _FLAT, scipy.special.erf(np.linalg.norm(guess, axis=0) / size), 1)
    strength = np.where((guessed == _pattern(effect)).all(axis=0), strength, 0)
    judged = ~(np.isnan(guess) | np.isnan(cause) | np.isnan(effect)).any(axis=0) & ~np.isnan(strength)
    hit = judged & (strength > _FLAT)
    if not hit.any():
        return [0.0 if judged.any() else np.nan, 0.0, 0.0, 0.0]
    positive = caused.any(axis=0) & (guessed == caused).all(axis=0)
    negative = caused.any(axis=0) & (guessed == -caused).all(axis=0)
    kinds = positive, negative, ~(positive | negative)
    return [hit.sum() / judged.sum(), *(strength[hit & kind].sum() / strength[hit].sum() for kind in kinds)]
