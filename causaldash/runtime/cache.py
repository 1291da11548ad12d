"""Results by the fingerprint of their inputs: the latest in memory, the rest on disk."""

import dataclasses
import datetime
import hashlib
import os
import pickle
import secrets
import threading
import zlib
from collections import OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from enum import Enum
from functools import cache
from importlib import metadata
from pathlib import Path
from types import SimpleNamespace
from typing import Any, TypeVar

import diskcache
import numpy as np
import pandas as pd
import psutil
from pydantic import BaseModel

from causaldash.runtime.database import Database, StorageError
from causaldash.runtime.locations import private_folder

Value = TypeVar("Value")

_Entry = tuple[int, int, str, int]
"""A row of diskcache: size, mode, file name and, as the value, the file's checksum."""

_MEGABYTE = 2**20
_DISK_MEGABYTES = 4096
_FAMILY_LENGTH = 12
_MISSING: Any = object()


def fingerprint(*parts: object) -> str:
    """A key that differs whenever a part, the version or the engine's source differs."""
    digest = hashlib.sha256(_SALT)
    for piece in _describe(parts):
        digest.update(repr(piece).encode() if isinstance(piece, str) else piece)
    return digest.hexdigest()[:40]


def in_family(relative: str, *parts: object) -> str:
    """A fingerprint that begins as ``relative`` does, so that ``Cache.forget`` can drop them together."""
    return relative[:_FAMILY_LENGTH] + fingerprint(*parts)


def _describe(part: Any) -> Iterator[Any]:
    """Strings and buffers; each value states its kind and length, so that neighbours cannot run together."""
    if isinstance(part, np.generic):
        part = part.item()
    yield type(part).__qualname__
    if part is None or isinstance(part, str | bytes | int | float | datetime.date | Enum):
        yield repr(part)
    elif isinstance(part, tuple | list):
        yield str(len(part))
        for item in part:
            yield from _describe(item)
    elif isinstance(part, dict):
        yield from _describe(list(part.items()))
    elif isinstance(part, BaseModel):
        yield from _describe([getattr(part, name) for name in type(part).model_fields])
    elif dataclasses.is_dataclass(part):
        yield from _describe([getattr(part, field.name) for field in dataclasses.fields(part)])
    elif isinstance(part, pd.DataFrame):
        yield from _describe((part.index, part.columns))
        for _, column in part.items():
            yield from _describe_values(column)
    elif isinstance(part, pd.Index):
        yield repr(part.names)
        yield from _describe_values(part)
    else:
        raise TypeError(f"A {type(part).__name__} has no fingerprint.")


def _describe_values(values: Any) -> Iterator[Any]:
    yield f"{len(values)} {values.dtype}"
    array = values.to_numpy(values.dtype.base if values.dtype.kind == "M" else None)
    if array.dtype.kind in "biufM":
        yield np.ascontiguousarray(array).view(np.uint8)
    else:
        yield repr(values.tolist())


def _engine_digest() -> bytes:
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(metadata.version("causaldash").encode())
    for source in sorted(package.rglob("*.py")):
        digest.update(source.read_bytes())
    return digest.digest()


# Read at import, so that it describes the code that runs even if the files change later.
_SALT = _engine_digest()


