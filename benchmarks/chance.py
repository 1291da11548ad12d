"""The chance check's time beside one statsmodels loop, and its memory."""

import tracemalloc

import causaldash as cd
from benchmarks.granger import statsmodels_loop_seconds
from benchmarks.timing import best_seconds, print_table
from causaldash.evidence.chance import chance_seconds
from causaldash.pipeline.chance_options import ChanceOptions
from causaldash.pipeline.result import Result
from tests.support.panels import garch_returns


def _time_row(result: Result, threads: int, loop: float) -> list[object]:
    with cd.running(threads=threads):
        seconds, estimate = best_seconds(lambda: cd.chance(result)), chance_seconds(result, ChanceOptions())
    return [threads, f"{seconds:.2f}", f"{estimate:.2f}", f"1/{loop / seconds:.0f}"]


def _peak_mebibytes(result: Result, draws: int) -> str:
    tracemalloc.start()
    cd.chance(result, draws)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 2**20:.1f}"


def main() -> None:
    returns = garch_returns(4, 2500, seed=2500)
    result = cd.analyze(returns, window=30, transform="none")
    loop = statsmodels_loop_seconds(returns, 30)
    print_table(
        f"Chance check: 199 draws, 4 series × 2,500 days (one statsmodels loop: {loop:.1f} s)",
        ["threads", "seconds", "estimated", "share of one loop (target: 1/20)"],
        (_time_row(result, threads, loop) for threads in (1, 2)),
    )
    print_table(
        "Chance check: memory",
        ["draws", "peak MiB"],
        ([draws, _peak_mebibytes(result, draws)] for draws in (39, 199, 999)),
    )


if __name__ == "__main__":
    main()
