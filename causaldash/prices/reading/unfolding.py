"""Tables that spread their dates over rows and columns, such as years by months, to one row per date."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading import limits, vocabulary
from causaldash.prices.reading.date_parts import date_part
from causaldash.prices.reading.dates import looks_like_date
from causaldash.prices.reading.grid import Grid, Positions
from causaldash.prices.reading.numbers import is_missing, is_number, rough_numbers
from causaldash.prices.reading.options import ReadOptions
from causaldash.prices.reading.vocabulary import is_one_of, ticker_rank

_HEADING_ROWS = 40
_MOST_COLUMNS = 400
_LONE_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LAST = {"quarter": 4, "month": 12, "day": 31}
# For each part that may run across: the fewest columns, and the sets of parts that the rows may add.
_GRIDS: dict[str, tuple[int, list[tuple[str, ...]]]] = {
    "hour": (23, [("date",)]),
    "day": (28, [("year", "month"), ("month of year",), ("month",)]),
    "month": (6, [("year", "day"), ("year",), ("crop year",), ("short year",), ("day",)]),
    "quarter": (4, [("year",), ("short year",)]),
    "half": (2, [("year",)]),
    "weekday": (5, [("week",)]),
    "year": (2, [("month", "day"), ("day of year",), ("month",), ("quarter",)]),
}


@dataclass(frozen=True)
class _Fold:
    """``across`` runs along the heading ``row``, with a number for each column; ``down`` gives columns."""

    row: int
    across: str
    numbers: dict[int, int]
    down: dict[str, int]
    guessed: bool = False


def unfolded(grid: Grid, options: ReadOptions, file_name: str, notes: list[str]) -> Grid:
    """The grid itself, unless its headings are parts of the dates that its rows begin."""
    grid = _with_years_across_joined(grid)
    found = None if options.across == "series" else next(_folds(grid), None)
    if found is None or not (options.across or _are_periods(grid, found)):
        return grid
    notes.append(f"Each column is one {found.across} of a series, so the cells were put in date order.")
    return _one_row_per_date(grid, found, file_name)


def _with_years_across_joined(grid: Grid) -> Grid:
    """Years in one row, above their months or quarters in the next, become dates in that next row."""
    cells = grid.sample.cells
    for row in range(min(grid.sample.head - 1, _HEADING_ROWS)):
        years = pd.Series([date_part(cell, "year") for cell in cells[row]], dtype=float).ffill().dropna()
        for unit, mark in (("quarter", "-Q"), ("month", "-")) if years.nunique() > 1 else ():
            below = {at: cell for at, cell in enumerate(cells[row + 1]) if at in years and not cell.isdigit()}
            dates = {
                at: f"{years[at]:.0f}{mark}{n}" for at, cell in below.items() if (n := date_part(cell, unit))
            }
            if len(set(dates.values())) > max(4, len(years) / 2):
                columns = grid.only(np.arange(row + 1, len(grid))).columns
                kept = [at for at in range(len(columns)) if at in dates or at not in years]
                headed = (
                    pa.concat_arrays([pa.array([dates.get(at, cells[row + 1, at])]), columns[at][1:]])
                    for at in kept
                )
                stored = None if grid.stored is None else grid.stored[row + 1 :, kept]
                return Grid(list(headed), grid.unit, grid.separator, stored)
        if any(map(looks_like_date, cells[row, :1])):
            break
    return grid


def _folds(grid: Grid) -> Iterator[_Fold]:
    sample = grid.sample
    for row in range(min(sample.head - 1, _HEADING_ROWS)):
        filled = {at: cell for at, cell in enumerate(sample.cells[row, :_MOST_COLUMNS]) if cell}
        for across, (fewest, completions) in _GRIDS.items():
            if len(filled) < fewest:
                continue
            numbers = {
                at: number for at, cell in filled.items() if (number := date_part(cell, across)) is not None
            }
            if len(numbers) >= fewest and _count_on(list(numbers.values())):
                found = (_columns_of(grid, row, list(numbers), units) for units in completions)
                yield from (_Fold(row, across, numbers, down) for down in found if down)
        # Twelve headings in an unknown language, and perhaps one for the whole year.
        months = list(range(1, 13))
        unknown = max(filled, default=0) in (12, 13) and sample.text[row, months].all()
        if unknown and (down := _columns_of(grid, row, months, ("year",))):
            yield _Fold(row, "month", dict(zip(months, months, strict=True)), down, guessed=True)
        if sample.number[row].sum() > 1 and any(map(looks_like_date, sample.cells[row, :2])):
            return  # Dated prices have begun.


def _count_on(numbers: list[int]) -> bool:
    """Whether they count up or down by one. A crop year starts again at January, once."""
    breaks = (np.abs(np.diff(numbers)) != 1).sum()
    return len(set(numbers)) == len(numbers) and bool(breaks <= (1 if len(numbers) > 5 else 0))


def _columns_of(grid: Grid, row: int, values: list[int], units: tuple[str, ...]) -> dict[str, int]:
    """Which other column gives each unit in the rows below. Empty unless all are found."""
    sample = grid.sample
    priced = row + 1 + np.flatnonzero(sample.number[row + 1 : sample.head, values].any(axis=1))[:60]
    beside = [at for at in range(min(len(grid.columns), _MOST_COLUMNS)) if at not in values]
    found: dict[str, int] = {}
    for unit in units:
        cells = {
            at: list(filter(None, sample.cells[priced, at])) for at in beside if at not in found.values()
        }
        column = next((at for at in cells if _gives(unit, sample.cells[row, at], cells[at])), None)
        if column is None:
            return {}
        found[unit] = column
    return found


def _gives(unit: str, heading: str, cells: list[str]) -> bool:
    """Most cells name the unit, and the heading is no such cell. The rest are totals."""
    # Most columns are prices, and a third of their cells is enough to show it.
    if all(date_part(cell, unit) is None for cell in cells[: len(cells) // 3 + 1]):
        return False
    numbers = [number for cell in cells if (number := date_part(cell, unit)) is not None]
    if len(numbers) <= 0.7 * len(cells) or date_part(heading, unit) is not None:
        return False
    if unit == "short year":
        return is_one_of(heading, vocabulary.YEAR)
    if unit not in vocabulary.CALENDAR or not all(map(str.isdigit, cells)):
        return True
    # Bare numbers need a heading, or to count from 1 to the unit's end.
    counting = numbers[:4] == [1, 2, 3, 4] and max(numbers) == _LAST[unit]
    return is_one_of(heading, vocabulary.CALENDAR[unit]) or (counting and (unit == "day" or not heading))


def _are_periods(grid: Grid, found: _Fold) -> bool:
    """Columns 1 to 12 may as well be maturities or deciles. Periods run on from one row into the next."""
    sample, columns = grid.sample, list(found.numbers)
    numbered = all(map(str.isdigit, sample.cells[found.row, columns]))
    if found.across == "year" or not (numbered or found.guessed):
        return True
    # Only a calendar has so many, counted from the start.
    if (found.across, len(columns)) in (("day", 31), ("hour", 24)):
        return True
    if (found.across, len(columns)) not in (("month", 12), ("quarter", 4)):
        return False
    values = pd.DataFrame(rough_numbers(sample.cells[found.row + 1 : sample.head, columns]))
    first, last = values.iloc[:, 0], values.iloc[:, -1]
    onward = min((first - last.shift(rows)).abs().median() for rows in (1, -1))
    downward, sideways = (values.diff(axis=axis).abs().median().median() for axis in (0, 1))
    if onward > 3 * sideways:
        return False
    if max(onward, sideways) < 0.6 * downward:
        return True
    if found.guessed:
        return False
    raise InputError(
        f"The columns 1 to {len(columns)} may be the {found.across}s of one series, or a series each. "
        "Say which.",
        [
            Remedy(f"They are {found.across}s", {"across": "periods"}),
            Remedy("They are series", {"across": "series"}),
        ],
    )


def _one_row_per_date(grid: Grid, found: _Fold, file_name: str) -> Grid:
    columns = list(found.numbers)
    limits.check_rows(len(grid) * len(columns))
    parts = pd.DataFrame({unit: _parts_down(grid, at, unit) for unit, at in found.down.items()})
    # Of two parts, the larger is often written only where it changes.
    larger = list(found.down)[:-1]
    parts[larger] = parts[larger].ffill()
    is_data = parts.notna().all(axis="columns").to_numpy() & (np.arange(len(grid)) > found.row)
    _check_no_row_lost(grid, found, is_data)
    rows = np.flatnonzero(is_data)
    titles = {int(row): _filled_cells(grid, row) for row in np.flatnonzero(~is_data)[:10_000]}
    if found.across != "year" and set(found.down) <= {"month", "day"}:
        parts["year"] = _years_in_titles(titles, rows, len(grid), file_name)
    dates = _spell_dates(grid, found, parts.iloc[rows], rows)
    values = pa.concat_arrays([grid.columns[at].take(rows) for at in columns])
    # The 30th of February is blank, and so is the rest of this year.
    kept = np.flatnonzero(~is_missing(values))
    kept = kept[np.argsort(kept % len(rows), kind="stable")]
    source = rows[kept % len(rows)]
    table = {"Date": pa.array(dates[kept], pa.string()), "Value": values.take(kept)}
    for at in set(range(min(columns))) - set(found.down.values()):
        if grid.sample.text[found.row + 1 :, at].any() or ticker_rank(grid.cell(found.row, at)):
            table[grid.cell(found.row, at) or "Name"] = grid.columns[at].take(source)
    if names := _names_in_titles(titles):
        latest = pd.Series(names).reindex(range(len(grid))).ffill().fillna("")
        table.setdefault("Series", pa.array(latest.to_numpy()[source], pa.string()))
    stored = np.zeros((len(kept) + 1, len(table)), bool)
    if grid.stored is not None:
        stored[1:, 1] = grid.stored[source, np.array(columns)[kept // len(rows)]]
    cells = [pa.concat_arrays([pa.array([heading]), column]) for heading, column in table.items()]
    return Grid(cells, grid.unit, grid.separator, stored, lines=grid.line(np.r_[found.row, source]))


def _parts_down(grid: Grid, column: int, unit: str) -> pd.Series:
    cells = grid.columns[column].dictionary_encode()
    numbers = np.array([date_part(cell, unit) for cell in cells.dictionary.to_pylist()], float)
    return pd.Series(numbers[cells.indices.to_numpy()])


def _filled_cells(grid: Grid, row: int) -> list[str]:
    return [cell for at in range(min(len(grid.columns), 8)) if (cell := grid.cell(row, at))]


def _check_no_row_lost(grid: Grid, found: _Fold, is_data: np.ndarray) -> None:
    """A row of prices between two others is no total or title, so its date is mistyped."""
    between = 1 + np.flatnonzero(is_data[:-2] & ~is_data[1:-1] & is_data[2:])
    for row in between[is_number(grid.columns[min(found.numbers)].take(between))]:
        unit, at = list(found.down.items())[-1]
        if re.search(r"\d", grid.cell(row, at)) and grid.cell(row, at) != grid.cell(found.row, at):
            raise InputError(f'"{grid.cell(row, at)[:40]}" ({grid.place(row)}) is no {unit}. Correct it.')


def _years_in_titles(titles: dict[int, list[str]], rows: Positions, length: int, file_name: str) -> pd.Series:
    """For each row, the year of the last title that names just one, or else that of the file's name."""
    years = {}
    for row, texts in {-1: [file_name], **titles}.items():
        named = set(_LONE_YEAR.findall(" ".join(texts)))
        is_note = any(map(looks_like_date, texts)) or sum(text[0].isdigit() for text in texts) > 2
        if len(named) == 1 and not is_note:
            years[row] = int(named.pop())
    latest = pd.Series(years, dtype=float).reindex(range(-1, length)).ffill()[1:]
    if latest.iloc[rows].isna().any():
        raise InputError(
            "The table has days and months, but no year. Write the year in a line above it, or in the "
            "file's name."
        )
    return latest


