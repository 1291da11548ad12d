"""Whose turn it is. Jobs of like length share a line, so short work never waits for long work."""

import time
from bisect import bisect
from collections import Counter
from collections.abc import Mapping
from typing import Protocol

_LONGEST_SECONDS = (3, 20, 300, 3600)
"""Where each length class but the last ends."""
NICENESS = (8, 11, 14, 17, 19)
"""By length class. Each gets about half the processor time of the one before, and all less than a slider."""


class Queued(Protocol):
    seconds: float
    """The estimate."""
    asker: str
    started: float | None
    watchers: dict[str, float]


def length_class(job: Queued) -> int:
    """A job that outruns its estimate moves on to a longer class, and frees its place."""
    elapsed = 0 if job.started is None else time.monotonic() - job.started
    return bisect(_LONGEST_SECONDS, max(job.seconds, elapsed))


def places_in_line(jobs: Mapping[str, Queued], room: int) -> dict[str, int]:
    """Each waiting job's place in its class, of which ``room`` run at once; 0 or less may start.

    ``jobs`` are in order of arrival. Tabs take turns, and a job that no tab is watching comes last.
    """
    taken = Counter(length_class(job) for job in jobs.values() if job.started is not None)
    by_asker: Counter[tuple[int, str]] = Counter()
    turns = {}
    for key, job in jobs.items():
        by_asker[length_class(job), job.asker] += 1
        if job.started is None:
            turns[key] = (not job.watchers, by_asker[length_class(job), job.asker])
    places = {}
    for key in sorted(turns, key=turns.__getitem__):
        taken[length_class(jobs[key])] += 1
        places[key] = taken[length_class(jobs[key])] - room
    return places
