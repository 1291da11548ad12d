"""Steady links: a strict level switches a link on, and only a loose one switches it off again."""

from causaldash.core.arrays import Flags
from causaldash.runtime.compiled import kernel

_STRICTER, _LOOSER = 5, 4
# Near 1, a link would never go off.
_LOOSEST = 0.8


def hysteresis_levels(significance: float) -> tuple[float, float]:
    """The p-value below which a link comes on, and the one past which it goes off: 0.01 and 0.2 at 0.05."""
    return significance / _STRICTER, min(significance * _LOOSER, _LOOSEST)


@kernel
def latch(starts: Flags, holds: Flags) -> Flags:
    """(windows, pairs): on from a window that ``starts`` a link, while each next one ``holds`` it."""
    on = starts.copy()
    for window in range(1, len(on)):
        for pair in range(on.shape[1]):
            on[window, pair] |= on[window - 1, pair] & holds[window, pair]
    return on
