"""Talking to the terminal. Results go to stdout and all else to stderr; users' text is never markup."""

import shlex
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from causaldash.core.errors import Remedy
from causaldash.core.printable import printable

if TYPE_CHECKING:
    from causaldash.runtime.execution import Progress

_QUIET_SECONDS = 0.5


def flag(*path: str) -> str:
    """The option for a place in the settings, such as ("thresholds", "path_min_len")."""
    if path[0] == "spillover":
        return f"--spillover-{path[-1]}"
    if path[0] == "focus":
        return "--focus" if path[-1] == "on" else f"--focus-{path[-1]}"
    return "--method" if path == ("method", "name") else f"--{path[-1].replace('_', '-')}"


def remedy_lines(remedies: Iterable[Remedy]) -> list[str]:
    """Each remedy with the options that apply it. No option clears a setting, so those go without."""
    lines = []
    for remedy in remedies:
        words = [flag(remedy.dialog), "NAME=VALUE"] if remedy.dialog else []
        for group, change in remedy.changes.items():
            for name, value in change.items() if isinstance(change, dict) else [(group, change)]:
                words += _words(flag(group, name), value)
        lines.append(f"  {remedy.label}: {shlex.join(words)}" if words else f"  {remedy.label}")
    return lines


def _words(option: str, value: Any) -> list[str]:
    if value is None or isinstance(value, bool):
        return [option] if value else []
    if isinstance(value, dict):
        value = [f"{name}={item}" for name, item in value.items()]
    values = value if isinstance(value, list | tuple) else [value]
    return [word for item in values for word in (option, str(item))]


def tell(*lines: str) -> None:
    for line in lines:
        print(printable(line), file=sys.stderr, flush=True)


def show(text: str) -> None:
    """For people: what the terminal's encoding lacks is escaped."""
    encoding = sys.stdout.encoding
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), flush=True)


def emit(content: bytes) -> None:
    """For programs: UTF-8, whatever the terminal's encoding."""
    sys.stdout.buffer.write(content)
    sys.stdout.buffer.flush()


@contextmanager
def progress_bar() -> Iterator["Progress"]:
    """One bar for whatever is under way. It shows only on a terminal, once work has taken a while."""
    if not sys.stderr.isatty():
        yield lambda doing, done, total: None
        return

    from rich.console import Console
    from rich.progress import BarColumn, TaskProgressColumn, TextColumn, TimeRemainingColumn
    from rich.progress import Progress as Bar

    console, began = Console(stderr=True, soft_wrap=True), time.monotonic()
    label = TextColumn("{task.description}", markup=False)
    bar = Bar(
        *(label, BarColumn(), TaskProgressColumn(), TimeRemainingColumn()),
        console=console,
        transient=True,
        redirect_stdout=False,
    )
    task = bar.add_task("")

    def report(doing: str, done: int, total: int) -> None:
        if doing != bar.tasks[0].description:
            bar.reset(task, description=doing, total=total)
        bar.update(task, completed=done, total=total)
        if console.is_terminal and time.monotonic() - began > _QUIET_SECONDS:
            bar.start()

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()
