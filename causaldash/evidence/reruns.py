"""Rerun the analysis on surrogates, and keep only a few numbers from each."""

import copy
import math
import sys
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.evidence.episodes import run_scores, runs, unevenness
from causaldash.evidence.motifs import COMMONEST, Keys, commonest_nodes, pattern_keys
from causaldash.evidence.surrogates import Surrogates
from causaldash.methods.as_of import clock_cost
from causaldash.methods.base import Block
from causaldash.methods.limits import workload
from causaldash.methods.measurement import links_on, measure_values
from causaldash.network.hurst import hurst_exponents
from causaldash.network.structure import Structure
from causaldash.network.tendencies import trailing_mean
from causaldash.network.transitions import Network
from causaldash.pipeline.analysis import focused_network
from causaldash.pipeline.chance_options import ChanceOptions
from causaldash.pipeline.result import Result
from causaldash.pipeline.settings import Settings
from causaldash.prices.clock import Clock
from causaldash.runtime.execution import run_tasks, worker_count

FIGURES = (
    "nodes",
    "edges",
    "mean_self_loop",
    "mean_direction",
    "noise_clusters",
    "modularity",
    "regimes",
    "rising_pathways",
    "falling_pathways",
)
RECORD = np.dtype(
    [
        ("most_windows_on", float),
        ("longest_run", float),
        *((name, float) for name in FIGURES),
        ("common_keys", np.uint64, COMMONEST),
        ("common_visits", np.int32, COMMONEST),
        ("common_linked", bool, COMMONEST),
        ("watched_visits", np.int32, COMMONEST),
        ("watched_hurst", np.float32, COMMONEST),
    ]
)
"""What is kept of a run. "Common" patterns are its own commonest; "watched" ones are the data's."""
Records = NDArray[np.void]

_SELF_LOOP_BINS = np.linspace(0, 1, 1001)
_P_BINS = np.logspace(-40, 0, 2001)
_SECONDS_PER_TASK = 0.04


class Histogram:
    """Values pooled over all draws, in memory that does not grow. Each counts at the next bin up."""

    def __init__(self, bins: Floats | Ints) -> None:
        self.bins, self.counts = bins, np.zeros(len(bins), np.int64)

    def add(self, values: NDArray[Any]) -> None:
        places = np.searchsorted(self.bins[:-1], values[~np.isnan(values)])
        self.counts += np.bincount(places, minlength=len(self.bins))

    def quantile(self, share: float) -> float:
        below = np.cumsum(self.counts)
        return float(self.bins[np.searchsorted(below, share * below[-1])]) if below[-1] else np.nan


class Watched(NamedTuple):
    """What each run is asked about the data's own results. None spares the work."""

    patterns: Keys | None
    """The data's commonest. Without them, no graph is built."""
    unevenness: Floats | None
    """Each link's, in the data."""
    keeps_networks: bool = False
    """Then thresholds and smoothing are left for ``Tally.under`` to apply."""

    @classmethod
    def of(cls, result: Result, graph: bool, timing: bool, keeps_networks: bool = False) -> "Watched":
        measurement, network = result.measurement, result.network
        keys = pattern_keys(network, result.settings.focus, measurement.links, result.focus)
        return cls(
            keys[commonest_nodes(network)] if graph else None,
            unevenness(result.settings.method, measurement.block) if timing else None,
            keeps_networks,
        )


