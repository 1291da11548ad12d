"""A server in a process of its own on loopback, for benchmarks and tests."""

import os
import socket
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import psutil
import requests

DASHBOARD = "causaldash serve --no-browser --port {port}"


def under_gunicorn(application: str, workers: int) -> str:
    options = "--threads 4 -b 127.0.0.1:{port} --log-level warning --no-control-socket"
    return f"gunicorn -w {workers} {options} {application}"


class Server:
    """``command`` follows ``python -m``. The server can be stopped and started again on one port."""

    def __init__(self, home: Path, command: str, **variables: str) -> None:
        with socket.create_server(("127.0.0.1", 0)) as listener:
            port = listener.getsockname()[1]
        self.home = home
        self.url = f"http://127.0.0.1:{port}/"
        self._environment = {**os.environ, "CAUSALDASH_HOME": str(home), **variables}
        self._command = [sys.executable, "-m", *command.format(port=port).split()]

    def start(self) -> None:
        root = Path(__file__).parents[2]
        self.process = psutil.Popen(self._command, cwd=root, env=self._environment, stdout=subprocess.DEVNULL)
        until(self._answers, seconds=600)  # A first start compiles the kernels.

    def stop(self) -> None:
        with suppress(psutil.NoSuchProcess):
            self.process.terminate()
        self.process.wait(30)

    def _answers(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"{self._command} ended before it answered")
        with suppress(requests.ConnectionError):
            return requests.get(f"{self.url}healthz", timeout=600).ok
        return False


@contextmanager
def serving(home: Path, command: str, **variables: str) -> Iterator[Server]:
    server = Server(home, command, **variables)
    try:
        server.start()
        yield server
    finally:
        server.stop()


def until(condition: Callable[[], Any], seconds: float = 90) -> Any:
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Still waiting after {seconds} s")
        time.sleep(0.03)
    return value
