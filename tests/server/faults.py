import resource
from contextlib import contextmanager

import psutil

from tests.support.servers import until


@contextmanager
def full_disk(after_bytes=0):
    """The kernel refuses this process's writes past ``after_bytes`` of any file, as on a full disk."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (after_bytes, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def job_process(pid_file):
    """The process of a toy job whose request named ``pid_file``, once it runs."""
    return psutil.Process(int(until(lambda: pid_file.exists() and pid_file.read_text())))


def ends(process):
    def ended():
        try:
            return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return until(ended, seconds=20)
