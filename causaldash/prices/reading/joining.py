"""Several files to one table, and that table to a clean file."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.core.spreadsheet import as_text
from causaldash.prices.periods import join_periods
from causaldash.prices.reading import limits
from causaldash.prices.reading.archives import naming, unpack
from causaldash.prices.reading.file_names import series_name, whole_name, without_part
from causaldash.prices.reading.files import Reading, read_file
from causaldash.prices.reading.layout.headings import distinct
from causaldash.prices.reading.options import ReadOptions
from causaldash.prices.reading.parts import continues, join_parts, outer_join
from causaldash.prices.tables import spell_date

File = tuple[str | PathLike[str], dict[str, Any]]
"""A path, and the fields of ``ReadOptions`` for it."""


@dataclass(frozen=True, eq=False)
class Joined:
    prices: pd.DataFrame
    notes: tuple[str, ...]
    origins: tuple[tuple[int, str], ...]
    """For each series: the place of the first reading that has it, and its name there."""
    as_dated: pd.DataFrame
    """``prices`` before slow series are joined by period."""


def read_prices(*paths: str | PathLike[str], **options: Any) -> pd.DataFrame:
    """Read price files into one table of dates × series, with NaN for missing values.

    Args:
        paths: CSV, Excel, Parquet, Stata, JSON or zip files.
        options: For every file, any of ``sheet``, ``table``, ``encoding``, ``across``, ``date_column``,
            ``date_order``, ``calendar``, ``time_zone``, ``decimal``, ``ticker_column``, ``columns``,
            ``names``, ``duplicates``, ``text_as_missing`` and ``former_names``, which ``ReadOptions``
            describes. What is left out is worked out from the file.
    """
    return join_readings(read_each((path, options) for path in paths))


def read_each(files: Iterable[File]) -> list[Reading]:
    """One reading for each file, and for each member of an archive."""
    readings: list[Reading] = []
    series: set[str] = set()
    for path, options in files:
        chosen = ReadOptions(**options)
        if not isinstance(path, str | PathLike):
            raise InputError(
                f'Expected paths, as in read_prices("a.csv", "b.csv"), not a {type(path).__name__}.'
            )
        for name, content in unpack(Path(path).name, _load(Path(path).expanduser())):
            readings.append(read_file(name, content, chosen))
            series |= {_identity(readings[-1], name) for name in readings[-1].prices.columns}
            limits.check_series(len(series))
            limits.check_cells(sum(reading.prices.size for reading in readings), 1)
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
    """All series on all dates. Parts of a series become one, and other namesakes get their file's name."""
    return join_files(readings).prices


def join_files(readings: Iterable[Reading]) -> Joined:
    """``join_readings``, with notes on the parts that were joined and the values that they revised."""
    readings = list(readings)
    _check_lined_up(readings)
    tables, notes, first_parts = _with_parts_joined(readings)
    uses = Counter(name for own in tables for name in own.columns)
    files = [series_name(reading.name, reading.understood.former_names) for reading in readings]
    names = distinct(
        name if uses[name] == 1 or name == file else f"{name} ({file})"
        for file, own in zip(files, tables, strict=True)
        for name in own.columns
    )
    table = outer_join([own for own in tables if len(own.columns)]).set_axis(names, axis="columns")
    told = [own.attrs.get("closes", {}).get(name) for own in tables for name in own.columns]
    closes = {name: close for name, close in zip(names, told, strict=True) if close}
    table.attrs = {"closes": closes} if closes else {}
    origins = tuple(
        first_parts.get((at, name), (at, name)) for at, own in enumerate(tables) for name in own.columns
    )
    if len(readings) > 1 and (by_period := join_periods(table)):
        return Joined(by_period.table, (*notes, by_period.note), origins, table)
    return Joined(table, tuple(notes), origins, table)


def _with_parts_joined(
    readings: list[Reading],
) -> tuple[list[pd.DataFrame], list[str], dict[tuple[int, str], tuple[int, str]]]:
    """Each file's table, where the first part of a series stands for the whole and the others are gone.

    Also the notes, and by the place and name of each whole, those of the part that was given first.
    """
    tables, notes, first_parts = [reading.prices for reading in readings], [], {}
    for parts in _series_in_parts(readings):
        place, name = parts[0]
        first = readings[place]
        from_file = name == series_name(first.name) and name not in first.understood.names.values()
        title = whole_name(name) if from_file else name
        # The part that ends later is the newer, and else the one that was given later.
        pieces = [readings[at].prices[own].dropna().to_frame(title) for at, own in sorted(parts)]
        whole = join_parts(sorted(pieces, key=lambda piece: piece.index[-1]))
        closes = tables[place].attrs.get("closes", {})
        for at, own in parts:
            tables[at] = tables[at].drop(columns=own)
        tables[place] = outer_join([tables[place], whole.prices])
        tables[place].attrs = {"closes": closes | {title: closes.get(name)}}
        notes.append(_note(title, [readings[at].name for at, _ in parts], whole.revisions))
        first_parts[place, title] = min(parts)
    return tables, notes, first_parts


def _check_lined_up(readings: list[Reading]) -> None:
    if not readings:
        raise InputError("No file was given. Name at least one price file.")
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


def _identity(reading: Reading, name: str) -> str:
    """What a series' name has in common with those of its other parts."""
    return without_part(name) if name == series_name(reading.name) else name


def _series_in_parts(readings: list[Reading]) -> list[list[tuple[int, str]]]:
    """For each series that comes in several parts, the reading and the column of each, oldest first."""
    namesakes = defaultdict(list)
    for place, reading in enumerate(readings):
        if isinstance(reading.prices.index, pd.DatetimeIndex) and not reading.understood.former_names:
            for name in reading.prices.columns:
                namesakes[_identity(reading, name)].append((place, name))
    downloads = [without_part(series_name(reading.name)) for reading in readings]
    found: list[list[tuple[int, str]]] = []
    for members in (members for members in namesakes.values() if len(members) > 1):
        values = {member: readings[member[0]].prices[member[1]].dropna() for member in members}
        chains: list[list[tuple[int, str]]] = []
        for member in sorted(members, key=lambda member: values[member].index[0]):
            for chain in chains:
                last = max(chain, key=lambda part: values[part].index[-1])
                # Names that are nothing but a number, such as 2020 and 2021, may be tickers.
                alike = downloads[last[0]] == downloads[member[0]] != ""
                if continues(values[last], values[member], alike):
                    chain.append(member)
                    break
            else:
                chains.append([member])
        found += [chain for chain in chains if len(chain) > 1]
    return found


def _note(name: str, files: list[str], revisions: pd.DataFrame) -> str:
    changes = [
        f"{spell_date(date)} from {old:g} to {new:g}"
        for date, old, new in zip(revisions["date"], revisions["old"], revisions["new"], strict=True)
    ]
    joined = f'Joined {listed(files, 3)} into one series, "{name}".'
    return f"{joined} The newer file revises {listed(changes)}." if changes else joined


def clean_csv(prices: pd.DataFrame) -> str:
    """CSV with a ``date`` column (if there are dates), ISO dates and every digit of each price."""
    dated = isinstance(prices.index, pd.DatetimeIndex)
    names = [as_text(str(name)) for name in prices.columns]
    return prices.to_csv(
        header=names, index=dated, index_label="date" if dated else None, lineterminator="\n"
    )
