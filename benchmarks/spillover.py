"""Spillover's speed and memory, and how often its words are wrong. Times are CPU time on one thread."""

import os
import time
import timeit
import tracemalloc
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

import causaldash as cd
from benchmarks.timing import print_table
from causaldash.views.graph.placement import place_nodes
from tests.support.panels import garch_returns, with_lead
from tests.support.spillover import numpy_totals, statsmodels_table

_PANELS = 100


def _cpu_seconds(work: Callable[[], object], repeats: int = 3) -> float:
    work()
    return min(timeit.repeat(work, timer=time.process_time, repeat=repeats, number=1))


def _speed(name: str, table: pd.DataFrame, lag: int, window: int) -> list[str]:
    def ours() -> cd.Spillover:
        return cd.spillover(table, lag, 10, window, "none" if (table < 0).any(axis=None) else "auto")

    values, windows = ours().values, len(ours().dates)
    seconds = _cpu_seconds(lambda: ours().total, 5)
    sample = _cpu_seconds(lambda: [statsmodels_table(values[at : at + window], lag, 10) for at in range(100)])
    # Small batches stay in the processor's cache, and large ones call numpy less: it gets the better.
    batched = min(
        _cpu_seconds(lambda size=size: numpy_totals(values, lag, 10, window, size), 1) for size in (32, 256)
    )
    ratios = (sample / 100 * windows / seconds, batched / seconds)
    return [name, f"{seconds * 1000:,.0f}", *(f"{ratio:,.1f}×" for ratio in ratios)]


def _speeds() -> Iterator[list[str]]:
    folder = os.environ.get("CAUSALDASH_REFERENCE_DATA")
    for name, series, days, lag, window in (
        ("dy2012", 4, 2771, 4, 200),
        ("djs_29_stocks_daily", 29, 4509, 1, 250),
    ):
        if folder:
            yield _speed(
                name, pd.read_csv(Path(folder, f"{name}.csv"), index_col=0, parse_dates=True), lag, window
            )
        else:
            yield _speed(f"simulated, {series} × {days:,}", garch_returns(series, days, seed=0), lag, window)


def _waits() -> Iterator[list[str]]:
    """The work behind each picture of a wide panel, as the page starts it."""
    panels = {"currencies": cd.example("currencies")}
    if folder := os.environ.get("CAUSALDASH_REFERENCE_DATA"):
        panels["29 stocks"] = cd.read_prices(Path(folder, "djs_29_stocks_daily.csv"))
    for name, prices in panels.items():
        yield [name, *_wait(prices)]


def _wait(prices: pd.DataFrame) -> list[str]:
    def analysed() -> cd.Result:
        return cd.analyze(prices, cd.Granger(steady=True), 250, focus=cd.Focus(on="active"))

    result = analysed()
    graph = _cpu_seconds(lambda: place_nodes(analysed().network), 1)
    leads = _cpu_seconds(lambda: cd.leads(result, seed=time.time_ns() % 1000), 1)
    spillover = _cpu_seconds(lambda: cd.spillover(prices).completed())
    return [f"{seconds:.2f}" for seconds in (graph, leads, spillover)]


def _size(series: int, days: int) -> list[str]:
    returns = garch_returns(series, days, seed=0)
    tracemalloc.start()
    started = time.process_time()
    cd.spillover(returns, transform="none").completed()
    seconds, peak = time.process_time() - started, tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return [f"{series} × {days:,}", f"{seconds:.1f}", f"{peak / 2**20:.0f}"]


def _claims(series: int, days: int, window: int, memory: float) -> list[str]:
    def share(panel: Callable[[int], pd.DataFrame], claim: Callable[[cd.Spillover], bool]) -> str:
        found = (cd.spillover(panel(seed), window=window, transform="none") for seed in range(_PANELS))
        return f"{np.mean([claim(each) for each in found]):.0%}"

    def unrelated(seed: int) -> pd.DataFrame:
        shocks = pd.DataFrame(np.random.default_rng(seed).standard_t(5, (days, series)))
        return shocks.ewm(alpha=1 - memory, adjust=False).mean().add_prefix("S")

    def related(found: cd.Spillover) -> bool:
        return found.related_now or found.related_in_history

    return [
        f"{series} × {days:,}, window {window}, autocorrelation {memory}",
        share(unrelated, related),
        share(lambda seed: garch_returns(series, days, seed, 0.3, memory), related),
        share(
            lambda seed: garch_returns(series, days, seed, 0.3, memory), lambda found: found.has_steady_sender
        ),
        share(
            lambda seed: with_lead(unrelated(seed), "S0", "S1", 0.4),
            lambda found: found.has_steady_sender and found.ranking.index[0] == "S0",
        ),
    ]


def main() -> None:
    with cd.running(threads=1):
        print_table(
            "Spillover's rolling total", ["data", "ms", "against statsmodels", "against numpy"], _speeds()
        )
        print_table("Seconds for a wide panel", ["data", "graph", "leads", "spillover"], _waits())
        print_table("All that the view shows", ["series × days", "seconds", "peak MB"], [_size(100, 5000)])
        print_table(
            f"What is said of {_PANELS} panels",
            [
                "panel",
                '"move together", unrelated',
                "the same, correlation 0.3",
                "a steady sender, none there",
                "the same, a lead of 0.4",
            ],
            (
                _claims(*case)
                for case in ((2, 300, 100, 0), (4, 2500, 200, 0), (4, 1000, 200, 0.9), (12, 1000, 100, 0.5))
            ),
        )


if __name__ == "__main__":
    main()
