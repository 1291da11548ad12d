"""Whole commands from a fresh Python, each beside its baseline, in wall time."""

import os
import shlex
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.timing import print_table

PANDAS = 'python -c "import pandas"'
LIBRARIES = 'python -c "import pandas, numba"'
# By baseline: the commands, and how many times each is timed.
QUICK = {
    PANDAS: {"causaldash --help": 3, "causaldash read small.csv": 3},
    LIBRARIES: {
        "causaldash analyze markets": 3,
        "causaldash analyze markets --no-chance": 3,
        'python -c "import causaldash as cd; cd.analyze(cd.example()).summary()"': 1,
        'python -c "import causaldash as cd; cd.leads(cd.analyze(cd.example()))"': 1,
        "causaldash analyze small.csv --spillover": 1,
        "causaldash analyze small.csv --pair S0 S1": 1,
        "causaldash analyze earlier.csv --out earlier": 1,
        "causaldash analyze earlier/study.causaldash small.csv": 1,
    },
}
LARGE = {"4x100000.csv": (4, 100_000, "h"), "100x5000.csv": (100, 5000, "B")}


def seconds(command: str, folder: Path, **variables: str) -> float:
    """The wall time of a ``causaldash`` or ``python`` command, run in ``folder``."""
    program, *arguments = shlex.split(command)
    module = ["-m", "causaldash"] if program == "causaldash" else []
    # An installed package has its bytecode.
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "CAUSALDASH_HOME": str(folder)} | variables
    started = time.perf_counter()
    subprocess.run(
        [sys.executable, *module, *arguments], check=True, capture_output=True, cwd=folder, env=environment
    )
    return time.perf_counter() - started


def _prices(count: int, length: int, frequency: str) -> pd.DataFrame:
    """Heavy tails, a common factor and one lead."""
    random = np.random.default_rng(0)
    returns = 0.005 * random.standard_t(5, (length, count)) + 0.004 * random.normal(size=(length, 1))
    returns[1:, 1] += 0.2 * returns[:-1, 0]
    dates = pd.date_range("2000-01-03", periods=length, freq=frequency, name="date")
    return pd.DataFrame(100 * np.exp(returns.cumsum(axis=0)), dates, [f"S{n}" for n in range(count)]).round(6)


def _row(command: str, baseline: str, folder: Path, repeats: int) -> list[str]:
    """The two take turns, so that a busy moment slows both."""
    turns = [(seconds(command, folder), seconds(baseline, folder)) for _ in range(repeats)]
    own, base = np.min(turns, axis=0)
    return [f"`{command}`", f"{own:.2g}", f"`{baseline}`", f"{base:.2g}", f"{own / base:.1f}×"]


def _rows(folder: Path) -> Iterator[list[str]]:
    small = _prices(6, 1000, "B")
    small.to_csv(folder / "small.csv")
    small[:-5].to_csv(folder / "earlier.csv")
    seconds("causaldash analyze small.csv --pair S0 S1 --out compiled", folder)  # Compiles the kernels.
    for baseline, commands in QUICK.items():
        yield from (_row(command, baseline, folder, repeats) for command, repeats in commands.items())
    for name, shape in LARGE.items():
        _prices(*shape).to_csv(folder / name)
        yield _row(
            f"causaldash analyze {name} --out {Path(name).stem}", f"causaldash analyze {name}", folder, 1
        )


def main() -> None:
    with TemporaryDirectory() as folder:
        print_table("Commands", ["command", "seconds", "baseline", "seconds", "ratio"], _rows(Path(folder)))


if __name__ == "__main__":
    main()
