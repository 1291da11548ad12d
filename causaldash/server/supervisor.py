"""The process that starts, watches and stops the jobs of one web server process.

A fork of the threaded web server can inherit a held lock and hang. This process has one thread, so it
forks safely, and it has the engine loaded, so a job starts at once. It alone kills processes, and only
its own children.
"""

import multiprocessing
import os
import sys
import time
from contextlib import suppress
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

import psutil

from causaldash.runtime.database import StorageError
from causaldash.server import runner
from causaldash.server.board import Board, Job, Json, fault

# macOS's system libraries do not survive a fork, and Windows has none.
_START_METHOD = os.environ.get("CAUSALDASH_START_METHOD") or ("fork" if sys.platform == "linux" else "spawn")
_SECONDS_BETWEEN_LOOKS = 0.02
_SECONDS_BETWEEN_SWEEPS = 1
_KILLED = fault(
    "The calculation was stopped from outside, which usually means that the server ran out of memory. "
    "If it happens again, use fewer series or dates."
)


class _Child:
    def __init__(self, works: tuple[str, ...], warm_up: bool) -> None:
        context: Any = multiprocessing.get_context(_START_METHOD)
        self.pipe, other_end = context.Pipe()
        self.process = context.Process(target=runner.run, args=(other_end, works, warm_up), daemon=True)
        self.process.start()
        other_end.close()
        self.news: Json = {}
        """The last thing it said, until that is on the board."""

    def listen(self) -> None:
        try:
            while "outcome" not in self.news and self.pipe.poll():
                self.news = self.pipe.recv()
        except (EOFError, OSError):
            self.news = {"outcome": _KILLED}

    def stop(self) -> None:
        self.process.kill()
        self.pipe.close()


class _Supervisor:
    def __init__(self, name: str, board: Board, works: tuple[str, ...], warm_up: bool) -> None:
        self._name = name
        self._board = board
        self._start_child = lambda: _Child(works, warm_up)
        self._spare = self._start_child()
        self._children: dict[Job, _Child] = {}
        self._next_sweep = 0.0

    def step(self) -> None:
        wait([child.pipe for child in self._children.values()], _SECONDS_BETWEEN_LOOKS)
        for job, child in self._children.items():
            child.listen()
            if child.news:
                self._board.report(job, child.news)
                child.news = {}
        if time.monotonic() > self._next_sweep:
            self._next_sweep = time.monotonic() + _SECONDS_BETWEEN_SWEEPS
            self._board.sweep()
            multiprocessing.active_children()  # Reaps those that have ended.
        running, due = self._board.wanted(self._name)
        for job in self._children.keys() - running:
            self._children.pop(job).stop()
        for job in due:
            self._start(job)

    def _start(self, job: Job) -> None:
        if not self._spare.process.is_alive():
            self._spare = self._start_child()
        if order := self._board.claim(job):
            self._children[job] = self._spare
            with suppress(OSError):  # If it has just died, listening finds that out.
                self._spare.pipe.send(order)
            self._spare = self._start_child()


def main(name: str, server_pid: str, folder: str, warm_up: str, *works: str) -> None:
    """Runs until the web server ends, however it ends. Each job in turn ends with this process."""
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(int(server_pid))
        if _START_METHOD == "fork":
            runner.load(works, warm_up == "True")
        supervisor = _Supervisor(name, Board(Path(folder)), works, warm_up == "True")
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            try:
                supervisor.step()
            except StorageError:  # Each page hears of it when it polls.
                time.sleep(0.5)


if __name__ == "__main__":
    main(*sys.argv[1:])
