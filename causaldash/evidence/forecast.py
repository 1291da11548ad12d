"""What tends to follow the latest pattern, and whether such forecasts have been any good."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats, Ints
from causaldash.core.ranking import largest
from causaldash.network.transitions import Network
from causaldash.pipeline.result import Result
from causaldash.runtime.compiled import kernel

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
    edges = steps_from(network, node)
    counts = network.frequency[edges]
    after = pd.DataFrame({"node": network.target[edges], "count": counts, "share": counts / counts.sum()})
    return Outlook(node, result.dates[first], len(network.sequence) - first, after)


def steps_from(network: Network, node: int) -> Ints:
    """The edges that leave it, the commonest first."""
    edges = np.flatnonzero(network.source == node)
    return edges[largest(network.frequency[edges])]


def forecast_skill(result: Result) -> pd.DataFrame:
    """Walk-forward forecasts of whether the total falls, stays or rises in the next window.

    By what the forecast knows ("pattern", "total only", "base rate"): the ``brier`` score (lower is
    better), the ``skill`` (the share of the base rate's score saved) and the number of ``forecasts``.
    """
    network = result.network
    now, outcomes = network.sequence[:-1], np.sign(network.beta[network.steps]) + 1
    learning = min(_LEARNING_STEPS, len(now) // 2)
    brier = _squared_errors(outcomes, now, network.totals[now], learning) / (len(now) - learning or np.nan)
    return pd.DataFrame(
        {"brier": brier, "skill": 1 - brier / (brier[-1] or np.nan), "forecasts": len(now) - learning},
        pd.Index(["pattern", "total only", "base rate"], name="knows"),
    )


@kernel
def _squared_errors(outcomes: Ints, patterns: Ints, totals: Ints, learning: int) -> Floats:
    """Each step's odds come from the earlier steps in the same situation, with a prior worth a few steps.

    The prior of the pattern and of the total is the base rate, and that of the base rate is even.
    """
    errors = np.zeros(3)
    if not len(outcomes):
        return errors
    by_pattern, by_total = np.zeros((patterns.max() + 1, 3)), np.zeros((totals.max() + 1, 3))
    overall = np.zeros(3)
    for step, outcome in enumerate(outcomes):
        same_pattern, same_total = by_pattern[patterns[step]], by_total[totals[step]]
        for guess in range(3 if step >= learning else 0):
            base, happened = _odds(overall, guess, 1 / 3), guess == outcome
            errors[0] += (_odds(same_pattern, guess, base) - happened) ** 2
            errors[1] += (_odds(same_total, guess, base) - happened) ** 2
            errors[2] += (base - happened) ** 2
        for counts in (same_pattern, same_total, overall):
            counts[outcome] += 1
    return errors


@kernel
def _odds(counts: Floats, outcome: int, prior: float) -> float:
    return (counts[outcome] + _PRIOR_STEPS * prior) / (counts[0] + counts[1] + counts[2] + _PRIOR_STEPS)
