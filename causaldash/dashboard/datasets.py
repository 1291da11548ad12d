"""The prices behind the page: an example, or an upload with how each of its files was read."""

import hashlib
from dataclasses import dataclass

import pandas as pd

from causaldash.core.errors import InputError, Remedy
from causaldash.dashboard.parsing import parsed
from causaldash.dashboard.state import OPENING_EXAMPLE
from causaldash.pipeline.settings import Settings, Source, SourceFile
from causaldash.prices.examples import describe_example, example
from causaldash.prices.reading import Joined, Reading, join_files
from causaldash.runtime.cache import fingerprint, in_family, shared_cache
from causaldash.storage.uploads import Upload, UploadStore

BACK_TO_EXAMPLE = Remedy("Open an example", {"open": {"example": OPENING_EXAMPLE}})


@dataclass(frozen=True, eq=False)
class Dataset:
    title: str
    description: str
    credit: str
    key: str
    table: pd.DataFrame | InputError
    upload: Upload | None = None
    readings: tuple[Reading | InputError, ...] = ()
    """One for each file of the upload."""
    notes: tuple[str, ...] = ()
    """What was decided in joining them."""

    @property
    def prices(self) -> pd.DataFrame:
        if isinstance(self.table, InputError):
            raise InputError(self.table.message, self.table.remedies)
        return self.table

    @property
    def names(self) -> list[str]:
        return [] if isinstance(self.table, InputError) else self.table.columns.tolist()

    def portable(self, settings: Settings) -> Settings:
        """Settings that name the files, not the upload's key: they run anywhere and unlock nothing."""
        if not self.upload:
            return settings
        files = tuple(SourceFile(path=file.name, reading=file.options) for file in self.upload.files)
        return settings.model_copy(update={"source": Source(files=files)})


def load_dataset(source: Source) -> Dataset:
    """``source.files`` is never opened: paths from a browser mean nothing here."""
    try:
        return _upload(source.upload) if source.upload else _example(source.example or "", source.coupling)
    except InputError as error:
        return Dataset("No data", "", "", "", InputError(error.message, [BACK_TO_EXAMPLE]))


def forget_upload(key: str) -> None:
    """Drop all that was computed from it."""
    shared_cache().forget(_family(key))


def _family(upload_key: str) -> str:
    """Not a fingerprint, which changes with each version: what an earlier one cached must go too."""
    return hashlib.sha256(upload_key.encode()).hexdigest()


def _example(name: str, coupling: float | None) -> Dataset:
    about, key = describe_example(name), in_family(fingerprint(name), name, coupling)
    prices = shared_cache().remember(key, lambda: example(name, coupling))
    return Dataset(about.title, about.description, about.credit, key, prices)


def _upload(upload_key: str) -> Dataset:
    upload, family = UploadStore().get(upload_key), _family(upload_key)
    keys = [in_family(family, file.digest, file.name, file.options) for file in upload.files]
    readings = tuple(map(parsed, upload.files, keys))
    key, names = in_family(family, keys), ", ".join(file.name for file in upload.files)
    joined = _joined(readings, key)
    table, notes = (joined, ()) if isinstance(joined, InputError) else (joined.prices, joined.notes)
    return Dataset(upload.title, "", f"Uploaded files: {names}.", key, table, upload, readings, notes)


def _joined(readings: tuple[Reading | InputError, ...], key: str) -> Joined | InputError:
    for place, reading in enumerate(readings):
        if isinstance(reading, InputError):
            return of_file(reading, place)
    try:
        return shared_cache().remember(
            key, lambda: join_files([r for r in readings if isinstance(r, Reading)])
        )
    except InputError as error:
        return error


def of_file(error: InputError, place: int) -> InputError:
    """A reading error whose remedies change the options of the upload's file at ``place``."""
    remedies = [Remedy(remedy.label, {"reading": {str(place): remedy.changes}}) for remedy in error.remedies]
    return InputError(error.message, remedies)
