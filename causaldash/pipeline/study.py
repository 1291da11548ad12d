"""A study: price files as they came, how each is read, and which series each newer file continues."""

import hashlib
import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import pandas as pd
from pydantic import Field

from causaldash.core.errors import InputError, Remedy
from causaldash.core.options import Options
from causaldash.prices.periods import join_periods
from causaldash.prices.reading import (
    Joined,
    Reading,
    ReadOptions,
    clean_csv,
    join_files,
    join_parts,
    read_file,
)
from causaldash.prices.stamps import closes_line
from causaldash.prices.symbols import Service

if TYPE_CHECKING:
    from causaldash.pipeline.settings import Settings

_LONGEST_NAME = 200
_ALTERNATIVES = [
    ("date_order", "day-first", "Read the day first"),
    ("date_order", "month-first", "Read the month first"),
    ("date_order", "year-first", "Read the year first"),
    ("decimal", ".", "Read a decimal point"),
    ("decimal", ",", "Read a decimal comma"),
]


class Fetched(Options):
    """What to ask a service for, to get a file again."""

    service: Service
    symbols: dict[str, str]
    """The name of each symbol's series."""


class FileEntry(Options):
    """The stored form of a ``PriceFile``, without its content."""

    id: int = Field(ge=0)
    name: str = Field(max_length=_LONGEST_NAME)
    size: int = Field(ge=0)
    digest: str = Field(pattern="^[0-9a-f]{64}$")
    options: dict[str, Any] = Field(default_factory=dict)
    fetched: Fetched | None = None
    refresh: int = Field(0, ge=0)
    follows: int | None = None
    continues: dict[str, str] = Field(default_factory=dict)


@dataclass(frozen=True)
class PriceFile:
    name: str
    size: int
    digest: str
    load: Callable[[], bytes] = field(compare=False, repr=False)
    id: int = -1
    """Its identity within a study, never used again. Negative until it is part of one."""
    options: dict[str, Any] = field(default_factory=dict)
    fetched: Fetched | None = None
    refresh: int = 0
    """The number of the refresh that brought it; 0 for a file that defines series."""
    follows: int | None = None
    """For a newer file in the layout of one file: that file. Each column continues its namesake there."""
    continues: dict[str, str] = field(default_factory=dict)
    """For any other newer file: from the ``series_id`` of its series to that of the one each continues."""

    @classmethod
    def holding(cls, name: str, content: bytes, **more: Any) -> Self:
        return cls(one_line(name), len(content), digest_of(content), partial(bytes, content), **more)

    @classmethod
    def of_prices(cls, name: str, prices: pd.DataFrame, **more: Any) -> Self:
        """A clean CSV file, which keeps the closing times that the table carries."""
        text = clean_csv(prices) + closes_line(prices.attrs.get("closes", {}))
        return cls.holding(f"{name}.csv", text.encode(), **more)

    @classmethod
    def from_entry(cls, entry: FileEntry, load: Callable[[], bytes]) -> Self:
        return cls(**dict(entry), load=load)

    @property
    def entry(self) -> FileEntry:
        return FileEntry(**{one.name: getattr(self, one.name) for one in fields(self) if one.name != "load"})

    def read(self) -> bytes:
        content = self.load()
        if digest_of(content) != self.digest:
            raise InputError(f'The stored copy of "{self.name}" is damaged. Upload the file again.')
        return content


Reader = Callable[[PriceFile], Reading]


def read_price_file(file: PriceFile) -> Reading:
    """If the user's own date order or decimal mark does not fit, the remedy is one that does."""
    content, options = file.read(), ReadOptions(**file.options)
    try:
        return read_file(file.name, content, options)
    except InputError as error:
        for name, value, label in _ALTERNATIVES:
            if getattr(options, name) not in (None, value) and _reads(file, options.changed({name: value})):
                raise InputError(error.message, [Remedy(label, {name: value})]) from None
        raise


def _reads(file: PriceFile, options: ReadOptions) -> bool:
    try:
        read_file(file.name, file.read(), options)
    except InputError:
        return False
    return True


class Series(NamedTuple):
    """Where one column of a study's prices comes from."""

    id: str
    file: PriceFile
    reading: Reading
    place: int
    """Among the reading's series."""

    @property
    def found_name(self) -> str:
        return self.reading.found_names[self.place]


@dataclass(frozen=True, eq=False)
class Refresh:
    """What the latest newer files did to the prices."""

    number: int
    files: tuple[str, ...]
    dates: pd.Index
    """Those on which a series gained a value."""
    extended: tuple[str, ...]
    """The series that gained one."""
    revisions: pd.DataFrame
    """``date``, ``series``, ``old`` and ``new``."""
    left_out: tuple[str, ...]
    """Series in those files that continue none of the study's."""
    gap: tuple[Any, Any] | None
    """The dates on either side of a stretch that neither the study nor the newer files have."""


