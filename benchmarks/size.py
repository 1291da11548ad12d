"""How time grows with the data, and the largest inputs through Python, the command line and the page."""

import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import psutil

import causaldash as cd
from benchmarks.timing import best_seconds, print_table
from causaldash.methods import available_methods
from causaldash.methods.base import Method
from causaldash.views.figures.links import links_by_date
from causaldash.views.figures.timeline import timeline_figure
from causaldash.views.graph.drawing import draw, graph_elements
from causaldash.views.graph.placement import place_nodes
from tests.support.browser import Dashboard, chromium
from tests.support.panels import as_prices, garch_returns
from tests.support.servers import DASHBOARD, serving

_LARGE = ((32, 5000), (100, 5000), (4, 1_000_000))
_SCRIPT = "import sys, causaldash as cd; cd.analyze(cd.read_prices(sys.argv[1])).summary()"


def _prices(series: int, days: int) -> pd.DataFrame:
    # Calm enough that a million steps stay within the range of a price.
    return as_prices(garch_returns(series, days, seed=series) / max(1, days / 50_000))


def _analyse_and_draw(prices: pd.DataFrame, method: Method) -> None:
    result = cd.analyze(prices, method)
    result.summary()
    graph_elements(result, draw(result, place_nodes(result.network)))
    timeline_figure(result)
    links_by_date(result)


def _growth_rows() -> Iterator[list[str]]:
    for kind in available_methods().values():
        sizes = {"base": (7, 3500), "days": (7, 35_000), "pairs": (21, 3500)}
        seconds = {
            name: best_seconds(partial(_analyse_and_draw, _prices(*size), kind()), 1)
            for name, size in sizes.items()
        }
        yield [
            kind.title,
            f"{seconds['base']:.2f}",
            *(f"{seconds[name] / seconds['base']:.1f}×" for name in ("days", "pairs")),
        ]


def _watched(process: psutil.Process, work: Callable[[], object]) -> str:
    """The time that ``work`` takes, and the peak memory of ``process`` and its children meanwhile."""
    peak, done = [0], threading.Event()

    def watch() -> None:
        while not done.wait(0.05):
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                # Proportional sizes, so that pages which forked jobs share count once.
                peak.append(sum(getattr(info := each.memory_full_info(), "pss", info.rss) for each in family))

    threading.Thread(target=watch).start()
    started = time.perf_counter()
    try:
        work()
    finally:
        done.set()
    return f"{time.perf_counter() - started:.1f} s, {max(peak) / 2**30:.2f} GiB"


def _command(*arguments: str | Path) -> str:
    process = psutil.Popen([sys.executable, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    cost = _watched(process, process.wait)
    assert process.returncode == 0, arguments
    return cost


def _in_page(file: Path) -> list[str]:
    with TemporaryDirectory() as home, serving(Path(home), DASHBOARD) as server, chromium() as browser:
        app = Dashboard(browser.new_page(viewport={"width": 1440, "height": 900}), server.url)
        app.page.set_default_timeout(300_000)
        app.open().checked()
        cost = _watched(server.process, lambda: app.upload(file))
        assert app.page.evaluate("document.body.dataset.outdated") == "false"
        started = time.perf_counter()
        app.nudge("Noise tolerance", "ArrowLeft")
        return [cost, f"{time.perf_counter() - started:.1f} s"]


def _large_rows(folder: Path) -> Iterator[list[str]]:
    for series, days in _LARGE:
        file = folder / "prices.csv"
        _prices(series, days).to_csv(file, index_label="date", float_format="%.6g")
        analyze = ("-m", "causaldash", "analyze", file, "--no-chance")
        costs = [
            _command("-c", _SCRIPT, file),
            _command(*analyze, "--json"),
            _command(*analyze, "--out", folder / "out"),
        ]
        yield [f"{series} × {days:,}", *costs, *_in_page(file)]


def main() -> None:
    print_table(
        "Analysing and drawing ten times as much",
        ["method", "7 × 3,500, seconds", "10× the days", "10× the pairs"],
        _growth_rows(),
    )
    with TemporaryDirectory() as folder:
        header = [
            "series × dates",
            "Python",
            "`analyze --json`",
            "`analyze --out`",
            "upload to picture",
            "then a threshold",
        ]
        print_table(
            "Large files with default Granger, from start to finish", header, _large_rows(Path(folder))
        )


if __name__ == "__main__":
    main()