def _names_in_titles(titles: dict[int, list[str]]) -> dict[int, str]:
    """By row, the names in titles such as "Series Id:, CUUR0000SA0"."""
    ranks = {row: ticker_rank(texts[0]) for row, texts in titles.items() if len(texts) == 2}
    best = max(ranks.values(), default=0)
    return {row: titles[row][1] for row, rank in ranks.items() if rank and rank == best}


def _spell_dates(grid: Grid, found: _Fold, down: pd.DataFrame, rows: Positions) -> np.ndarray:
    """The date of each cell, column after column, spelled for the rest of the reader."""
    numbers = list(found.numbers.values())
    parts = pd.concat([down.astype(int).assign(**{found.across: number}) for number in numbers])
    if "week" in parts:
        days = (parts["week"] + parts["weekday"] - pd.Timestamp(0).toordinal()).to_numpy()
        return days.astype("M8[D]").astype(str)
    if "date" in parts:
        written = np.tile(grid.columns[found.down["date"]].take(rows).to_numpy(False), len(numbers))
        # Hour 1 of 24 starts at midnight.
        return written + " " + (parts["hour"] - min(numbers)).astype(str).to_numpy(object) + ":00"
    if "month of year" in parts:
        parts["year"], parts["month"] = divmod(parts["month of year"], 100)
    if "day of year" in parts:
        parts["month"], parts["day"] = divmod(parts["day of year"], 100)
    parts = parts.rename(columns={"short year": "year"})
    if "half" in parts:
        parts["month"] = 6 * parts["half"] - 5
    if "crop year" in parts:
        parts["year"] = parts["crop year"] + (parts["month"] < numbers[0])
    elif found.across == "month" and min(numbers) != numbers[0] and numbers[1] == numbers[0] % 12 + 1:
        raise InputError(
            "The months across do not start in January, so it is not clear which year each belongs to. "
            "Write the years like 2012-13, or save the table with one row for each month."
        )
    spelled = parts["year"].astype(str)
    for unit, mark in (("quarter", "-Q"), ("month", "-"), ("day", "-")):
        spelled = spelled + mark + parts[unit].astype(str) if unit in parts else spelled
    return spelled.to_numpy(object)
