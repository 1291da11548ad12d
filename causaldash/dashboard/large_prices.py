"""Parsing, joining and preparing prices once, and where large ones cannot hold up other users."""

from collections.abc import Callable
from functools import partial

from causaldash.core.errors import InputError
from causaldash.pipeline.study import PriceFile, read_price_file
from causaldash.prices.reading import Reading
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.limits import memory_allowance
from causaldash.server.waiting import Value, remember_apart

_SMALL_BYTES = 2**18
_BYTES_PER_SECOND = 20 * 2**20
_MOST_MEMORY = 6 * 2**30
_FEW_VALUES, _VALUES_PER_SECOND = 1_000_000, 4_000_000


def parsed(file: PriceFile, key: str) -> Reading | InputError:
    """The file's reading, or why it has none, from the cache's ``key`` if it is there."""
    if (reading := shared_cache().get(key)) is not None:
        return reading
    # Only of plain text does the size tell the cost. Packed formats all hold zero bytes.
    if file.size <= _SMALL_BYTES and b"\0" not in file.read():
        return shared_cache().remember(key, partial(_parse, file))
    try:
        return remember_apart(
            key,
            partial(_parse, file),
            f"Reading {file.name}",
            seconds=file.size / _BYTES_PER_SECOND,
            memory=min(_MOST_MEMORY, memory_allowance()),
        )
    except InputError as error:
        return error


def _parse(file: PriceFile) -> Reading | InputError:
    file.read()  # A damaged copy is no property of the file, so that error is not kept.
    return _outcome(partial(read_price_file, file))


def worked_out(key: str, compute: Callable[[], Value], label: str, values: int) -> Value:
    """The cache's ``key``. From many ``values`` a job computes it, so ``compute`` must pickle."""
    if values <= _FEW_VALUES:
        return shared_cache().remember(key, compute)
    outcome = remember_apart(key, partial(_outcome, compute), label, values / _VALUES_PER_SECOND)
    if isinstance(outcome, InputError):
        raise InputError(outcome.message, outcome.remedies)
    return outcome


def _outcome(compute: Callable[[], Value]) -> Value | InputError:
    """An error is kept too, or the work would be done again at every click."""
    try:
        return compute()
    except InputError as error:
        return error.with_traceback(None)
