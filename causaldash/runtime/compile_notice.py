"""Explaining the wait on a first run. numba reports no compilation when it loads a kernel from disk."""

import sys
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event


def announcing_compilation() -> AbstractContextManager[None]:
    """Write one line to stderr if numba compiles inside the ``with`` block."""
    return event.install_listener("numba:compile", _CompileNotice())


class _CompileNotice(event.Listener):
    _given = False

    def on_start(self, _: Any) -> None:
        if not self._given:
            self._given = True
            notice = (
                "Compiling the numerical code for this machine. It happens once and takes under a minute."
            )
            print(notice, file=sys.stderr, flush=True)

    def on_end(self, _: Any) -> None:
        pass
