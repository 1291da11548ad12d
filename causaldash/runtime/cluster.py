"""Tasks on a Dask cluster, for ``execution.running(scheduler=...)``."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from causaldash.core.errors import InputError
from causaldash.runtime.cache import fingerprint

_SECONDS_TO_CONNECT = 5
_SECONDS_WITHOUT_WORKERS = 30
"""Long enough for a lone worker that died to be started again."""


class Cluster:
    """A connection to a scheduler. Dask reruns the tasks of a worker that dies."""

    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError:
            raise InputError(
                "Running on a cluster needs Dask, the [cluster] extra. Install it: pip install distributed"
            ) from None
        self._address = address
        # It logs a traceback for each lost connection, of which the caller hears in one sentence.
        for name in ("client", "batched", "core"):
            logging.getLogger(f"distributed.{name}").setLevel(logging.CRITICAL)
        try:
            self._client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(
                f"No Dask scheduler answers at {address}. Start it, or correct the address, which looks "
                "like tcp://host:8786."
            ) from error
        self.threads = self._count_threads()
        if not self.threads:
            self.close()
            raise self._no_workers()

    def submit(self, function: Callable[..., Any], *arguments: Any) -> "_Pending":
        # As bytes, because Dask looks inside lists and tuples for tasks and keys of its own.
        call = pickle.dumps((function, arguments), protocol=5)
        with self._explaining():
            return _Pending(self, self._client.submit(_run_on_worker, fingerprint(), call, pure=False))

    def answer(self, future: Any) -> Any:
        staffed = time.monotonic()
        with self._explaining():
            while not future.done():
                with suppress(TimeoutError):
                    future.exception(timeout=1)
                if future.done() or self._count_threads():
                    staffed = time.monotonic()
                elif time.monotonic() - staffed > _SECONDS_WITHOUT_WORKERS:
                    raise self._no_workers()
            return future.result()

    def close(self) -> None:
        self._client.close()

    def _count_threads(self) -> int:
        try:
            return sum(self._client.nthreads().values())
        except OSError as error:  # The client can learn of a lost scheduler later than this call does.
            raise self._went_away() from error

    def _went_away(self) -> InputError:
        return InputError(
            f"The Dask scheduler at {self._address} went away during the run. Start it and run again."
        )

    def _no_workers(self) -> InputError:
        return InputError(f"The cluster has no workers. Start some with: dask worker {self._address}")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        from distributed import KilledWorker
        from distributed.comm import CommClosedError

        try:
            yield
        except KilledWorker as error:
            raise InputError(
                "The cluster's workers keep dying on this work, most likely for lack of memory. "
                "Give them more, or use fewer series or dates."
            ) from error
        except Exception as error:
            if self._client.status == "running" and not isinstance(error, CancelledError | CommClosedError):
                raise
            raise self._went_away() from error


@dataclass(frozen=True)
class _Pending:
    cluster: Cluster
    future: Any

    def result(self) -> Any:
        return self.cluster.answer(self.future)

    def cancel(self) -> None:
        self.future.release()


def _run_on_worker(version: str, call: bytes) -> Any:
    if version != fingerprint():
        raise InputError(
            "A worker of the cluster has another version of causaldash. Install this one on all."
        )
    function, arguments = pickle.loads(call)
    return function(*arguments)
