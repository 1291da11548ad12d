"""What a change from the browser does to the state.

A change is a part of the settings, nested as in their JSON form, or one of the commands below.
"""

from dataclasses import replace
from typing import Any

from causaldash.core.errors import InputError
from causaldash.dashboard.data_changes import DATA_COMMANDS, Command
from causaldash.dashboard.datasets import load_dataset
from causaldash.dashboard.derived_changes import DERIVED_COMMANDS
from causaldash.dashboard.event_changes import EVENT_COMMANDS
from causaldash.dashboard.group_changes import GROUP_COMMANDS
from causaldash.dashboard.series_settings import chosen_series, with_known_series
from causaldash.dashboard.state import State
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.starting import MOST_SERIES_UNFOCUSED, example_settings, with_steady_links
from causaldash.presets import with_preset, without_preset

_TUNED = ("method", "window", "step", "focus", "thresholds", "smoothing", "chance")
_LEAVE_THE_NETWORK = {
    "thresholds",
    "events",
    "smoothing",
    "chance",
    "spillover",
    "recursive",
    "title",
    "note",
}


def apply_change(state: State, change: dict[str, Any]) -> State:
    """Raises ``InputError`` for one that is not valid."""
    earlier = state
    for name in _COMMANDS.keys() & change.keys():
        try:
            state = _COMMANDS[name](state, change[name])
        except InputError:
            raise
        except (TypeError, AttributeError, LookupError, ValueError) as error:
            raise InputError("The page sent a change that makes no sense here. Reload it.") from error
    if settings := {name: value for name, value in change.items() if name not in _COMMANDS}:
        state = replace(state, settings=_changed_settings(state.settings, settings))
    if change.keys() & {"method", "preset"}:
        state = _with_methods_window(earlier, state)
    return _without_outdated_selection(earlier, state)


def _with_methods_window(earlier: State, state: State) -> State:
    """A method that is left keeps its window for when it is chosen again."""
    left, settings = earlier.settings, state.settings
    if left.method.name == settings.method.name:
        return state
    windows = state.view.method_windows | {left.method.name: left.window_length}
    remembered = windows.pop(settings.method.name, None)
    if windows[left.method.name] == left.method.default_window:
        del windows[left.method.name]
    settings = settings.changed({"window": settings.window or remembered})
    return State(settings, state.view.model_copy(update={"method_windows": windows}))


def _changed_settings(old: Settings, changes: dict[str, Any]) -> Settings:
    new = old.changed(changes)
    if new.method.name != old.method.name:
        new = without_preset(old).changed(changes)
    if isinstance(new.preparation.closes, dict) and not isinstance(for_all := old.preparation.closes, dict):
        # Setting one series' closing time leaves the others' as they were.
        closes = dict.fromkeys(load_dataset(old.source).names, for_all) | new.preparation.closes
        new = new.changed({"preparation": {"closes": closes}})
    if new.method.name != old.method.name and "window" not in changes:
        new = new.changed({"window": None})
    if new.method.name != old.method.name and "steady" not in changes["method"]:
        new = with_steady_links(new, getattr(old.method, "steady", True))
    if new.preparation.series != old.preparation.series:
        new = with_known_series(new)
    if new.focus.on == "picked" and old.focus.on != "picked" and not new.focus.links:
        new = new.changed({"focus": {"links": [chosen_series(new)[:2]]}})
    return new


def _without_outdated_selection(earlier: State, state: State) -> State:
    """Nodes and groups are numbered afresh when the network changes."""
    changed = {
        name
        for name in Settings.model_fields
        if getattr(earlier.settings, name) != getattr(state.settings, name)
    }
    selection = state.view.selection
    regrouped = "thresholds" in changed and (
        not selection or selection.kind in ("cluster", "regime", "pathway")
    )
    if changed - _LEAVE_THE_NETWORK or regrouped:
        return replace(state, view=state.view.changed({"selection": None, "opened": ()}))
    return state


def _view(state: State, changes: dict[str, Any]) -> State:
    view = state.view
    if "selection" in changes:
        view = view.changed({"selection": None})
    if changes.keys() & {"folded", "colouring"}:
        view = view.changed({"opened": ()})
    if "pair" in changes and changes.get("tab", view.tab) == "links":
        view = view.changed({"one_pair": True, "pair_dates": None})
    return replace(state, view=view.changed(changes))


def _unfold(state: State, cluster: int) -> State:
    """Open a folded cluster, or fold an opened one again."""
    selection = {"kind": state.view.grouping, "ids": [cluster]}
    return _view(state, {"opened": sorted(set(state.view.opened) ^ {cluster}), "selection": selection})


def _pin(state: State, pinned: bool) -> State:
    return _view(state, {"pinned": state.pin if pinned else None})


def _set_close(state: State, form: dict[str, str]) -> State:
    close = f"{form['hour']} {form['zone']}"
    changes = {"preparation": {"closes": {form["series"]: close} if form.get("series") else close}}
    return replace(state, settings=_changed_settings(state.settings, changes))


def _defaults(state: State, _: object) -> State:
    """The analysis that these data start with. The choice of series and dates stays."""
    old = state.settings
    start = example_settings(old.source.example) if old.source.example else with_steady_links(Settings())
    if start.focus.on == "all" and len(chosen_series(old)) > MOST_SERIES_UNFOCUSED:
        start = start.changed({"focus": {"on": "beyond-chance"}})
    settings = old.model_copy(update={name: getattr(start, name) for name in _TUNED})
    return replace(state, settings=settings)


_COMMANDS: dict[str, Command] = {
    "view": _view,
    "unfold": _unfold,
    "pin": _pin,
    "set_close": _set_close,
    "preset": lambda state, name: replace(state, settings=with_preset(state.settings, name)),
    "defaults": _defaults,
    **EVENT_COMMANDS,
    **DATA_COMMANDS,
    **GROUP_COMMANDS,
    **DERIVED_COMMANDS,
}
