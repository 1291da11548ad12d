"""``causaldash studies``."""

import re
from pathlib import Path
from typing import Annotated

import typer

from causaldash.cli.terminal import show, tell
from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.dashboard.saving import as_study, saved_state
from causaldash.pipeline.study_file import pack_study
from causaldash.storage.uploads import Upload, UploadStore

# Enough to tell studies apart, and too little of a key to open one.
_SHOWN = 8


def studies(
    wanted: Annotated[
        list[str] | None,
        typer.Argument(metavar="STUDY", help="An id or a title from the list. Default: all."),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write each study to this folder, as one file.")
    ] = None,
) -> None:
    """List the dashboard's studies in CAUSALDASH_HOME, whichever browser made them, or export them."""
    stored = UploadStore().everyones()
    chosen = [upload for name in wanted for upload in _called(name, stored)] if wanted else stored
    if not chosen:
        tell("There are no studies here. The dashboard makes one of each upload.")
    elif out:
        _export(chosen, out)
    else:
        width = max(len(title) for title in ("Title", *(upload.title for upload in chosen)))
        rows = [("Id", "Title", "Last date", "Headline")]
        rows += [(one.key[:_SHOWN], one.title, one.last_date, one.headline) for one in chosen]
        show(
            "\n".join(
                f"{key:<{_SHOWN}}  {title:<{width}}  {last:<10}  {line}".rstrip()
                for key, title, last, line in rows
            )
        )


def _called(name: str, stored: list[Upload]) -> list[Upload]:
    found = [upload for upload in stored if name in (upload.title, upload.key, upload.key[:_SHOWN])]
    if not found:
        raise InputError(f'There is no study "{name}". Run "causaldash studies" for the list.')
    return found


def _export(uploads: list[Upload], folder: Path) -> None:
    """One study's trouble does not cost the others."""
    failed = []
    for upload in uploads:
        stem = re.sub(r"\W+", "-", upload.title).strip("-")[:50] or "study"
        path = folder / f"{stem}-{upload.key[:_SHOWN]}.causaldash"
        try:
            show(str(_written(path, pack_study(as_study(saved_state(upload))))))
        except (InputError, OSError) as error:
            tell(f"{upload.title}: {error.message if isinstance(error, InputError) else error.strerror}")
            failed.append(upload.title)
    if failed:
        raise InputError(f"Not written: {listed(failed)}.")


def _written(path: Path, content: bytes) -> Path:
    """An earlier export may have been refreshed since, so it is never overwritten."""
    path.parent.mkdir(parents=True, exist_ok=True)
    stem, number = path.stem, 1
    while path.exists() and path.read_bytes() != content:
        number += 1
        path = path.with_stem(f"{stem}-{number}")
    path.write_bytes(content)
    return path
