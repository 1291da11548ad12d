"""The first start on a machine, which compiles the kernels, beside every later one."""

import time
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.commands import seconds
from benchmarks.timing import print_table
from tests.support.servers import DASHBOARD, serving


def _analyze(home: Path) -> float:
    return seconds("causaldash analyze markets", home, NUMBA_CACHE_DIR=str(home / "kernels"))


def _serve(home: Path) -> float:
    started = time.perf_counter()
    with serving(home, DASHBOARD, NUMBA_CACHE_DIR=str(home / "kernels")):
        return time.perf_counter() - started


def main() -> None:
    rows = []
    commands = {"`causaldash analyze markets`": _analyze, "`causaldash serve`, until it answers": _serve}
    for label, start in commands.items():
        with TemporaryDirectory() as home:
            rows.append([label, *(f"{start(Path(home)):.2g}" for _ in range(2))])
    print_table("The first run, in seconds", ["command", "first", "later"], rows)


if __name__ == "__main__":
    main()
