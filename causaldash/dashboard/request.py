"""What the page's scripts send with each request."""

from typing import Any, Literal

from causaldash.core.errors import Remedy
from causaldash.core.options import Options
from causaldash.dashboard.saving import Kept


class Stop(Options):
    """Why a job ended without a value."""

    error: str | None = None
    """None if the user cancelled it."""
    remedies: tuple[Remedy, ...] = ()


class Request(Options):
    link: str
    changes: tuple[dict[str, Any], ...] = ()
    shown: str | None = None
    """The link of the last result that the page drew."""
    have: dict[str, str] = {}  # noqa: RUF012
    """The key of what each panel holds."""
    tab: str | None = None
    """The browser tab's own name, under which it watches jobs."""
    approved: tuple[str, ...] = ()
    stopped: dict[str, Stop] = {}  # noqa: RUF012
    dialog: Literal["python", "events", "closes", "derived", "symbols", "pictures", "files"] | None = None
    export: str | None = None
    drawn_dialog: str | None = None
    """The one that the page shows already."""
    kept: Kept = {}  # noqa: RUF012
