"""Results by the fingerprint of their inputs: the latest in memory, the rest on disk."""

import dataclasses
import datetime
import hashlib
import os
import threading
from collections.abc import Callable, Iterator
from enum import Enum
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any, TypeVar
from weakref import WeakValueDictionary

import cachetools
import numpy as np
import pandas as pd
from pydantic import BaseModel

from causaldash.runtime.database import StorageError
from causaldash.runtime.disk_cache import DiskCache, pickled
from causaldash.runtime.locations import private_folder

Value = TypeVar("Value")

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


def _engine_digest(package: Path) -> bytes:
    """The same for a checkout on any system, or a cluster's workers would refuse its client."""
    digest = hashlib.sha256(metadata.version("causaldash").encode())
    for source in sorted(package.rglob("*.py"), key=lambda source: source.parts):  # Windows ignores case.
        digest.update(source.read_text(encoding="utf-8").encode())  # As text, CRLF reads as LF.
    return digest.digest()


# Read at import, so that it describes the code that runs even if the files change later.
_SALT = _engine_digest(Path(__file__).parents[1])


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
        self._disk = None if folder is None else DiskCache(folder, disk_bytes)
        # A huge value counts as most of the room, so that one stays, beside small ones, and two do not.
        self._memory: cachetools.LRUCache[str, tuple[object, int]] = cachetools.LRUCache(
            memory_bytes, lambda held: min(held[1], memory_bytes * 3 // 5 + 1)
        )
        self._lock = threading.Lock()
        self._key_locks: WeakValueDictionary[str, threading.RLock] = WeakValueDictionary()

    def get(self, key: str) -> Any:
        """The value, or None. Never waits for a computation."""
        value = self._find(key)
        return None if value is _MISSING else value

    def remember(self, key: str, compute: Callable[[], Value]) -> Value:
        """The kept value, or else ``compute()``. Threads that ask for one key share one computation.

        Never call it inside a task of ``run_tasks``: the thread that it waits for may need the pool.
        """
        with self._lock:
            key_lock = self._key_locks.setdefault(key, threading.RLock())
        with key_lock:
            value = self._find(key)
            if value is _MISSING:
                value = compute()
                self._keep(key, value)
        return value

    def __contains__(self, key: str) -> bool:
        """Loads the value, since only that shows whether it is whole."""
        return self._find(key) is not _MISSING

    def clear(self) -> None:
        self._drop("")

    def forget(self, relative: str) -> None:
        """Drop every value whose key is ``in_family`` with ``relative``."""
        self._drop(relative[:_FAMILY_LENGTH])

    def _drop(self, prefix: str) -> None:
        with self._lock:
            for key in [key for key in self._memory if key.startswith(prefix)]:
                del self._memory[key]
        if self._disk:
            self._disk.drop(prefix)

    def _find(self, key: str) -> Any:
        with self._lock:
            found = self._memory.get(key)
        if not found and self._disk and (found := self._disk.read(key)):
            self._hold(key, *found)
        return found[0] if found else _MISSING

    def _hold(self, key: str, value: object, size: int) -> None:
        with self._lock:
            if self._memory.maxsize:
                self._memory.setdefault(key, (value, size))

    def _keep(self, key: str, value: object) -> None:
        pieces = pickled(value)
        self._hold(key, value, sum(map(len, pieces)))
        if self._disk:
            try:
                self._disk.write(key, pieces)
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
