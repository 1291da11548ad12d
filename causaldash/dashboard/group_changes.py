"""The commands that add and remove the Spillover view's groups. Their members are ordinary controls."""

from dataclasses import replace

from causaldash.core.errors import InputError
from causaldash.dashboard.data_changes import Command
from causaldash.dashboard.state import State


def _with_groups(state: State, groups: dict[str, tuple[str, ...]]) -> State:
    cleared = state.settings.changed({"spillover": {"groups": None}})
    return replace(state, settings=cleared.changed({"spillover": {"groups": groups}}))


def _add(state: State, form: dict[str, str]) -> State:
    groups, name = state.settings.spillover.groups or {}, form["group"].strip()
    if name in groups:
        raise InputError(f'There is a group "{name}" already. Choose another name.')
    return _with_groups(state, {**groups, name: ()})


def _remove(state: State, name: str) -> State:
    groups = state.settings.spillover.groups or {}
    return _with_groups(state, {group: members for group, members in groups.items() if group != name})


GROUP_COMMANDS: dict[str, Command] = {"add_group": _add, "remove_group": _remove}
