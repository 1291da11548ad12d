"""What a task costs on threads and on a Dask cluster, and so from what size a cluster pays."""

from functools import partial

import causaldash as cd
from benchmarks.timing import best_seconds, print_table
from causaldash.runtime.execution import run_tasks
from tests.support.cluster import loopback_cluster
from tests.support.panels import garch_returns

_TASKS = 100


def _send(megabytes: int) -> None:
    list(run_tasks(bytes, [bytes(megabytes * 2**20)] * _TASKS, "Echoing"))


def _connect(address: str) -> None:
    with cd.running(scheduler=address):
        pass


def main() -> None:
    granger, entropy = cd.Granger(), cd.TransferEntropy()
    small, large = garch_returns(4, 2500, seed=0), garch_returns(32, 5000, seed=0)
    result = cd.analyze(small, granger, window=30, transform="none")
    cases = [
        ("one empty task", partial(_send, 0), _TASKS),
        ("one task, 1 MB each way", partial(_send, 1), _TASKS),
        ("Granger, 4 series × 2,500 days", partial(cd.measure, small, granger, 30), 1),
        ("Granger, 32 series × 5,000 days", partial(cd.measure, large, granger, 30), 1),
        ("transfer entropy, 32 series × 5,000 days", partial(cd.measure, large, entropy), 1),
        ("chance check, 999 draws of the first", partial(cd.chance, result, draws=999), 1),
    ]
    with loopback_cluster() as cluster:
        rows = [["connecting", "", f"{1000 * best_seconds(partial(_connect, cluster.address)):,.0f}", ""]]
        for label, work, count in cases:
            with cd.running(threads=2):
                here = 1000 * best_seconds(work, repeats=3) / count
            with cd.running(scheduler=cluster.address):
                there = 1000 * best_seconds(work, repeats=3) / count
            rows.append(
                [label, f"{here:,.2f}", f"{there:,.1f}", f"{there / here:.1f}×" if count == 1 else ""]
            )
    header = ["work", "2 threads, ms", "cluster, ms", "ratio"]
    print_table("Two threads against two one-thread workers on the same cores", header, rows)


if __name__ == "__main__":
    main()
