"""Closing times in words, and the two answers to "when do these series close?"."""

from causaldash.core.errors import Remedy
from causaldash.core.phrases import listed
from causaldash.prices.clock import Clock
from causaldash.prices.closes import AVERAGE, TOGETHER

CLOSE_TOGETHER = Remedy("They close together", {"preparation": {"closes": TOGETHER}})
SET_CLOSES = Remedy("Set closing times", {}, dialog="closes")
CLOSING_REMEDIES = (CLOSE_TOGETHER, SET_CLOSES)

_WITHOUT_AN_HOUR = {None: "unknown", TOGETHER: "together", AVERAGE: "an average over each period"}


def spell_close(close: str | None) -> str:
    """Such as "14:30 New York"."""
    if close is None or close in _WITHOUT_AN_HOUR:
        return _WITHOUT_AN_HOUR[close]
    hour, zone = close.split()
    return f"{hour} {zone.rpartition('/')[2].replace('_', ' ')}"


def closing_times(clock: Clock) -> str:
    """For the account of how the data were handled."""
    by_close = {
        close: [name for name, own in clock.closes.items() if own == close]
        for close in dict.fromkeys(clock.closes.values())
    }
    if list(by_close) == [None]:
        return "Closing times were not given, so a lead of one step may be only the clock."
    if list(by_close) == [TOGETHER]:
        given = "All series were taken to close together."
    elif len(by_close) == 1:
        given = f"Closing time of all series: {spell_close(next(iter(by_close)))}."
    else:
        groups = "; ".join(f"{listed(names)}, {spell_close(close)}" for close, names in by_close.items())
        given = f"Closing times: {groups}."
    rule = "a lead was tested only on prices struck before the follower's move began."
    return f"{given} {rule.capitalize() if clock.known.all() else f'Where both are known, {rule}'}"
