from contextlib import ExitStack

import pytest

from tests.support.browser import Dashboard
from tests.support.servers import DASHBOARD, serving

VIEWPORT = {"width": 1440, "height": 900}
# A small example with frequent links: its closing times are unknown, and its links are not steady.
MARKETS_LINK = "?v=1&source.example=markets&window=60"


@pytest.fixture(scope="session")
def dashboard_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("dashboard"), DASHBOARD) as server:
        yield server


def new_context(browser, **options):
    # West of Greenwich, where dates sent as numbers would show a day early.
    defaults = {"viewport": VIEWPORT, "timezone_id": "America/New_York"}
    context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **defaults | options)
    context.set_default_timeout(60_000)
    return context


@pytest.fixture
def new_visitor(browser, dashboard_server):
    """Opens another browser. Any console error or outside request fails the test."""
    tabs = []

    def visit(url=dashboard_server.url, **options):
        context = stack.enter_context(new_context(browser, **options))
        tabs.append(Dashboard(context.new_page(), url))
        return tabs[-1]

    with ExitStack() as stack:
        yield visit
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture(scope="session")
def used_page(browser):
    """One tab for many tests: with its scripts compiled, it opens the dashboard in under half the time."""
    with new_context(browser) as context:
        yield context.new_page()


@pytest.fixture
def app(used_page, dashboard_server, monkeypatch):
    """The dashboard on ``MARKETS_LINK``. To add a script, fake the clock or close it, use ``new_visitor``."""
    page, listen = used_page, used_page.on

    def listen_for_this_test(event, listener):
        listen(event, listener)
        listeners.callback(page.remove_listener, event, listener)

    monkeypatch.setattr(page, "on", listen_for_this_test)
    try:
        with ExitStack() as listeners:
            tab = Dashboard(page, dashboard_server.url)
            yield tab.open(MARKETS_LINK)
    finally:
        forget_the_visit(page, dashboard_server.url)
    assert tab.errors == []


def forget_the_visit(page, url):
    page.unroute_all(behavior="ignoreErrors")
    page.context.set_offline(False)
    page.goto(f"{url}healthz")
    page.evaluate("localStorage.clear(); sessionStorage.clear()")
    page.context.clear_cookies()
    page.set_viewport_size(VIEWPORT)
    page.emulate_media(media="null", color_scheme="light", reduced_motion="no-preference")
    page.mouse.move(0, 0)
