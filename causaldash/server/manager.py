"""A manager for Dash's background callbacks that keeps a line of jobs and never forks the web server."""

import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Annotated, Any

import flask
import psutil
from dash.background_callback.managers import BaseBackgroundCallbackManager
from pydantic import BaseModel, Field, ValidationError

from causaldash.runtime.database import StorageError
from causaldash.server.board import Host, Order, shared_board
from causaldash.server.keys import stored_secret
from causaldash.server.outcomes import DISK_FULL, LOST, UNSTARTED, Json, fault

_LARGEST_REQUEST = 1_000_000
# These stand in a handle where the tab would. Dash answers an exception by asking again without end.
_REFUSALS = {
    "unsaved": DISK_FULL,
    "unstarted": UNSTARTED,
    "malformed": fault("The server did not understand the request. Reload the page."),
    "oversized": fault("The request is larger than the limit of 1 MB."),
}

_Key = Annotated[str, Field(pattern=r"^\w{1,100}$")]


class _Wish(BaseModel, strict=True):
    asked: int
    seconds: float = Field(ge=0, allow_inf_nan=False)
    request: Json


class Ticket(BaseModel, strict=True):
    """What jobs.js sends: all the jobs that a tab wants. ``tab`` is random and known to that tab alone."""

    tab: str = Field(pattern="^[0-9a-f]{32}$")
    number: int = Field(ge=1, lt=2**53)
    jobs: dict[_Key, _Wish] = {}
    offered: list[_Key] = Field([], max_length=100)
    """The jobs that it shows a button for."""


class JobManager(BaseBackgroundCallbackManager):
    """Dash signs the handles that it gives the browser. They name a ticket, never a process."""

    def __init__(self, work: str, warm_up: bool) -> None:
        super().__init__(cache_by=None)
        self._work, self._warm_up = work, warm_up
        self._board = shared_board()
        self._supervisor: tuple[subprocess.Popen[bytes], Host] | None = None
        self._lock = threading.Lock()

    def start(self) -> Host:
        """This process's supervisor, started if need be."""
        with self._lock:
            if self._supervisor is None or self._supervisor[0].poll() is not None:
                self._supervisor = self._launch()
            return self._supervisor[1]

    def stop(self) -> None:
        """End the supervisor and its jobs now. Left alone, they end a moment after this process."""
        with self._lock, suppress(psutil.NoSuchProcess):
            if self._supervisor and self._supervisor[0].poll() is None:
                process = self._supervisor[0]
                jobs = psutil.Process(process.pid).children(recursive=True)
                process.kill()
                process.wait()
                for job in jobs:
                    with suppress(psutil.NoSuchProcess):
                        job.kill()

    def _launch(self) -> tuple[subprocess.Popen[bytes], Host]:
        name = secrets.token_hex(8)
        arguments = [name, os.getpid(), self._board.folder, self._warm_up, self._work]
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "causaldash.server.supervisor", *map(str, arguments)],
            stdin=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(sys.path)},
            # In a group of its own, so that Ctrl-C reaches the server alone.
            process_group=None if sys.platform == "win32" else 0,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        host = Host(process.pid, name)
        while not host.is_alive() and process.poll() is None:  # Its command line takes a moment to show.
            time.sleep(0.001)
        return process, host

    # Dash calls the next three to start a job.

    def make_job_fn(self, fn: Callable[..., Any], progress: bool, key: str | None = None) -> Any:
        return fn

    def build_cache_key(self, fn: Any, args: list[Any], *_: Any, **__: Any) -> str:
        try:
            ticket = Ticket.model_validate(args[0])
        except ValidationError:
            return "malformed.0"
        if (flask.request.content_length or 0) > _LARGEST_REQUEST:
            return f"oversized.{ticket.number}"
        orders = {
            key: Order(self._work, wish.request, wish.seconds, wish.asked)
            for key, wish in ticket.jobs.items()
        }
        try:
            self._board.submit(ticket.tab, ticket.number, orders, self.start())
        except StorageError:
            return f"unsaved.{ticket.number}"
        except OSError:
            return f"unstarted.{ticket.number}"
        return f"{ticket.tab}.{ticket.number}"

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> str:
        return key

    # Each poll calls the next four in order. They share one look at the board: a job that ended
    # between two looks would be lost.

    def get_progress(self, key: str) -> list[Json] | None:
        tab, _, number = key.rpartition(".")
        if tab in _REFUSALS:
            return [{"number": int(number), "refusal": _REFUSALS[tab]}]
        try:
            jobs = self._board.poll(tab, int(number))
        except StorageError:
            return [{"number": int(number), "refusal": DISK_FULL}]
        # A ticket that a newer one replaced is ignored by its tab. Otherwise the board was deleted.
        if jobs is None:
            return [{"number": int(number), "refusal": LOST}]
        flask.g.job_is_running = any("progress" in news for news in jobs.values())
        return [{"number": int(number), "jobs": jobs}]

    def get_result(self, key: str, job: str) -> Any:
        return self.UNDEFINED if self.job_running(job) else key

    def job_running(self, job: str) -> bool:
        return flask.g.get("job_is_running", False)

    def get_updated_props(self, key: str) -> Json:
        return {}

    def terminate_job(self, job: str) -> None:
        """Nothing to do: the next ticket says which jobs the tab still wants."""

    def get_or_create_signing_secret(self, generate: Callable[[], bytes]) -> bytes:
        return stored_secret("signing").encode()
