"""How much memory and time one piece of work may take."""

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import spell_duration
from causaldash.runtime.machine import memory_bytes

_SHARE_OF_MEMORY = 0.5
MOST_HOURS = 6
UNASKED_SECONDS = 15
"""Longer work that the user did not ask for waits until they do."""


def memory_allowance() -> float:
    """The most bytes that one run may need."""
    return memory_bytes() * _SHARE_OF_MEMORY


def refuse_hours(seconds: float, job: str, advice: str, remedies: tuple[Remedy, ...] = ()) -> None:
    if seconds > MOST_HOURS * 3600:
        raise InputError(
            f"{job} would take about {spell_duration(seconds)}; the limit is {MOST_HOURS} hours. {advice}",
            remedies,
        )
