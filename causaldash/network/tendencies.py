"""What follows a pattern: its self-loop chance (Ω loop) and its direction (Ω directed)."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.network.transitions import Network
from causaldash.runtime.compiled import kernel


def stays(network: Network) -> Floats:
    """For each edge: 1 on a self-loop, else 0."""
    return (network.source == network.target).astype(float)


def moves(network: Network) -> Floats:
    """For each edge: 1 if the total rises, -1 if it falls, else 0."""
    return np.sign(network.beta).astype(float)


def mean_over_out_edges(network: Network, edge_values: Floats) -> Floats:
    """For each node, weighted by frequency; NaN for a pattern seen only in the last window."""
    sums = np.bincount(network.source, edge_values * network.frequency, network.node_count)
    return sums / np.where(network.leaving > 0, network.leaving, np.nan)


def as_known_then(network: Network, edge_values: Floats) -> Floats:
    """For each window, the same mean for its node from the transitions completed by that date."""
    outcomes = pd.Series(np.append(edge_values[network.steps], 0.0))
    by_node = outcomes.groupby(network.sequence)
    earlier = by_node.cumcount().to_numpy()
    return (by_node.cumsum() - outcomes).to_numpy() / np.where(earlier > 0, earlier, np.nan)


@kernel
def trailing_mean(values: Floats, windows: int) -> Floats:
    """Undefined until ``windows`` values have passed; undefined values are left out.

    Each sum is a tail of one block and a head of the next. Nothing is subtracted, so zeros average to 0.
    """
    means, tails = np.full(len(values), np.nan), np.zeros((min(windows, len(values)) + 1, 2))
    for edge in range(windows, len(values) + 1, windows):
        for back in range(1, windows + 1):
            value, known = values[edge - back], not np.isnan(values[edge - back])
            tails[back, 0] = tails[back - 1, 0] + (value if known else 0)
            tails[back, 1] = tails[back - 1, 1] + known
        total, count = 0.0, 0
        for ahead in range(min(windows, len(values) - edge + 1)):
            last = edge - 1 + ahead
            if ahead and not np.isnan(values[last]):
                total, count = total + values[last], count + 1
            means[last] = (total + tails[windows - ahead, 0]) / (count + tails[windows - ahead, 1])
    return means
