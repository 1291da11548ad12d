"""A page with nothing but jobs, and a stand-in for its browser: for the load test and the server's tests."""

import operator
import os
import secrets
import sys
import time
from pathlib import Path
from typing import Any

import flask
import requests
from dash import Dash, html

from causaldash.core.errors import InputError, Remedy
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.execution import run_tasks, running
from causaldash.server.access import protect, url_prefix
from causaldash.server.jobs import job_stores, register_job
from tests.support.servers import under_gunicorn, until

Json = dict[str, Any]
TOY = "tests.support.toy {port}"
TOY_UNDER_GUNICORN = under_gunicorn("tests.support.toy:wsgi()", workers=3)


def work(request: Json) -> Json:
    """Does as the request says, and tells which process it was."""
    if "pid_file" in request:
        Path(request["pid_file"]).write_text(str(os.getpid()))
    if "refuse" in request:
        raise InputError(request["refuse"], [Remedy("Shorten it", {"window": 5})])
    if "crash" in request:
        raise RuntimeError(request["crash"])
    if "keep" in request:
        shared_cache().remember("kept", lambda: bytes(request["keep"]))
    with running(threads=1):
        list(run_tasks(time.sleep, [0.02] * round(request.get("seconds", 0) / 0.02), "Sleeping"))
    task_pids = list(run_tasks(operator.call, [os.getpid] * request.get("spread", 0), "Spreading"))
    return {"echo": request.get("echo"), "pid": os.getpid(), "nice": os.nice(0), "task_pids": task_pids}


def create_app() -> Dash:
    app = Dash(__name__, requests_pathname_prefix=url_prefix())
    app.layout = html.Div([html.H1("Toy"), *job_stores("main"), *job_stores("extra")])
    register_job(app, "main", work, warm_up=False)
    register_job(app, "extra", work, optional=True, warm_up=False)
    protect(app.server)
    return app


def wsgi() -> flask.Flask:
    return create_app().server


class Tab:
    """Speaks to the server as Dash's renderer and jobs.js do, on a new connection each time."""

    def __init__(self, url: str, name: str = "main") -> None:
        self._url, self._name = url, name
        self.id = secrets.token_hex(16)
        self.number = 0
        self.handles: Json = {}

    def ask(self, request: Json | None) -> "Tab":
        self.number += 1
        self.handles = self.post({"tab": self.id, "number": self.number, "request": request}, {}).json()
        return self

    def news(self) -> Json:
        reply = self.post(None, {name: self.handles[name] for name in ("cacheKey", "job")})
        reply.raise_for_status()
        return reply.json().get("progress", {}).get(f"{self._name}-news.data", {})

    def label(self) -> str | None:
        return self.news().get("progress", {}).get("label")

    def outcome(self) -> Json:
        return until(lambda: self.news().get("outcome"))

    def post(self, ticket: Any, handles: Json) -> requests.Response:
        body = {
            "output": f"{self._name}-done.data",
            "outputs": {"id": f"{self._name}-done", "property": "data"},
            "inputs": [{"id": f"{self._name}-ticket", "property": "data", "value": ticket}],
        }
        return requests.post(f"{self._url}_dash-update-component", json=body, params=handles, timeout=60)


if __name__ == "__main__":
    from causaldash.server.serving import listen, serve_app
    from tests.support import toy  # A job's work must come from a module that can be imported.

    serve_app(toy.create_app(), listen("127.0.0.1", int(sys.argv[1])))
