"""The sheets of an Excel workbook as grids."""

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from causaldash.core.errors import InputError
from causaldash.prices.reading.archives import ZIP, reporting_damage
from causaldash.prices.reading.cells.grid import Grid, Positions

WORKBOOK = (*ZIP, b"\xd0\xcf\x11\xe0")


class Workbook:
    def __init__(self, content: bytes) -> None:
        self._lines: Positions | None = None
        if content.startswith(ZIP):
            from causaldash.prices.reading.formats.sheet_xml import repacked  # It imports all of xlsxwriter.

            with reporting_damage():
                content, self._lines = repacked(zipfile.ZipFile(io.BytesIO(content)))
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
        spelled = [pa.array([*map(_spell, cells), ""]).take(order) for cells in columns]
        return Grid(spelled, "row", stored=stored, lines=self._lines)


def _spell(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    return cell.value if isinstance(cell, calamine.CellError) else str(cell).strip()


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except calamine.CalamineError:
        raise InputError(
            "The workbook is damaged or locked with a password. Open it in Excel and save it again."
        ) from None
