"""Results on disk, in diskcache, with what its own way of storing values lacks.

Left to itself it copies each value in memory, returns a damaged array as if it were whole, keeps the
half-written file of a full disk or a cancelled job for ever, and may evict the value it has just stored.
"""

import os
import pickle
import secrets
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import diskcache
import psutil

from causaldash.runtime.database import Database, StorageError

_BLOCK_BYTES = 2**20
_Entry = tuple[int, int, str, int]
"""A row of diskcache: size, mode, file name and, as the value, the file's checksum."""


class DiskCache:
    """Shared by threads and processes. Past ``size_limit`` bytes, the oldest values go."""

    def __init__(self, folder: Path, size_limit: int) -> None:
        self._database = Database(folder, _CheckedFiles)
        self._size_limit = size_limit

    def read(self, key: str) -> tuple[object, int] | None:
        """The value and its size in bytes. Any read error is a miss."""
        with suppress(StorageError), self._database.open() as store:
            return store.get(key)
        return None

    def write(self, key: str, pieces: list[memoryview]) -> None:
        """Store a ``pickled`` value, or raise ``StorageError``."""
        with self._database.open() as store:
            with store.disk.written(pieces) as entry:
                store.set(key, entry)
            oldest_first = (old for old in store if old != key)
            while store.volume() > self._size_limit and (old := next(oldest_first, None)):
                store.delete(old)

    def drop(self, prefix: str) -> None:
        with suppress(StorageError), self._database.open() as store:
            for key in [key for key in store if key.startswith(prefix)]:
                store.delete(key)


def pickled(value: object) -> list[memoryview]:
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
            while block := file.read(_BLOCK_BYTES):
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
