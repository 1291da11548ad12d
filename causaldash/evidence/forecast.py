"""What tends to follow the latest pattern, and whether such forecasts have been any good."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats, Ints
from causaldash.core.ranking import largest
from causaldash.network.transitions import Network
from causaldash.pipeline.result import Result

# A pattern seen once must not be forecast with certainty.
_PRIOR_STEPS = 3
# Early steps are learned from and not scored: there is little past to forecast them from.
_LEARNING_STEPS = 250


@dataclass(frozen=True, eq=False)
class Outlook:
    node: int
    """The latest window's pattern."""
    since: Any
    """The date of the first window of its present stay."""
    windows: int
    successors: pd.DataFrame
    """What came next after it before, staying included: ``node``, ``count``, ``share``; commonest first."""


def now_and_next(result: Result) -> Outlook:
    network = result.network
    node = int(network.sequence[-1])
    first = int(np.flatnonzero(network.sequence != node).max(initial=-1)) + 1
    return Outlook(node, result.dates[first], len(network.sequence) - first, successors(network, node))


def successors(network: Network, node: int) -> pd.DataFrame:
    edges = np.flatnonzero(network.source == node)
    edges = edges[largest(network.frequency[edges])]
    counts = network.frequency[edges]
    return pd.DataFrame({"node": network.target[edges], "count": counts, "share": counts / counts.sum()})


def forecast_skill(result: Result) -> pd.DataFrame:
    """Walk-forward forecasts of whether the total falls, stays or rises in the next window.

    By what the forecast knows ("pattern", "total only", "base rate"): the ``brier`` score (lower is
    better), the ``skill`` (the share of the base rate's score saved) and the number of ``forecasts``.
    """
    network = result.network
    now = network.sequence[:-1]
    outcomes = np.eye(3)[np.sign(network.beta[network.steps]) + 1]
    base = _from_the_past(outcomes, np.zeros_like(now), np.full(3, 1 / 3))
    forecasts = {
        "pattern": _from_the_past(outcomes, now, base),
        "total only": _from_the_past(outcomes, network.totals[now], base),
        "base rate": base,
    }
    errors = pd.DataFrame({name: ((odds - outcomes) ** 2).sum(axis=1) for name, odds in forecasts.items()})
    errors = errors[min(_LEARNING_STEPS, len(now) // 2) :]
    brier = errors.mean()
    table = pd.DataFrame({"brier": brier, "skill": 1 - brier / brier["base rate"], "forecasts": len(errors)})
    return table.rename_axis("knows")


def _from_the_past(outcomes: Floats, situations: Ints, prior: Floats) -> Floats:
    """Each step's odds from the earlier steps in the same situation, with ``prior`` worth a few steps."""
    earlier = pd.DataFrame(outcomes).groupby(situations).cumsum().to_numpy() - outcomes
    return (earlier + _PRIOR_STEPS * prior) / (earlier.sum(axis=1, keepdims=True) + _PRIOR_STEPS)
