"""The commands on a whole study: refresh it, undo that, copy it, and settle whose settings it keeps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from causaldash.core.errors import InputError
from causaldash.dashboard import uploading
from causaldash.dashboard.datasets import read_stored
from causaldash.dashboard.saving import as_study, saved_state, store_study, stored_link
from causaldash.dashboard.state import State
from causaldash.pipeline.refresh import newer_entries
from causaldash.pipeline.study import PriceFile, latest_refresh
from causaldash.server.access import visitor
from causaldash.storage.uploads import CHANGED_MEANWHILE, Files, Upload, UploadStore

_MOST_TRIED, _SMALL_BYTES = 3, 2**22


def refreshed(state: State, newer: Sequence[PriceFile], whole: bool = False) -> State:
    """Join newer files to the study on screen in one step, and turn to what changed."""
    upload = UploadStore().get(state.settings.source.upload or "")
    unplaced = [replace(file, id=-1) for file in newer]
    entries = newer_entries(upload.files, unplaced, partial(read_stored, upload.key), whole)
    UploadStore().replace_files(visitor(), upload, [*upload.files, *entries])
    return _on_data_view(state)


def continued_study(draft: Upload) -> Upload | None:
    """The one among the visitor's latest small studies that the draft's files would refresh."""
    unplaced = [replace(file, id=-1) for file in draft.files]
    for study in UploadStore().owned_by(visitor())[:_MOST_TRIED]:
        if sum(file.size for file in (*study.files, *unplaced)) <= _SMALL_BYTES:
            with suppress(InputError):
                newer_entries(study.files, unplaced, partial(read_stored, study.key), whole=True)
                return study
    return None


def updated(state: State, _: Any = None) -> State:
    """Fetch every fetched file again."""
    files = UploadStore().get(state.settings.source.upload or "").files
    fetched = {file.name: file.fetched for file in files if file.fetched and not file.refresh}
    if not fetched:
        raise InputError("None of this study's files was fetched by symbol. Drop a newer file instead.")
    return refreshed(
        state, [uploading.fetch(name.removesuffix(".csv"), one) for name, one in fetched.items()]
    )


def _undone(state: State, refresh: int) -> State:
    def earlier(upload: Upload) -> Files:
        if not refresh or refresh != latest_refresh(upload.files):
            raise InputError(CHANGED_MEANWHILE)
        return [file for file in upload.files if file.refresh != refresh]

    UploadStore().edit_files(visitor(), state.settings.source.upload or "", earlier)
    return _on_data_view(state)


def _on_data_view(state: State) -> State:
    """Patterns are numbered afresh with other prices."""
    return replace(state, view=state.view.changed({"tab": "data", "selection": None, "opened": ()}))


def _copied(state: State, _: Any) -> State:
    study = as_study(state)
    title = f"{study.title} (copy)" if state.settings.source.upload else study.title
    return saved_state(store_study(replace(study, title=title)))


def _kept(state: State, _: Any) -> State:
    UploadStore().update(visitor(), state.settings.source.upload or "", link=stored_link(state))
    return state


_ACTIONS = {"update": updated, "undo": _undone, "copy": _copied, "keep": _kept}


def study_command(state: State, wanted: dict[str, Any]) -> State:
    ((action, argument),) = wanted.items()
    return _ACTIONS[action](state, argument)
