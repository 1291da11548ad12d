"""The jobs and their outcomes, shared through diskcache by every process of a server.

A job is known by the key of its inputs. Tabs only watch jobs: any that needs one joins it, and it ends early
only when the last of them withdraws, or has been gone for a while.
"""

import os
import secrets
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import diskcache
import psutil

from causaldash.runtime.database import Database, StorageError
from causaldash.runtime.execution import worker_count
from causaldash.runtime.locations import private_folder
from causaldash.server.outcomes import CROWDED, LOST, RESTARTED, Json
from causaldash.server.scheduling import length_class, places_in_line

_SECONDS_TO_KEEP = 24 * 3600
_MOST_JOBS = 200


class Order(NamedTuple):
    work: str
    """A function, as "module:name"."""
    request: Any
    """Its argument."""
    seconds: float
    """The estimate."""
    asked: int = 0
    """Changes when the tab asks anew, which tells trying again from not yet having heard the outcome."""
    memory: float | None = None
    """The bytes past which the job is stopped."""


class Run(NamedTuple):
    """One attempt at a job."""

    key: str
    name: str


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
class _Job:
    run: Run
    host: Host
    seconds: float
    asker: str
    watchers: dict[str, float] = field(default_factory=dict)
    """When each tab last polled."""
    watched: float = 0
    """When any did."""
    started: float | None = None
    progress: Json = field(default_factory=dict)

    def watch(self, tab: str) -> None:
        self.watchers[tab] = self.watched = time.monotonic()


_Jobs = dict[str, _Job]
"""By key, in order of arrival."""


