"""Many users on the real page, each in a Chromium of their own, with one server on loopback.

First a crowd works at once: nothing may hang, be lost or reach the wrong user, and memory must stay level.
Then one user's slider is timed alone, beside another's long check, and beside another's large upload.
"""

import argparse
import json
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Barrier
from typing import Any

import numpy as np
import pandas as pd
import psutil
import pyarrow as pa
import pyarrow.csv
from playwright.sync_api import Browser
from playwright.sync_api import TimeoutError as BrowserTimeoutError

import causaldash as cd
from benchmarks.timing import print_table
from causaldash.dashboard.state import State, View
from causaldash.evidence.chance import chance_seconds
from causaldash.server.scheduling import NICENESS
from tests.support.browser import Dashboard, chromium
from tests.support.panels import as_prices, garch_returns, with_lead
from tests.support.servers import DASHBOARD, Server, serving, under_gunicorn, until

SERVERS = {"waitress": DASHBOARD, "gunicorn": under_gunicorn("--preload app:server", workers=3)}
_SCREEN: Any = {"width": 1280, "height": 800}
_SECONDS_UNTIL_HUNG = 120
_EXAMPLE = "?v=1&source.example=markets&method.name=granger"
_MOST_MOVES = 150
_CHECK = ".job[data-lane=chance]"
# From the key to the frame after the server's answer is drawn.
_STOPWATCH = """() => {
    addEventListener("keydown", (event) => (window.began = event.timeStamp), true);
    window.lap = new Promise((done) => {
        const watcher = new MutationObserver(() => {
            if (document.body.dataset.busy !== "false") return;
            watcher.disconnect();
            requestAnimationFrame(() => setTimeout(() => done(performance.now() - began)));
        });
        addEventListener("keydown", () => watcher.observe(document.body, { attributeFilter: ["data-busy"] }),
            { capture: true, once: true });
    });
}"""


@contextmanager
def _visitor(browser: Browser, server: Server) -> Iterator[Dashboard]:
    with browser.new_context(viewport=_SCREEN) as context:
        context.set_default_timeout(1000 * _SECONDS_UNTIL_HUNG)
        yield Dashboard(context.new_page(), server.url)


def _own_file(folder: Path, seed: int, days: int) -> Path:
    returns = with_lead(garch_returns(4, days, seed), "S0", "S1", 0.3)
    as_prices(returns).add_suffix(f" of {seed}").to_csv(path := folder / f"user {seed}.csv")
    return path


def _large_file(folder: Path, megabytes: int) -> Path:
    rows = megabytes * 2**20 // 96
    walks = np.random.default_rng(0).normal(0, 1e-4, (4, rows)).cumsum(axis=1)
    table = {"time": pd.date_range("2015-01-01", periods=rows, freq="min", unit="s")}
    table |= {f"S{number}": 100 * np.exp(walk) for number, walk in enumerate(walks)}
    pyarrow.csv.write_csv(pa.table(table), path := folder / "large.csv")
    return path


def _long_check() -> tuple[str, float]:
    """The link of a check that takes over an hour here, and its estimate in seconds."""
    settings = cd.Settings(
        source={"example": "currencies"}, method={"name": "entropy"}, focus={"on": "active"}
    )
    seconds = chance_seconds(result := cd.run(cd.example("currencies"), settings), settings.chance)
    settings = settings.changed({"chance": {"draws": min(99_999, round(199 * 4000 / seconds))}})
    return f"?{State(settings, View()).link}", chance_seconds(result, settings.chance)


def _start_check(app: Dashboard, link: str) -> None:
    app.open(link).page.wait_for_function(f"""() => {{
        document.querySelector("#findings [data-action=start]")?.click();
        return /Check|Rerunning/.test(document.querySelector("{_CHECK}")?.textContent);
    }}""")


def _cancel_check(app: Dashboard) -> None:
    app.page.locator(_CHECK).get_by_role("button", name="Cancel").click()
    app.checked()


def _export_two(app: Dashboard) -> dict[str, Any]:
    files: dict[str, Any] = {}
    app.page.on("download", keep := lambda file: files.update({file.suggested_filename: file}))
    with app.page.expect_download(lambda _: len(files) == 2):
        app.page.evaluate("['summary.json', 'settings.json'].forEach(causaldash.actions.export)")
    app.page.remove_listener("download", keep)
    return {name: file.path().read_text() for name, file in files.items()}


def _round(app: Dashboard, file: Path, long_check: str) -> str:
    """Upload, drag, check, export twice; then start a long check, reload and cancel. Gives the verdict."""
    app.open(_EXAMPLE).upload(file)
    app.type("Window value", "60")
    with app.answered():
        for _ in range(5):
            app.page.get_by_role("slider", name="Window", exact=True).press("ArrowRight")
    shown, exported = app.checked().headline("nodes"), _export_two(app)
    result = cd.run(cd.read_prices(file), cd.Settings.from_json(exported["settings.json"]))
    check = json.loads(exported["summary.json"])["chance"]
    if check is None or result.measurement.window <= 60:
        return "lost"
    if shown != f"{result.network.node_count:,}" or check != cd.chance(result).summary():
        return "crossed"
    _start_check(app, long_check)
    app.page.reload()
    app.page.locator(_CHECK).wait_for()
    _cancel_check(app)
    return "lost" if app.errors or app.text("#trouble") else "right"


