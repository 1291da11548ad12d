"""The commands that open, correct or delete data."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from causaldash.dashboard import uploading
from causaldash.dashboard.datasets import forget_upload, load_dataset
from causaldash.dashboard.series_settings import chosen_series, with_known_series, with_renamed_series
from causaldash.dashboard.state import OPENING_EXAMPLE, State, View
from causaldash.pipeline.settings import Settings, Source
from causaldash.pipeline.starting import with_steady_links
from causaldash.presets import has_a_papers_method
from causaldash.prices.examples import describe_example
from causaldash.server.access import visitor
from causaldash.storage.uploads import UploadStore

Command = Callable[[State, Any], State]

# Past this many series, patterns of all links stop repeating.
_MOST_SERIES_UNFOCUSED = 6


def _open(state: State, wanted: dict[str, Any]) -> State:
    source = Source(**wanted)
    if not source.upload:
        name = source.example or OPENING_EXAMPLE
        return replace(
            State.of_example(name), view=View(tab=describe_example(name).opens_on or state.view.tab)
        )
    old = state.settings
    # The method and thresholds carry over; a window and a focus suit one data set only.
    settings = Settings(source=source, method=old.method, thresholds=old.thresholds, chance=old.chance)
    if (upload := load_dataset(source).upload) and not has_a_papers_method(old):
        settings = with_steady_links(settings, upload.starts_steady)
    return _fitted(State(settings, View(tab=state.view.tab)), earlier_names=[])


def _fitted(state: State, earlier_names: list[str]) -> State:
    """Fit the settings to an upload's series, and turn to the Data view while a file needs a remedy."""
    names, settings = load_dataset(state.settings.source).names, state.settings
    view = state.view.changed({"selection": None, "tab": state.view.tab if len(names) > 1 else "data"})
    if not names:
        return State(settings, view)
    gone, added = (
        [name for name in one if name not in other]
        for one, other in ((earlier_names, names), (names, earlier_names))
    )
    if len(gone) == len(added):
        settings = with_renamed_series(settings, dict(zip(gone, added, strict=True)))
    elif settings.preparation.series is not None and earlier_names:
        settings = settings.changed({"preparation": {"series": [*settings.preparation.series, *added]}})
    settings = with_known_series(settings)
    if len(chosen_series(settings)) > _MOST_SERIES_UNFOCUSED and settings.focus.on == "all":
        settings = settings.changed({"focus": {"on": "active"}})
    return State(settings, view)


def with_current_names(state: State) -> State:
    """A link made before a series was renamed calls it by the name in its file."""
    dataset = load_dataset(state.settings.source)
    given = [file.options.get("names", {}) for file in dataset.upload.files] if dataset.upload else []
    names = {old: new for renames in given for old, new in renames.items() if old not in dataset.names}
    return replace(state, settings=with_renamed_series(state.settings, names)) if names else state


def _editing(edit: Callable[[str, Any], object]) -> Command:
    def command(state: State, argument: Any) -> State:
        names = load_dataset(state.settings.source).names
        edit(state.settings.source.upload or "", argument)
        return _fitted(state, names)

    return command


def _added_files(state: State, earlier_names: list[str]) -> State:
    """The upload route has stored them; their series join those that are chosen."""
    return _fitted(state, list(map(str, earlier_names)))


def _remove_file(key: str, digest: str) -> None:
    """By digest, so that a stale page cannot remove another file."""
    uploads = UploadStore()
    digests = [file.digest for file in uploads.get(key).files]
    uploads.remove_file(visitor(), key, digests.index(digest) if digest in digests else -1)
    forget_upload(key)


def _delete(state: State, key: str) -> State:
    UploadStore().delete(visitor(), key)
    forget_upload(key)
    return _open(state, {"example": OPENING_EXAMPLE}) if key == state.settings.source.upload else state


def _fetch(state: State, form: dict[str, Any]) -> State:
    files = [uploading.fetch(form)]
    if form.get("add") and state.settings.source.upload:
        return _editing(lambda key, _: uploading.store(files, key))(state, None)
    return _open(state, {"upload": uploading.store(files).key})


def _load_settings(state: State, text: str) -> State:
    """Settings for files apply to the data on screen, and say how its files of the same names are read."""
    settings, source = Settings.from_json(text), state.settings.source
    if settings.source.example:
        source = Source(example=settings.source.example, coupling=settings.source.coupling)
    elif source.upload:
        uploads = UploadStore()
        readings = {PurePath(file.path).name: file.reading for file in settings.source.files}
        for place, file in enumerate(uploads.get(source.upload).files):
            if readings.get(file.name, file.options) != file.options:
                uploads.set_options(visitor(), source.upload, place, readings[file.name])
    return State(settings.model_copy(update={"source": source}), View(tab=state.view.tab))


DATA_COMMANDS: dict[str, Command] = {
    "open": _open,
    "added_files": _added_files,
    "fetch": _fetch,
    "reading": _editing(uploading.change_reading),
    "remove_file": _editing(_remove_file),
    "rename": _editing(lambda key, title: UploadStore().rename(visitor(), key, title)),
    "delete": _delete,
    "load_settings": _load_settings,
}
