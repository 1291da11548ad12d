"""Long work as a Dash background callback, which carries all of a tab's jobs. jobs.js is the other half."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import flask
from dash import ClientsideFunction, Dash, Input, Output, dcc
from dash.development.base_component import Component
from pydantic import ValidationError

from causaldash.runtime.database import StorageError
from causaldash.server.board import shared_board
from causaldash.server.manager import JobManager, Ticket
from causaldash.server.outcomes import Json
from causaldash.server.waiting import CANCELLED, request_of

_POLL_MILLISECONDS = 150


def job_stores() -> list[Component]:
    """To be put in the layout."""
    return [dcc.Store(id=f"jobs-{store}") for store in ("ticket", "news", "done")]


def register_jobs(app: Dash, work: Callable[[Json], Any], *, warm_up: bool = True) -> None:
    """Run ``work(request)`` in a process of its own for each job that the page asks for.

    ``work`` is a module-level function. It validates the request, which comes from the browser, puts its
    results in ``shared_cache()`` and returns JSON. ``warm_up=False`` suits work that uses no kernel.
    """
    if work.__module__ == "__main__" or "<" in work.__qualname__:
        raise ValueError(
            f"{work.__qualname__} must be a top-level function of a module that can be imported."
        )
    manager = app.server.extensions["jobs"] = JobManager(f"{work.__module__}:{work.__qualname__}", warm_up)
    app.config.external_scripts.append(app.get_relative_path("/_jobs/jobs.js"))
    app.server.register_blueprint(_routes, url_prefix=f"{app.config.routes_pathname_prefix}_jobs")
    app.clientside_callback(
        ClientsideFunction("jobs", "heard"), Input("jobs-news", "data"), prevent_initial_call=True
    )

    @app.callback(
        Output("jobs-done", "data"),
        Input("jobs-ticket", "data"),
        background=True,
        manager=manager,
        progress=Output("jobs-news", "data"),
        interval=_POLL_MILLISECONDS,
        prevent_initial_call=True,
    )
    def jobs() -> None:
        """Never called: the manager hands the ticket to the board."""


def job_manager(app: Dash) -> JobManager:
    """Its ``start()`` gets the engine loaded ahead of the first job."""
    return app.server.extensions["jobs"]


_routes = flask.Blueprint("jobs", __name__)
_routes.register_error_handler(ValidationError, lambda _: ("", 400))
_routes.register_error_handler(StorageError, lambda _: ("", 507))


def _ticket() -> Ticket:
    return Ticket.model_validate_json(flask.request.data)


@_routes.get("/jobs.js")
def script() -> flask.Response:
    return flask.send_file(Path(__file__).with_name("jobs.js"), mimetype="text/javascript")


@_routes.post("/leave")
def leave() -> tuple[str, int]:
    ticket = _ticket()
    shared_board().leave(ticket.tab, ticket.number)
    shared_board().leave(request_of(ticket.tab))
    return "", 204


@_routes.post("/glance")
def glance() -> Json:
    """The progress of what the tab's request waits for, and which of some jobs another tab has begun."""
    board, ticket = shared_board(), _ticket()
    awaited = (board.poll(request_of(ticket.tab)) or {}).values()
    return {
        "awaited": next((news["progress"] for news in awaited if "progress" in news), None),
        "begun": [key for key in ticket.offered if board.is_under_way(key) or board.has_succeeded(key)],
    }


@_routes.post("/give-up")
def give_up() -> tuple[str, int]:
    shared_board().give_up(request_of(_ticket().tab), CANCELLED)
    return "", 204
