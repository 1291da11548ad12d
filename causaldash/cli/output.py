"""The ``--out`` folder: checked before the work starts, and changed only once every file is ready."""

import os
import secrets
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from causaldash.core.errors import InputError, is_disk_full
from causaldash.pipeline.study_file import FILE_NAME
from causaldash.runtime.execution import Progress
from causaldash.views.exports import EXPORTS, Bundle

# With all of these, a folder is taken for the output of an earlier run.
_SIGNS_OF_A_RUN = ("summary.json", "settings.json", "network.graphml")


def check_folder(folder: Path, inputs: Sequence[Path]) -> None:
    """Refuse a folder that cannot be written, or in which an input or the user's own file would be lost."""
    with _explaining(folder), _staging(folder):
        present = [folder / name for name in EXPORTS if (folder / name).exists()]
        for path in present:
            if any(given.exists() and path.samefile(given) for given in inputs):
                raise InputError(
                    f"{path} is an input, and would be overwritten. Choose another --out folder."
                )
            path.open("ab").close()  # Windows locks a file that is open in Excel.
        if present and not is_earlier_run(folder):
            raise InputError(
                f"{present[0]} would be overwritten, and is not from an earlier run. Move it, or choose "
                "another --out folder."
            )


def is_earlier_run(folder: Path) -> bool:
    return all((folder / name).exists() for name in _SIGNS_OF_A_RUN)


def write_exports(folder: Path, bundle: Bundle, study: bytes | None, progress: Progress) -> None:
    with _explaining(folder), _staging(folder) as staging:
        for done, (name, export) in enumerate(EXPORTS.items()):
            progress("Writing files", done, len(EXPORTS))
            (staging / name).write_bytes(export.write(bundle))
        if study:
            with (staging / FILE_NAME).open("wb") as file:
                file.write(study)
                file.flush()
                os.fsync(file.fileno())  # It may replace the only copy of earlier prices.
        check_folder(folder, ())
        folder.mkdir(parents=True, exist_ok=True)
        for path in list(staging.iterdir()):
            path.replace(folder / path.name)


@contextmanager
def _staging(folder: Path) -> Iterator[Path]:
    """A passing folder on the same disk, so that files move from it in one step."""
    nearest = next(path for path in (folder.absolute(), *folder.absolute().parents) if path.exists())
    # Not one of tempfile's, which only their owner may read: on Windows the files would keep those rights.
    staging = nearest / f".causaldash-{secrets.token_hex(8)}"
    try:
        staging.mkdir()
        yield staging
    finally:
        shutil.rmtree(staging, ignore_errors=True)


@contextmanager
def _explaining(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        full = is_disk_full(error)
        advice = "Free some space" if full else "Close any of its files that are open"
        raise InputError(
            f"Cannot write in {folder}: {error.strerror}. {advice}, or choose another --out folder."
        ) from None
