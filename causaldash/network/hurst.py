"""Whether a pattern comes back in bursts: the rescaled-range (R/S) exponent of the gaps between visits."""

import numpy as np
from numpy.typing import ArrayLike

from causaldash.core.arrays import Floats, Ints
from causaldash.network.transitions import Network
from causaldash.runtime.compiled import kernel

_SMALLEST_BLOCK = 8
_FEWEST_SIZES = 3


def hurst_exponents(network: Network, nodes: ArrayLike) -> Floats:
    """One for each of ``nodes``; NaN with fewer than 65 visits. Noise gives about 0.6, not 0.5."""
    starts = np.cumsum(network.visits) - network.visits
    return _exponents(network.sequence, starts, np.array(nodes, np.int64))


@kernel
def _exponents(sequence: Ints, starts: Ints, nodes: Ints) -> Floats:
    filled, positions = starts.copy(), np.empty(len(sequence))
    for window, node in enumerate(sequence):
        positions[filled[node]] = window
        filled[node] += 1
    exponents = np.empty(len(nodes))
    for place, node in enumerate(nodes):
        exponents[place] = _exponent(positions[starts[node] : filled[node]])
    return exponents


@kernel
def _exponent(positions: Floats) -> float:
    gaps, size = len(positions) - 1, _SMALLEST_BLOCK
    count = sum_x = sum_y = sum_xx = sum_xy = 0.0
    while 2 * size <= gaps:
        ratios, blocks = 0.0, 0
        for first in range(0, gaps - size + 1, size):
            mean = (positions[first + size] - positions[first]) / size
            running = lowest = highest = squares = 0.0
            for visit in range(first, first + size):
                deviation = positions[visit + 1] - positions[visit] - mean
                running += deviation
                lowest, highest, squares = min(lowest, running), max(highest, running), squares + deviation**2
            if squares:
                ratios += (highest - lowest) / np.sqrt(squares / size)
                blocks += 1
        if blocks:
            x, y = np.log(size), np.log(ratios / blocks)
            count, sum_x, sum_y, sum_xx, sum_xy = (
                count + 1,
                sum_x + x,
                sum_y + y,
                sum_xx + x * x,
                sum_xy + x * y,
            )
        size *= 2
    if count < _FEWEST_SIZES:
        return np.nan
    return (count * sum_xy - sum_x * sum_y) / (count * sum_xx - sum_x**2)
