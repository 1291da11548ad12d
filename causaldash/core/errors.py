"""Errors and notices for the user, with their remedies."""

import errno
import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

_MOST_SPELLED_OUT = 3
# ``analyze``, ``chance`` and ``spillover`` take the fields of these groups as keywords of their own.
_GROUPS_OF_KEYWORDS = ("preparation", "chance", "spillover", "recursive")


@dataclass(frozen=True)
class Remedy:
    """A way out of an error or a warning: a button in the page, flags in a terminal, keywords in Python.

    ``changes`` is merged into the options at fault: a file's reading options, or the settings
    (nested as in their JSON form).
    """

    label: str
    changes: dict[str, Any]
    dialog: str | None = None
    """For a value that only the user knows: the option's name. The page opens the dialog of that name."""

    @property
    def keywords(self) -> str:
        """The changes as arguments in Python, such as ``date_order="day-first"``."""
        arguments: dict[str, Any] = {}
        for name, change in self.changes.items():
            arguments |= change if name in _GROUPS_OF_KEYWORDS else {name: change}
        return ", ".join(f"{name}={_literal(value)}" for name, value in arguments.items())


@dataclass(frozen=True)
class Notice:
    """Something the user should know about a result that is not an error."""

    message: str
    remedies: tuple[Remedy, ...] = ()


class InputError(ValueError):
    """Bad input.

    Args:
        message: The cause and the way out, in words for any reader. The page and the command line show this.
        remedies: Changes that would each mend it. ``str(error)`` adds them to the message as keywords.
    """

    def __init__(self, message: str, remedies: Sequence[Remedy] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.remedies = tuple(remedies)

    def __str__(self) -> str:
        ways = [remedy.keywords for remedy in self.remedies if remedy.changes][:_MOST_SPELLED_OUT]
        return f"{self.message} In Python, pass {' or '.join(ways)}." if ways else self.message


def is_disk_full(error: Exception) -> bool:
    """Or a quota or a limit on the size of files is reached."""
    return isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _literal(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)
