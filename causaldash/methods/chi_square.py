"""Upper tails of the chi-square distribution. scipy's would cost more than the tests themselves."""

import math
from statistics import NormalDist

import numpy as np
import scipy
from numpy.typing import NDArray

from causaldash.core.arrays import Floats
from causaldash.runtime.compiled import kernel


def chi_square_limit(degrees: int, tail: float) -> float:
    """The statistic with this upper tail. The usual case does without the slow import of scipy.special."""
    return NormalDist().inv_cdf(tail / 2) ** 2 if degrees == 1 else scipy.special.chdtri(degrees, tail)


@kernel
def chi_square_tails(statistics: Floats, degrees: NDArray[np.uint8]) -> Floats:
    """Element by element for (windows, pairs), by the finite series that whole degrees allow."""
    tails = np.empty_like(statistics)
    for window in range(statistics.shape[0]):
        for pair in range(statistics.shape[1]):
            half, count = statistics[window, pair] / 2, int(degrees[window, pair])
            tail = math.erfc(math.sqrt(half)) if count % 2 else 0.0
            if count > 1:
                term = math.exp(-half) * (2 * math.sqrt(half / math.pi) if count % 2 else 1.0)
                for reached in range(2 + count % 2, count + 1, 2):
                    tail += term
                    term *= 2 * half / reached
            tails[window, pair] = 1.0 if tail > 1 else tail
    return tails
