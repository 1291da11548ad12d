from contextlib import ExitStack

import pytest

from tests.support.browser import Dashboard
from tests.support.servers import DASHBOARD, serving


@pytest.fixture(scope="session")
def dashboard_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("dashboard"), DASHBOARD) as server:
        yield server


@pytest.fixture
def new_visitor(browser, dashboard_server):
    """Opens another browser. Any console error or outside request fails the test."""
    tabs = []

    def visit(url=dashboard_server.url, **options):
        # West of Greenwich, where dates sent as numbers would show a day early.
        defaults = {"viewport": {"width": 1440, "height": 900}, "timezone_id": "America/New_York"}
        context = stack.enter_context(
            browser.new_context(permissions=["clipboard-read", "clipboard-write"], **defaults | options)
        )
        context.set_default_timeout(60_000)
        tabs.append(Dashboard(context.new_page(), url))
        return tabs[-1]

    with ExitStack() as stack:
        yield visit
    assert [error for tab in tabs for error in tab.errors] == []


@pytest.fixture
def app(new_visitor):
    return new_visitor().open()
