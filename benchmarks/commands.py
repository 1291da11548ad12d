"""Start-up, each method through the command line, and each analysis and export in Python."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import causaldash as cd
from benchmarks.timing import best_seconds, print_table
from causaldash.methods import available_methods
from causaldash.network.communities import find_communities
from causaldash.network.structure import Structure
from causaldash.views.exports import EXPORTS, Bundle
from causaldash.views.graph.placement import place_nodes
from tests.support.servers import DASHBOARD, serving


def _seconds(*arguments: str, **variables: str) -> float:
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "causaldash", *arguments],
        check=True,
        capture_output=True,
        env=os.environ | variables,
    )
    return time.perf_counter() - started


def _serving_seconds(home: str, **variables: str) -> float:
    started = time.perf_counter()
    with serving(Path(home), DASHBOARD, **variables):
        return time.perf_counter() - started


def _start_rows(folder: str) -> Iterator[list[str]]:
    commands = [
        "--help",
        *(f"analyze markets --method {name} --no-chance --json" for name in available_methods()),
    ]
    for command in [*commands, "analyze markets", f"analyze markets --out {folder}/out"]:
        yield [
            f"`causaldash {command.replace(folder + '/', '')}`",
            f"{min(_seconds(*command.split()) for _ in range(2)):.2f}",
        ]
    yield ["`causaldash serve`, until it answers", f"{_serving_seconds(folder):.2f}"]
    yield [
        "`causaldash analyze markets`, the first time ever",
        f"{_seconds('analyze', 'markets', NUMBA_CACHE_DIR=f'{folder}/a'):.0f}",
    ]
    yield [
        "`causaldash serve`, the first time ever",
        f"{_serving_seconds(folder, NUMBA_CACHE_DIR=f'{folder}/b'):.0f}",
    ]


def _stages(result: cd.Result) -> dict[str, Callable[[], object]]:
    def fresh() -> Structure:
        return Structure(result.network, result.settings.thresholds)

    stages: dict[str, Callable[[], object]] = {
        "self-loop chance and direction": lambda: (fresh().self_loop, fresh().direction),
        "noise clusters": lambda: fresh().clusters,
        "regimes": lambda: fresh().regimes,
        "pathways": lambda: (fresh().rising.count, fresh().falling.strongest(50)),
        "communities": lambda: find_communities(result.network),
        "placing the nodes": lambda: place_nodes(result.network),
    }
    for name in ("report.html", "workbook.xlsx", "links.csv", "network.graphml", "graph.png"):
        stages[name] = lambda name=name: EXPORTS[name].write(Bundle(replace(result), None, "", ""))
    return stages


def main() -> None:
    with TemporaryDirectory() as folder:
        print_table("Commands", ["command", "seconds"], _start_rows(folder))
    small, large = (_stages(cd.analyze(cd.example(name), window=60)) for name in ("markets", "currencies"))
    rows = (
        [name, *(f"{1000 * best_seconds(stages[name], 2):,.1f}" for stages in (small, large))]
        for name in small
    )
    print_table("Analyses and exports, in ms", ["stage", "`markets`", "`currencies`, all 272 links"], rows)


if __name__ == "__main__":
    main()
