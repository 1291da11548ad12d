"""Tasks for a cluster's workers, which import them by name."""

import os
import time

from causaldash.core.errors import InputError, Remedy


def nap(number):
    time.sleep(0.05)
    return number, os.getpid()


def mark(path):
    time.sleep(0.05)
    path.touch()


def refuse(number):
    raise InputError(f"No {number}.", [Remedy("Mend it", {"window": number})])
