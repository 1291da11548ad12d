import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.support.panels import as_prices, garch_returns, with_lead
from tests.support.servers import DASHBOARD, serving, until

PRICES = as_prices(with_lead(garch_returns(2, 600, seed=1), "S0", "S1", 0.5)).rename_axis("observation_date")


def test_coming_back_with_newer_prices_and_passing_the_study_on(app, new_visitor, tmp_path):
    PRICES[:500].to_csv(tmp_path / "crude.csv")
    PRICES[495:].to_csv(tmp_path / "monday.csv")
    app.upload(tmp_path / "crude.csv")
    app.type("Window value", "45")
    app.open().click(app.page.locator("#toast").get_by_role("button", name="crude"))
    app.upload(tmp_path / "monday.csv")
    expect(app.page.locator("#what-changed")).to_contain_text("changed beyond flicker")
    expect(app.page.locator("#what-changed .date").first).to_have_css("white-space", "nowrap")
    assert "added prices on 100 dates" in app.text("#what-changed")
    app.view("Network")
    assert "window=45" in app.page.url

    app.page.get_by_role("button", name="Share").click()
    with app.page.expect_download() as download:
        app.page.get_by_role("button", name="Save the study").click()
    download.value.save_as(tmp_path / download.value.suggested_filename)
    colleague = new_visitor().open()
    colleague.upload(tmp_path / "study.causaldash")
    assert colleague.headline("edges") == app.headline("edges")
    assert "window=45" in colleague.page.url
    colleague.view("Data")
    assert "600 dates are used" in colleague.text("#view")

    app.view("Data")
    app.page.on("dialog", lambda question: question.accept())
    app.click("Undo the refresh")
    assert "500 dates are used" in app.text("#view")


@pytest.fixture
def fred():
    stand_in = SimpleNamespace(days=500, status=200, asked=[], answering=threading.Event())

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            (symbol,) = parse_qs(urlsplit(self.path).query)["id"]
            stand_in.asked.append(symbol)
            stand_in.answering.wait(60)
            self.send_response(stand_in.status)
            self.end_headers()
            self.wfile.write(PRICES[[symbol]][: stand_in.days].to_csv().encode())

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # A cancelled fetch hangs up.
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        stand_in.url = f"http://127.0.0.1:{server.server_port}/"
        yield stand_in
        stand_in.answering.set()
        server.shutdown()


def test_fetching_can_be_cancelled_tried_again_and_updated(new_visitor, fred, tmp_path):
    with serving(tmp_path, DASHBOARD, CAUSALDASH_FRED_URL=fred.url, no_proxy="127.0.0.1") as server:
        app = new_visitor(server.url).open()
        page, dialog = app.page, app.page.get_by_role("dialog")
        page.get_by_role("button", name="Choose data").click()
        page.get_by_role("menuitem", name="Fetch by symbol").click()
        page.get_by_label("Symbols").fill("S0 S1")
        fetch = page.get_by_role("button", name="Fetch", exact=True)
        with app.answered():
            fetch.click()
            until(lambda: page.wait_for_timeout(50) or fred.asked)
            page.locator(".job", has_text="Fetching from FRED").get_by_role("button", name="Cancel").click()
        expect(dialog).to_contain_text("cancelled")

        fred.status = 503
        fred.answering.set()
        app.click(fetch)
        expect(dialog).to_contain_text("status 503")
        expect(page.get_by_label("Symbols")).to_have_value("S0 S1")

        fred.status = 200
        app.click(fetch)
        app.view("Data")
        fred.days = 600
        app.click("Update")
        assert "added prices on 100 dates" in app.text("#what-changed")
        page.close()  # Or it goes on asking the stopped server.