class Tally:
    """The records of some runs, and their pooled values."""

    def __init__(self, size: int, pair_count: int) -> None:
        self.records = np.zeros(size, RECORD)
        self.self_loop = Histogram(_SELF_LOOP_BINS)
        self.link_count = Histogram(np.arange(pair_count + 1))
        self.smallest_p = Histogram(_P_BINS)
        self.as_uneven = np.zeros(pair_count, np.int64)
        """For each pair: the runs in which it is at least as uneven as in the data."""
        self.networks: list[Network] = []

    def under(self, settings: Settings) -> "Tally":
        """With the figures of the networks that were kept, under these thresholds and this smoothing."""
        if not self.networks:
            return self
        tally = copy.copy(self)
        tally.records, tally.self_loop = self.records.copy(), Histogram(_SELF_LOOP_BINS)
        for record, network in zip(tally.records, self.networks, strict=True):
            tally._note_structure(record, network, settings)
        return tally

    def absorb(self, other: "Tally", places: range) -> None:
        self.records[places] = other.records
        self.self_loop.counts += other.self_loop.counts
        self.link_count.counts += other.link_count.counts
        self.smallest_p.counts += other.smallest_p.counts
        self.as_uneven += other.as_uneven
        self.networks += other.networks

    def note(
        self, place: int, block: Block, pairs: pd.MultiIndex, settings: Settings, watched: Watched
    ) -> None:
        record, links = self.records[place], links_on(settings.method, block.symbols)
        every_run = runs(links)
        scores = run_scores(every_run, block)
        record["most_windows_on"] = np.bincount(every_run[:, 0], scores).max(initial=0)
        record["longest_run"] = scores.max(initial=0)
        self.link_count.add(np.einsum("wp->w", links, dtype=np.int64))
        if block.p_values is not None:
            self.smallest_p.add(np.fmin.reduce(block.p_values))
        if watched.unevenness is not None:
            self.as_uneven += unevenness(settings.method, block) >= watched.unevenness
        if watched.patterns is not None:
            self._note_graph(record, block, links, pairs, settings, watched.patterns, watched.keeps_networks)

    def _note_graph(
        self,
        record: np.void,
        block: Block,
        links: Flags,
        pairs: pd.MultiIndex,
        settings: Settings,
        watched: Keys,
        keep: bool,
    ) -> None:
        chosen, network = focused_network(block.symbols, pairs, settings)
        if keep:
            self.networks.append(network)
        else:
            self._note_structure(record, network, settings)
        keys, common = pattern_keys(network, settings.focus, links, chosen), commonest_nodes(network)
        record["common_keys"][: len(common)] = keys[common]
        record["common_visits"][: len(common)] = network.visits[common]
        record["common_linked"][: len(common)] = network.totals[common] > 0
        found, nodes = np.nonzero(watched[:, None] == keys)
        record["watched_visits"][found] = network.visits[nodes]
        record["watched_hurst"] = np.nan
        record["watched_hurst"][found] = hurst_exponents(network, nodes)

    def _note_structure(self, record: np.void, network: Network, settings: Settings) -> None:
        structure = Structure(network, settings.thresholds)
        figures = structure.figures()
        for name in FIGURES:
            # Pathways can outnumber what a float holds.
            record[name] = np.nan if figures[name] is None else min(figures[name], sys.float_info.max)
        self.self_loop.add(trailing_mean(structure.self_loop[network.sequence], settings.smoothing))


@dataclass(frozen=True, eq=False)
class Rerun:
    """All that a worker needs to analyse a surrogate."""

    surrogates: Surrogates
    settings: Settings
    pairs: pd.MultiIndex
    clock: Clock

    @classmethod
    def of(cls, result: Result, options: ChanceOptions) -> "Rerun":
        return cls(
            Surrogates.of(result.returns, options.null, options.seed),
            result.settings,
            result.measurement.pairs,
            result.prepared.clock.for_surrogates(),
        )

    def with_constant_links(self, result: Result) -> "Rerun":
        return replace(self, surrogates=Surrogates.with_constant_links(result.returns, self.surrogates.seed))

    def measure(self, draw: int, window: int | None = None) -> Block:
        method, window = self.settings.method, window or self.settings.window_length
        clock = self.clock.of_surrogate(self.surrogates.draw(draw))
        return measure_values(clock.returns, method, window, self.settings.step, clock)


def record_of(result: Result) -> np.void:
    """What is kept of a run, for the data themselves."""
    measurement, data = result.measurement, Tally(1, len(result.measurement.pairs))
    watched = Watched.of(result, graph=True, timing=False)
    data.note(0, measurement.block, measurement.pairs, result.settings, watched)
    return data.records[0]


def tally_draws(result: Result, rerun: Rerun, draws: int, watched: Watched, label: str) -> Tally:
    size = math.ceil(min(_SECONDS_PER_TASK / run_seconds(result), draws / worker_count()))
    batches = [range(first, min(first + size, draws)) for first in range(0, draws, size)]
    tally = Tally(draws, len(rerun.pairs))
    for batch, part in zip(
        batches, run_tasks(partial(_tally_batch, rerun, watched), batches, label), strict=True
    ):
        tally.absorb(part, batch)
    return tally


def run_seconds(result: Result, window: int | None = None) -> float:
    """Roughly what one rerun costs one core: the tests, then the network and its analyses."""
    settings, (length, count) = result.settings, result.returns.shape
    load = workload(settings.method, window or settings.window_length, settings.step, count, length)
    tests = load.core_seconds * clock_cost(settings.method, result.prepared.clock)
    return tests + 5e-4 + 1e-7 * load.windows + 1e-8 * load.cells


def _tally_batch(rerun: Rerun, watched: Watched, draws: range) -> Tally:
    tally = Tally(len(draws), len(rerun.pairs))
    for place, draw in enumerate(draws):
        tally.note(place, rerun.measure(draw), rerun.pairs, rerun.settings, watched)
    return tally
