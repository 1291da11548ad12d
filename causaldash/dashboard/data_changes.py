"""The commands that open, correct or delete data."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import listed
from causaldash.dashboard import uploading
from causaldash.dashboard.datasets import Dataset, forget_upload, load_dataset, read_stored
from causaldash.dashboard.reading_changes import change_reading, read_as_saved, remove_file
from causaldash.dashboard.saving import own_study, saved_state
from causaldash.dashboard.series_settings import chosen_series, with_current_names, with_known_series
from causaldash.dashboard.state import OPENING_EXAMPLE, State, View
from causaldash.dashboard.study_changes import continued_study, refreshed, study_command, updated
from causaldash.pipeline.refresh import NothingNewError, PartlyFittingError
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.source_options import Source
from causaldash.pipeline.starting import MOST_SERIES_UNFOCUSED, with_steady_links
from causaldash.pipeline.study_file import is_study
from causaldash.presets import has_a_papers_method
from causaldash.prices.examples import describe_example
from causaldash.server.access import visitor
from causaldash.storage.uploads import Files, Upload, UploadStore

Command = Callable[[State, Any], State]


def _open(state: State, wanted: dict[str, Any]) -> State:
    source = Source(**wanted)
    if not source.upload:
        name = source.example or OPENING_EXAMPLE
        return replace(
            State.of_example(name), view=View(**{"tab": state.view.tab, **describe_example(name).opens_on})
        )
    upload, old = load_dataset(source).upload, state.settings
    if upload and upload.link:
        return saved_state(upload)
    # The method and thresholds carry over; a window and a focus suit one data set only.
    settings = Settings(source=source, method=old.method, thresholds=old.thresholds, chance=old.chance)
    if upload and not has_a_papers_method(old):
        settings = with_steady_links(settings, upload.starts_steady)
    return _fitted(State(settings, View(tab=state.view.tab)))


def _fitted(state: State, earlier: Dataset | None = None) -> State:
    """Fit the settings to a study's series, and turn to the Data view while a file needs a remedy."""
    state = with_current_names(state)
    dataset, settings = load_dataset(state.settings.source), state.settings
    view = state.view.changed(
        {"selection": None, "tab": state.view.tab if len(dataset.names) > 1 else "data"}
    )
    if not dataset.names:
        return State(settings, view)
    if settings.preparation.series is not None and earlier and earlier.names:
        known = set(earlier.ids.values())
        added = [name for name, identity in dataset.ids.items() if identity not in known]
        chosen = list(dict.fromkeys([*settings.preparation.series, *added]))
        settings = settings.changed({"preparation": {"series": chosen}})
    settings = with_known_series(settings)
    if len(chosen_series(settings)) > MOST_SERIES_UNFOCUSED and settings.focus.on == "all":
        on = "beyond-chance" if dataset.upload and dataset.upload.starts_steady else "active"
        settings = settings.changed({"focus": {"on": on}})
    return State(settings, view)


def _editing(edit: Callable[[str, Any], object]) -> Command:
    def command(state: State, argument: Any) -> State:
        earlier = load_dataset(state.settings.source)
        edit(state.settings.source.upload or "", argument)
        return _fitted(state, earlier)

    return command


def _added(state: State, files: Files) -> State:
    return _editing(lambda key, _: UploadStore().add_files(visitor(), key, files))(state, None)


def _uploaded(state: State, wanted: dict[str, str]) -> State:
    """The upload route has kept the files as a draft. It becomes a study, or is used up or refused."""
    draft = UploadStore().get(wanted["key"])
    taken = None
    try:
        taken = _taken(state, draft, wanted.get("use"))
        return taken
    finally:
        if draft.draft and not (taken and taken.settings.source.upload == draft.key):
            UploadStore().delete(visitor(), draft.key)
            forget_upload(draft.key)


