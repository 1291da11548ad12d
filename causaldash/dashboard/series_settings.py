"""Keeping the settings that name series in step with the series that there are."""

from causaldash.dashboard.datasets import Dataset, load_dataset
from causaldash.dashboard.state import State, View
from causaldash.pipeline.series_names import (
    IN_VIEW,
    Renames,
    named_series,
    renamed,
    renames_between,
    with_lost_derived,
    with_renamed_series,
)
from causaldash.pipeline.settings import Settings
from causaldash.storage.uploads import UploadStore

_FIRST_NAMES = "first"


def all_series(settings: Settings) -> list[str]:
    """The data's own series, and the derived ones whose parts are there."""
    names = load_dataset(settings.source).names
    for each in settings.preparation.derived:
        if set(each.parts) <= set(names) and each.name not in names:
            names = [*names, each.name]
    return names


def chosen_series(settings: Settings) -> list[str]:
    return list(settings.preparation.series or all_series(settings))


def with_known_series(settings: Settings) -> Settings:
    """Drop what refers to series that are gone, and do not list the series if they are all chosen."""
    gone = named_series(settings) - set(load_dataset(settings.source).names)
    known = with_renamed_series(settings, dict.fromkeys(gone))
    names = all_series(known)
    chosen = list(names if known.preparation.series is None else known.preparation.series)
    links = [link for link in known.focus.links if set(link) <= set(chosen)]
    focus = {
        "on": "all" if known.focus.on == "picked" and not links else known.focus.on,
        "series": known.focus.series if known.focus.series in chosen else None,
        "links": links,
    }
    return known.changed({"preparation": {"series": None if chosen == names else chosen}, "focus": focus})


def with_current_names(state: State) -> State:
    """A link calls series what they were called when it was made. This follows each to today's name."""
    source = state.settings.source
    dataset = load_dataset(source) if source.upload else None
    if not dataset or not dataset.ids:
        return state
    _keep_names(dataset)
    if source.naming == dataset.naming:
        return state
    then = UploadStore().names(source.upload or "", source.naming or _FIRST_NAMES) or dataset.ids
    state = _with_renames(state, renames_between(then, dataset.ids))
    return State(state.settings.changed({"source": {"naming": dataset.naming}}), state.view)


def _keep_names(dataset: Dataset) -> None:
    """A link is about to be made with them."""
    assert dataset.upload
    uploads, key = UploadStore(), dataset.upload.key
    # A link of format 1 has no naming, and may be from before a series was first renamed.
    is_old = not dataset.upload.starts_steady
    found = {name: identity for identity, name in dataset.found_names.items() if is_old}
    uploads.keep_names(key, _FIRST_NAMES, found | dataset.ids)
    uploads.keep_names(key, dataset.naming, dataset.ids)


def _with_renames(state: State, renames: Renames) -> State:
    view = renamed(state.view.model_dump(), IN_VIEW, with_lost_derived(state.settings, renames))
    if state.view.pinned:
        pinned = State.from_link(state.view.pinned)
        if (followed := with_renamed_series(pinned.settings, renames)) != pinned.settings:
            view["pinned"] = State(followed, pinned.view).link
    return State(with_renamed_series(state.settings, renames), View(**view))
