"""What Windows does differently, each with a stand-in."""

import mimetypes
import time
from unittest.mock import Mock

from dash import Dash, html

from causaldash.server import supervisor
from causaldash.server.access import protect
from causaldash.server.board import shared_board


def test_an_idle_supervisor_rests(monkeypatch):
    monkeypatch.setattr(supervisor, "wait", lambda *_: [])  # It ignores the time-out of an empty list.
    monkeypatch.setattr(supervisor, "_Child", Mock())
    idle = supervisor._Supervisor("name", shared_board(), "work", warm_up=False)
    monkeypatch.setattr(time, "sleep", sleep := Mock())
    idle.step()
    sleep.assert_called_once_with(supervisor._SECONDS_BETWEEN_LOOKS)


def test_scripts_keep_their_type_whatever_the_registry_says(tmp_path):
    kinds = {".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml"}
    for extension in kinds:
        mimetypes.add_type("text/plain", extension)
        (tmp_path / f"file{extension}").write_text("")
    app = Dash(__name__, assets_folder=str(tmp_path))
    app.layout = html.Div()
    protect(app.server)
    browser = app.server.test_client()
    assert {each: browser.get(f"/assets/file{each}").mimetype for each in kinds} == kinds
    assert browser.get("/_dash-component-suites/dash/dcc/dash_core_components.js").mimetype == kinds[".js"]
