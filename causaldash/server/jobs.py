"""Long work as Dash background callbacks, behind three stores for each kind of job.

``{name}-request``
    Write a dict to start a job in place of the earlier one, or None to cancel.
``{name}-progress``
    ``{"label": str, "fraction": float | None}`` while a job waits or runs, else None.
``{name}-outcome``
    ``{"request", "value"}`` or ``{"request", "error", "remedies": [{"label", "changes"}]}``. A fault of the
    server has one remedy, "Try again", with no changes. Superseded and cancelled jobs have no outcome.

No callback declares the last two as outputs, so one callback may read an outcome and write a request.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import flask
from dash import ClientsideFunction, Dash, Input, Output, dcc
from dash.development.base_component import Component
from pydantic import ValidationError

from causaldash.runtime.database import StorageError
from causaldash.server.board import Json
from causaldash.server.manager import JobManager, Kind, Ticket


def job_stores(name: str) -> list[Component]:
    """To be put in the layout once for each registered job."""
    public, private = ("request", "progress", "outcome"), ("ticket", "news", "done")
    return [dcc.Store(id=f"{name}-{store}") for store in public + private]


def register_job(
    app: Dash, name: str, work: Callable[[Json], Any], *, optional: bool = False, warm_up: bool = True
) -> None:
    """Run ``work(request)`` in a process of its own whenever ``{name}-request`` is written.

    ``work`` is a module-level function. It validates the request, which comes from the browser, puts its
    results in ``shared_cache()`` and returns JSON. An ``optional`` job never holds up the others.
    ``warm_up=False`` suits work that uses no kernel.
    """
    if work.__module__ == "__main__" or "<" in work.__qualname__:
        raise ValueError(
            f"{work.__qualname__} must be a top-level function of a module that can be imported."
        )
    kind = Kind(name, f"{work.__module__}:{work.__qualname__}", optional, warm_up)
    manager = job_manager(app)
    manager.kinds.append(kind)
    app.clientside_callback(ClientsideFunction("jobs", "requested"), Input(f"{name}-request", "data"))
    app.clientside_callback(
        ClientsideFunction("jobs", "heard"), Input(f"{name}-news", "data"), prevent_initial_call=True
    )

    @app.callback(
        Output(f"{name}-done", "data"),
        Input(f"{name}-ticket", "data"),
        background=True,
        manager=manager,
        progress=Output(f"{name}-news", "data"),
        interval=400 if optional else 100,
        prevent_initial_call=True,
    )
    def kind_of_job() -> Kind:
        return kind


def job_manager(app: Dash) -> JobManager:
    """The app's one manager. Its ``start()`` gets the engine loaded ahead of the first job."""
    if "jobs" not in app.server.extensions:
        app.server.extensions["jobs"] = _install(app)
    return app.server.extensions["jobs"]


def _install(app: Dash) -> JobManager:
    manager = JobManager()
    routes = f"{app.config.routes_pathname_prefix}_jobs"
    app.config.external_scripts.append(app.get_relative_path("/_jobs/jobs.js"))

    @app.server.get(f"{routes}/jobs.js")
    def script() -> flask.Response:
        return flask.send_file(Path(__file__).with_name("jobs.js"), mimetype="text/javascript")

    @app.server.post(f"{routes}/leave")
    def leave() -> tuple[str, int]:
        with suppress(StorageError, ValidationError):
            ticket = Ticket.model_validate_json(flask.request.data)
            for kind in manager.kinds:
                manager.board.cancel(ticket.job(kind.name))
        return "", 204

    return manager
