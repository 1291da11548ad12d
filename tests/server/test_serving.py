import runpy
from unittest.mock import Mock

import numba
import pytest
from dash import Dash, html

from causaldash.core.errors import InputError
from causaldash.dashboard import start
from causaldash.runtime.compile_notice import announcing_compilation
from causaldash.server import serving
from causaldash.server.access import access_token


def test_a_port_in_use_gives_a_message_at_once():
    with serving.listen("127.0.0.1", 0) as other:
        port = other.getsockname()[1]
        with pytest.raises(InputError, match=f"Port {port} is in use.*--port {port + 1}"):
            start.serve(port=port, browser=False)


def test_a_port_that_cannot_exist_gives_a_message():
    with pytest.raises(InputError, match="Choose another --host or --port"):
        start.serve(port=70_000, browser=False)


@pytest.mark.parametrize(
    ("host", "own_token", "link", "status"),
    [
        ("127.0.0.1", "", "http://127.0.0.1:8050/", 200),
        ("::1", "", "http://[::1]:8050/", 200),
        ("0.0.0.0", "", "http://127.0.0.1:8050/?token={token}", 401),
        ("0.0.0.0", "ours", "http://127.0.0.1:8050/", 401),
    ],
)
def test_the_address_decides_the_link_and_who_is_asked(monkeypatch, capsys, host, own_token, link, status):
    monkeypatch.setenv("CAUSALDASH_TOKEN", own_token)
    for name in ("waitress", "signal", "job_manager"):
        monkeypatch.setattr(serving, name, Mock())
    app = Dash(__name__)
    app.layout = html.Div()
    serving.serve_app(app, Mock(getsockname=lambda: (host, 8050)))
    assert f"running at {link.format(token=access_token())}\n" in capsys.readouterr().out
    assert app.server.test_client().get("/").status_code == status


def test_compiling_is_announced_once_and_only_when_it_happens(capsys):
    kernels = [numba.njit(lambda: 1), numba.njit(lambda: 2)]
    for notices in (1, 0):
        with announcing_compilation():
            assert [kernel() for kernel in kernels] == [1, 2]
        assert capsys.readouterr().err.count("Compiling") == notices


def test_the_wsgi_entry_is_the_guarded_dashboard(capsys):
    browser = runpy.run_module("app")["server"].test_client()
    assert access_token() in capsys.readouterr().out
    assert "<title>causaldash</title>" in browser.get("/").text
    assert browser.get("/", environ_base={"REMOTE_ADDR": "192.0.2.7"}).status_code == 401
