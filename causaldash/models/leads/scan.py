"""One statistic over all stretches of dates, for the data and for random signs, in one pass.

Each stretch has a z, its correlation times the root of its length. The statistic is a weighted sum of z¹⁶,
which near the 5% line grows as the likelihood ratio does. Summing, where a plain scan takes the largest, also
counts the stretches that nearly fit, and finds more (Chan and Walther's average likelihood ratio).
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Floats, Ints
from causaldash.runtime.compiled import kernel

Singles = NDArray[np.float32]

_BLOCK, _MOST_BLOCKS, _FEWEST_BLOCKS = 10, 2000, 3
_GROWTH, _STARTS_PER_LENGTH = 1.35, 5
# Flipping signs that repeat is still an exact test, and these few stay in the processor's cache.
_SIGN_PERIOD = 1000
# Keeps z¹⁶ inside single precision for any sample, and clear of the slow numbers near 0.
_UNIT, _FLOOR = 256, 1e-4


@dataclass(frozen=True, eq=False)
class Stretches:
    """Runs of whole blocks. The first block is the short one, so that the latest dates count in full."""

    edges: Ints
    """Where each block starts, and the last one stops."""
    starts: Ints
    stops: Ints
    """Positions in ``edges``."""
    weights: Floats
    """Each length of stretch shares a weight that falls as its root."""


@lru_cache(maxsize=8)
def stretches(length: int) -> Stretches:
    block = _BLOCK * -(-length // (_BLOCK * _MOST_BLOCKS))
    edges = np.arange(length, -block, -block).clip(0)[::-1]
    blocks = len(edges) - 1
    growing = _FEWEST_BLOCKS * _GROWTH ** np.arange(np.log(_MOST_BLOCKS) / np.log(_GROWTH))
    sizes = np.unique(np.minimum(growing.round().astype(int), blocks))
    firsts = [
        np.unique([*range(0, blocks - size, max(1, size // _STARTS_PER_LENGTH)), blocks - size])
        for size in sizes
    ]
    counts = np.array([len(first) for first in firsts])
    starts = np.concatenate(firsts)
    return Stretches(
        edges.copy(), starts, starts + sizes.repeat(counts), (sizes**-0.5 / counts).repeat(counts)
    )


@lru_cache(maxsize=4)
def random_signs(draws: int, seed: int) -> Singles:
    """(period, 1 + draws), shared by all pairs. The first column, all 1, stands for the data."""
    flips = np.random.default_rng(seed).integers(2, size=(draws, _SIGN_PERIOD))
    return np.ascontiguousarray(np.vstack([np.ones(_SIGN_PERIOD), 2 * flips - 1]).T, np.float32)


def scan(source: Floats, target: Floats, signs: Singles, freedom: float = 1, change: bool = False) -> Floats:
    """The statistic for each column of ``signs``: that the two series are correlated over some stretch.

    With ``change``, that their correlation over some stretch differs from the rest.
    """
    grid = stretches(len(source))
    sums = _scan(
        source.copy(), target.copy(), signs, grid.edges, grid.starts, grid.stops, grid.weights, change
    ).astype(float)
    # A fit uses up variance that random signs do not give back.
    sums[0] *= freedom**8
    return sums


def as_z(statistics: Floats) -> Floats:
    return np.sqrt(_UNIT * statistics**0.125)


def p_value(statistics: Floats) -> float:
    """The rank of the data's, which comes first, among all."""
    return float(np.mean(statistics >= statistics[0]))


@kernel
def _scan(
    source: Floats,
    target: Floats,
    signs: Singles,
    edges: Ints,
    starts: Ints,
    stops: Ints,
    weights: Floats,
    change: bool,
) -> Singles:
    source_squares, target_squares = _running_squares(source, edges), _running_squares(target, edges)
    sums = np.zeros(signs.shape[1], np.float32)
    if source_squares[-1] * target_squares[-1] == 0:
        return sums
    unit = np.sqrt(source_squares[-1] * target_squares[-1]) / len(source)
    running = _signed_running_sums((source * target / unit).astype(np.float32), signs, edges)
    if change:
        for block in range(len(edges)):
            running[block] -= np.float32(source_squares[block] / source_squares[-1]) * running[-1]
    for start, stop, weight in zip(starts, stops, weights):  # noqa: B905
        information = source_squares[stop] - source_squares[start]
        variance = (
            information
            * (target_squares[stop] - target_squares[start])
            / (edges[stop] - edges[start])
            / unit**2
        )
        if change:
            variance *= 1 - information / source_squares[-1]
        if variance > 1e-6:
            _add_powers(sums, running[start], running[stop], np.float32(weight**0.125 / (_UNIT * variance)))
    return sums


@kernel
def _running_squares(values: Floats, edges: Ints) -> Floats:
    running = np.zeros(len(edges))
    for block in range(len(edges) - 1):
        total = 0.0
        for step in range(edges[block], edges[block + 1]):
            total += values[step] ** 2
        running[block + 1] = running[block] + total
    return running


@kernel
def _signed_running_sums(products: Singles, signs: Singles, edges: Ints) -> Singles:
    """(edges, draws). Five days at a time, so that each sum is loaded and stored a fifth as often."""
    padding = -len(products) % _BLOCK
    padded = np.concatenate((np.zeros(padding, np.float32), products))
    running = np.empty((len(edges), signs.shape[1]), np.float32)
    total = np.zeros(signs.shape[1], np.float32)
    running[0], day = total, 0
    for block in range(1, len(edges)):
        while day < edges[block] + padding:
            row = day % _SIGN_PERIOD
            a, b, c, d, e = padded[day], padded[day + 1], padded[day + 2], padded[day + 3], padded[day + 4]
            s, t, u, v, w = signs[row], signs[row + 1], signs[row + 2], signs[row + 3], signs[row + 4]
            for draw in range(len(total)):
                total[draw] += a * s[draw] + b * t[draw] + c * u[draw] + d * v[draw] + e * w[draw]
            day += 5
        for draw in range(len(total)):
            running[block, draw] = total[draw]
    return running


@kernel
def _add_powers(sums: Singles, before: Singles, after: Singles, scale: np.float32) -> None:
    for draw in range(len(sums)):
        difference = after[draw] - before[draw]
        power = difference * difference * scale + np.float32(_FLOOR)
        power *= power
        power *= power
        sums[draw] += power * power
