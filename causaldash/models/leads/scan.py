"""One statistic over all stretches of dates, for the data and for random signs, in one pass.

Each stretch has a z, its correlation times the root of its length. The statistic is a weighted sum of z¹⁶,
which near the 5% line grows as the likelihood ratio does. Summing, where a plain scan takes the largest, also
counts the stretches that nearly fit, and finds more (Chan and Walther's average likelihood ratio).
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.methods.lanes import WIDTH, aligned, load, multiply_add, store
from causaldash.runtime.compiled import kernel, leaf_kernel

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

    @cached_property
    def scales(self) -> Floats:
        """What multiplies z², so that its eighth power has the weight."""
        return self.weights**0.125 / _UNIT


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


class Signs(NamedTuple):
    """Random signs, shared by all pairs. The first set, all 1, stands for the data."""

    sets: int
    table: Singles
    """(groups of sets, period, lanes). The last group is filled up with zeros."""


@lru_cache(maxsize=4)
def random_signs(draws: int, seed: int) -> Signs:
    flips = np.random.default_rng(seed).integers(2, size=(draws, _SIGN_PERIOD))
    sets = np.vstack([np.ones(_SIGN_PERIOD), 2 * flips - 1, np.zeros((-(1 + draws) % WIDTH, _SIGN_PERIOD))])
    grouped = sets.reshape(-1, WIDTH, _SIGN_PERIOD).mT
    return Signs(1 + draws, aligned(grouped.shape, grouped, np.float32))


def scan(source: Floats, target: Floats, signs: Signs, freedom: float = 1, change: bool = False) -> Floats:
    """The statistic for each set of ``signs``: that the two series are correlated over some stretch.

    With ``change``, that their correlation over some stretch differs from the rest.
    """
    grid = stretches(len(source))
    running = aligned((len(grid.edges), WIDTH), dtype=np.float32)
    layout = grid.edges, grid.starts, grid.stops, grid.scales
    groups = _scan(source.copy(), target.copy(), signs.table, *layout, change, running)
    sums = groups.ravel()[: signs.sets].astype(float)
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
    scales: Floats,
    change: bool,
    running: Singles,
) -> Singles:
    """(groups, lanes). One group of signs at a time, so that its ``running`` sums stay in the cache."""
    source_squares, target_squares = _running_squares(source, edges), _running_squares(target, edges)
    sums = np.zeros((len(signs), WIDTH), np.float32)
    if source_squares[-1] * target_squares[-1] == 0:
        return sums
    unit = np.sqrt(source_squares[-1] * target_squares[-1]) / len(source)
    padding = -len(source) % _BLOCK
    products = np.zeros(padding + len(source), np.float32)
    unpadded = products[padding:]
    for day in range(len(source)):
        unpadded[day] = source[day] * target[day] / unit
    factors = np.zeros(len(starts), np.float32)
    for stretch in range(len(starts)):
        start, stop = np.uint64(starts[stretch]), np.uint64(stops[stretch])
        information = source_squares[stop] - source_squares[start]
        spread = (target_squares[stop] - target_squares[start]) / ((edges[stop] - edges[start]) * unit**2)
        variance = information * spread * (1 - information / source_squares[-1] if change else 1)
        if variance > 1e-6:
            factors[stretch] = scales[stretch] / variance
    for group in range(len(signs)):
        _signed_running_sums(products, signs[group], edges, running)
        if change:
            whole = load(running, len(edges) - 1)
            for block in range(len(edges)):
                store(
                    running, block, load(running, block) - source_squares[block] / source_squares[-1] * whole
                )
        _add_powers(running, starts, stops, factors, sums[group])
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


@leaf_kernel
def _signed_running_sums(products: Singles, signs: Singles, edges: Ints, running: Singles) -> None:
    """Fill ``running`` after its first row, of zeros. ``products`` are padded to a whole first block."""
    padding, day = len(products) - edges[-1], 0
    total = load(running, 0)
    for block in range(1, len(edges)):
        while day < edges[block] + padding:
            # Ten days are summed apart, so that they need not wait for the total.
            row = day % _SIGN_PERIOD
            added = load(signs, row) * products[np.uint64(day)]
            for step in range(1, _BLOCK):
                added = multiply_add(load(signs, row + step), products[np.uint64(day + step)], added)
            total, day = total + added, day + _BLOCK
        store(running, block, total)


@leaf_kernel
def _add_powers(running: Singles, starts: Ints, stops: Ints, factors: Singles, sums: Singles) -> None:
    """A stretch whose factor is 0 has no variance, and is left out."""
    total = load(sums, 0)
    for stretch, factor in enumerate(factors):
        if factor > 0:
            difference = load(running, stops[stretch]) - load(running, starts[stretch])
            power = multiply_add(difference * difference, factor, _FLOOR)
            power = power * power
            power = power * power
            total = total + power * power
    store(sums, 0, total)
