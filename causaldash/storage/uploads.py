"""The dashboard's studies, kept as the original files so that the way they are read can be corrected later.

uploads/KEY/upload.json     the record; replacing it is the one step that makes a change happen
uploads/KEY/SHA256          a file's bytes
uploads/KEY/names-NAMING    what the series were called when a link was made
"""

import json
import os
import re
import secrets
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path
from typing import Any

import filelock
from pydantic import AwareDatetime, Field

from causaldash.core.errors import InputError
from causaldash.core.options import Options
from causaldash.pipeline.formats import Edit, steps_after
from causaldash.pipeline.study import FileEntry, PriceFile, digest_of, one_line
from causaldash.pipeline.study_file import check_size
from causaldash.prices.reading import ReadOptions
from causaldash.runtime.locations import private_folder


def _to_format_2(record: dict[str, Any]) -> None:
    record |= {"starts_steady": False, "next_id": len(record["files"])}
    for place, file in enumerate(record["files"]):
        # Format 1 stored a settings file's reading options unchecked.
        options = {name: value for name, value in file["options"].items() if _is_valid({name: value})}
        # Links name the series, and files are read afresh.
        file |= {"id": place, "options": options | {"former_names": True}}


STEPS: list[Edit] = [_to_format_2]
"""Each takes a record, reading options included, to the next format. It is saved at the next change."""

_RECORD = "upload.json"
_NAMES = "names-"
_DRAFTS_LAST = timedelta(days=1)
_GONE = "This upload was deleted, or the link to it is wrong. Upload the files again, or choose other data."
CHANGED_MEANWHILE = "This study was changed in another tab meanwhile. Look at it, and try again."

Files = Sequence[PriceFile]


class _Record(Options):
    owner: str = ""
    title: str
    created: AwareDatetime
    files: tuple[FileEntry, ...] = Field(min_length=1)
    next_id: int
    starts_steady: bool = True
    draft: bool = False
    link: str | None = None
    last_date: str = ""
    headline: str = ""
    credit: str = ""


@dataclass(frozen=True)
class Upload:
    """A stored study."""

    key: str
    """Unguessable. It lets whoever has it read this study, and nothing more."""
    title: str
    created: datetime
    files: tuple[PriceFile, ...]
    starts_steady: bool
    """Whether it opens with steady links. One from before they existed keeps the papers' rule."""
    draft: bool
    """Just received, and never opened. A draft is not listed, and is cleared away after a day."""
    link: str | None
    """Its settings and view, as a link without the key."""
    last_date: str
    headline: str
    credit: str
    owner: str

    def belongs_to(self, owner: str) -> bool:
        return secrets.compare_digest(self.owner.encode(), digest_of(owner.encode()).encode())

    def file(self, file_id: object) -> PriceFile:
        for file in self.files:
            if type(file_id) is int and file.id == file_id:
                return file
        raise InputError("That file is no longer part of this study. Reload the page.")


