"""Errors and notices for the user, with their remedies."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Remedy:
    """A way out of an error or a warning, which the dashboard offers as one button.

    ``changes`` is merged into the options at fault: a file's reading options, or the settings
    (nested as in their JSON form).
    """

    label: str
    changes: dict[str, Any]


@dataclass(frozen=True)
class Notice:
    """Something the user should know about a result that is not an error."""

    message: str
    remedies: tuple[Remedy, ...] = ()


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy."""

    def __init__(self, message: str, remedies: Sequence[Remedy] = ()) -> None:
        super().__init__(message)
        self.remedies = tuple(remedies)