@dataclass(frozen=True, eq=False)
class StudyPrices:
    prices: pd.DataFrame
    as_dated: pd.DataFrame
    """Before slow series are joined by period."""
    ids: dict[str, str]
    """Each series' identity, by its name."""
    found_names: dict[str, str]
    """By identity: what its file calls it."""
    notes: tuple[str, ...]
    refresh: Refresh | None


@dataclass(frozen=True, eq=False)
class Study:
    """Data and settings together, as ``open_study`` returns them.

    Args:
        title: Its name.
        files: The price files as they came, newer ones included.
        settings: What ``run`` takes.
        view: How the dashboard looks at the result.
        credit: Where the prices came from, if they were an example's.
    """

    title: str
    files: tuple[PriceFile, ...]
    settings: "Settings"
    view: dict[str, Any] = field(default_factory=dict)
    credit: str = ""

    @property
    def prices(self) -> pd.DataFrame:
        """Dates × series, with every refresh applied."""
        return study_prices(self.files, list(map(read_price_file, self.files))).prices


def series_id(file_id: int | None, reading: Reading, place: int) -> str:
    """A series is its file, sheet, table, column and ticker, whatever its name and position."""
    understood = reading.understood
    return json.dumps(
        [file_id, understood.sheet, understood.table, *reading.labels[place]], ensure_ascii=False
    )


def latest_refresh(files: Sequence[PriceFile]) -> int:
    return max((file.refresh for file in files), default=0)


def series_of(files: Sequence[PriceFile], readings: Sequence[Reading]) -> dict[str, Series]:
    """The study's series by name."""
    return _defined(files, readings)[1]


def _defined(files: Sequence[PriceFile], readings: Sequence[Reading]) -> tuple[Joined, dict[str, Series]]:
    first = [(file, reading) for file, reading in zip(files, readings, strict=True) if not file.refresh]
    joined, series = join_files(reading for _, reading in first), {}
    for name, (at, own) in zip(joined.prices.columns, joined.origins, strict=True):
        file, reading = first[at]
        place = reading.prices.columns.tolist().index(own)
        series[name] = Series(series_id(file.id, reading, place), file, reading, place)
    return joined, series


def study_prices(files: Sequence[PriceFile], readings: Sequence[Reading]) -> StudyPrices:
    """Join the files, given a reading of each. A newer file's values replace older ones."""
    joined, series = _defined(files, readings)
    as_dated = joined.as_dated
    ids = {name: one.id for name, one in series.items()}
    found = {one.id: one.found_name for one in series.values()}
    if not (latest := latest_refresh(files)):
        return StudyPrices(joined.prices, as_dated, ids, found, joined.notes, None)

    names = {identity: name for name, identity in ids.items()}
    earlier, notes = [as_dated], list(joined.notes)
    last: list[pd.DataFrame] = []
    left_out: list[str] = []
    for file, reading in sorted(zip(files, readings, strict=True), key=lambda pair: pair[0].refresh):
        if not file.refresh:
            continue
        targets = [names.get(continued(file, reading, place)) for place in range(len(reading.found_names))]
        used = [target is not None for target in targets]
        if file.refresh == latest:
            left_out += [
                name for name, target in zip(reading.prices.columns, targets, strict=True) if not target
            ]
        if sum(used) < max(1, len(file.continues)):
            notes.append(f"{file.name} has newer prices for a series that is no longer read.")
        if any(used):
            part = reading.prices.loc[:, used].set_axis(list(filter(None, targets)), axis="columns")
            (last if file.refresh == latest else earlier).append(part.dropna(how="all"))
    before = join_parts(earlier).prices
    whole = join_parts([before, *sorted(last, key=lambda part: part.index[-1])])
    table = whole.prices
    table.attrs = as_dated.attrs
    gained = table.notna() & before.reindex(table.index).isna()
    refresh = Refresh(
        latest,
        tuple(dict.fromkeys(file.name for file in files if file.refresh == latest)),
        table.index[gained.any(axis=1)],
        tuple(table.columns[gained.any()]),
        whole.revisions,
        tuple(left_out),
        _gap(before.index, table.index),
    )
    by_period = join_periods(table) if sum(not file.refresh for file in files) > 1 else None
    return StudyPrices(by_period.table if by_period else table, table, ids, found, tuple(notes), refresh)


def continued(file: PriceFile, reading: Reading, place: int) -> str:
    """The identity of the series that one of a newer file's continues."""
    if file.follows is not None:
        return series_id(file.follows, reading, place)
    return file.continues.get(series_id(None, reading, place), "")


def _gap(before: pd.Index, after: pd.Index) -> tuple[Any, Any] | None:
    later = after[after > before[-1]]
    if len(before) < 2 or not len(later):
        return None
    longest = before[-300:].to_series().diff().max()
    return (before[-1], later[0]) if later[0] - before[-1] > 1.5 * longest else None


def one_line(name: str) -> str:
    """Cut at the front, so that a file's extension stays."""
    return " ".join(name.split())[-_LONGEST_NAME:] or "Untitled"


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