class Cache:
    """Keeps what was computed without error. Values are shared, so never change one.

    With ``folder=None`` nothing goes to disk. A damaged or missing entry is simply computed again.
    """

    def __init__(
        self,
        folder: Path | None,
        memory_bytes: int = 384 * _MEGABYTE,
        disk_bytes: int = _DISK_MEGABYTES * _MEGABYTE,
    ) -> None:
        self.failed_writes = 0
        """How many values the disk refused: other processes will not find them."""
        self._database = None if folder is None else Database(folder, _CheckedFiles)
        self._memory: OrderedDict[str, tuple[object, int]] = OrderedDict()
        self._memory_used = 0
        self._memory_bytes = memory_bytes
        self._disk_bytes = disk_bytes
        self._lock = threading.Lock()

    def get(self, key: str) -> Any:
        """The value, or None."""
        value = self._find(key)
        return None if value is _MISSING else value

    def remember(self, key: str, compute: Callable[[], Value]) -> Value:
        value = self._find(key)
        if value is _MISSING:
            value = compute()
            pieces = _pickled(value)
            self._hold(key, value, sum(map(len, pieces)))
            self._write(key, pieces)
        return value

    def __contains__(self, key: str) -> bool:
        """Loads the value, since only that shows whether it is whole."""
        return self._find(key) is not _MISSING

    def clear(self) -> None:
        with self._lock:
            self._memory.clear()
            self._memory_used = 0
        if self._database:
            with suppress(StorageError), self._database.open() as store:
                store.clear()

    def forget(self, relative: str) -> None:
        """Drop every value whose key is ``in_family`` with ``relative``."""
        family = relative[:_FAMILY_LENGTH]
        with self._lock:
            for key in [key for key in self._memory if key.startswith(family)]:
                self._memory_used -= self._memory.pop(key)[1]
        if self._database:
            with suppress(StorageError), self._database.open() as store:
                for key in [key for key in store if key.startswith(family)]:
                    store.delete(key)

    def _find(self, key: str) -> Any:
        with self._lock:
            if key in self._memory:
                self._memory.move_to_end(key)
                return self._memory[key][0]
        if self._database:
            with suppress(StorageError), self._database.open() as store:
                if found := store.get(key):
                    self._hold(key, *found)
                    return found[0]
        return _MISSING

    def _hold(self, key: str, value: object, size: int) -> None:
        # A huge value counts as most of the room, so that one stays, beside small ones, and two do not.
        size = min(size, self._memory_bytes * 3 // 5 + 1)
        with self._lock:
            if key in self._memory:
                return
            self._memory[key] = value, size
            self._memory_used += size
            while self._memory_used > self._memory_bytes:
                self._memory_used -= self._memory.popitem(last=False)[1][1]

    def _write(self, key: str, pieces: list[memoryview]) -> None:
        if not self._database:
            return
        try:
            with self._database.open() as store:
                with store.disk.written(pieces) as entry:
                    store.set(key, entry)
                # diskcache's own eviction drops ten entries at a time, the newest among them.
                oldest_first = (old for old in store if old != key)
                while store.volume() > self._disk_bytes and (old := next(oldest_first, None)):
                    store.delete(old)
        except StorageError:
            self.failed_writes += 1


def shared_cache() -> Cache:
    """This process's cache. Every process with the same ``CAUSALDASH_HOME`` shares its disk."""
    return _cache_for(os.getpid(), os.environ.get("CAUSALDASH_HOME"))


@cache
def _cache_for(process: int, home: str | None) -> Cache:
    return Cache(
        private_folder("cache"),
        disk_bytes=int(os.environ.get("CAUSALDASH_CACHE_MB") or _DISK_MEGABYTES) * _MEGABYTE,
    )


def _pickled(value: object) -> list[memoryview]:
    """The pickle in pieces; those of large arrays are views, not copies."""
    pieces: list[Any] = []
    pickle.dump(value, SimpleNamespace(write=pieces.append), protocol=5)
    return [pickle.PickleBuffer(piece).raw() for piece in pieces]


class _CheckedFiles(diskcache.Disk):
    """Keeps each pickle in a file with a checksum, and fetches it as (value, size)."""

    def __init__(self, directory: str, **settings: Any) -> None:
        super().__init__(directory, **settings)
        self._folder = Path(directory)
        for leftover in self._folder.glob("*.writing"):  # Of a job that was stopped as it wrote.
            if not psutil.pid_exists(int(leftover.name.split("-")[0])):
                leftover.unlink(missing_ok=True)

    @contextmanager
    def written(self, pieces: list[memoryview]) -> Iterator[_Entry]:
        """Write the file outside the database's lock, and remove it if the ``with`` block fails."""
        name = f"{os.getpid()}-{secrets.token_hex(12)}"
        path = self._folder / f"{name}.writing"
        checksum = 0
        try:
            with path.open("wb") as file:
                for piece in pieces:
                    file.write(piece)
                    checksum = zlib.crc32(piece, checksum)
            (self._folder / "values").mkdir(exist_ok=True)
            path = path.replace(self._folder / "values" / name)
            yield sum(map(len, pieces)), diskcache.core.MODE_PICKLE, name, checksum
        except BaseException:
            path.unlink(missing_ok=True)
            raise

    def store(self, value: _Entry, read: bool, key: object = None) -> _Entry:
        return value

    def fetch(self, mode: int, filename: str, value: int, read: bool) -> tuple[object, int] | None:
        with (self._folder / "values" / filename).open("rb") as file:
            checksum = 0
            while block := file.read(_MEGABYTE):
                checksum = zlib.crc32(block, checksum)
            if checksum != value:
                return None
            size = file.tell()
            file.seek(0)
            try:
                return pickle.load(file), size
            except Exception:  # Written under other versions of the libraries.
                return None

    def remove(self, file_path: str) -> None:
        with suppress(OSError):
            (self._folder / "values" / file_path).unlink()
