"""The table in a JSON document, however the service wraps it."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.prices.reading import limits
from causaldash.prices.reading.cells.dates import is_mostly_digits, looks_like_date
from causaldash.prices.reading.cells.grid import Grid
from causaldash.prices.reading.formats.frames import frame_grid

JSON = re.compile(rb'\s{0,1000}(\[?\s*\{\s*"|\[\s*\[)')
_ONE_A_LINE = re.compile(rb"\}\s*\n\s*\{")
_CUBE = re.compile(rb'"dimension"\s*:\s*\{|"dataSets"\s*:')
_DEEPEST = 8


class _Run(NamedTuple):
    """Like items in a list, or under dates: a table's rows, or one of its columns."""

    path: tuple[str, ...]  # the keys that lead to it
    items: pd.Series
    siblings: list[Any]  # all that its parent holds

    @property
    def first(self) -> Any:
        return self.items.iloc[0]

    @property
    def is_column(self) -> bool:
        return not isinstance(self.first, dict | list)

    @property
    def is_keyed(self) -> bool:
        return not isinstance(self.items.index, pd.RangeIndex)


def read_json(text: bytes) -> Grid:
    limits.check_cells(text.count(b","), 1, limits.MAX_STORED_CELLS)
    if _CUBE.search(text):
        raise InputError(
            "This is JSON-stat or SDMX, which keeps dates apart from values. Download it as CSV."
        )
    try:
        lines = filter(bytes.strip, text.splitlines()) if _ONE_A_LINE.search(text) else None
        runs = list(_runs(list(map(json.loads, lines)) if lines else json.loads(text), ("",), []))
    except (ValueError, RecursionError) as error:
        raise InputError(f"The JSON is damaged or cut short ({error}). Download it again.") from None
    if not runs:
        raise InputError(f"This JSON holds no table: {text[:120].decode(errors='ignore')}")
    longest = max(runs, key=lambda run: (len(run.items), not run.is_column))
    limits.check_rows(len(longest.items))
    limits.check_cells(1, len(runs))
    return frame_grid("JSON", lambda: (_from_columns if longest.is_column else _from_rows)(runs, longest))


def _runs(node: Any, path: tuple[str, ...], siblings: list[Any]) -> Iterator[_Run]:
    if not isinstance(node, dict | list) or len(path) > _DEEPEST:
        return
    values = list(node.values()) if isinstance(node, dict) else node
    shapes = {type(value) if isinstance(value, dict | list) else None for value in values}
    keyed_by_row = isinstance(node, list) or all(is_mostly_digits(name) or name.isdigit() for name in node)
    if len(values) > 1 and len(shapes) == 1 and keyed_by_row and not _holds_table(values[0]):
        yield _Run(path, pd.Series(node, dtype=object), siblings)
        return
    for key, value in node.items() if isinstance(node, dict) else ((path[-1], value) for value in values):
        yield from _runs(value, (*path, key), values)


def _holds_table(item: Any) -> bool:
    inner = item.values() if isinstance(item, dict) else ()
    return any(isinstance(value, list) and (len(value) > 2 or _are_records(value)) for value in inner)


def _are_records(items: list[Any]) -> bool:
    return len(items) > 1 and all(isinstance(item, dict) and item for item in items)


def _names(runs: list[_Run]) -> list[str]:
    """What tells like runs apart: a date or other text beside each, or else a key that leads to it."""
    beside = zip(*([text for text in run.siblings if isinstance(text, str)] for run in runs), strict=False)
    keys = zip(*(run.path[::-1] for run in runs), strict=False)
    choices = [*sorted(beside, key=lambda texts: not looks_like_date(texts[0])), *keys]
    numbers = [str(number) for number in range(1, len(runs) + 1)]
    return next((list(names) for names in choices if len(set(names)) == len(runs)), numbers)


def _stacked(runs: list[_Run], tables: list[pd.DataFrame]) -> pd.DataFrame:
    """A long table of those of several instruments."""
    stacked = pd.concat(
        table.assign(instrument=name) for name, table in zip(_names(runs), tables, strict=True)
    )
    return stacked.reset_index(drop=not runs[0].is_keyed)


def _side_by_side(runs: list[_Run]) -> pd.DataFrame:
    limits.check_cells(max(len(run.items) for run in runs), len(runs), limits.MAX_STORED_CELLS)
    keys = [run.path[-1] for run in runs]
    for key in [key for key, uses in Counter(keys).items() if uses > 1]:
        names = iter(_names([run for run in runs if run.path[-1] == key]))
        keys = [next(names) if each == key else each for each in keys]
    return pd.concat([run.items for run in runs], axis="columns", keys=keys).infer_objects()


def _from_columns(runs: list[_Run], longest: _Run) -> pd.DataFrame:
    columns = [run for run in runs if run.is_column and run.is_keyed == longest.is_keyed]
    by_parent = defaultdict(list)
    for run in columns:
        by_parent[id(run.siblings)].append(run)
    # Instruments that each have their own list of dates.
    keys = [run.path[-1] for run in by_parent[id(longest.siblings)]]
    alike = [group for group in by_parent.values() if [run.path[-1] for run in group] == keys]
    dated = any(is_mostly_digits(str(run.first)) and "." not in str(run.first)[:10] for run in alike[0])
    if len(alike) > 1 and len(keys) > 1 and (dated or longest.is_keyed):
        return _stacked([group[0] for group in alike], list(map(_side_by_side, alike)))
    return _side_by_side([run for run in columns if run.is_keyed or len(run.items) == len(longest.items)])


def _from_rows(runs: list[_Run], longest: _Run) -> pd.DataFrame:
    alike = [run for run in runs if _shape(run.first) == _shape(longest.first)]
    if len(alike) > 1:
        return _stacked(alike, list(map(_rows, alike)))
    table = _rows(longest)
    labels = next((run for run in runs if run.path[-1] == "index" and len(run.items) == len(table)), None)
    return table if labels is None else table.set_axis(pd.Index(labels.items))


def _shape(item: Any) -> Any:
    return set(item) if isinstance(item, dict) else len(item) if isinstance(item, list) else None


def _rows(run: _Run) -> pd.DataFrame:
    rows = run.items.tolist()
    if isinstance(run.first, dict):
        limits.check_cells(len(rows), len(set().union(*rows)), limits.MAX_STORED_CELLS)
        nested = [key for key, value in run.first.items() if isinstance(value, dict)]
        table = (pd.json_normalize(rows) if nested else pd.DataFrame(rows)).set_axis(run.items.index)
        # The key of a lone group of fields, as in mid.o, mid.h, mid.l and mid.c, tells none of them apart.
        lone = len(nested) == 1 and len(run.first[nested[0]]) > 1
        return table.rename(columns=lambda name: name.removeprefix(f"{nested[0]}.")) if lone else table
    width = max(map(len, rows))
    limits.check_cells(len(rows), width, limits.MAX_STORED_CELLS)
    headings = (
        other
        for other in run.siblings
        if isinstance(other, list) and len(other) == width and all(isinstance(text, str) for text in other)
    )
    padded = [row + [None] * (width - len(row)) for row in rows]
    return pd.DataFrame(padded, run.items.index, next(headings, [""] * width))
