"""Uploaded data sets, kept as the original files so that the way they are read can be corrected later.

uploads/KEY/upload.json     the record; replacing it is the one step that makes a change happen
uploads/KEY/SHA256          a file's bytes
"""

import hashlib
import json
import math
import os
import re
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import filelock

from causaldash.core.errors import InputError
from causaldash.pipeline.formats import Edit, steps_after
from causaldash.prices.reading.limits import MAX_BYTES
from causaldash.runtime.locations import private_folder


def _to_format_2(record: dict[str, Any]) -> None:
    record["starts_steady"] = False
    for file in record["files"]:  # Links name the series, and files are read afresh.
        file["options"]["former_names"] = True


STEPS: list[Edit] = [_to_format_2]
"""Each takes a record, reading options included, to the next format. It is saved at the next change."""

_RECORD = "upload.json"
_LONGEST_NAME = 200
_GONE = "This upload was deleted, or the link to it is wrong. Upload the files again, or choose other data."

_Record = dict[str, Any]
Files = list[tuple[str, bytes]]
"""Each file's name and content."""


@dataclass(frozen=True)
class UploadedFile:
    name: str
    size: int
    digest: str
    options: dict[str, Any]
    _folder: Path

    def read(self) -> bytes:
        try:
            content = (self._folder / self.digest).read_bytes()
        except FileNotFoundError:
            raise InputError(_GONE) from None
        if _digest(content) != self.digest:
            raise InputError(f'The stored copy of "{self.name}" is damaged. Upload the file again.')
        return content


@dataclass(frozen=True)
class Upload:
    key: str
    """Unguessable. It lets whoever has it read this upload, and nothing more."""
    title: str
    created: datetime
    files: tuple[UploadedFile, ...]
    starts_steady: bool
    """Whether it opens with steady links. One from before they existed keeps the papers' rule."""


class UploadStore:
    """``owner`` is ``access.visitor()``. Every refusal is an ``InputError``, and changes nothing."""

    def __init__(self) -> None:
        self._root = private_folder("uploads")

    def create(self, owner: str, files: Files, title: str) -> Upload:
        if not files:
            raise InputError("There is no file to keep. Choose at least one.")
        key = secrets.token_hex(16)
        record = {
            "owner": _digest(owner.encode()),
            "title": _one_line(title),
            "created": datetime.now(UTC).isoformat(),
            "files": [],
            "starts_steady": True,
        }
        with self._changing(key):
            self._folder(key).mkdir(mode=0o700, parents=True)
            self._add(key, record, files)
            self._save(key, record)
        return self.get(key)

    def get(self, key: str) -> Upload:
        record = self._load(key)
        files = tuple(UploadedFile(**file, _folder=self._folder(key)) for file in record["files"])
        return Upload(
            key, record["title"], datetime.fromisoformat(record["created"]), files, record["starts_steady"]
        )

    def owned_by(self, owner: str) -> list[Upload]:
        """Newest first."""
        uploads = []
        for folder in self._root.glob("*/"):
            with suppress(InputError):  # Deleted meanwhile.
                if self.is_owner(owner, folder.name):
                    uploads.append(self.get(folder.name))
        return sorted(uploads, key=lambda upload: upload.created, reverse=True)

    def is_owner(self, owner: str, key: str) -> bool:
        try:
            return secrets.compare_digest(self._load(key)["owner"], _digest(owner.encode()))
        except InputError:
            return False

    def set_options(self, owner: str, key: str, file_index: int, options: dict[str, Any]) -> Upload:
        with self._editing(owner, key) as record:
            record["files"][_checked_index(record, file_index)]["options"] = options
        return self.get(key)

    def add_files(self, owner: str, key: str, files: Files) -> Upload:
        with self._editing(owner, key) as record:
            self._add(key, record, files)
        return self.get(key)

    def remove_file(self, owner: str, key: str, file_index: int) -> Upload:
        with self._editing(owner, key) as record:
            del record["files"][_checked_index(record, file_index)]
            if not record["files"]:
                raise InputError("This is the upload's only file. Delete the whole upload instead.")
        return self.get(key)

    def rename(self, owner: str, key: str, title: str) -> Upload:
        with self._editing(owner, key) as record:
            record["title"] = _one_line(title)
        return self.get(key)

    def delete(self, owner: str, key: str) -> None:
        with self._changing(key):
            self._load_own(owner, key)
            (self._folder(key) / _RECORD).unlink()

    def _folder(self, key: str) -> Path:
        if not isinstance(key, str) or not re.fullmatch("[0-9a-f]{32}", key):
            raise InputError(_GONE)
        return self._root / key

    def _load(self, key: str) -> _Record:
        path = self._folder(key) / _RECORD
        try:
            record = json.loads(path.read_bytes())
        except FileNotFoundError:
            raise InputError(_GONE) from None
        except ValueError:
            raise InputError("The record of this upload is damaged. Upload the files again.") from None
        for upgrade in steps_after(record["version"], STEPS, "this upload"):
            upgrade(record)
        return record

    def _load_own(self, owner: str, key: str) -> _Record:
        record = self._load(key)
        if not self.is_owner(owner, key):
            raise InputError(
                "Only the browser that made this upload can change it. Upload a copy of your own."
            )
        return record

    def _save(self, key: str, record: _Record) -> None:
        _write_whole(self._folder(key) / _RECORD, json.dumps(record | {"version": len(STEPS) + 1}).encode())

    def _add(self, key: str, record: _Record, files: Files) -> None:
        entries = record["files"]
        size = sum(entry["size"] for entry in entries) + sum(len(content) for _, content in files)
        if size > MAX_BYTES:
            raise InputError(
                f"These files come to {math.ceil(size / 2**20):,} MB, and one upload holds at most "
                f"{MAX_BYTES // 2**20} MB. Leave out some files, series or dates."
            )
        for name, content in files:
            digest = _digest(content)
            _write_whole(self._folder(key) / digest, content)
            entries.append({"name": _one_line(name), "size": len(content), "digest": digest, "options": {}})

    @contextmanager
    def _editing(self, owner: str, key: str) -> Iterator[_Record]:
        with self._changing(key):
            record = self._load_own(owner, key)
            yield record
            self._save(key, record)

    @contextmanager
    def _changing(self, key: str) -> Iterator[None]:
        """One change at a time among all workers; afterwards only what the record names is left."""
        folder = self._folder(key)
        try:
            with filelock.FileLock(self._root / "lock"):
                try:
                    yield
                finally:
                    self._tidy(folder)
        except OSError as error:
            raise InputError(
                f"The server could not save this ({error.strerror}), so nothing was changed. "
                "Its disk is probably full: delete uploads that you no longer need, or free some space."
            ) from error

    def _tidy(self, folder: Path) -> None:
        if not (folder / _RECORD).exists():
            shutil.rmtree(folder, ignore_errors=True)
            return
        named = {_RECORD, *(file["digest"] for file in self._load(folder.name)["files"])}
        for path in folder.iterdir():
            if path.name not in named:
                path.unlink()


def _write_whole(path: Path, content: bytes) -> None:
    draft = path.with_name("draft")
    with draft.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    draft.replace(path)


def _checked_index(record: _Record, index: int) -> int:
    if type(index) is not int or not 0 <= index < len(record["files"]):
        raise InputError("That file is no longer part of this upload. Reload the page.")
    return index


def _one_line(name: str) -> str:
    """Cut at the front, so that a file's extension stays."""
    return " ".join(name.split())[-_LONGEST_NAME:] or "Untitled"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
