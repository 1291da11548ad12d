"""Which series of a study the series of a newer file continue. It is decided once, and stored."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.pipeline.study import (
    PriceFile,
    Reader,
    Series,
    latest_refresh,
    series_id,
    series_of,
    study_prices,
)
from causaldash.prices.reading import Reading
from causaldash.prices.reading.file_names import series_name, without_part
from causaldash.prices.seams import agreeing_columns, why_not_continued

# A few rows cannot settle these by themselves.
_INHERITED = {"sheet", "table", "date_order", "calendar", "decimal"}


class NothingNewError(InputError):
    """The newer files belong to the study, and it has every value in them."""


class PartlyFittingError(InputError):
    """The newer files have series of the study, but cannot simply continue it."""


def newer_entries(
    files: Sequence[PriceFile], newer: Sequence[PriceFile], read: Reader, whole: bool = False
) -> list[PriceFile]:
    """The files to append to a study's ``files`` for one refresh. Refuses a file that continues nothing.

    Args:
        files: The study's.
        newer: Their options, if any, override the study's own.
        read: Gives a file's reading.
        whole: Also refuse a file that holds other series besides.
    """
    readings = list(map(read, files))
    table = study_prices(files, readings).as_dated
    if not isinstance(table.index, pd.DatetimeIndex):
        raise InputError(
            "This study has no dates, so newer rows cannot be lined up with it. Start a new one."
        )
    matcher, number = _Matcher(table, series_of(files, readings), read), latest_refresh(files) + 1
    entries = [replace(entry, refresh=number) for file in newer for entry in matcher.entries(file)]
    done = study_prices([*files, *entries], [*readings, *map(read, entries)]).refresh
    assert done
    if whole and done.left_out:
        raise PartlyFittingError(f"The study has no series {listed(done.left_out)}.")
    if not len(done.dates) and done.revisions.empty:
        raise NothingNewError(
            f"There is nothing new in {listed(done.files, 3)}: the study has all those prices."
        )
    return entries


@dataclass(frozen=True, eq=False)
class _Matcher:
    table: pd.DataFrame
    series: dict[str, Series]
    read: Reader

    def entries(self, file: PriceFile) -> list[PriceFile]:
        """One for each way in which the file must be read: a workbook may be needed for several sheets."""
        entries: list[PriceFile] = []
        taken: dict[str, str] = {}
        objections: dict[str, str] = {}
        errors: list[InputError] = []
        ways = list(self._ways_to_read(file))
        for entry in ways:
            try:
                reading = self.read(entry)
            except InputError as error:
                errors.append(error)
                continue
            found = self._matches(reading, taken, objections)
            if found:
                entries.append(self._recorded(entry, reading, found))
            if len(found) == len(reading.found_names) and len(reading.sheets) < 2 and not reading.tables:
                break
        if unmet := [why for name, why in objections.items() if name not in taken]:
            raise PartlyFittingError(f"{file.name}: {unmet[0]}")
        if len(errors) == len(ways):
            raise InputError(errors[-1].message)
        if not entries:
            raise InputError(
                f"{file.name} continues none of this study's series ({listed(self.series)}). Give its series "
                "those names, or include a few dates that the study has."
            )
        return entries

    def _ways_to_read(self, file: PriceFile) -> Iterator[PriceFile]:
        """As the study's files were understood, then as they were told to be read, then afresh."""
        olds = {one.file.id: one for one in self.series.values()}.values()
        told = [{name: value for name, value in one.file.options.items() if name != "names"} for one in olds]
        understood = [
            options | one.reading.understood.model_dump(include=_INHERITED, exclude_none=True)
            for options, one in zip(told, olds, strict=True)
        ]
        seen: list[dict[str, Any]] = []
        for options in (*understood, *told, {}):
            if (chosen := options | file.options) not in seen:
                seen.append(chosen)
                yield replace(file, options=chosen)

    def _matches(self, reading: Reading, taken: dict[str, str], objections: dict[str, str]) -> dict[int, str]:
        """By place in the reading, the name of the series that it continues. Notes them in ``taken``."""
        found: dict[int, str] = {}
        if not isinstance(reading.prices.index, pd.DatetimeIndex):
            return found
        used = set(taken.values())
        for place, (_, column) in enumerate(reading.prices.items()):
            own, values = series_id(None, reading, place), column.dropna()
            name = None if own in used else self._counterpart(reading, place, values)
            if name is None or name in taken:
                continue
            if why := why_not_continued(name, self.table[name].dropna(), values):
                objections.setdefault(name, why)
            else:
                found[place], taken[name] = name, own
        return found

    def _counterpart(self, reading: Reading, place: int, values: pd.Series) -> str | None:
        """The one series that the clues point to, the surest clue first."""
        own, sheet = reading.found_names[place], reading.understood.sheet
        eligible = {
            name: one
            for name, one in self.series.items()
            if one.reading.understood.sheet == sheet or one.reading.understood.sheet not in reading.sheets
        }
        download = own == series_name(reading.name, reading.understood.former_names) and without_part(own)
        clues = [
            set(self.table.columns[np.flatnonzero(agreeing_columns(self.table, values))]) & eligible.keys(),
            {name for name, one in eligible.items() if one.found_name == own},
            {name for name in eligible if name == own},
            {name for name, one in eligible.items() if download and without_part(one.found_name) == download},
            {
                name
                for name, one in eligible.items()
                if len(reading.sheets) > 1 and self._at(one, reading, place)
            },
        ]
        candidates: set[str] = set()
        for clue in clues:
            candidates = (candidates & clue or candidates) if candidates else clue
        return candidates.pop() if len(candidates) == 1 else None

    @staticmethod
    def _at(series: Series, reading: Reading, place: int) -> bool:
        return series.id == series_id(series.file.id, reading, place)

    def _recorded(self, entry: PriceFile, reading: Reading, found: dict[int, str]) -> PriceFile:
        olds = {place: self.series[name] for place, name in found.items()}
        followed = next(iter(olds.values())).file.id
        namesakes = {series_id(followed, reading, place) for place in range(len(reading.found_names))}
        same_layout = all(one.id == series_id(followed, reading, place) for place, one in olds.items())
        if same_layout and sum(one.id in namesakes for one in self.series.values()) == len(olds):
            return replace(entry, follows=followed)
        return replace(entry, continues={series_id(None, reading, at): one.id for at, one in olds.items()})
