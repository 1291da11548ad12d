"""Compiled kernels on disk, by all that went into them. numba alone looks only at a kernel's own file."""

import hashlib
import inspect
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum, EnumMeta
from functools import cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.extending import _Intrinsic
from numba.core.runtime import rtsys
from numba.extending import is_jitted

from causaldash.core.cached import cached_property


class KernelCache(FunctionCache):
    """A file that cannot be read is a miss, and one that cannot be written is left out."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # In the files' names, since numba writes its index first and would point it at the old code.
        name = f"{self._impl.filename_base}.{self._digest}"
        self._cache_file = IndexDataCacheFile(self.cache_path, name, self._digest)
        # numba's own method first imports all of its compiler. Compiled code needs only the allocator.
        rtsys.initialize(target_context)
        try:
            return self._load_overload(sig, target_context)
        except Exception:  # A damaged pickle can raise anything.
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        kernel_name = self._impl.filename_base.rpartition("-")[0]
        with suppress(OSError):
            super().save_overload(sig, data)
            for file in Path(self.cache_path).glob(f"{kernel_name}-*.nb[ic]"):
                if self._digest not in file.name:
                    file.unlink()

    @cached_property
    def _digest(self) -> str:
        """Made at the first call, when the helpers further down the file exist."""
        return source_digest(self._py_func)


def source_digest(function: Any) -> str:
    """Covers the files of ``function`` and of all it calls, and the values of the constants they read."""
    return hashlib.sha256(repr(list(_function_sources(function, set()))).encode()).hexdigest()[:16]


def note_sources(function: Any) -> None:
    """Read the files as they are imported: they may change under a running server before its first call."""
    _file_digest(function.__code__.co_filename)
    for value in list(function.__globals__.values()):
        for member in list(vars(value).values()) if _is_ours(value) else [value]:
            if isinstance(member, _Intrinsic):
                _file_digest(member._defn.__code__.co_filename)


def _is_ours(value: object) -> bool:
    return isinstance(value, ModuleType) and value.__name__.startswith("causaldash.")


@cache
def _file_digest(path: str) -> str:
    try:
        return hashlib.sha256(Path(path).read_bytes()).hexdigest()
    except OSError:  # Typed at a prompt.
        return path


def _function_sources(function: Any, seen: set[object]) -> Iterator[object]:
    if function in seen:
        return
    seen.add(function)
    yield function.__module__, _file_digest(function.__code__.co_filename)
    names = sorted(_names(function.__code__))
    values = [function.__globals__[name] for name in names if name in function.__globals__]
    values += [cell.cell_contents for cell in function.__closure__ or ()]
    for value in (*values, *(function.__defaults__ or ())):
        yield from _value_sources(value, names, seen)


def _value_sources(value: Any, names: list[str], seen: set[object]) -> Iterator[object]:
    if is_jitted(value):
        yield sorted(value.targetoptions.items())
        yield from _function_sources(value.py_func, seen)
    elif isinstance(value, _Intrinsic):
        yield from _function_sources(value._defn, seen)
    elif inspect.isfunction(value) and _is_ours(inspect.getmodule(value)):
        yield from _function_sources(value, seen)
    elif isinstance(value, ModuleType):
        if (visit := (value, *names)) not in seen:
            seen.add(visit)
            yield from _value_sources(tuple(vars(value)[n] for n in names if n in vars(value)), names, seen)
    elif isinstance(value, tuple | EnumMeta):
        for item in value:
            yield from _value_sources(item, names, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, int | float | complex | str | bytes | Enum | np.generic | np.dtype | None):
        yield value
    elif isinstance(value, type):
        yield value.__module__, value.__qualname__, getattr(value, "_fields", None)


def _names(code: CodeType) -> set[str]:
    """The globals and attributes that the code mentions, inner functions included."""
    return set(code.co_names).union(*(_names(c) for c in code.co_consts if isinstance(c, CodeType)))
