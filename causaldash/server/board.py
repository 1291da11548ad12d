"""The line of jobs and their outcomes, shared through diskcache by every process of a server."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import diskcache
import psutil

from causaldash.runtime.database import Database
from causaldash.runtime.execution import worker_count

Json = dict[str, Any]

_SECONDS_TO_KEEP_AN_OUTCOME = 3600
_LONGEST_LINE = 200


def fault(message: str) -> Json:
    """The outcome of a job that may well succeed next time."""
    return {"error": message, "remedies": [{"label": "Try again", "changes": {}}]}


DISK_FULL = fault("The server could not save its work. Its disk is probably full: free some space.")
RESTARTED = fault("The server was restarted before this calculation finished.")
LOST = fault("This calculation was stopped because the server lost track of the page that asked for it.")
CROWDED = fault("Too many calculations are waiting on this server. Wait for some to finish.")


class Job(NamedTuple):
    slot: str
    """One kind of job in one tab. It holds one job at a time."""
    number: int
    """Rises with each request to the slot, so the newest wins in whatever order they arrive."""


class Host(NamedTuple):
    """A supervisor. Its name is on its command line, which tells it from a later process with its id."""

    pid: int
    name: str

    def is_alive(self) -> bool:
        try:
            return self.name in psutil.Process(self.pid).cmdline()
        except psutil.Error:
            return False


@dataclass
class _Entry:
    number: int
    host: Host
    optional: bool
    polled: float
    progress: Json | None = None
    """None while it waits."""


_Line = dict[str, _Entry]
"""By slot, in order of arrival."""


class Board:
    """Every method raises ``StorageError`` when the disk refuses."""

    def __init__(self, folder: Path) -> None:
        self._database = Database(folder)
        self._most_at_once = int(os.environ.get("CAUSALDASH_JOBS") or max(2, worker_count() // 2))
        # A browser lets a tab in the background poll as seldom as once a minute.
        self._patience = float(os.environ.get("CAUSALDASH_ABANDON_SECONDS") or 150)

    def submit(self, job: Job, host: Host, work: str, request: Json, optional: bool) -> None:
        """Put the job in place of its slot's earlier one. Submitting it twice changes nothing."""
        with self._editing() as (store, line):
            if _latest_number(store, line, job.slot) >= job.number:
                return
            line.pop(job.slot, None)
            if len(line) >= _LONGEST_LINE:
                _end(store, line, job, CROWDED)
            else:
                line[job.slot] = _Entry(job.number, host, optional, time.monotonic())
                store.set(f"order {job.slot}", (work, request))

    def cancel(self, job: Job) -> None:
        """End the slot's jobs up to this one, even those that have yet to arrive."""
        with self._editing() as (store, line):
            if _latest_number(store, line, job.slot) <= job.number:
                _end(store, line, job, LOST)

    def poll(self, job: Job) -> Json:
        """``{"progress": ...}``, ``{"outcome": ...}``, or nothing if a newer job took the slot."""
        with self._database.open() as store:
            # The line first: a job leaves it in the transaction that stores its outcome.
            line = store.get("line", {})
            entry = line.get(job.slot)
            if entry is None:
                number, outcome = store.get(f"outcome {job.slot}", (0, LOST))
                return {} if number > job.number else {"outcome": outcome if number == job.number else LOST}
        if entry.number != job.number:
            return {}
        if not entry.host.is_alive():
            return {"outcome": RESTARTED}
        if time.monotonic() - entry.polled > 1:
            with self._editing() as (_, fresh):
                fresh.get(job.slot, entry).polled = time.monotonic()
        place = self._places(line).get(job.slot, 0)
        label = f"Waiting: {_ordinal(place)} in line" if place > 0 else "Starting"
        return {"progress": entry.progress or {"label": label, "fraction": None}}

    def wanted(self, host_name: str) -> tuple[set[Job], list[Job]]:
        """A supervisor's jobs: those that should go on running, and those whose turn has come."""
        with self._database.open() as store:
            line = store.get("line", {})
        mine = {
            Job(slot, entry.number): entry for slot, entry in line.items() if entry.host.name == host_name
        }
        places = self._places(line)
        running = {job for job, entry in mine.items() if entry.progress}
        return running, [job for job in mine if places.get(job.slot, 1) <= 0]

    def claim(self, job: Job) -> tuple[str, Json, bool] | None:
        """Mark the job as running if it is still its turn; gives its work, request and whether optional."""
        with self._editing() as (store, line):
            if not _holds(line, job) or self._places(line).get(job.slot, 1) > 0:
                return None
            line[job.slot].progress = {"label": "Working", "fraction": None}
            work, request = store.pop(f"order {job.slot}")
            return work, request, line[job.slot].optional

    def report(self, job: Job, news: Json) -> None:
        """Record a running job's ``{"progress": ...}`` or ``{"outcome": ...}``."""
        with self._editing() as (store, line):
            if _holds(line, job) and "outcome" in news:
                _end(store, line, job, news["outcome"])
            elif _holds(line, job):
                line[job.slot].progress = news["progress"]

    def sweep(self) -> None:
        """End the jobs whose supervisor or tab is gone."""
        with self._database.open() as store:
            if not store.get("line"):
                return
        with self._editing() as (store, line):
            dead = {host for host in {entry.host for entry in line.values()} if not host.is_alive()}
            for slot, entry in list(line.items()):
                if entry.host in dead or time.monotonic() - entry.polled > self._patience:
                    _end(store, line, Job(slot, entry.number), RESTARTED if entry.host in dead else LOST)

    def _places(self, line: _Line) -> dict[str, int]:
        """Each waiting job's place; 0 or less may start. Optional jobs have a line of their own."""
        places: dict[str, int] = {}
        for optional, room in ((False, self._most_at_once), (True, max(1, self._most_at_once // 2))):
            lane = {slot: entry for slot, entry in line.items() if entry.optional == optional}
            waiting = [slot for slot, entry in lane.items() if entry.progress is None]
            free = room - (len(lane) - len(waiting))
            places |= {slot: place - free for place, slot in enumerate(waiting, start=1)}
        return places

    @contextmanager
    def _editing(self) -> Iterator[tuple[diskcache.Cache, _Line]]:
        with self._database.open() as store, store.transact():
            line = store.get("line", {})
            yield store, line
            store.set("line", line)


def _holds(line: _Line, job: Job) -> bool:
    return job.slot in line and line[job.slot].number == job.number


def _latest_number(store: diskcache.Cache, line: _Line, slot: str) -> int:
    return line[slot].number if slot in line else store.get(f"outcome {slot}", (0, None))[0]


def _end(store: diskcache.Cache, line: _Line, job: Job, outcome: Json) -> None:
    line.pop(job.slot, None)
    store.delete(f"order {job.slot}")
    store.set(f"outcome {job.slot}", (job.number, outcome), expire=_SECONDS_TO_KEEP_AN_OUTCOME)


def _ordinal(number: int) -> str:
    ending = "th" if 10 < number % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
    return f"{number}{ending}"