def _runs_a_long_job(server: Server) -> bool:
    with suppress(psutil.NoSuchProcess):
        return any(job.nice() >= NICENESS[-2] for job in server.process.children(recursive=True))
    return False


def _megabytes(server: Server) -> float:
    """Proportional sizes, so that the pages which forked processes share count once."""
    total = 0
    for process in (server.process, *server.process.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 2**20


def _crowd(server: Server, folder: Path, long_check: str, users: int, rounds: int) -> list[object]:
    memory: list[float] = []
    between_rounds = Barrier(users, lambda: memory.append(_megabytes(server)), 5 * _SECONDS_UNTIL_HUNG)

    def user(number: int) -> list[str]:
        verdicts, own_check = [], f"{long_check}&chance.seed={number + 1}"
        with chromium() as browser, _visitor(browser, server) as app:
            for turn in range(rounds):
                try:
                    verdicts.append(_round(app, _own_file(folder, 100 * turn + number, 600), own_check))
                except BrowserTimeoutError as error:
                    print(f"User {number} hung: {error}")
                    verdicts.append("hung")
                except Exception:
                    between_rounds.abort()
                    raise
                between_rounds.wait()
        return verdicts

    with ThreadPoolExecutor(users) as pool:
        counts = Counter(verdict for verdicts in pool.map(user, range(users)) for verdict in verdicts)
    sizes = ", ".join(f"{size:,.0f}" for size in memory)
    return [*(counts[verdict] for verdict in ("right", "hung", "lost", "crossed")), sizes]


def _slider(
    app: Dashboard, file: Path, begin: Callable[[], object], done: Callable[[int], bool]
) -> list[float]:
    """Milliseconds for each move, on new data, so that no window comes from the cache."""
    app.open(_EXAMPLE).upload(file)
    app.checked()
    begin()
    laps: list[float] = []
    while len(laps) < _MOST_MOVES and not done(len(laps)):
        app.page.evaluate(_STOPWATCH)
        app.page.get_by_role("slider", name="Window", exact=True).press("ArrowRight")
        laps.append(app.page.evaluate("lap"))
        time.sleep(0.1)
    return laps


def _neighbours(server: Server, folder: Path, long_check: str, large: Path, moves: int) -> list[object]:
    files = [_own_file(folder, 1000 + number, 2500) for number in range(3)]
    drawn = "document.title.startsWith('large') && document.body.dataset.outdated === 'false'"
    with chromium() as browser, _visitor(browser, server) as app, _visitor(browser, server) as other:

        def check() -> None:
            _start_check(other, long_check)
            until(lambda: _runs_a_long_job(server))

        quiet = _slider(app, files[0], int, lambda count: count == moves)
        checking = _slider(app, files[1], check, lambda count: count == moves)
        _cancel_check(other)
        other.open(_EXAMPLE).checked()
        uploading = _slider(
            app,
            files[2],
            lambda: other.page.set_input_files("#file-input", large),
            lambda _: other.page.evaluate(drawn),
        )
        other.page.wait_for_function(drawn)
    alone, *beside = (np.percentile(laps, 95) for laps in (quiet, checking, uploading))
    return [f"{alone:,.0f} ms", *(f"{each / alone:.1f}×" for each in beside), f"{max(uploading):,.0f} ms"]


def main(arguments: Sequence[str] = ()) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", choices=SERVERS, help="by default both")
    for name, default in {"users": 8, "rounds": 2, "moves": 40, "megabytes": 199}.items():
        parser.add_argument(f"--{name}", type=int, default=default)
    given = parser.parse_args(arguments)
    (long_check, seconds), crowds, sliders = _long_check(), [], []
    with TemporaryDirectory() as name:
        large = _large_file(folder := Path(name), given.megabytes)
        size = large.stat().st_size / 2**20
        for kind in [given.server] if given.server else SERVERS:
            with serving(folder / kind, SERVERS[kind]) as server:
                crowds.append([kind, *_crowd(server, folder, long_check, given.users, given.rounds)])
                sliders.append([kind, *_neighbours(server, folder, long_check, large, given.moves)])
    print_table(
        f"{given.users} users, {given.rounds} rounds each",
        ["server", "right", "hung", "lost", "crossed", "MB after each round"],
        crowds,
    )
    beside = [f"beside a check of {seconds / 60:.0f} minutes", f"beside an upload of {size:.0f} MB"]
    print_table("One slider, 95th percentile", ["server", "quiet", *beside, "slowest beside it"], sliders)


if __name__ == "__main__":
    main(sys.argv[1:])
