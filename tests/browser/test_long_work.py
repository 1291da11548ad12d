"""Long work is never lost."""

import psutil
import pytest
from playwright.sync_api import expect

from tests.server.faults import ends
from tests.support.panels import as_prices, garch_returns
from tests.support.servers import until

LONG_CHECK = "?v=1&source.example=markets&method.name=granger&chance.draws=99999&view.tab=checks"


def longest_job(server):
    def running():
        try:
            return [each for each in server.process.children(recursive=True) if each.nice() > 12]
        except psutil.NoSuchProcess:
            return []

    (process,) = until(running)
    return process


def test_a_check_is_joined_by_a_second_tab_and_outlives_other_settings_and_a_reload(
    new_visitor, dashboard_server
):
    first, second = new_visitor().open(LONG_CHECK).checked(), new_visitor().open(LONG_CHECK).checked()
    first.page.get_by_role("button", name="Start", exact=True).click()
    process = longest_job(dashboard_server)
    expect(second.page.locator("#chance-jobs")).to_contain_text("Rerunning", timeout=60_000)
    second.page.get_by_role("button", name="Cancel").click()

    first.type("Window value", "90")
    earlier = first.page.locator(".job", has_text="Checking against chance for earlier settings")
    expect(earlier).to_be_visible()
    first.page.reload()
    expect(earlier).to_be_visible(timeout=60_000)
    first.page.wait_for_function("document.querySelector('#jobs [data-lane=chance] progress').value > 0")
    assert longest_job(dashboard_server) == process
    earlier.get_by_role("button", name="Cancel").click()
    assert ends(process)


def test_two_exports_both_arrive(app):
    names = []
    app.page.on("download", lambda download: names.append(download.suggested_filename))
    app.page.evaluate("['report.html', 'settings.json'].forEach(causaldash.actions.export)")
    until(lambda: app.page.wait_for_timeout(50) or len(names) == 2)
    assert sorted(names) == ["report.html", "settings.json"]


@pytest.fixture
def large_file(tmp_path):
    path = tmp_path / "large.csv"
    as_prices(garch_returns(2, 20_000, seed=0)).to_csv(path)
    return path


def test_reading_a_large_file_can_be_cancelled_and_done_after_all(app, dashboard_server, large_file):
    (supervisor,) = dashboard_server.process.children()
    supervisor.suspend()  # So that the reading takes long enough to cancel.
    try:
        app.page.set_input_files("#file-input", large_file)
        app.page.locator(".job[data-lane=request]").get_by_role("button", name="Cancel").click()
        expect(app.page.locator("main")).to_contain_text("Reading large.csv did not finish", timeout=60_000)
    finally:
        supervisor.resume()
    app.settle().upload(large_file)
    expect(app.page.locator("#data-title")).to_have_text("large")
