"""Adding and removing labels on the time axis."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.dashboard.datasets import load_dataset
from causaldash.dashboard.state import State
from causaldash.pipeline.settings import Event


def _with_events(state: State, events: Iterable[Event]) -> State:
    ordered = sorted(dict.fromkeys(events), key=lambda event: event.date)
    return replace(state, settings=state.settings.changed({"events": ordered}))


def _add(state: State, form: dict[str, Any]) -> State:
    event, dates = Event(**form), load_dataset(state.settings.source).prices.index
    if not isinstance(dates, pd.DatetimeIndex):
        raise InputError("These data have no dates, so an event has no place on their plots.")
    first, last = dates.min().date(), dates.max().date()
    if not first <= event.date <= last:
        raise InputError(f"{event.date} is outside the data. Give a date from {first} to {last}.")
    return _with_events(state, [*state.settings.events, event])


def _remove(state: State, named: dict[str, Any]) -> State:
    """By what it says: its place in the list changes with each removal."""
    removed = Event(**named)
    return _with_events(state, (event for event in state.settings.events if event != removed))


EVENT_COMMANDS = {"add_event": _add, "remove_event": _remove}
