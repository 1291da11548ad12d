"""A Dask cluster on loopback."""

import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import distributed


class Processes(NamedTuple):
    address: str
    scheduler: subprocess.Popen[bytes]
    workers: list[subprocess.Popen[bytes]]


@contextmanager
def loopback_cluster() -> Iterator[Processes]:
    """A real scheduler and two one-thread workers, each a process of its own."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
    address = f"tcp://127.0.0.1:{port}"

    def dask(command: str) -> subprocess.Popen[bytes]:
        command += " --host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0"
        root = Path(__file__).parents[2]
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *command.split()], cwd=root, stderr=subprocess.DEVNULL
        )

    scheduler = dask(f"scheduler --port {port}")
    workers = [dask(f"worker {address} --nthreads 1 --no-nanny") for _ in range(2)]
    try:
        with distributed.Client(address, timeout=90, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=90)
        yield Processes(address, scheduler, workers)
    finally:
        for process in [*workers, scheduler]:
            process.kill()
            process.wait()
