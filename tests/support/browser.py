"""The dashboard in Chromium, worked as a user works it: for benchmarks and browser tests."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser, Locator, Page, sync_playwright

from tests.support.servers import until

_QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--no-first-run"]
_PAINTED = "new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)


class Dashboard:
    """One tab. Each action returns when the server has answered it."""

    def __init__(self, page: Page, url: str) -> None:
        self.page, self.url = page, url
        self.errors: list[str] = []
        page.on(
            "console", lambda message: self.errors.append(message.text) if message.type == "error" else None
        )
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on(
            "request",
            lambda request: (
                None if request.url.startswith((url, "data:", "blob:")) else self.errors.append(request.url)
            ),
        )

    def open(self, query: str = "") -> "Dashboard":
        self.page.goto(self.url + query)
        self.page.wait_for_function("document.body.dataset.busy === 'false'")
        return self.settle()

    @contextmanager
    def answered(self) -> Iterator[None]:
        """Around an action that sends a change."""
        before = self.page.evaluate("causaldash.changes")
        yield
        self.page.wait_for_function(f"causaldash.changes > {before}")
        self.settle()

    def settle(self, jobs: str = ":not([data-lane=chance])") -> "Dashboard":
        """Wait for the answer and for the jobs that it starts, by default except the chance check."""
        running = f'.job{jobs}[data-active="true"]'
        self.page.wait_for_function(
            f"document.body.dataset.busy === 'false' && !document.querySelector('{running}')"
        )
        self.page.evaluate(_PAINTED)
        return self

    def checked(self) -> "Dashboard":
        return self.settle(jobs="")

    def click(self, target: Locator | str) -> None:
        with self.answered():
            (
                self.page.get_by_role("button", name=target).first if isinstance(target, str) else target
            ).click()

    def view(self, name: str) -> None:
        self.click(self.page.get_by_role("tab", name=name))

    def choose(self, label: str, option: str) -> None:
        self.page.get_by_role("combobox", name=label, exact=True).click()
        self.click(self.page.get_by_role("option", name=option, exact=True))

    def from_menu(self, menu: str, item: str) -> None:
        self.page.get_by_role("button", name=menu).click()
        self.click(self.page.get_by_role("menuitem", name=item))

    def nudge(self, slider: str, key: str = "ArrowRight") -> None:
        with self.answered():
            self.page.get_by_role("slider", name=slider, exact=True).press(key)

    def type(self, label: str, text: str) -> None:
        with self.answered():
            field = self.page.get_by_label(label, exact=True)
            field.fill(text)
            field.press("Enter")

    def upload(self, *files: Path) -> None:
        with self.answered():
            self.page.set_input_files("#file-input", files)

    def export(self, label: str) -> Path:
        """From the Export menu, or from the dialog that is one step further."""
        self.page.get_by_role("button", name="Export").click()
        further = self.page.get_by_role(
            "menuitem", name="Pictures" if label.endswith("G)") else "Other files"
        )
        further.wait_for()
        offer = self.page.get_by_role("menuitem", name=label, exact=True)
        if in_dialog := not offer.count():
            further.click()
            offer = self.page.get_by_role("dialog").get_by_role("button", name=label, exact=True)
        with self.page.expect_download() as download:
            offer.click()
        if in_dialog:
            self.close_dialog()
        return download.value.path()

    def close_dialog(self) -> None:
        self.page.get_by_role("dialog").get_by_role("button", name="Close", exact=True).click()
        self.page.get_by_role("dialog").wait_for(state="hidden")
        self.settle()

    def findings(self) -> str:
        """The folded ones too."""
        return self.page.locator("#findings").text_content() or ""

    def click_graph(self, selector: str) -> None:
        place = """(selector) => {
            const [element, frame] = [cy.$(selector)[0], cy.container().getBoundingClientRect()];
            const { x, y } = element.isNode() ? element.renderedPosition() : element.renderedMidpoint();
            return [frame.left + x, frame.top + y];
        }"""
        with self.answered():
            self.page.mouse.click(*self.page.evaluate(place, selector))

    def click_plot(self, target: Locator, **position: float) -> None:
        """Plotly takes a click only at a point that it is already hovering over."""
        place: Any = position or None

        def hovered() -> bool:
            self.page.mouse.move(0, 0)
            target.hover(position=place, force=True)
            self.page.wait_for_timeout(200)
            return self.page.locator(".hovertext").count() > 0

        target.scroll_into_view_if_needed()
        until(hovered)
        with self.answered():
            self.page.mouse.down()
            self.page.mouse.up()

    def graph(self, selector: str, field: str = "id") -> list[Any]:
        return self.page.evaluate(
            "([selector, field]) => cy.$(selector).map((each) => each.data(field))", [selector, field]
        )

    def text(self, selector: str) -> str:
        return self.page.locator(selector).inner_text()

    def headline(self, name: str) -> str:
        return self.page.locator(f"#headline-{name} td").first.inner_text()
