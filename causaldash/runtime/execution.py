"""The one seam through which independent tasks run: blocks of windows, surrogates and scans."""

import os
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from contextvars import Context, ContextVar
from dataclasses import dataclass, replace
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

from causaldash.core.errors import InputError
from causaldash.runtime.machine import core_count

if TYPE_CHECKING:
    from causaldash.runtime.cluster import Cluster

Argument = TypeVar("Argument")
Answer = TypeVar("Answer")
Progress = Callable[[str, int, int], None]
"""Called with what is being done, the tasks finished and the tasks in all. Raising cancels the work."""


@dataclass(frozen=True)
class _Plan:
    workers: int
    progress: Progress | None = None
    cluster: "Cluster | None" = None


_plan: ContextVar[_Plan] = ContextVar("plan")


def _current_plan() -> _Plan:
    return _plan.get(None) or _Plan(core_count())


@contextmanager
def running(
    *, threads: int | None = None, scheduler: str | None = None, progress: Progress | None = None
) -> Iterator[None]:
    """Choose where the work inside the ``with`` block runs, and who hears of its progress.

    It runs on ``threads`` threads here, or on the Dask cluster at ``scheduler``, such as "tcp://host:8786".
    ``progress`` is called with what is under way, the steps done and their total.
    What is not given stays as in the enclosing block; the outermost has one thread for each core.
    """
    plan = _current_plan()
    with ExitStack() as stack:
        if threads is not None and (scheduler or threads < 1):
            raise InputError("Give either a number of threads, 1 or more, or a scheduler's address.")
        if scheduler:
            from causaldash.runtime.cluster import Cluster

            cluster = stack.enter_context(closing(Cluster(scheduler)))
            plan = replace(plan, workers=cluster.threads, cluster=cluster)
        elif threads:
            plan = replace(plan, workers=threads, cluster=None)
        stack.callback(_plan.reset, _plan.set(replace(plan, progress=progress or plan.progress)))
        yield


def worker_count() -> int:
    """How many tasks run at once; 1 inside a task."""
    return _current_plan().workers


def report_progress(label: str) -> None:
    """Say what is under way, for work that has no steps to count."""
    if progress := _current_plan().progress:
        progress(label, 0, 1)


def run_tasks(
    task: Callable[[Argument], Answer], arguments: Sequence[Argument], label: str
) -> Iterator[Answer]:
    """Yield ``task(argument)`` for each argument in order, with only a few answers held at a time.

    ``task`` and its arguments must pickle: a module-level function, or a ``functools.partial`` of one.
    """
    plan = _current_plan()
    if len(arguments) == 1 or (plan.workers == 1 and not plan.cluster):
        answers = (_run_alone(task, argument) for argument in arguments)
    else:
        executor = plan.cluster or _pool(os.getpid(), plan.workers)
        answers = _in_order(executor, task, arguments, ahead=2 * plan.workers)
    with closing(answers):
        for done, answer in enumerate(answers, start=1):
            if plan.progress:
                plan.progress(label, done, len(arguments))
            yield answer


def _in_order(
    executor: "Executor | Cluster",
    task: Callable[[Argument], Answer],
    arguments: Sequence[Argument],
    ahead: int,
) -> Generator[Answer, None, None]:
    waiting: deque[Any] = deque()
    try:
        for argument in arguments:
            waiting.append(executor.submit(_run_alone, task, argument))
            if len(waiting) > ahead:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()
    finally:
        for future in waiting:
            future.cancel()


def _run_alone(task: Callable[[Argument], Answer], argument: Argument) -> Answer:
    """Tasks that a task starts stay on its thread: waiting for the same pool would deadlock."""
    context = Context()
    context.run(_plan.set, _Plan(workers=1))
    return context.run(task, argument)


@cache
def _pool(process: int, workers: int) -> Executor:
    """One pool for each process, because threads do not survive a fork."""
    return ThreadPoolExecutor(workers, thread_name_prefix="causaldash")
