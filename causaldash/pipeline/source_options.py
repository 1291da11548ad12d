"""Where prices come from. Apart from ``Settings``, so that reading files needs no method and no numba."""

from typing import Any

from pydantic import Field

from causaldash.core.options import Options


class SourceFile(Options):
    path: str
    reading: dict[str, Any] = Field(default_factory=dict)
    """The keyword arguments of ``read_prices`` for this file."""


class Source(Options):
    """Where the prices come from: an example, files, or an upload held by the dashboard."""

    example: str | None = None
    coupling: float | None = Field(
        None, ge=0, le=1.5, title="Coupling", description="How strongly X drives Y in the Rössler example."
    )
    files: tuple[SourceFile, ...] = ()
    upload: str | None = None
    naming: str | None = Field(None, pattern="^[a-z0-9]{1,16}$")
    """What the upload's series were called when these settings named them. None is their first names."""
    refreshes: int | None = Field(None, ge=0)
    """The upload's prices as they were after so many refreshes. None is the latest."""
