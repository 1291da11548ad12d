"""The page in Chromium, beside a bare Dash page that redraws the same figures from precomputed data."""

import json
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from playwright.sync_api import Browser, Page

from benchmarks.timing import print_table
from causaldash.methods import available_methods
from tests.support.browser import Dashboard, chromium
from tests.support.servers import DASHBOARD, serving

_SCREEN: Any = {"width": 1440, "height": 900}
_MOVES = 15
_THOUSAND_NODES = (
    "?v=1&source.example=currencies&method.name=granger&window=120&focus.on=active&focus.count=40"
)
# From the user's key or click to the frame in which the changed graph, and the plot if it changes, are drawn.
_STOPWATCH = """(withPlot) => {
    const drawn = [new Promise((done) => cy.one("add style data class", () => cy.one("render", done)))];
    const plot = document.querySelector("#timeline .js-plotly-plot");
    if (withPlot) drawn.push(new Promise((done) => plot.once("plotly_afterplot", done)));
    const start = (event) => (window.began = event.timeStamp);
    for (const name of ["keydown", "pointerdown"]) addEventListener(name, start, true);
    window.lap = Promise.all(drawn).then(() => new Promise(requestAnimationFrame))
        .then(() => performance.now() - began);
}"""
_RECORD = """() => {
    const { data, layout } = document.querySelector("#timeline .js-plotly-plot");
    const elements = cy.elements().map((each) => ({ data: each.data(), position: each.position() }));
    return { elements, figure: { data, layout } };
}"""


def _milliseconds(
    page: Page, act: Callable[[int], object], with_plot: bool = True, after: Callable[[], object] = int
) -> float:
    laps = []
    for move in range(_MOVES):
        page.evaluate(_STOPWATCH, with_plot)
        act(move)
        laps.append(page.evaluate("lap"))
        page.wait_for_timeout(150)
        after()
    return statistics.median(laps)


@contextmanager
def _bare(browser: Browser, app: Dashboard, frames: list[Any]) -> Iterator[Page]:
    boxes = {
        name: app.page.locator(selector).bounding_box()
        for name, selector in (("graph_size", "#graph"), ("plot_size", "#timeline"))
    }
    sizes = {name: {side: box[side] for side in ("width", "height")} for name, box in boxes.items()}
    recording = {"frames": frames, "stylesheet": app.page.evaluate("cy.style().json()"), **sizes}
    app.page.goto("about:blank")
    with TemporaryDirectory() as folder:
        (path := Path(folder, "recording.json")).write_text(json.dumps(recording))
        with (
            serving(Path(folder), "benchmarks.bare_page {port}", RECORDING=str(path)) as server,
            browser.new_page(viewport=_SCREEN) as page,
        ):
            page.goto(server.url)
            page.wait_for_selector("#timeline .scatterlayer .trace", state="attached")
            page.wait_for_timeout(1500)
            yield page


def _row(action: str, ours: float, bare: float) -> list[str]:
    return [action, f"{ours:.0f}", f"{bare:.0f}", f"{ours / bare:.2f}×"]


def _slider_rows(browser: Browser, app: Dashboard) -> list[list[str]]:
    app.open().checked()
    frames = [app.page.evaluate(_RECORD)]
    slider = app.page.get_by_role("slider", name="Window", exact=True)
    ours = _milliseconds(
        app.page,
        lambda _: slider.press("ArrowRight"),
        after=lambda: frames.append(app.page.evaluate(_RECORD)),
    )
    with _bare(browser, app, frames) as page:
        bare = _milliseconds(page, lambda _: page.get_by_role("slider").press("ArrowRight"))
        paints = [_first_paint(browser, url) for url in (app.url, page.url)]
    return [
        _row("First paint, with the findings", *paints),
        _row("Move the window slider, to a window not yet cached", ours, bare),
    ]


def _first_paint(browser: Browser, url: str) -> float:
    """In ms, with an empty browser cache. The dashboard's findings come in the same reply as its plots."""
    laps = []
    for _ in range(3):
        with browser.new_page(viewport=_SCREEN) as page:
            started = time.perf_counter()
            page.goto(url)
            page.wait_for_selector("#timeline .scatterlayer .trace", state="attached")
            laps.append(1000 * (time.perf_counter() - started))
    return statistics.median(laps)


def _restyle_rows(browser: Browser, app: Dashboard) -> list[list[str]]:
    page = app.open(_THOUSAND_NODES).page
    assert len(app.graph("node")) == 1000

    def recolour(move: int) -> None:
        page.get_by_role("combobox", name="Colour by").click()
        page.wait_for_timeout(300)
        page.evaluate(_STOPWATCH, True)
        page.get_by_role("option", name=("Regime", "Noise cluster")[move % 2], exact=True).click()

    recolouring = _milliseconds(page, recolour)
    app.choose("Colour by", "Noise cluster")
    frame = page.evaluate(_RECORD)
    selecting = _milliseconds(page, lambda _: page.locator("#legend button").nth(1).click())
    with _bare(browser, app, [frame]) as bare_page:
        bare = _milliseconds(bare_page, lambda _: bare_page.click("#recolour"), with_plot=False)
    return [
        _row("Recolour 1,000 nodes", recolouring, bare),
        _row("Select or clear a cluster among 1,000 nodes", selecting, bare),
    ]


def _wait_rows(app: Dashboard) -> Iterator[list[str]]:
    def timed(action: str, act: Callable[[], object]) -> list[str]:
        started = time.perf_counter()
        act()
        return [action, f"{time.perf_counter() - started:.2f}"]

    yield timed(
        "First paint of the example, with an empty browser cache",
        lambda: app.open().page.wait_for_selector("#timeline .trace", state="attached"),
    )
    app.checked()
    yield timed(
        "A new window, then its chance check", lambda: (app.nudge("Window", "ArrowLeft"), app.checked())
    )
    for view in ("Links", "Spillover", "Checks", "Compare", "Tables", "Data", "Network"):
        yield timed(f"Open the {view} view, with its background work", lambda view=view: app.view(view))
        if view == "Links":
            yield timed("Open one pair, with its background work", lambda: app.click("One pair"))
        if view == "Checks":
            yield timed(
                "Open Checks at other settings, with its background work", lambda: app.click("At other")
            )
    for label in ("Report (HTML)", "All tables (Excel)", "Graph (PNG)"):
        yield timed(f"Export: {label}", lambda label=label: app.export(label))
    for method in available_methods().values():
        if method.name != "granger":
            yield timed(f"Switch to {method.title}", lambda method=method: app.choose("Method", method.title))


def main() -> None:
    with TemporaryDirectory() as home, serving(Path(home), DASHBOARD) as server, chromium() as browser:
        app = Dashboard(browser.new_page(viewport=_SCREEN), server.url)
        app.page.set_default_timeout(120_000)
        print_table("Waiting in the page, on `energy`", ["action", "seconds"], _wait_rows(app))
        rows = [*_slider_rows(browser, app), *_restyle_rows(browser, app)]
        print_table("The page beside a bare Dash page", ["action", "ms", "bare page, ms", "ratio"], rows)


if __name__ == "__main__":
    main()
