"""Prices from files that each have their own reading options, and from the source named in settings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.pipeline.refresh import NothingNewError, newer_entries
from causaldash.pipeline.source_options import Source, SourceFile
from causaldash.pipeline.study import PriceFile, Refresh, Study, read_price_file, study_prices
from causaldash.pipeline.study_file import is_study, open_study
from causaldash.prices.examples import describe_example, example
from causaldash.prices.reading import Reading, limits, unpack
from causaldash.prices.reading.archives import naming
from causaldash.prices.reading.joining import File, join_files, join_readings, read_each


@dataclass(frozen=True, eq=False)
class Loaded:
    prices: pd.DataFrame
    title: str
    origin: str
    """Where the prices came from, in a sentence or two."""
    notes: tuple[str, ...] = ()
    """What the reader decided about the files."""
    study: Study | None = None
    """If the first file was one: with the other files joined to it."""
    refresh: Refresh | None = None
    """What those brought."""


def read_files(*files: File) -> pd.DataFrame:
    """``read_prices`` with options for each file. Returns dates × series.

    Args:
        files: Each is a path and its options, as in ``("b.csv", {"decimal": ","})``.
    """
    for file in files:
        match file:
            case (str() | Path(), dict()):
                pass
            case _:
                raise InputError(
                    'Give each file as a path with its options, as in ("a.csv", {"decimal": ","}).'
                )
    return join_readings(read_each(files))


def load_source(source: Source) -> Loaded:
    if source.example:
        about = describe_example(source.example)
        prices = example(source.example, source.coupling)
        return Loaded(prices, about.title, f"{about.description} {about.credit}")
    if any(is_study(file.path) for file in source.files[1:]):
        raise InputError("Name one study, before any newer files.")
    if source.files and is_study(source.files[0].path):
        return _load_study(open_study(source.files[0].path), source.files[1:])
    readings = read_each((file.path, file.reading) for file in source.files)
    joined = join_files(readings)
    prices = joined.prices
    notes = (*(f"{reading.name}: {note}" for reading in readings for note in reading.notes), *joined.notes)
    origin = f"Read from {listed([Path(file.path).name for file in source.files])}."
    return Loaded(prices, listed(prices.columns.tolist(), 4), origin, notes)


def price_files(files: Sequence[SourceFile]) -> tuple[PriceFile, ...]:
    """The contents at these paths, archives unpacked, as a study holds them."""
    members = []
    for file in files:
        path = Path(file.path).expanduser()
        with naming(str(path)):
            try:
                with path.open("rb") as opened:
                    content = opened.read(limits.MAX_BYTES + 1)
            except OSError as error:
                raise InputError(f"{error.strerror}. Check the path of the file.") from None
        members += [PriceFile.holding(*member, options=file.reading) for member in unpack(path.name, content)]
    return _numbered(members, 0)


def _numbered(files: Sequence[PriceFile], first_id: int) -> tuple[PriceFile, ...]:
    return tuple(replace(file, id=number) for number, file in enumerate(files, first_id))


def _load_study(study: Study, newer: Sequence[SourceFile]) -> Loaded:
    readings: dict[tuple[str, ...], Reading] = {}

    def read(file: PriceFile) -> Reading:
        if (key := (file.digest, file.name, repr(file.options))) not in readings:
            readings[key] = read_price_file(file)
        return readings[key]

    entries, notes = [], []
    if newer:
        try:
            entries = newer_entries(study.files, price_files(newer), read)
        except NothingNewError as error:
            notes.append(error.message)
    files = (*study.files, *_numbered(entries, max(file.id for file in study.files) + 1))
    joined = study_prices(files, list(map(read, files)))
    origin = study.credit or f"Read from {listed(dict.fromkeys(file.name for file in files))}."
    refresh = joined.refresh if entries else None
    return Loaded(
        joined.prices, study.title, origin, (*notes, *joined.notes), replace(study, files=files), refresh
    )
