"""Run as a program: kills a forked copy of itself at every step of a change, and prints what each left."""

import itertools
import json
import os
import shutil
import signal
import sys
from pathlib import Path

import flask

from causaldash.dashboard import uploading
from causaldash.dashboard.changes import apply_change
from causaldash.dashboard.saving import save, saved_state
from causaldash.pipeline.study import Study
from causaldash.runtime.locations import private_folder
from causaldash.storage.uploads import UploadStore
from tests.support.panels import as_prices, garch_returns

PRICES = as_prices(garch_returns(2, 60, seed=0))


def as_file(prices):
    return [("prices.csv", prices.to_csv().encode())]


def die_at(step):
    """Just before and after each call that writes, renames or deletes."""
    steps = itertools.count()

    def watch(frame, event, function):
        names = ("write", "flush", "fsync", "replace", "unlink", "mkdir")
        in_store = frame.f_code.co_filename.endswith(("uploads.py", "pathlib.py", "_local.py"))
        is_step = event.startswith("c_") and function.__name__ in names and in_store
        if is_step and next(steps) == step:
            os.kill(os.getpid(), signal.SIGKILL)

    sys.setprofile(watch)


def left():
    store = UploadStore()
    store.sweep()
    studies = [
        (len(Study("", one.files, None).prices), saved_state(one).settings.window)
        for one in store.everyones()
    ]
    strays = [path.name for path in private_folder("uploads").glob("*/draft")]
    strays += [
        path.name for path in private_folder("uploads").glob("*/") if not (path / "upload.json").exists()
    ]
    return studies, strays


def outcomes(change):
    root = private_folder("uploads")
    original = Path(shutil.copytree(root, root.with_name("original")))
    for step in itertools.count():
        if not (child := os.fork()):
            die_at(step)
            change()
            os._exit(0)
        killed = os.WIFSIGNALED(os.waitpid(child, 0)[1])
        yield left()
        shutil.rmtree(root)
        shutil.copytree(original, root)
        if not killed:
            return shutil.rmtree(original)


def main():
    state = saved_state(uploading.store(as_file(PRICES[:40])))
    save(state, state, {})

    def refresh():
        apply_change(state, {"uploaded": {"key": uploading.store(as_file(PRICES[30:])).key}})

    changes = {"save": lambda: save(state, apply_change(state, {"window": 20}), {}), "refresh": refresh}
    print(json.dumps({name: list(outcomes(change)) for name, change in changes.items()}))


if __name__ == "__main__":
    with flask.Flask(__name__).test_request_context():
        main()
