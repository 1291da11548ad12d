"""How kernels are compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba

from causaldash.runtime.kernel_cache import KernelCache, note_sources

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile on first use and keep the result on disk, until any source of it changes.

    Kernels release the GIL and get their cores from ``execution.run_tasks``: numba's own
    ``parallel=True`` aborts forked processes. There is no fast-math, so no sum is reordered.
    """
    note_sources(function)
    compiled: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    with suppress(RuntimeError):  # No folder is writable, so each process compiles for itself.
        compiled._cache = KernelCache(function)
    return cast(Function, compiled)


def inlined(function: Function) -> Function:
    """A small helper that is pasted into the kernels that call it."""
    note_sources(function)
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))


def leaf_kernel(function: Function) -> Function:
    """A kernel that makes no arrays, and so need not count references to those that it is given.

    The counts are atomic, and in a short function that takes a tuple of arrays they cost more than the work.
    """
    return kernel(function, _nrt=False)
