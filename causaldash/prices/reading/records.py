"""The table in a JSON document, however the service wraps it."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson
import pandas as pd

from causaldash.core.errors import InputError
from causaldash.prices.reading import limits
from causaldash.prices.reading.frames import frame_grid
from causaldash.prices.reading.grid import Grid
from causaldash.prices.reading.outline import is_mostly_digits

JSON = re.compile(rb'\s{0,1000}(\[?\s*\{\s*"|\[\s*\[)')
_DEEPEST = 8


class _Run(NamedTuple):
    """Like items in a list, or under dates: a table's rows, or one of its columns."""

    key: str
    items: pd.Series
    siblings: list[Any]

    @property
    def first(self) -> Any:
        return self.items.iloc[0]


def read_json(text: bytes) -> Grid:
    limits.check_cells(text.count(b","), 1, limits.MAX_STORED_CELLS)
    one_a_line = re.search(rb"\}\s*\n\s*\{", text)
    try:
        document = [orjson.loads(line) for line in text.splitlines() if line.strip()] if one_a_line else None
        runs = list(_runs(document or orjson.loads(text), "", [], 0))
    except orjson.JSONDecodeError as error:
        raise InputError(f"The JSON is damaged or cut short ({error}). Download it again.") from None
    if not runs:
        raise InputError(f"This JSON holds no table: {text[:120].decode(errors='ignore')}")
    return frame_grid("JSON", lambda: _table(runs))


def _runs(node: Any, key: str, siblings: list[Any], depth: int) -> Iterator[_Run]:
    if not isinstance(node, dict | list) or depth > _DEEPEST:
        return
    values = list(node.values()) if isinstance(node, dict) else node
    shapes = {type(value) if isinstance(value, dict | list) else None for value in values}
    keyed_by_row = isinstance(node, list) or all(is_mostly_digits(name) or name.isdigit() for name in node)
    if len(values) > 1 and len(shapes) == 1 and keyed_by_row and not _holds_table(values[0]):
        yield _Run(key, pd.Series(node, dtype=object), siblings)
        return
    for name, value in node.items() if isinstance(node, dict) else ((key, value) for value in values):
        # In a list of instruments, each with its own table, the first text names the instrument.
        own = (text for text in value.values() if isinstance(text, str)) if isinstance(value, dict) else ()
        label = next(iter(own), name) if isinstance(node, list) else name
        yield from _runs(value, label, values, depth + 1)


def _holds_table(item: Any) -> bool:
    inner = item.values() if isinstance(item, dict) else ()
    return any(isinstance(value, list) and len(value) > 2 for value in inner)


def _table(runs: list[_Run]) -> pd.DataFrame:
    longest = max(runs, key=lambda run: (len(run.items), isinstance(run.first, dict | list)))
    limits.check_rows(len(longest.items))
    if not isinstance(longest.first, dict | list):
        by_date = not isinstance(longest.items.index, pd.RangeIndex)
        columns = [
            run.items.rename(run.key)
            for run in runs
            if not isinstance(run.first, dict | list)
            and (not isinstance(run.items.index, pd.RangeIndex) if by_date else _as_long(run, longest))
        ]
        limits.check_cells(len(longest.items), len(columns), limits.MAX_STORED_CELLS)
        return pd.concat(columns, axis="columns").infer_objects()
    alike = [run for run in runs if _shape(run.first) == _shape(longest.first)]
    if len(alike) == 1:
        table = _rows(longest)
        labels = next((run for run in runs if run.key == "index" and _as_long(run, longest)), None)
        return table if labels is None else table.set_axis(pd.Index(labels.items))
    names = [next((text for text in run.siblings if isinstance(text, str)), run.key) for run in alike]
    names = names if len(set(names)) == len(names) else [run.key for run in alike]
    stacked = pd.concat([_rows(run).assign(instrument=name) for name, run in zip(names, alike, strict=True)])
    return stacked.reset_index(drop=isinstance(longest.items.index, pd.RangeIndex))


def _as_long(run: _Run, other: _Run) -> bool:
    return len(run.items) == len(other.items)


def _shape(item: Any) -> Any:
    return set(item) if isinstance(item, dict) else len(item) if isinstance(item, list) else None


def _rows(run: _Run) -> pd.DataFrame:
    rows = run.items.tolist()
    if isinstance(run.first, dict):
        limits.check_cells(len(rows), len(set().union(*rows)), limits.MAX_STORED_CELLS)
        nested = any(isinstance(value, dict) for value in run.first.values())
        return (pd.json_normalize(rows) if nested else pd.DataFrame(rows)).set_axis(run.items.index)
    width = max(map(len, rows))
    limits.check_cells(len(rows), width, limits.MAX_STORED_CELLS)
    headings = (
        other
        for other in run.siblings
        if isinstance(other, list) and len(other) == width and all(isinstance(text, str) for text in other)
    )
    return pd.DataFrame(rows, run.items.index, next(headings, [""] * width))
