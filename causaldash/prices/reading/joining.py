"""Several files to one table, and that table to a clean file."""

from collections import Counter
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.spreadsheet import as_text
from causaldash.prices.reading import limits
from causaldash.prices.reading.archives import naming, unpack
from causaldash.prices.reading.assembly import outer_join
from causaldash.prices.reading.files import Reading, read_file, series_name
from causaldash.prices.reading.headings import distinct
from causaldash.prices.reading.options import ReadOptions

File = tuple[str | PathLike[str], dict[str, Any]]
"""A path, and the fields of ``ReadOptions`` for it."""


def read_prices(*paths: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """Read price files into one table of dates × series, with NaN for missing values.

    Args:
        paths: CSV, Excel, Parquet or zip files.
        options: For every file, any of ``sheet``, ``encoding``, ``date_column``, ``date_order``, ``decimal``,
            ``ticker_column``, ``columns``, ``names``, ``duplicates`` and ``text_as_missing``, which
            ``ReadOptions`` describes. What is left out is worked out from the file.
    """
    return join_readings(read_each((path, options) for path in paths))


def read_each(files: Iterable[File]) -> list[Reading]:
    """One reading for each file, and for each member of an archive."""
    readings: list[Reading] = []
    for path, options in files:
        chosen = ReadOptions(**options)
        if not isinstance(path, str | PathLike):
            raise InputError(
                f'Expected paths, as in read_prices("a.csv", "b.csv"), not a {type(path).__name__}.'
            )
        for name, content in unpack(Path(path).name, _load(Path(path).expanduser())):
            readings.append(read_file(name, content, chosen))
            limits.check_series(sum(reading.prices.shape[1] for reading in readings))
    return readings


def _load(path: Path) -> bytes:
    with naming(str(path)):
        try:
            limits.check_bytes(path.stat().st_size)
            with path.open("rb") as file:
                return file.read(limits.MAX_BYTES + 1)  # A pipe has no size to check.
        except OSError as error:
            raise InputError(f"{error.strerror}. Check the path of the file.") from None


def join_readings(readings: Iterable[Reading]) -> pd.DataFrame:
    """All series on all dates. Series of the same name get their file's name added."""
    readings = list(readings)
    if not readings:
        raise InputError("No file was given. Name at least one price file.")
    limits.check_series(sum(reading.prices.shape[1] for reading in readings))
    undated = [reading for reading in readings if not isinstance(reading.prices.index, pd.DatetimeIndex)]
    if 0 < len(undated) < len(readings):
        raise InputError(
            f"{undated[0].name} has no dates, so it cannot be lined up with files that have. "
            "Add a column of dates to it, or use it alone."
        )
    if len({len(reading.prices) for reading in undated}) > 1:
        raise InputError(
            "The files have no dates and different numbers of rows, so they cannot be lined up. "
            "Add a column of dates to each."
        )
    table = outer_join([reading.prices for reading in readings])
    uses = Counter(table.columns)
    names = [
        name
        if uses[name] == 1 or name == series_name(reading.name)
        else f"{name} ({series_name(reading.name)})"
        for reading in readings
        for name in reading.prices.columns
    ]
    return table.set_axis(distinct(names), axis="columns")


def clean_csv(prices: pd.DataFrame) -> str:
    """CSV with a ``date`` column (if there are dates), ISO dates and every digit of each price."""
    dated = isinstance(prices.index, pd.DatetimeIndex)
    names = [as_text(str(name)) for name in prices.columns]
    return prices.to_csv(
        header=names, index=dated, index_label="date" if dated else None, lineterminator="\n"
    )
