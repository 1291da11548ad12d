"""A page with nothing but jobs, and a stand-in for its browser: for the server's tests."""

import operator
import os
import secrets
import sys
import time
from functools import partial
from pathlib import Path
from typing import Any

import flask
import requests
from dash import Dash, html

from causaldash.core.errors import InputError, Remedy
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.execution import run_tasks, running
from causaldash.server.access import protect, url_prefix
from causaldash.server.jobs import job_stores, register_jobs
from causaldash.server.waiting import on_behalf_of, remember_apart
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
    _held = b"x" * request.get("hold", 0)
    with running(threads=1):
        list(run_tasks(time.sleep, [0.02] * round(request.get("seconds", 0) / 0.02), "Sleeping"))
    task_pids = list(run_tasks(operator.call, [os.getpid] * request.get("spread", 0), "Spreading"))
    return {"echo": request.get("echo"), "pid": os.getpid(), "nice": os.nice(0), "task_pids": task_pids}


def create_app() -> Dash:
    app = Dash(__name__, requests_pathname_prefix=url_prefix())
    app.layout = html.Div([html.H1("Toy"), *job_stores()])
    register_jobs(app, work, warm_up=False)

    @app.server.post("/wait/<tab>/<key>")
    def wait(tab: str, key: str) -> Json:
        request = flask.request.get_json()
        try:
            with on_behalf_of(tab):
                return remember_apart(key, partial(work, request), "Toying", memory=request.get("cap"))
        except InputError as error:
            return {"error": error.message}

    protect(app.server)
    return app


def wsgi() -> flask.Flask:
    return create_app().server


class Tab:
    """Speaks to the server as Dash's renderer and jobs.js do, on a new connection each time."""

    def __init__(self, url: str) -> None:
        self._url = url
        self.id = secrets.token_hex(16)
        self.number = 0
        self.jobs: Json = {}
        self.handles: Json = {}

    def join(self, request: Json, key: str | None = None, seconds: float = 30) -> "Tab":
        """One more job, which becomes the one that the other methods speak of."""
        self.key = key or secrets.token_hex(8)
        self.jobs[self.key] = {"asked": self.number + 1, "seconds": seconds, "request": request}
        return self.send()

    def ask(self, request: Json | None, key: str | None = None, seconds: float = 30) -> "Tab":
        """This job in place of all others, or with None no job."""
        self.jobs = {}
        return self.send() if request is None else self.join(request, key, seconds)

    def send(self) -> "Tab":
        self.number += 1
        self.handles = self.post({"tab": self.id, "number": self.number, "jobs": self.jobs}, {}).json()
        return self

    def all_news(self) -> Json:
        reply = self.post(None, {name: self.handles[name] for name in ("cacheKey", "job")})
        reply.raise_for_status()
        return reply.json()["progress"]["jobs-news.data"]

    def news(self, key: str | None = None) -> Json:
        news = self.all_news()
        return {"outcome": news["refusal"]} if "refusal" in news else news["jobs"][key or self.key]

    def label(self) -> str | None:
        return self.news().get("progress", {}).get("label")

    def place(self) -> int | None:
        return self.news().get("progress", {}).get("place")

    def outcome(self, key: str | None = None) -> Json:
        return until(lambda: self.news(key).get("outcome"))

    def tell(self, route: str, **more: Any) -> requests.Response:
        ticket = {"tab": self.id, "number": self.number + 1, **more}
        return requests.post(f"{self._url}_jobs/{route}", json=ticket, timeout=60)

    def wait(self, key: str, request: Json) -> Json:
        return requests.post(f"{self._url}wait/{self.id}/{key}", json=request, timeout=90).json()

    def post(self, ticket: Any, handles: Json) -> requests.Response:
        body = {
            "output": "jobs-done.data",
            "outputs": {"id": "jobs-done", "property": "data"},
            "inputs": [{"id": "jobs-ticket", "property": "data", "value": ticket}],
        }
        return requests.post(f"{self._url}_dash-update-component", json=body, params=handles, timeout=60)


if __name__ == "__main__":
    from causaldash.server.serving import listen, serve_app
    from tests.support import toy  # A job's work must come from a module that can be imported.

    serve_app(toy.create_app(), listen("127.0.0.1", int(sys.argv[1])))
