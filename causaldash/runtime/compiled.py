"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk.

    Kernels release the GIL and get their cores from ``execution.run_tasks``: numba's own
    ``parallel=True`` aborts forked processes. There is no fast-math, so ties break the same everywhere.
    """
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inlined(function: Function) -> Function:
    """A small helper that is pasted into the kernels that call it."""
    return cast(Function, numba.njit(inline="always", error_model="numpy")(function))