class UploadStore:
    """``owner`` is ``access.visitor()``. Every refusal is an ``InputError``, and changes nothing."""

    def __init__(self) -> None:
        self._root = private_folder("uploads")

    def create(self, owner: str, files: Files, title: str, **more: Any) -> Upload:
        """``more`` are other fields of ``Upload``."""
        if not files:
            raise InputError("There is no file to keep. Choose at least one.")
        key = secrets.token_hex(16)
        values = {"owner": digest_of(owner.encode()), "title": one_line(title), "created": datetime.now(UTC)}
        with self._changing(key):
            self._folder(key).mkdir(mode=0o700, parents=True)
            self._save(key, _Record(**values, **self._stored(key, files, 0), **more))
        return self.get(key)

    def get(self, key: str) -> Upload:
        return self._opened(key, self._load(key))

    def everyones(self) -> list[Upload]:
        """Newest first, without drafts and what cannot be read."""
        uploads = []
        for folder in self._root.glob("*/"):
            with suppress(InputError):
                uploads.append(self.get(folder.name))
        return sorted((one for one in uploads if not one.draft), key=lambda one: one.created, reverse=True)

    def owned_by(self, owner: str) -> list[Upload]:
        return [upload for upload in self.everyones() if upload.belongs_to(owner)]

    def edit_files(self, owner: str, key: str, edit: Callable[[Upload], Files]) -> Upload:
        """One step, however many files change. ``edit`` gives all the files that the study is to have."""
        with self._changing(key):
            record = self._load_own(owner, key)
            files = edit(self._opened(key, record))
            if all(file.refresh for file in files):
                raise InputError("This is the study's only file. Delete the whole study instead.")
            self._save(key, record.model_copy(update=self._stored(key, files, record.next_id)))
        return self.get(key)

    def replace_files(self, owner: str, seen: Upload, files: Files) -> Upload:
        """For ``files`` that took long to work out from ``seen``. Refused if that is out of date."""

        def checked(upload: Upload) -> Files:
            if upload.files != seen.files:
                raise InputError(CHANGED_MEANWHILE)
            return files

        return self.edit_files(owner, seen.key, checked)

    def add_files(self, owner: str, key: str, files: Files) -> Upload:
        added = [replace(file, id=-1) for file in files]
        return self.edit_files(owner, key, lambda upload: [*upload.files, *added])

    def rename(self, owner: str, key: str, title: str) -> Upload:
        return self.update(owner, key, title=one_line(title))

    def update(self, owner: str, key: str, **values: Any) -> Upload:
        """Set the ``title``, ``link``, ``last_date`` or ``headline``. That ends a draft."""
        with self._changing(key):
            self._save(key, self._load_own(owner, key).changed(values | {"draft": False}))
        return self.get(key)

    def delete(self, owner: str, key: str) -> None:
        with self._changing(key):
            self._load_own(owner, key)
            (self._folder(key) / _RECORD).unlink()

    def names(self, key: str, naming: str) -> dict[str, str] | None:
        """The identities by name that ``keep_names`` was given."""
        with suppress(OSError, ValueError):
            return json.loads((self._folder(key) / f"{_NAMES}{naming}").read_bytes())
        return None

    def keep_names(self, key: str, naming: str, ids: dict[str, str]) -> None:
        """For any reader, as it follows from the files. A full disk must not stop them from reading."""
        path = self._folder(key) / f"{_NAMES}{naming}"
        if not path.exists():
            with suppress(InputError), self._changing(key):
                _write_whole(path, json.dumps(ids).encode())

    def sweep(self) -> None:
        """Clear away what a killed server left half written, and old drafts."""
        for folder in self._root.glob("*/"):
            with suppress(InputError), self._changing(folder.name):
                record = self._load(folder.name)
                if record.draft and datetime.now(UTC) - record.created > _DRAFTS_LAST:
                    (folder / _RECORD).unlink()

    def _folder(self, key: str) -> Path:
        if not isinstance(key, str) or not re.fullmatch("[0-9a-f]{32}", key):
            raise InputError(_GONE)
        return self._root / key

    def _opened(self, key: str, record: _Record) -> Upload:
        folder = self._folder(key)
        files = tuple(
            PriceFile.from_entry(one, partial(_content, folder / one.digest)) for one in record.files
        )
        values = {name: value for name, value in record if name not in ("files", "next_id")}
        return Upload(key=key, files=files, **values)

    def _load(self, key: str) -> _Record:
        damaged = InputError("The record of this upload is damaged. Upload the files again.")
        text = _content(self._folder(key) / _RECORD)
        try:
            values = json.loads(text)
            version = values.pop("version")
        except (ValueError, LookupError, TypeError, AttributeError):
            raise damaged from None
        steps = steps_after(version, STEPS, "this upload")
        try:
            for upgrade in steps:
                upgrade(values)
            return _Record(**values)
        except (InputError, LookupError, TypeError, AttributeError):
            raise damaged from None

    def _load_own(self, owner: str, key: str) -> _Record:
        record = self._load(key)
        if not self._opened(key, record).belongs_to(owner):
            raise InputError("Only the browser that made this study can change it. Save a copy of your own.")
        return record

    def _save(self, key: str, record: _Record) -> None:
        values = {"version": len(STEPS) + 1, **record.model_dump(mode="json")}
        _write_whole(self._folder(key) / _RECORD, json.dumps(values).encode())

    def _stored(self, key: str, files: Files, next_id: int) -> dict[str, Any]:
        """Write the contents that are new. Returns the record's part about files, each with an identity."""
        check_size(tuple(files))
        next_id, entries = max(next_id, *(file.id + 1 for file in files)), []
        for file in files:
            ReadOptions(**file.options)
            path = self._folder(key) / file.digest
            if file.id < 0 or not path.exists():
                _write_whole(path, file.read())
            if file.id < 0:
                file, next_id = replace(file, id=next_id), next_id + 1
            entries.append(file.entry)
        return {"files": tuple(entries), "next_id": next_id}

    @contextmanager
    def _changing(self, key: str) -> Iterator[None]:
        """One change of a study at a time, among all workers. Only what its record names is left."""
        folder = self._folder(key)
        try:
            # Studies seldom share a lock, so a slider's save does not wait while a large file is written.
            with filelock.FileLock(self._root / f"lock-{key[:2]}"):
                try:
                    yield
                finally:
                    self._tidy(folder)
        except OSError as error:
            raise InputError(
                f"The server could not save this ({error.strerror}), so nothing was changed. "
                "Its disk is probably full: delete studies that you no longer need, or free some space."
            ) from error

    def _tidy(self, folder: Path) -> None:
        if not (folder / _RECORD).exists():
            shutil.rmtree(folder, ignore_errors=True)
            return
        with suppress(InputError):  # What a damaged or newer record names is not known, so all of it stays.
            named = {_RECORD, *(file.digest for file in self._load(folder.name).files)}
            for path in folder.iterdir():
                if path.name not in named and not path.name.startswith(_NAMES):
                    path.unlink()


def _content(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        raise InputError(_GONE) from None
    except OSError as error:
        raise InputError(f"The server cannot read this study: {error.strerror}.") from None


def _write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name("draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _is_valid(options: dict[str, Any]) -> bool:
    try:
        ReadOptions(**options)
    except InputError:
        return False
    return True
