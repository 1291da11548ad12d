"""Work without which a request cannot answer at all, such as reading a file.

The request waits while a job's process does it. That holds no lock of Python's, so other users go on, and
the tab shows progress and Cancel through ``/_jobs/glance`` and ``/_jobs/give-up``.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, NamedTuple, TypeVar

import flask

from causaldash.core.errors import InputError, Remedy
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.database import StorageError
from causaldash.runtime.execution import report_progress
from causaldash.server.board import Order, shared_board
from causaldash.server.outcomes import DISK_FULL, LOST, UNSTARTED, Json

Value = TypeVar("Value")

CANCELLED: Json = {"error": "It was cancelled. Reload the page to start it again.", "remedies": []}
_SECONDS_BETWEEN_LOOKS = 0.05
_tab: ContextVar[str | None] = ContextVar("tab", default=None)


class _Errand(NamedTuple):
    key: str
    compute: Callable[[], Any]
    label: str


def request_of(tab: str) -> str:
    """The name under which a tab's waiting request watches its job."""
    return f"{tab} request"


@contextmanager
def on_behalf_of(tab: str | None) -> Iterator[None]:
    """Around a request from ``tab``. Outside it, ``remember_apart`` computes on the spot."""
    token = _tab.set(tab)
    try:
        yield
    finally:
        _tab.reset(token)


def remember_apart(
    key: str, compute: Callable[[], Value], label: str, seconds: float = 1, memory: float | None = None
) -> Value:
    """``shared_cache().remember(key, compute)``, computed in a job's process.

    Args:
        key: Of the value in the cache.
        compute: Must pickle, and not return None.
        label: What the page shows meanwhile, such as "Reading prices.csv".
        seconds: An estimate, which decides the job's turn.
        memory: The bytes past which it is stopped.

    Raises:
        InputError: It failed or was cancelled. The tab then gets the same answer until it is reloaded.
    """
    if (tab := _tab.get()) is None:
        return shared_cache().remember(key, compute)
    if (value := shared_cache().get(key)) is not None:
        return value
    order = Order(f"{__name__}:run_errand", _Errand(key, compute, label), seconds, time.time_ns(), memory)
    try:
        outcome = _wait_for(request_of(tab), key, order)
    except OSError as error:
        outcome = DISK_FULL if isinstance(error, StorageError) else UNSTARTED
    if (value := shared_cache().get(key)) is not None:
        return value
    outcome = outcome if "error" in outcome else DISK_FULL
    remedies = [Remedy(**remedy) for remedy in outcome["remedies"]]
    raise InputError(f"{label} did not finish. {outcome['error']}", remedies)


def run_errand(errand: _Errand) -> None:
    report_progress(errand.label)
    shared_cache().remember(errand.key, errand.compute)


def _wait_for(watcher: str, key: str, order: Order) -> Json:
    board = shared_board()
    if reason := board.why_given_up(watcher, key):
        return reason
    board.submit(watcher, order.asked, {key: order}, flask.current_app.extensions["jobs"].start())
    while news := board.poll(watcher, order.asked):
        if outcome := news[key].get("outcome"):
            if "error" in outcome:  # Or the tab's every click would try again.
                board.give_up(watcher, outcome)
            return outcome
        time.sleep(_SECONDS_BETWEEN_LOOKS)
    return board.why_given_up(watcher, key) or LOST
