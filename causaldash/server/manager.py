"""A manager for Dash's background callbacks that keeps a line of jobs and never forks the web server."""

import os
import secrets
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import flask
import psutil
from dash.background_callback.managers import BaseBackgroundCallbackManager
from pydantic import BaseModel, Field, ValidationError

from causaldash.runtime.database import StorageError
from causaldash.runtime.locations import private_folder
from causaldash.server.board import DISK_FULL, Board, Host, Job, Json, fault
from causaldash.server.keys import stored_secret

_LARGEST_REQUEST = 1_000_000
# These stand in a handle where the slot would. Dash answers an exception by asking again without end.
_REFUSALS = {
    "unsaved": DISK_FULL,
    "unstarted": fault("The server could not start the calculation. It may be short of memory."),
    "malformed": {"error": "The server did not understand the request. Reload the page.", "remedies": []},
    "oversized": {"error": "The request is larger than the limit of 1 MB.", "remedies": []},
}


@dataclass(frozen=True)
class Kind:
    """One registered kind of job. It stands in for the callback, whose work runs elsewhere."""

    name: str
    work: str
    optional: bool
    warm_up: bool


class Ticket(BaseModel, strict=True):
    """What jobs.js sends. ``tab`` is random and known to that tab alone; no request means cancel."""

    tab: str = Field(pattern="^[0-9a-f]{32}$")
    number: int = Field(ge=1, lt=2**53)
    request: Json | None = None

    def job(self, kind: str) -> Job:
        return Job(f"{self.tab}-{kind}", self.number)


class JobManager(BaseBackgroundCallbackManager):
    """Dash signs the handles that it gives the browser. They name a job on the board, never a process."""

    def __init__(self) -> None:
        super().__init__(cache_by=None)
        self.kinds: list[Kind] = []
        self._folder = private_folder("jobs")
        self.board = Board(self._folder)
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
        warm_up = any(kind.warm_up for kind in self.kinds)
        arguments = [name, os.getpid(), self._folder, warm_up, *(kind.work for kind in self.kinds)]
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

    def build_cache_key(self, fn: Callable[..., Kind], args: list[Any], *_: Any, **__: Any) -> str:
        try:
            ticket, kind = Ticket.model_validate(args[0]), fn()
        except ValidationError:
            return "malformed.0"
        job = ticket.job(kind.name)
        if (flask.request.content_length or 0) > _LARGEST_REQUEST:
            return f"oversized.{job.number}"
        try:
            if ticket.request is None:
                self.board.cancel(job)
            else:
                self.board.submit(job, self.start(), kind.work, ticket.request, kind.optional)
        except StorageError:
            return f"unsaved.{job.number}"
        except OSError:
            return f"unstarted.{job.number}"
        return f"{job.slot}.{job.number}"

    def call_job_fn(self, key: str, job_fn: Any, args: Any, context: Any) -> str:
        return key

    # Each poll calls the next four in order. They share one look at the board: a job that ended
    # between two looks would be lost.

    def get_progress(self, key: str) -> list[Json] | None:
        slot, _, number = key.rpartition(".")
        news: Json = {"outcome": _REFUSALS.get(slot, DISK_FULL)}
        if slot not in _REFUSALS:
            with suppress(StorageError):
                news = self.board.poll(Job(slot, int(number)))
        flask.g.job_is_running = "progress" in news
        return [{"number": int(number), **news}] if news else None

    def get_result(self, key: str, job: str) -> Any:
        return self.UNDEFINED if self.job_running(job) else key

    def job_running(self, job: str) -> bool:
        return flask.g.get("job_is_running", False)

    def get_updated_props(self, key: str) -> Json:
        return {}

    def terminate_job(self, job: str) -> None:
        """Nothing to do: a newer ticket has taken the job's slot, or the same one has been sent again."""

    def get_or_create_signing_secret(self, generate: Callable[[], bytes]) -> bytes:
        return stored_secret("signing").encode()