def _taken(state: State, draft: Upload, use: str | None) -> State:
    """``use`` is "add", "refresh" or "new". Without one, files that continue the study refresh it."""
    own, remark = own_study(state), ""
    if draft.link or not draft.draft:
        return _open(state, {"upload": draft.key})
    if use == "refresh":
        return refreshed(state, draft.files)
    if own and not use:
        try:
            return refreshed(state, draft.files, whole=True)
        except NothingNewError:
            raise
        except PartlyFittingError as error:
            remark = f'This is a new study, not newer prices for "{own.title}". {error.message}'
        except InputError:
            pass
    # One series alone cannot be analysed, so the next file joins it.
    adding = use == "add" or (own and not use and len(load_dataset(state.settings.source).names) == 1)
    _refuse_unreadable(own.key if adding and own else draft.key, draft.files)
    if adding:
        return _added(state, draft.files)
    if not state.settings.source.upload and not use and (study := continued_study(draft)):
        remark = f'This is a new study. To bring "{study.title}" up to date, open it and drop the file there.'
    return replace(_open(state, {"upload": draft.key}), remark=remark)


def _refuse_unreadable(key: str, files: Files) -> None:
    """A file that a remedy can mend is kept, and so are those that come with a good one."""
    errors = []
    for file in files:
        try:
            read_stored(key, file)
            return
        except InputError as error:
            if error.remedies:
                return
            errors.append(error)
    raise errors[0]


def _delete(state: State, key: str) -> State:
    UploadStore().delete(visitor(), key)
    forget_upload(key)
    return _open(state, {"example": OPENING_EXAMPLE}) if key == state.settings.source.upload else state


def _fetch(state: State, form: dict[str, Any]) -> State:
    title, wanted = uploading.asked_for(form)
    own, adding = own_study(state), form.get("add") and state.settings.source.upload
    had = [file.fetched for file in own.files if not file.refresh] if own else []
    if had == [wanted] or (adding and wanted in had):  # As after a second click.
        try:
            return updated(state)
        except NothingNewError:
            return state
    files = [uploading.fetch(title, wanted)]
    state = _added(state, files) if adding else _open(state, {"upload": _created(files, title)})
    if form.get("list"):  # Oil had a price below zero in April 2020.
        state = replace(state, settings=state.settings.changed({"preparation": {"skip_non_positive": True}}))
    return state


def _created(files: Files, title: str) -> str:
    return UploadStore().create(visitor(), files, title).key


def _load_settings(state: State, given: str | dict[str, str]) -> State:
    """Settings for files apply to the data on screen, and say how its files of the same names are read."""
    text = given["anyway"] if isinstance(given, dict) else given
    settings, dataset = Settings.from_json(text), load_dataset(state.settings.source)
    if settings.source.example:
        source = Source(example=settings.source.example, coupling=settings.source.coupling)
        return State(settings.model_copy(update={"source": source}), View(tab=state.view.tab))
    meant = {PurePath(file.path).name for file in settings.source.files}
    here = {PurePath(file.name).name for file in dataset.files}
    if isinstance(given, str) and (
        absent := [name for name in meant - here if not (here and is_study(name))]
    ):
        raise InputError(
            f'These settings were made for {listed(sorted(absent), 3)}, and "{dataset.title}" is on screen. '
            "Upload those files with them, or apply them to this data.",
            [Remedy("Apply them here", {"load_settings": {"anyway": text}})],
        )
    if dataset.upload:
        read_as_saved(dataset.upload, settings.source.files)
    source = with_current_names(state).settings.source
    settings = settings.model_copy(update={"source": source})
    return State(
        with_known_series(settings) if isinstance(given, dict) else settings, View(tab=state.view.tab)
    )


DATA_COMMANDS: dict[str, Command] = {
    "open": _open,
    "uploaded": _uploaded,
    "fetch": _fetch,
    "reading": _editing(change_reading),
    "remove_file": _editing(remove_file),
    "rename": _editing(lambda key, title: UploadStore().rename(visitor(), key, title)),
    "delete": _delete,
    "load_settings": _load_settings,
    "study": study_command,
}
