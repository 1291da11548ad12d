"""Correcting how a study's files are read. Each change is one step in the store."""

from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from causaldash.core.errors import InputError
from causaldash.dashboard.datasets import forget_upload, read_stored
from causaldash.pipeline.source_options import SourceFile
from causaldash.pipeline.study import PriceFile
from causaldash.prices.reading import ReadOptions
from causaldash.server.access import visitor
from causaldash.storage.uploads import Files, Upload, UploadStore

# A newer file in the same layout was read as the first was, so it shares such a correction.
_SHARED_WITH_NEWER = {"columns", "date_order", "decimal", "calendar", "time_zone", "date_column", "encoding"}


def change_reading(key: str, changes_by_file: dict[str, Any]) -> None:
    """By each file's identity. None undoes all its corrections, and ``sheets`` gives it a card for each."""
    match changes_by_file:
        case {"file": file_id, "found": found, "name": name}:  # The form that renames one series of many.
            changes_by_file = {file_id: {"names": {found: name}}}
    for file_id, changes in changes_by_file.items():
        upload = UploadStore().get(key)
        file = upload.file(int(file_id))
        if changes and "sheets" in changes:
            UploadStore().replace_files(
                visitor(), upload, _with_sheets(upload, file, list(changes["sheets"]))
            )
            continue
        corrected = _corrected(key, file, changes)
        shared = {
            name: corrected.options.get(name)
            for name in _SHARED_WITH_NEWER
            if corrected.options.get(name) != file.options.get(name)
        }
        followers = {one.id: _corrected(key, one, shared) for one in upload.files if one.follows == file.id}
        changed = {file.id: corrected, **followers}
        UploadStore().replace_files(visitor(), upload, [changed.get(one.id, one) for one in upload.files])


def _corrected(key: str, file: PriceFile, changes: dict[str, Any] | None) -> PriceFile:
    options = ReadOptions(**file.options)
    if changes is None or changes.keys() & {"sheet", "encoding"}:  # These bring other column names.
        options = ReadOptions(former_names=options.former_names)
    elif "table" in changes:
        options = ReadOptions(**options.model_dump(include={"sheet", "encoding", "former_names"}))
    corrected = _with_options(file, options.changed(changes or {}))
    if not options.names or "names" in (changes or {}):
        return corrected
    # Names are stored by the name found, which may change with the other columns that are read.
    with suppress(InputError):
        old, new = read_stored(key, file), read_stored(key, corrected)
        given = dict(zip(old.labels, map(options.names.get, old.found_names), strict=True))
        names = {found: given.get(label) for found, label in zip(new.found_names, new.labels, strict=True)}
        kept = {found: name for found, name in names.items() if name}
        return _with_options(file, ReadOptions(**corrected.options | {"names": kept}))
    return corrected


def _with_options(file: PriceFile, options: ReadOptions) -> PriceFile:
    return replace(file, options=options.model_dump(mode="json", exclude_defaults=True))


def sheets_read(upload: Upload, file: PriceFile) -> dict[str, PriceFile]:
    """The sheets of this workbook that the study reads, and the file that reads each."""
    sheets = {}
    for one in upload.files:
        if one.digest == file.digest and not one.refresh:
            try:
                sheets[read_stored(upload.key, one).understood.sheet or ""] = one
            except InputError:
                sheets[one.options.get("sheet", "")] = one
    return sheets


def _with_sheets(upload: Upload, file: PriceFile, wanted: list[str]) -> Files:
    if not wanted:
        raise InputError("Choose at least one sheet.")
    present = sheets_read(upload, file)
    chosen = [present.get(sheet) or replace(file, id=-1, options={"sheet": sheet}) for sheet in wanted]
    if len(chosen) > 1:
        chosen = _named_after_sheets(upload.key, dict(zip(wanted, chosen, strict=True)))
    others = [one for one in upload.files if one not in present.values()]
    place = min(upload.files.index(one) for one in present.values())
    return [*others[:place], *chosen, *others[place:]]


def _named_after_sheets(key: str, files: dict[str, PriceFile]) -> list[PriceFile]:
    """A sheet's only series takes its name, and namesakes on several sheets add it."""
    found: dict[str, tuple[str, ...]] = dict.fromkeys(files, ())
    for sheet, file in files.items():
        with suppress(InputError):
            found[sheet] = read_stored(key, file).found_names
    named = []
    for sheet, file in files.items():
        elsewhere = {name for other, names in found.items() if other != sheet for name in names}
        names = {name: f"{sheet} {name}" for name in found[sheet] if name in elsewhere}
        if len(found[sheet]) == 1:
            names = {found[sheet][0]: sheet}
        options = file.options | {"sheet": sheet, "names": names | file.options.get("names", {})}
        named.append(_with_options(file, ReadOptions(**options)))
    return named


def remove_file(key: str, file_id: int) -> None:
    """With the newer files that continue only it."""

    def without(upload: Upload) -> Files:
        file = upload.file(file_id)
        return [one for one in upload.files if one != file and one.follows != file.id]

    UploadStore().edit_files(visitor(), key, without)
    forget_upload(key)


def read_as_saved(upload: Upload, saved: tuple[SourceFile, ...]) -> None:
    """Each file takes the options of the settings' entry of its name; namesakes do so in order."""
    entries, files = list(saved), []
    for file in upload.files:
        entry = next((one for one in entries if PurePath(one.path).name == PurePath(file.name).name), None)
        if entry and not file.refresh:
            entries.remove(entry)
            file = _with_options(file, ReadOptions(**entry.reading))
        files.append(file)
    if tuple(files) != upload.files:
        UploadStore().replace_files(visitor(), upload, files)
