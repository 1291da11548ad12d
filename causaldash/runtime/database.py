"""A diskcache that starts afresh when its files are deleted or damaged under a running server."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import diskcache

_SECONDS_TO_WAIT_FOR_A_LOCK = 10


class StorageError(OSError):
    """The database cannot be used just now, most often because the disk is full."""


class Database:
    """Shared by threads and processes. Everything in it can be made again, so nothing is synced to disk."""

    def __init__(self, folder: Path, disk: type[diskcache.Disk] = diskcache.Disk) -> None:
        self.folder = folder
        self._disk = disk
        self._file = folder / diskcache.core.DBNAME
        self._opened: tuple[tuple[int, int], diskcache.Cache] | None = None

    @contextmanager
    def open(self) -> Iterator[diskcache.Cache]:
        """Any fault of the storage inside the ``with`` block becomes a ``StorageError``."""
        try:
            yield self._current()
        except (OSError, sqlite3.Error, diskcache.Timeout) as error:
            if isinstance(error, sqlite3.Error):  # Not for a refused file: opening again needs room too.
                self._opened = None
            if _is_damage(error):
                self._discard()
            raise StorageError(f"{self.folder}: {error!r}") from error

    def _current(self) -> diskcache.Cache:
        # SQLite goes on using a deleted file, where other processes cannot see it.
        opened = self._opened
        with suppress(FileNotFoundError):
            if opened and opened[0] == self._identity():
                return opened[1]
        if (self.folder / "values").exists() and not self._file.exists():  # Deleted, not new.
            self._discard()
        try:
            return self._connect()
        except sqlite3.DatabaseError as error:
            if not _is_damage(error):
                raise
            self._discard()
            return self._connect()

    def _connect(self) -> diskcache.Cache:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        store = diskcache.Cache(
            self.folder,
            timeout=_SECONDS_TO_WAIT_FOR_A_LOCK,
            disk=self._disk,
            eviction_policy="none",
            sqlite_mmap_size=0,  # A mapped file that is cut short kills the process.
            sqlite_synchronous=0,
        )
        (self.folder / "values").mkdir(exist_ok=True)
        self._opened = self._identity(), store
        return store

    def _identity(self) -> tuple[int, int]:
        return os.getpid(), self._file.stat().st_ino

    def _discard(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)


def _is_damage(error: Exception) -> bool:
    """SQLite's "malformed" and "not a database"; a full disk or a lock raises a subclass."""
    return type(error) is sqlite3.DatabaseError
