"""Picking the most frequent of anything, the same way everywhere."""

import numpy as np
from numpy.typing import ArrayLike

from causaldash.core.arrays import Ints


def largest(values: ArrayLike, most: int | None = None) -> Ints:
    """Positions by value, descending; the earlier wins a tie."""
    return np.argsort(-np.asarray(values), kind="stable")[:most]
