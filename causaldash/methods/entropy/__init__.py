"""Transfer entropy (Schreiber 2000) between series cut into low, middle and high thirds."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.errors import InputError, Remedy
from causaldash.methods.base import SignificanceTest, Tested
from causaldash.methods.chi_square import chi_square_tails
from causaldash.methods.entropy.kernel import entropy_statistics
from causaldash.methods.guards import still_pairs, whole_values

_SHORTEST = 100
_LONGEST_FULL_TABLE = 250
"""Longer windows would notice that series are turbulent together, so they test only low against high."""
_LONGEST_UNWHITENED = 500
"""Longer windows would notice the little of the target's own persistence that thirds leave."""
_MOST_PERSISTENCE = 0.25
"""Up to this persistence, false links stay under 7% at a nominal 5% in windows of 250."""
_STANDARD_ERRORS = 4
_LIKE_LEVELS = 0.7


class TransferEntropy(SignificanceTest):
    """Null hypothesis: given the target's third today, the source's says nothing of the target's next."""

    name = "entropy"
    title = "Transfer entropy"
    description = "Does one series being low, middling or high today say where another will be next?"
    default_window = 250

    def shortest_testable_window(self, series_count: int) -> int:
        return _SHORTEST

    def seconds_per_link(self, series_count: int, window: int) -> float:
        counting = 4e-8 + 5e-11 * window + (1.6e-7 + 1e-10 * window) / (series_count - 1)
        return (
            2 * counting + 1.5e-9 * window / (series_count - 1) if window > _LONGEST_UNWHITENED else counting
        )

    def step_cost(self, step: int) -> float:
        return 0.3 + 0.7 * step

    def into_cost(self, series_count: int) -> float:
        return min(series_count / 2 + 1, 5)

    def test_block(self, values: Floats, window: int, step: int) -> Tested:
        return self._test(values, window, step, None)

    def test_into(self, values: Floats, target: int, window: int, step: int) -> Tested:
        return self._test(values, window, step, target)

    def _test(self, values: Floats, window: int, step: int, into: int | None) -> Tested:
        window, step = int(window), int(step)
        entropy, statistics, degrees = entropy_statistics(
            values, window, step, window > _LONGEST_FULL_TABLE, window > _LONGEST_UNWHITENED, into
        )
        p_values = np.where(degrees > 0, chi_square_tails(statistics, degrees), 1)
        still = still_pairs(values, window, step, into)
        p_values[still] = entropy[still] = np.nan
        return p_values, {"entropy": entropy}

    def whole_sample(self, returns: pd.DataFrame) -> pd.DataFrame:
        whole_values(returns, self.title, _SHORTEST)
        self.check(returns)
        return super().whole_sample(returns)

    def check(self, returns: pd.DataFrame) -> None:
        """Thirds are too coarse to allow for a persistent past, and a related series then fills the gap."""
        correlations = persistence(returns)
        worst = int(np.argmax(np.abs(correlations)))
        # A short sample can pass the cut-off by chance, and its short windows tolerate more.
        if abs(correlations[worst]) <= max(_MOST_PERSISTENCE, _STANDARD_ERRORS / np.sqrt(len(returns))):
            return
        advice = "Use Granger, which allows for that."
        remedies = [Remedy("Use Granger", {"method": {"name": "granger"}, "window": None})]
        if correlations[worst] > _LIKE_LEVELS:
            advice = "Test on changes, such as log returns, not on levels."
            positive = bool((returns > 0).all(axis=None))
            label, transform = ("log returns", "log-return") if positive else ("differences", "difference")
            changes = {"preparation": {"transform": transform, "transforms": None}}
            remedies.insert(0, Remedy(f"Use {label}", changes))
        raise InputError(
            f'Each value of "{returns.columns[worst]}" depends too much on the one before (correlation '
            f"{correlations[worst]:.2f}), so transfer entropy would show links that are not there. {advice}",
            remedies,
        )


def persistence(returns: pd.DataFrame) -> Floats:
    """Each series' correlation with itself a day earlier. Ranks keep an outlier from hiding or faking it."""
    ranks = returns.rank().to_numpy().T - (len(returns) + 1) / 2
    return (ranks[:, 1:] * ranks[:, :-1]).sum(axis=1) / np.maximum((ranks**2).sum(axis=1), 1)