class Board:
    """Methods raise ``StorageError`` when the disk refuses.

    A tab's ``number`` rises with each of its messages, so the newest wins in whatever order they arrive.
    """

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._database = Database(folder)
        self._room = int(os.environ.get("CAUSALDASH_JOBS") or max(2, worker_count() // 2))
        # A browser lets a tab in the background poll as seldom as once a minute.
        self._patience = float(os.environ.get("CAUSALDASH_ABANDON_SECONDS") or 150)

    def submit(self, tab: str, number: int, orders: Mapping[str, Order], host: Host) -> None:
        """Start or join these jobs, and withdraw from the tab's others. Repeating it changes nothing."""
        with self._editing() as (store, jobs):
            latest, earlier = _wishes(store, tab)
            if latest >= number:
                return
            _set_wishes(store, tab, number, {key: order.asked for key, order in orders.items()})
            for key in earlier.keys() - orders.keys():
                _withdraw(store, jobs, key, tab)
            for key in (key for key, order in orders.items() if earlier.get(key) != order.asked):
                if key in jobs and jobs[key].host.is_alive():
                    jobs[key].watch(tab)
                elif len(jobs) >= _MOST_JOBS:
                    _end(store, jobs, key, CROWDED)
                else:
                    jobs[key] = _Job(Run(key, secrets.token_hex(8)), host, orders[key].seconds, tab)
                    jobs[key].watch(tab)
                    store.set(f"order {key}", orders[key])

    def leave(self, tab: str, number: int | None = None) -> None:
        """The tab is closed or reloaded. Its jobs go on for a while, for the next tab to join."""
        with self._editing() as (store, jobs):
            _set_wishes(store, tab, number or _wishes(store, tab)[0] + 1, {})
            for job in jobs.values():
                job.watchers.pop(tab, None)

    def give_up(self, tab: str, outcome: Json) -> None:
        """Withdraw the tab from its jobs, and remember ``outcome`` as the reason."""
        with self._editing() as (store, jobs):
            latest, wishes = _wishes(store, tab)
            _set_wishes(store, tab, latest + 1, {})
            for key in wishes:
                _withdraw(store, jobs, key, tab)
                store.set(f"given up {tab} {key}", outcome, expire=_SECONDS_TO_KEEP)

    def why_given_up(self, tab: str, key: str) -> Json | None:
        with self._database.open() as store:
            return store.get(f"given up {tab} {key}")

    def poll(self, tab: str, number: int | None = None) -> dict[str, Json] | None:
        """For each of the tab's jobs ``{"progress": ...}`` or ``{"outcome": ...}``.

        None if ``number`` is not its latest. Progress has a ``label`` and ``fraction`` once the job reports
        them, and a ``place`` while it waits in line.
        """
        with self._database.open() as store:
            latest, wishes = _wishes(store, tab)
            if number not in (None, latest):
                return None
            # The jobs first: one leaves them in the transaction that stores its outcome.
            jobs: _Jobs = store.get("jobs", {})
            news = {
                key: {"outcome": store.get(f"outcome {key}", LOST)} for key in wishes.keys() - jobs.keys()
            }
        mine, places = wishes.keys() & jobs.keys(), places_in_line(jobs, self._room)
        if any(time.monotonic() - jobs[key].watchers.get(tab, 0) > 1 for key in mine):
            self._keep_watching(tab)
        for key in mine:
            progress = {"place": places[key]} if places.get(key, 0) > 0 else jobs[key].progress
            news[key] = {"progress": progress} if jobs[key].host.is_alive() else {"outcome": RESTARTED}
        return news

    def is_under_way(self, key: str) -> bool:
        """False also when the disk refuses."""
        with suppress(StorageError), self._database.open() as store:
            job = store.get("jobs", {}).get(key)
            return job is not None and job.host.is_alive()
        return False

    def has_succeeded(self, key: str) -> bool:
        with self._database.open() as store:
            return "value" in store.get(f"outcome {key}", {})

    def wanted(self, host_name: str) -> tuple[set[Run], list[Run]]:
        """A supervisor's jobs: those that should go on running, and those whose turn has come."""
        with self._database.open() as store:
            jobs: _Jobs = store.get("jobs", {})
        mine = [job for job in jobs.values() if job.host.name == host_name]
        places = places_in_line(jobs, self._room)
        running = {job.run for job in mine if job.started is not None}
        return running, [job.run for job in mine if places.get(job.run.key, 1) <= 0]

    def claim(self, run: Run) -> tuple[Order, int] | None:
        """Mark the job as running if it is still its turn; gives its order and its length class."""
        with self._editing() as (store, jobs):
            if not _holds(jobs, run) or places_in_line(jobs, self._room).get(run.key, 1) > 0:
                return None
            jobs[run.key].started = time.monotonic()
            return store.pop(f"order {run.key}"), length_class(jobs[run.key])

    def report(self, run: Run, news: Json) -> None:
        """Record a running job's ``{"progress": ...}`` or ``{"outcome": ...}``."""
        with self._editing() as (store, jobs):
            if _holds(jobs, run) and "outcome" in news:
                _end(store, jobs, run.key, news["outcome"])
            elif _holds(jobs, run):
                jobs[run.key].progress = news["progress"]

    def sweep(self) -> None:
        """End the jobs whose supervisor is gone, or whose tabs all are."""
        with self._database.open() as store:
            if not store.get("jobs"):
                return
        with self._editing() as (store, jobs):
            dead = {host for host in {job.host for job in jobs.values()} if not host.is_alive()}
            long_ago = time.monotonic() - self._patience
            for key, job in list(jobs.items()):
                job.watchers = {tab: polled for tab, polled in job.watchers.items() if polled > long_ago}
                if job.host in dead or job.watched < long_ago:
                    _end(store, jobs, key, RESTARTED if job.host in dead else LOST)

    def _keep_watching(self, tab: str) -> None:
        with self._editing() as (store, jobs):
            store.touch(f"tab {tab}", _SECONDS_TO_KEEP)
            for key in _wishes(store, tab)[1].keys() & jobs.keys():
                jobs[key].watch(tab)

    @contextmanager
    def _editing(self) -> Iterator[tuple[diskcache.Cache, _Jobs]]:
        with self._database.open() as store, store.transact():
            jobs = store.get("jobs", {})
            yield store, jobs
            store.set("jobs", jobs)


def shared_board() -> Board:
    """The board of every server process with this ``CAUSALDASH_HOME``."""
    return _board_in(private_folder("jobs"))


_board_in = cache(Board)


def _holds(jobs: _Jobs, run: Run) -> bool:
    return run.key in jobs and jobs[run.key].run == run


def _wishes(store: diskcache.Cache, tab: str) -> tuple[int, dict[str, int]]:
    """The tab's latest number, and when it asked for each of its jobs."""
    return store.get(f"tab {tab}", (0, {}))


def _set_wishes(store: diskcache.Cache, tab: str, number: int, wishes: dict[str, int]) -> None:
    store.set(f"tab {tab}", (number, wishes), expire=_SECONDS_TO_KEEP)


def _withdraw(store: diskcache.Cache, jobs: _Jobs, key: str, tab: str) -> None:
    if key in jobs:
        jobs[key].watchers.pop(tab, None)
        if not jobs[key].watchers:
            del jobs[key]
            store.delete(f"order {key}")


def _end(store: diskcache.Cache, jobs: _Jobs, key: str, outcome: Json) -> None:
    jobs.pop(key, None)
    store.delete(f"order {key}")
    store.set(f"outcome {key}", outcome, expire=_SECONDS_TO_KEEP)
