"""Tables that spread their dates over rows and columns, such as years by months, to one row per date."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causaldash.core.errors import InputError
from causaldash.prices.reading import limits
from causaldash.prices.reading.cells.calendars import full_years
from causaldash.prices.reading.cells.date_parts import date_part, date_parts, spell_dates
from causaldash.prices.reading.cells.dates import looks_like_date
from causaldash.prices.reading.cells.grid import Grid, Mask, Positions
from causaldash.prices.reading.cells.numbers import is_blank, is_missing, is_number
from causaldash.prices.reading.cells.vocabulary import ticker_rank
from causaldash.prices.reading.layout.folds import Fold, find_fold, heading_rows
from causaldash.prices.reading.options import ReadOptions, quoted

_LONE_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_MOST_TITLES = 10_000
_TITLE_CELLS = 8


def unfolded(grid: Grid, options: ReadOptions, file_name: str, notes: list[str]) -> Grid:
    """The grid itself, unless its headings are parts of the dates that its rows begin."""
    grid = _with_years_across_joined(grid)
    found = find_fold(grid, options)
    if found is None:
        return grid
    unit = found.across.removesuffix(" of year")
    notes.append(f"Each column is one {unit} of a series, so the cells were put in date order.")
    others = [
        heading
        for at, heading in enumerate(grid.sample.cells[found.row])
        if heading and at > min(found.numbers) and at not in (*found.numbers, *found.down.values())
    ]
    if others:
        notes.append(f"Left out {quoted(others)}.")
    return _one_row_per_date(grid, found, file_name)


def _with_years_across_joined(grid: Grid) -> Grid:
    """Years in one row, above their months or quarters in the next, become dates in that next row."""
    cells = grid.sample.cells
    for row in heading_rows(grid):
        if grid.sample.text[row + 1].sum() <= 4:  # More than one year's quarters.
            continue
        years = date_parts(pa.array(cells[row], pa.string()), "year").ffill().dropna()
        below = {at: cell for at, cell in enumerate(cells[row + 1]) if at in years and not cell.isdigit()}
        for unit, mark in (("quarter", "-Q"), ("month", "-")) if years.nunique() > 1 else ():
            dates = {
                at: f"{years[at]:.0f}{mark}{n}" for at, cell in below.items() if (n := date_part(cell, unit))
            }
            if len(set(dates.values())) > max(4, len(years) / 2):
                # The other columns under a year are its totals.
                kept = {at: cell for at, cell in enumerate(cells[row + 1]) if at not in years} | dates
                columns = [_headed(heading, grid.columns[at][row + 2 :]) for at, heading in kept.items()]
                stored = None if grid.stored is None else grid.stored[row + 1 :, list(kept)]
                return Grid(columns, grid.unit, grid.separator, stored)
    return grid


def _headed(heading: str, cells: pa.Array) -> pa.Array:
    return pa.concat_arrays([pa.array([heading]), cells])


def _one_row_per_date(grid: Grid, found: Fold, file_name: str) -> Grid:
    columns = list(found.numbers)
    limits.check_rows(len(grid) * len(columns))
    parts = pd.DataFrame({unit: date_parts(grid.columns[at], unit) for unit, at in found.down.items()})
    # Of two parts, the larger is often written only where it changes.
    larger = list(found.down)[:-1]
    parts[larger] = parts[larger].ffill()
    is_data = parts.notna().all(axis="columns").to_numpy() & (np.arange(len(grid)) > found.row)
    _check_no_row_lost(grid, found, is_data, parts.iloc[:, -1])
    rows = np.flatnonzero(is_data)
    titles = {int(row): _filled_cells(grid, row) for row in np.flatnonzero(~is_data)[:_MOST_TITLES]}
    if {found.across, *found.down} == {"month", "day"}:
        parts["year"] = _years_in_titles(titles, rows, len(grid), file_name)
    dates = _dates_of_cells(grid, found, parts.iloc[rows], rows)
    values = pa.concat_arrays([grid.columns[at].take(rows) for at in columns])
    # The 30th of February is blank, and so is the rest of this year.
    kept = np.flatnonzero(~is_missing(values))
    kept = kept[np.argsort(kept % len(rows), kind="stable")]
    source = rows[kept % len(rows)]
    table = {"Date": pa.array(dates[kept], pa.string()), "Value": values.take(kept)}
    for at in set(range(min(columns))) - set(found.down.values()):
        if grid.sample.text[found.row + 1 :, at].any() or ticker_rank(grid.cell(found.row, at)):
            cells = grid.columns[at]  # A name may be written only in its first row.
            filled = pc.fill_null_forward(pc.if_else(is_blank(cells), None, cells))
            table[grid.cell(found.row, at) or "Name"] = filled.fill_null("").take(source)
    if names := _names_in_titles(titles, len(table) == 2 and bool(parts.iloc[rows].duplicated().any())):
        latest = pd.Series(names).reindex(range(len(grid))).ffill().fillna("")
        table.setdefault("Series", pa.array(latest.to_numpy()[source], pa.string()))
    stored = np.zeros((len(kept) + 1, len(table)), bool)
    if grid.stored is not None:
        stored[1:, 1] = grid.stored[source, np.array(columns)[kept // len(rows)]]
    headed = [_headed(heading, column) for heading, column in table.items()]
    return Grid(headed, grid.unit, grid.separator, stored, lines=grid.line(np.r_[found.row, source]))


def _filled_cells(grid: Grid, row: int) -> list[str]:
    return [cell for at in range(min(len(grid.columns), _TITLE_CELLS)) if (cell := grid.cell(row, at))]


def _check_no_row_lost(grid: Grid, found: Fold, is_data: Mask, numbers: pd.Series) -> None:
    """A row of prices is no total if it fills a gap in the count, or if its label begins with a figure."""
    unit, at = list(found.down.items())[-1]
    adjoining = ~is_data & (np.roll(is_data, 1) | np.roll(is_data, -1))
    suspects = found.row + 1 + np.flatnonzero(adjoining[found.row + 1 :])
    in_gap = (numbers.shift(-1) - numbers.shift(1)).abs() == 2
    for row in suspects[is_number(grid.columns[min(found.numbers)].take(suspects))]:
        label = grid.cell(row, at)
        # "1991-2020" and "5-year average" are totals.
        mistyped = in_gap[row] or re.fullmatch(r"\d(?!.*(?:\d{4}|[^\W\d]{3})).*", label)
        if mistyped and label != grid.cell(found.row, at):
            raise InputError(f"{grid.show(np.array([row]), at)} is no {unit}. Correct it.")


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


def _names_in_titles(titles: dict[int, list[str]], several: bool) -> dict[int, str]:
    """By row, the names in titles such as "Series Id:, CUUR0000SA0". Among ``several`` series, any title."""
    ranks = {row: ticker_rank(texts[0]) for row, texts in titles.items() if len(texts) == 2}
    best = max(ranks.values(), default=0)
    labelled = {row: titles[row][1] for row, rank in ranks.items() if rank and rank == best}
    return labelled or {row: texts[0] for row, texts in titles.items() if several and len(texts) == 1}


def _dates_of_cells(grid: Grid, found: Fold, down: pd.DataFrame, rows: Positions) -> np.ndarray:
    """The date of each cell, column after column, spelled for the rest of the reader."""
    numbers = list(found.numbers.values())
    parts = pd.concat([down.astype(int).assign(**{found.across: number}) for number in numbers])
    if "Monday" in parts:
        return (parts["Monday"] + parts["weekday"]).to_numpy().astype("M8[D]").astype(str)
    if "time" in parts:
        return _days_of_cells(grid, found, rows) + _spell_times(parts["time"])
    if "month of year" in parts:
        parts["year"], parts["month"] = parts["month of year"] // 12, parts["month of year"] % 12 + 1
    if "day of year" in parts:
        parts["month"], parts["day"] = divmod(parts["day of year"], 100)
    if "short year" in parts:
        parts["year"] = full_years(parts["short year"].to_numpy())
    if "half" in parts:
        parts["month"] = 6 * parts["half"] - 5
    months = parts["month"].unique().tolist() if "month" in parts else []
    if "crop year" in parts:
        parts["year"] = parts["crop year"] + (parts["month"] < months[0])
    elif found.across in ("month", "year") and months != sorted(months) and _run_on(months):
        raise InputError(
            "The months do not start in January, so it is not clear which year each belongs to. "
            "Write the years like 2012-13, or save the table with one row for each month."
        )
    return spell_dates(parts).to_numpy(object)


def _run_on(months: list[int]) -> bool:
    """Whether they follow one another by a month or a quarter, as against by the alphabet."""
    return set(np.diff(months) % 12) in ({1}, {3})


def _days_of_cells(grid: Grid, found: Fold, rows: Positions) -> np.ndarray:
    """As they are written, whether down or across."""
    if found.across == "date":
        days = np.repeat(grid.sample.cells[found.row, list(found.numbers)], len(rows))
    else:
        days = np.tile(grid.columns[found.down["date"]].take(rows).to_numpy(False), len(found.numbers))
    return pd.Series(days).str.removesuffix(" 00:00:00").to_numpy(object)


def _spell_times(minutes: pd.Series) -> np.ndarray:
    """Times that run to 24:00 are the ends of intervals, and an interval stands for its start."""
    starts = minutes - minutes.min() if minutes.max() == 24 * 60 else minutes
    return np.array([f" {minute // 60}:{minute % 60:02}" for minute in starts], object)
