import json
import re
import shutil
import subprocess
import sys

import networkx as nx
import pytest
from playwright.sync_api import expect

from causaldash.dashboard.state import Tab
from causaldash.runtime.locations import shipped
from tests.support.servers import DASHBOARD, serving, under_gunicorn


def test_saving_settings_reruns_in_the_command_line_in_python_and_in_the_page(app, tmp_path):
    app.type("Window value", "45")
    app.nudge("Regime repeats")
    shown = [app.headline(name) for name in ("nodes", "regimes")]
    saved = app.export("Settings (JSON)").rename(tmp_path / "settings.json")
    command = [sys.executable, "-m", "causaldash", "analyze", "--settings", saved, "--json", "--no-chance"]
    summary = json.loads(subprocess.check_output(command))
    assert [str(summary["nodes"]), str(summary["regimes"])] == shown

    app.page.get_by_role("button", name="Export").click()
    app.page.get_by_role("menuitem", name="Other files").click()
    app.page.get_by_role("button", name="Show the Python").click()
    script = {}
    exec(app.text("pre"), script)
    assert script["result"].summary()["regimes"] == summary["regimes"]

    app.open().upload(saved)
    assert [app.headline(name) for name in ("nodes", "regimes")] == shown


def test_exporting_the_report_pictures_and_network(app, new_visitor, tmp_path):
    assert app.export("Graph (PNG)").read_bytes().startswith(b"\x89PNG")
    assert "Gold → Dollar index" in app.export("Timeline (SVG)").read_text()
    assert len(nx.read_graphml(app.export("Network (GraphML)"))) == 117
    report = app.export("Report (HTML)").rename(tmp_path / "report.html")
    reader = new_visitor(report.as_uri(), offline=True).page
    reader.goto(report.as_uri())
    expect(reader.locator("body")).to_contain_text("Is Gold priced later than Dollar index?")
    expect(reader.locator(".js-plotly-plot .point").first).to_be_attached()


def test_presenting_hides_the_controls(app):
    app.click("Present")
    expect(app.page.locator("aside")).to_be_hidden()
    expect(app.page.get_by_role("button", name="Export")).to_be_hidden()
    assert app.page.locator("#graph").bounding_box()["width"] > 1000
    app.page.get_by_role("button", name="How to read this").click()
    expect(app.page.get_by_text("Each dot is a pattern")).to_be_visible()
    app.click("Leave presentation")
    expect(app.page.locator("aside")).to_be_visible()


def test_labelling_an_event_on_the_time_axis(app):
    app.page.get_by_role("button", name="Events").click()
    dialog = app.page.get_by_role("dialog")
    dialog.get_by_label("Date").fill("2008-09-15")
    dialog.get_by_label("Label").fill("<i>Lehman</i>")
    app.click(dialog.get_by_role("button", name="Add"))
    expect(app.page.locator("#timeline")).to_contain_text("<i>Lehman</i>")
    app.click(dialog.get_by_role("button", name="Remove"))
    expect(app.page.locator("#timeline")).not_to_contain_text("Lehman")
    app.page.keyboard.press("Escape")
    expect(dialog).to_be_hidden()


def test_switching_to_the_dark_theme_lasts(app):
    app.page.get_by_role("button", name="Light or dark").click()
    expect(app.open().page.locator("body")).to_have_css("background-color", "rgb(15, 18, 26)")
    assert app.page.evaluate("cy.$('node[?label]').style('color')") == "rgb(232,235,243)"


def test_working_by_keyboard_alone(app):
    with app.answered():
        app.page.locator("#legend").get_by_title("Gold → Dollar index", exact=True).press("Enter")
    assert app.text("#story-heading h2") == "Gold → Dollar index"
    app.nudge("Date", "Home")
    assert app.text("#story-heading").startswith("1999-03-31")
    with app.answered():
        app.page.get_by_role("tab", name="Network").press("ArrowRight")
    expect(app.page.get_by_text("Who led whom, and when")).to_be_visible()


@pytest.mark.parametrize(("width", "height"), [(768, 1024), (1024, 768), (1920, 1080)])
def test_every_view_fits_from_a_tablet_to_a_projector(new_visitor, width, height):
    app = new_visitor(viewport={"width": width, "height": height}).open()
    overflow = (
        "(main) => Math.max(main.scrollWidth - main.clientWidth, document.body.scrollWidth - innerWidth)"
    )
    for tab in reversed(Tab.__args__):
        app.view(tab.capitalize())
        assert app.page.locator("main").evaluate(overflow) <= 1, tab


def test_the_page_carries_on_after_a_restart_with_its_upload(new_visitor, tmp_path):
    with serving(tmp_path, DASHBOARD) as server:
        app = new_visitor(server.url).open()
        app.upload(shipped("data") / "planted.csv")
        app.checked()
        server.stop()
        app.page.get_by_role("slider", name="Window", exact=True).press("ArrowRight")
        expect(app.page.locator("#trouble")).to_contain_text("not answering", timeout=20_000)
        shutil.rmtree(tmp_path / "cache")
        server.start()
        expect(app.page).to_have_url(re.compile("window=31"), timeout=60_000)
        expect(app.page.locator("#findings")).to_contain_text("a 1% move in Gamma")
        expect(app.page.locator("#trouble")).to_be_hidden()
        app.checked().page.close()
        app.errors.clear()  # The refused connections.


def test_a_team_server_under_gunicorn_behind_a_prefix(new_visitor, tmp_path):
    variables = {"CAUSALDASH_PREFIX": "tools/prices", "CAUSALDASH_TOKEN": "sesame"}
    with serving(tmp_path, under_gunicorn("--preload app:server", workers=2), **variables) as server:
        app = new_visitor(f"{server.url}tools/prices/").open("?token=sesame")
        app.upload(shipped("data") / "planted.csv")
        app.type("Window value", "60")
        assert "Is Gamma priced later than Delta?" in app.checked().findings()
        assert json.loads(app.export("Summary (JSON)").read_bytes())["window"] == 60
        assert "sesame" not in app.page.url
        app.page.close()
