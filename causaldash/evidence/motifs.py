"""Motifs: patterns that occur more often than chance gives them."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.core.ranking import largest
from causaldash.network.focus import Focus
from causaldash.network.transitions import Network

Keys = NDArray[np.uint64]

COMMONEST = 12
"""How many of a run's patterns can be motifs."""


def pattern_keys(network: Network, focus: Focus, links: Flags, chosen: Ints) -> Keys:
    """A number for each node that stands for the same pattern in the data and in every draw."""
    weights = _weights(len(chosen))
    if focus.by_activity:
        # Each draw has busiest links of its own, so links correspond by rank and not by name.
        weights = weights[np.argsort(largest(links[:, chosen].sum(axis=0)))]
    return np.einsum("np,p->n", network.patterns, weights)


def commonest_nodes(network: Network) -> Ints:
    return largest(network.visits, COMMONEST)


def surprises(keys: Keys, visits: Ints) -> Floats:
    """How far each run's commonest patterns exceed their mean visits in the other runs.

    Both arrays are (runs, ``COMMONEST``), padded with 0 visits. The data and each draw choose their own
    commonest patterns, so choosing them flatters all alike. Square roots make rare and common patterns
    vary about equally.
    """
    pattern = np.unique(keys, return_inverse=True)[1].reshape(keys.shape)
    roots = np.sqrt(visits)
    # Measured from the usual last place, a pattern that a run does not list counts as 0.
    heights = np.maximum(roots - roots[:, -1].mean(), 0)
    elsewhere = (np.bincount(pattern.ravel(), heights.ravel())[pattern] - heights) / (len(visits) - 1)
    return np.maximum(heights - elsewhere, 0)


@cache
def _weights(pairs: int) -> Keys:
    return np.random.default_rng(0).integers(2**64, size=pairs, dtype=np.uint64) | np.uint64(1)
