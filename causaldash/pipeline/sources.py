"""Prices from files that each have their own reading options, and from the source named in settings."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.pipeline.settings import Source
from causaldash.prices.examples import describe_example, example
from causaldash.prices.reading.joining import File, join_files, join_readings, read_each


@dataclass(frozen=True, eq=False)
class Loaded:
    prices: pd.DataFrame
    title: str
    origin: str
    """Where the prices came from, in a sentence or two."""
    notes: tuple[str, ...] = ()
    """What the reader decided about the files."""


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
    readings = read_each((file.path, file.reading) for file in source.files)
    joined = join_files(readings)
    prices = joined.prices
    notes = (*(f"{reading.name}: {note}" for reading in readings for note in reading.notes), *joined.notes)
    origin = f"Read from {listed([Path(file.path).name for file in source.files])}."
    return Loaded(prices, listed(prices.columns.tolist(), 4), origin, notes)
