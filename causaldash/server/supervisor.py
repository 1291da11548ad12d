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
from causaldash.server.board import Board, Run
from causaldash.server.outcomes import KILLED, Json, over_its_cap

# macOS's system libraries do not survive a fork, and Windows has none.
_START_METHOD = os.environ.get("CAUSALDASH_START_METHOD") or ("fork" if sys.platform == "linux" else "spawn")
_SECONDS_BETWEEN_LOOKS = 0.02
_SECONDS_BETWEEN_SWEEPS = 1


class _Child:
    def __init__(self, work: str, warm_up: bool) -> None:
        context: Any = multiprocessing.get_context(_START_METHOD)
        self.pipe, other_end = context.Pipe()
        self.process = context.Process(target=runner.run, args=(other_end, work, warm_up), daemon=True)
        self.process.start()
        other_end.close()
        self.news: Json = {}
        """The last thing it said, until that is on the board."""
        self.memory_cap: float | None = None

    def listen(self) -> None:
        try:
            while "outcome" not in self.news and self.pipe.poll():
                self.news = self.pipe.recv()
        except (EOFError, OSError):
            self.news = {"outcome": KILLED}
        with suppress(psutil.Error):
            if self.memory_cap and psutil.Process(self.process.pid).memory_info().rss > self.memory_cap:
                self.process.kill()
                self.news = {"outcome": over_its_cap(self.memory_cap)}

    def stop(self) -> None:
        self.process.kill()
        self.pipe.close()


class _Supervisor:
    def __init__(self, name: str, board: Board, work: str, warm_up: bool) -> None:
        self._name = name
        self._board = board
        self._start_child = lambda: _Child(work, warm_up)
        self._spare = self._start_child()
        self._children: dict[Run, _Child] = {}
        self._next_sweep = 0.0

    def step(self) -> None:
        if self._children:
            wait([child.pipe for child in self._children.values()], _SECONDS_BETWEEN_LOOKS)
        else:  # On Windows, waiting for nothing returns at once.
            time.sleep(_SECONDS_BETWEEN_LOOKS)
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

    def _start(self, job: Run) -> None:
        if not self._spare.process.is_alive():
            self._spare = self._start_child()
        if claimed := self._board.claim(job):
            self._spare.memory_cap = claimed[0].memory
            self._children[job] = self._spare
            with suppress(OSError):  # If it has just died, listening finds that out.
                self._spare.pipe.send(claimed)
            self._spare = self._start_child()


def main(name: str, server_pid: str, folder: str, warm_up: str, work: str) -> None:
    """Runs until the web server ends, however it ends. Each job in turn ends with this process."""
    with suppress(psutil.NoSuchProcess):
        server = psutil.Process(int(server_pid))
        if _START_METHOD == "fork":
            runner.load(work, warm_up == "True")
        supervisor = _Supervisor(name, Board(Path(folder)), work, warm_up == "True")
        while server.is_running() and server.status() != psutil.STATUS_ZOMBIE:
            try:
                supervisor.step()
            except StorageError:  # Each page hears of it when it polls.
                time.sleep(0.5)


if __name__ == "__main__":
    main(*sys.argv[1:])
