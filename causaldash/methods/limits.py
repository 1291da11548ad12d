"""What a run will cost, and the refusal of one that cannot work or cannot fit."""

import math
from typing import NamedTuple

import numpy as np

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import spell_duration
from causaldash.methods.base import Method
from causaldash.runtime.execution import worker_count
from causaldash.runtime.limits import MOST_HOURS, memory_allowance

# A p-value, a symbol and the details, and their passing copies in later stages.
_BYTES_PER_CELL = 32


class Workload(NamedTuple):
    windows: int
    cells: int
    """Windows × ordered pairs."""
    core_seconds: float


def workload(method: Method, window: int, step: int, series_count: int, length: int) -> Workload:
    windows = max(0, (length - window) // step + 1)
    cells = windows * series_count * (series_count - 1)
    return Workload(
        windows, cells, cells * method.seconds_per_link(series_count, window) * method.step_cost(step)
    )


def check_window(method: Method, window: int, step: int, series_count: int, length: int) -> None:
    """Refuse a window that the method or the data cannot fill."""
    if series_count < 2:
        raise InputError(f"Causality needs at least two series, and there is {series_count}. Add another.")
    for name, count in {"window": window, "step": step}.items():
        if not isinstance(count, int | np.integer) or count < 1:
            raise InputError(f"The {name} cannot be {count!r}. Give a whole number of 1 or more.")
    shortest = method.shortest_window(series_count)
    if length < shortest:
        raise InputError(
            f"The series share only {length:,} values, and {method.title} needs {shortest} with these "
            "options. Widen the dates, or leave out the series with the shortest history."
        )
    if window < shortest:
        ample = min(method.ample_window(series_count), max(shortest, length // 2))
        raise InputError(
            f"A window of {window} is too short for {method.title} with these options. "
            f"The shortest that works is {shortest}.",
            [Remedy(f"Use a window of {ample}", {"window": ample})],
        )
    if window > length:
        fitting = max(shortest, length // 3)
        raise InputError(
            f"A window of {window:,} is longer than the {length:,} values that the series share. "
            "Shorten the window or widen the dates.",
            [Remedy(f"Use a window of {fitting}", {"window": fitting})],
        )


def check_size(method: Method, window: int, step: int, series_count: int, length: int) -> None:
    """Refuse a run that needs more than half this machine's memory, or many hours."""
    load = workload(method, window, step, series_count, length)
    needed, allowed = load.cells * _BYTES_PER_CELL, memory_allowance()
    hours = load.core_seconds / worker_count() / 3600
    excess = max(needed / allowed, hours / MOST_HOURS)
    if excess > 1:
        fitting = math.ceil(step * excess * 2)
        raise InputError(
            f"{series_count} series over {load.windows:,} windows need about {needed / 2**30:.1f} GiB and "
            f"{spell_duration(hours * 3600)}; the limits here are {allowed / 2**30:.1f} GiB and "
            f"{MOST_HOURS} hours. Choose fewer series or dates, or a window step of {fitting}.",
            [Remedy(f"Use a step of {fitting}", {"step": fitting})],
        )
