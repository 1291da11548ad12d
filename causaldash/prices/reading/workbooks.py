"""The sheets of an Excel workbook as grids."""

import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from causaldash.core.errors import InputError
from causaldash.prices.reading import limits
from causaldash.prices.reading.archives import ZIP, reporting_damage
from causaldash.prices.reading.grid import Grid

WORKBOOK = (*ZIP, b"\xd0\xcf\x11\xe0")


class Workbook:
    def __init__(self, content: bytes) -> None:
        if content.startswith(ZIP):
            with reporting_damage():
                _check_size(zipfile.ZipFile(io.BytesIO(content)))
        with _reporting_failure():
            self._book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in self._book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
        sheets.sort(key=lambda sheet: sheet.visible != calamine.SheetVisibleEnum.Visible)
        self.sheets = tuple(sheet.name for sheet in sheets)

    def grid(self, name: str) -> Grid:
        with _reporting_failure():
            sheet = self._book.get_sheet_by_name(name, load_merged_cells=False)
            rows: list[list[Any]] = sheet.to_python(skip_empty_area=False, preserve_errors=True)
        filled = [at for at, row in enumerate(rows) if row.count("") < len(row)]
        if not filled:
            return Grid([])
        stored = np.zeros((len(rows), len(rows[0])), bool)
        stored[filled] = [[type(cell) in (int, float) for cell in rows[at]] for at in filled]
        # Blank rows all take the one blank cell at the end.
        order = np.full(len(rows), len(filled))
        order[filled] = np.arange(len(filled))
        columns = zip(*(rows[at] for at in filled), strict=True)
        return Grid(
            [pa.array([*map(_spell, cells), ""]).take(order) for cells in columns], "row", stored=stored
        )


def _spell(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, calamine.CellError) else str(cell).strip()


def _check_size(archive: zipfile.ZipFile) -> None:
    """Calamine sets memory aside for every cell up to the farthest, so look at the addresses first."""
    if not any(name.endswith("workbook.xml") for name in archive.namelist()):
        raise InputError("This kind of document cannot be read. Save the prices as CSV or .xlsx.")
    limits.check_bytes(sum(entry.file_size for entry in archive.infolist()))
    parts = {entry.filename: archive.open(entry).read(entry.file_size) for entry in archive.infolist()}
    # Text is stored once, and written out in every cell that uses it.
    shared = b"".join(part for name, part in parts.items() if name.lower().endswith("sharedstrings.xml"))
    lengths = dict(enumerate(map(len, re.split(rb"<(?:\w+:)?si\b", shared)[1:])))
    text = 0
    for part in (part for part in parts.values() if b"sheetData" in part):
        rows = columns = 0
        # Cells that are only formatted close themselves (<c r="A1" s="1"/>), and take no memory.
        for cell in re.finditer(rb' r="([A-Z]{1,5})(\d{1,12})"[^>/]*>', part):
            rows, columns = max(rows, int(cell[2])), max(columns, _column_number(cell[1]))
        limits.check_cells(rows, columns, limits.MAX_STORED_CELLS)
        text += sum(
            lengths.get(int(use[1]), 0) for use in re.finditer(rb't="s"[^>]*><[\w:]+>(\d{1,12})', part)
        )
        limits.check_bytes(text)


@cache
def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(reversed(letters)))


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except calamine.CalamineError:
        raise InputError(
            "The workbook is damaged or locked with a password. Open it in Excel and save it again."
        ) from None
