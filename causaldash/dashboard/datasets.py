"""The prices behind the page: an example, or an upload with how each of its files was read."""

import hashlib
import json
from dataclasses import dataclass, field
from functools import partial

import pandas as pd

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import listed
from causaldash.dashboard.large_prices import parsed, worked_out
from causaldash.dashboard.state import OPENING_EXAMPLE
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.source_options import Source, SourceFile
from causaldash.pipeline.study import PriceFile, Refresh, StudyPrices, study_prices
from causaldash.pipeline.study_file import FILE_NAME
from causaldash.prices.examples import describe_example, example
from causaldash.prices.reading import Reading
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
    files: tuple[PriceFile, ...] = ()
    """The upload's, up to the refresh that was asked for."""
    readings: tuple[Reading | InputError, ...] = ()
    """One for each of those."""
    notes: tuple[str, ...] = ()
    """What was decided in joining them."""
    ids: dict[str, str] = field(default_factory=dict)
    """The identity of each of an upload's series, by its name."""
    found_names: dict[str, str] = field(default_factory=dict)
    """By identity."""
    refresh: Refresh | None = None

    @property
    def naming(self) -> str:
        """Differs whenever a series has another name, or a name another series."""
        return hashlib.sha256(json.dumps(self.ids, sort_keys=True).encode()).hexdigest()[:8]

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
        files = tuple(SourceFile(path=file.name, reading=file.options) for file in self.files)
        if self.refresh:  # Only the study's own file says which series the newer files continue.
            files = (SourceFile(path=FILE_NAME),)
        return settings.model_copy(update={"source": Source(files=files)})


def load_dataset(source: Source) -> Dataset:
    """``source.files`` is never opened: paths from a browser mean nothing here."""
    try:
        return (
            _upload(source.upload, source.refreshes)
            if source.upload
            else _example(source.example or "", source.coupling)
        )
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


def _upload(upload_key: str, refreshes: int | None) -> Dataset:
    upload = UploadStore().get(upload_key)
    files = tuple(file for file in upload.files if refreshes is None or file.refresh <= refreshes)
    readings = tuple(_read(upload_key, file) for file in files)
    key = in_family(_family(upload_key), repr(files))
    credit = upload.credit or f"Uploaded files: {listed(dict.fromkeys(file.name for file in files), 12)}."
    about, joined = (upload.title, "", credit, key), _joined(upload_key, files, readings, key)
    if isinstance(joined, InputError):
        return Dataset(*about, joined, upload, files, readings)
    series = joined.ids, joined.found_names
    return Dataset(*about, joined.prices, upload, files, readings, joined.notes, *series, joined.refresh)


def read_stored(upload_key: str, file: PriceFile) -> Reading:
    """Of a file that is, or may become, part of an upload."""
    reading = _read(upload_key, file)
    if isinstance(reading, InputError):
        raise InputError(reading.message, reading.remedies)
    return reading


def _read(upload_key: str, file: PriceFile) -> Reading | InputError:
    return parsed(file, in_family(_family(upload_key), file.digest, file.name, file.options))


def _joined(
    upload_key: str, files: tuple[PriceFile, ...], readings: tuple[Reading | InputError, ...], key: str
) -> StudyPrices | InputError:
    for file, reading in zip(files, readings, strict=True):
        if isinstance(reading, InputError):
            return of_file(reading, file)
    values = sum(reading.prices.size for reading in readings if isinstance(reading, Reading))
    try:
        return worked_out(key, partial(_join, upload_key, files), "Joining the prices", values)
    except InputError as error:
        return error


def _join(upload_key: str, files: tuple[PriceFile, ...]) -> StudyPrices:
    return study_prices(files, [read_stored(upload_key, file) for file in files])


def of_file(error: InputError, file: PriceFile) -> InputError:
    """A reading error whose remedies change the options of that file of the upload."""
    remedies = [Remedy(one.label, {"reading": {str(file.id): one.changes}}) for one in error.remedies]
    return InputError(error.message, remedies)
