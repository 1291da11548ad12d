"""The process that runs one job. It is started ahead of need, and waits with the engine loaded."""

import gc
import importlib
import json
import logging
import multiprocessing
import os
import pkgutil
import sys
import threading
import time
from contextlib import suppress
from dataclasses import asdict
from functools import cache
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import cast

import psutil

from causaldash.core.errors import InputError, is_disk_full
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.execution import Progress, running
from causaldash.server.outcomes import BUG, DISK_FULL, OUT_OF_MEMORY, Json
from causaldash.server.scheduling import NICENESS

_SECONDS_BETWEEN_REPORTS = 0.1


@cache
def load(work: str, warm_up: bool) -> None:
    """Import and compile ahead of the job. A forked process inherits all of it."""
    pkgutil.resolve_name(work)
    if os.environ.get("CAUSALDASH_SCHEDULER"):
        with suppress(ImportError):  # Each job says what to install.
            importlib.import_module("distributed")
    if warm_up:
        with running(threads=1):  # A process that forks must have no threads.
            pkgutil.resolve_name("causaldash.dashboard.warmup:warm_up")()
    gc.freeze()  # Or a job's first collection would copy every page that it shares with the supervisor.


def run(supervisor: Connection, work: str, warm_up: bool) -> None:
    threading.Thread(target=_exit_with_parent, daemon=True).start()
    _lower_priority(0, by=NICENESS[0])
    load(work, warm_up)
    order, length_class = supervisor.recv()
    _lower_priority(length_class, by=NICENESS[length_class] - NICENESS[0])
    supervisor.send({"outcome": _attempt(order.work, order.request, _reporter(supervisor))})


def _attempt(work: str, request: object, progress: Progress) -> Json:
    try:
        with running(progress=progress, scheduler=os.environ.get("CAUSALDASH_SCHEDULER")):
            value = json.loads(json.dumps(pkgutil.resolve_name(work)(request)))
        # The page would look in vain for results that never reached the disk.
        return DISK_FULL if shared_cache().failed_writes else {"value": value}
    except InputError as error:
        return {"error": error.message, "remedies": [asdict(remedy) for remedy in error.remedies]}
    except MemoryError:
        return OUT_OF_MEMORY
    except Exception as error:
        logging.getLogger(__name__).exception("The job %s failed", work)
        return DISK_FULL if is_disk_full(error) else BUG


def _reporter(supervisor: Connection) -> Progress:
    due = 0.0

    def report(label: str, done: int, total: int) -> None:
        nonlocal due
        if time.monotonic() >= due:
            due = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            supervisor.send({"progress": {"label": label, "fraction": done / total if total > 1 else None}})

    return report


def _lower_priority(length_class: int, by: int) -> None:
    """Sliders come first, then the shortest jobs."""
    if sys.platform == "win32":
        long = length_class > 1
        psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if long else psutil.BELOW_NORMAL_PRIORITY_CLASS)
    else:
        os.nice(by)


def _exit_with_parent() -> None:
    wait([cast(BaseProcess, multiprocessing.parent_process()).sentinel])
    os._exit(1)
