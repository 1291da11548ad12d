"""The memory and cores that this process may really use: a container or ``ulimit`` can allow far fewer."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

import psutil

_OWN_GROUPS = Path("/proc/self/cgroup")
_ALL_GROUPS = Path("/sys/fs/cgroup")


def memory_bytes() -> float:
    return min(psutil.virtual_memory().total, _group_memory(), *_room_under_ulimit())


def core_count() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return math.ceil(min(visible, _group_cores()))


@cache
def _group_memory() -> float:
    limits = _settings("memory", ["memory.max"], ["memory.limit_in_bytes"])
    return min((limit for (limit,) in limits), default=math.inf)


@cache
def _group_cores() -> float:
    limits = _settings("cpu", ["cpu.max"], ["cpu.cfs_quota_us", "cpu.cfs_period_us"])
    return min((quota / period for quota, period in limits if quota > 0), default=math.inf)


def _settings(controller: str, version_2: list[str], version_1: list[str]) -> Iterator[list[int]]:
    """The numbers in these files, for this process's control group and each above it that sets them.

    Inside a container the group's own folder is often mounted as the top one.
    """
    for line in _OWN_GROUPS.read_text().splitlines() if _OWN_GROUPS.exists() else []:
        _, controllers, path = line.split(":", 2)
        if controllers and controller not in controllers.split(","):
            continue
        group, names = Path(path.lstrip("/")), version_1 if controllers else version_2
        for level in (group, *group.parents):
            folder = _ALL_GROUPS / controllers / level
            with suppress(OSError, ValueError):  # Absent, or "max".
                yield [int(word) for name in names for word in (folder / name).read_text().split()]


def _room_under_ulimit() -> Iterator[int]:
    """These limits count address space, of which the libraries alone take much."""
    if sys.platform == "linux":
        process = psutil.Process()
        for kind, used in ((psutil.RLIMIT_AS, "vms"), (psutil.RLIMIT_DATA, "data")):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                yield max(1, limit - getattr(process.memory_info(), used))
