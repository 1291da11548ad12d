"""How much the picture depends on the window and on the Par thresholds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from causaldash.core.arrays import Codes, Flags, Ints
from causaldash.core.errors import InputError
from causaldash.evidence.reruns import Rerun, run_seconds
from causaldash.methods.limits import check_size, check_window
from causaldash.methods.measurement import links_on, measure_values
from causaldash.network.groups import NO_GROUP, Groups
from causaldash.network.structure import Structure
from causaldash.pipeline.analysis import focused_network
from causaldash.pipeline.result import Result
from causaldash.runtime.execution import run_tasks, worker_count
from causaldash.runtime.limits import refuse_hours

_LADDER = (20, 30, 45, 60, 90, 120, 180, 250, 350, 500)
_FEWEST_RUNGS = 5
_DRAWS = 9
_DATE_BINS = 300
_NO_WINDOW = 255
_THRESHOLD_VALUES = 10


@dataclass(frozen=True, eq=False)
class WindowScan:
    table: pd.DataFrame
    """By window: ``nodes``, ``edges``, the surrogates' means ``chance_nodes`` and ``chance_edges``,
    ``node_ratio``, ``edge_ratio``, ``mean_self_loop`` and ``link_share``."""
    pairs: pd.MultiIndex
    dates: pd.Index
    """The last date of each bin."""
    percents: Codes
    """(window sizes, date bins, pairs): how many in a hundred windows had the link on."""

    def pair_map(self, source: str, target: str) -> pd.DataFrame:
        """Window size × date: the share of windows with the link on; NaN before the first window ends."""
        if (source, target) not in self.pairs:
            names = ", ".join(self.pairs.levels[0][:20])
            raise InputError(f"There is no link {source} → {target}. Choose two of: {names}.")
        percents = self.percents[:, :, self.pairs.get_loc((source, target))]
        return pd.DataFrame(
            np.where(percents == _NO_WINDOW, np.nan, percents / 100), self.table.index, self.dates
        )


class _Rung(NamedTuple):
    figures: dict[str, float]
    percents: Codes | None = None


def scan_windows(
    result: Result, windows: Sequence[int] | None = None, draws: int = _DRAWS, seed: int = 0
) -> WindowScan:
    """Rerun the analysis at each window size, on the data and on ``draws`` surrogates."""
    settings, (length, count) = result.settings, result.returns.shape
    windows = window_ladder(result) if windows is None else list(windows)
    if not windows or not isinstance(draws, int | np.integer) or draws < 1:
        raise InputError("A scan needs at least one window size and one rerun. Give both, or leave them out.")
    for window in windows:
        check_window(settings.method, window, settings.step, count, length)
        check_size(settings.method, window, settings.step, count, length)
    windows = sorted(set(windows))
    refuse_hours(
        scan_seconds(result, windows, draws), "This scan", "Choose fewer series or dates, or a larger step."
    )

    # Bins of whole steps, so that each holds a window of every size that has begun.
    width = settings.step * -(-(length - windows[0] + 1) // (settings.step * _DATE_BINS))
    bin_ends = np.arange(length - 1, windows[0] - 2, -width)[::-1]
    task = partial(_scan_once, Rerun.of(result, settings.chance.changed({"seed": seed})), bin_ends)
    jobs = [(window, draw) for window in windows for draw in (None, *range(draws))]
    rungs = list(run_tasks(task, jobs, "Scanning window sizes"))

    figures = pd.DataFrame(
        [rung.figures for rung in rungs], pd.Index([job[0] for job in jobs], name="window")
    )
    table = figures.groupby("window").mean().astype({"nodes": int, "edges": int})
    table = table.assign(
        node_ratio=table["nodes"] / table["chance_nodes"], edge_ratio=table["edges"] / table["chance_edges"]
    )
    percents = np.array([rung.percents for rung in rungs if rung.percents is not None])
    return WindowScan(table, result.measurement.pairs, result.returns.index[bin_ends], percents)


def scan_seconds(result: Result, windows: Sequence[int] | None = None, draws: int = _DRAWS) -> float:
    """Roughly how long ``scan_windows`` will take."""
    once = sum(run_seconds(result, window) for window in windows or window_ladder(result))
    return once * (draws + 1) / worker_count()


def window_ladder(result: Result) -> list[int]:
    """The standard sizes, and the one in use."""
    return sorted({*standard_windows(result), result.measurement.window})


def standard_windows(result: Result) -> list[int]:
    """About ten sizes that suit the method and leave at least half the data; failing any, the one in use."""
    method, (length, count) = result.settings.method, result.returns.shape
    shortest, longest = method.shortest_window(count), length // 2
    ladder = range(100, 1001, 100) if method.default_window > _LADDER[-1] else _LADDER
    rungs = [window for window in ladder if shortest <= window <= longest]
    if len(rungs) < _FEWEST_RUNGS and shortest < longest:
        first = max(shortest, longest // 8)
        rungs = np.geomspace(first, longest, _FEWEST_RUNGS + 1).round().astype(int).tolist()
    return sorted(set(rungs)) or [result.measurement.window]


def scan_thresholds(result: Result) -> dict[str, pd.DataFrame]:
    """For each Par threshold, by its value: the counts it affects, with the other thresholds as they are."""
    network, thresholds = result.network, result.settings.thresholds

    def time_in(groups: Groups) -> float:
        return float(np.mean(groups.of_node[network.sequence] != NO_GROUP))

    def clusters(structure: Structure) -> dict[str, Any]:
        return {"noise_clusters": len(structure.clusters.sizes), "share_of_time": time_in(structure.clusters)}

    def regimes(structure: Structure) -> dict[str, Any]:
        return {"regimes": len(structure.regimes.sizes), "share_of_time": time_in(structure.regimes)}

    def pathways(structure: Structure) -> dict[str, Any]:
        return {"rising_pathways": structure.rising.count, "falling_pathways": structure.falling.count}

    def scan(name: str, values: Sequence[int], count: Callable[[Structure], dict[str, Any]]) -> pd.DataFrame:
        in_use = result.structure.threshold(name)
        values = sorted({*values, in_use})
        rows = [count(Structure(network, thresholds.changed({name: value}))) for value in values]
        return pd.DataFrame(rows, pd.Index(values, name=name))

    repeats = range(1, _THRESHOLD_VALUES + 1)
    scans = [
        scan("noise_max_alpha", range(min(network.alpha.max(initial=0), _THRESHOLD_VALUES) + 1), clusters),
        scan("regime_min_freq", repeats, regimes),
        scan("path_min_freq", repeats, pathways),
        scan("path_min_len", range(2, _THRESHOLD_VALUES + 1), pathways),
    ]
    return {str(table.index.name): table for table in scans}


def _scan_once(rerun: Rerun, bin_ends: Ints, job: tuple[int, int | None]) -> _Rung:
    """One window size, on one draw or (None) on the data."""
    (window, draw), settings = job, rerun.settings
    if draw is not None:
        network = focused_network(rerun.measure(draw, window).symbols, rerun.pairs, settings)[1]
        return _Rung({"chance_nodes": network.node_count, "chance_edges": len(network.source)})
    codes = measure_values(rerun.clock.returns, settings.method, window, settings.step, rerun.clock).symbols
    network, links = focused_network(codes, rerun.pairs, settings)[1], links_on(settings.method, codes)
    figures = {
        "nodes": network.node_count,
        "edges": len(network.source),
        "mean_self_loop": pd.Series(Structure(network, settings.thresholds).self_loop).mean(),
        "link_share": links.mean(),
    }
    window_ends = window - 1 + settings.step * np.arange(len(links))
    return _Rung(figures, _percents_by_date(links, window_ends, bin_ends))


def _percents_by_date(links: Flags, window_ends: Ints, bin_ends: Ints) -> Codes:
    bins, firsts, sizes = np.unique(
        np.searchsorted(bin_ends, window_ends), return_index=True, return_counts=True
    )
    percents = np.full((len(bin_ends), links.shape[1]), _NO_WINDOW, np.uint8)
    percents[bins] = np.round(100 * np.add.reduceat(links, firsts, dtype=np.int32) / sizes[:, None])
    return percents
