"""An .xlsx file made safe for calamine, which sets memory aside for every cell up to the farthest."""

import io
import re
import zipfile
from dataclasses import dataclass

import numpy as np
from xlsxwriter.utility import xl_cell_to_rowcol, xl_col_to_name

from causaldash.core.errors import InputError
from causaldash.prices.reading import limits
from causaldash.prices.reading.archives import read_entry
from causaldash.prices.reading.cells.grid import Positions

_TAG = rb"<(?:[\w.-]+:)?%b(?=[\s>/])"
_ADDRESS = rb"""[^<>]*?(?<=[\s"'])r\s*=\s*["']"""
# A tag that closes itself (<c r="A1" s="1"/>) only carries formatting, and takes no memory.
_FILLED = re.compile(
    rb"(%b%b)([A-Za-z]*)(\d+)(?=[^<>]*(?<!/)>)" % (_TAG % b"(?:c|row)", _ADDRESS),
)
_NO_ADDRESS = {tag: re.compile(rb"%b(?!%b)" % (_TAG % tag, _ADDRESS)) for tag in (b"row", b"c")}
_SHARED_TEXT = re.compile(rb"""t\s*=\s*["']s["'][^<>]*>\s*<[\w:]+>\s*(\d{1,12})""")
# Up to this many cells cost nothing to speak of, and gaps up to this length may be part of a layout.
_FEW_CELLS = 200_000
_LONGEST_GAP = 5


@dataclass(frozen=True)
class _Used:
    """A sheet's filled rows and columns, from 0. A row or cell without an address follows the last one."""

    rows: set[int]
    columns: set[int]
    rows_following: int
    cells_following: int

    @property
    def size(self) -> tuple[int, int]:
        height = max(self.rows, default=-1) + 1 + self.rows_following
        return height, max(self.columns, default=-1) + 1 + self.cells_following


def repacked(archive: zipfile.ZipFile) -> tuple[bytes, Positions | None]:
    """The workbook within the limits, with stray cells moved up; and if any were, each row's old number."""
    if not any(name.endswith("workbook.xml") for name in archive.namelist()):
        raise InputError("This kind of document cannot be read. Save the prices as CSV or .xlsx.")
    limits.check_bytes(sum(entry.file_size for entry in archive.infolist()))
    parts = {entry.filename: read_entry(archive, entry) for entry in archive.infolist()}
    sheets = {name: _used(part) for name, part in parts.items() if b"sheetData" in part}
    _check_shared_text(parts, list(sheets))
    lines = None
    if any(_is_sparse(used) for used in sheets.values()) and not any(
        used.rows_following for used in sheets.values()
    ):
        # All sheets get the same new numbers, so that one list gives the old ones.
        lines = _without_gaps(set().union(*(used.rows for used in sheets.values())))
        parts |= {name: _moved_up(parts[name], used, lines) for name, used in sheets.items()}
        sheets = {name: _used(parts[name]) for name in sheets}
    for used in sheets.values():
        limits.check_cells(*used.size, limits.MAX_STORED_CELLS)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as checked:
        for name, part in parts.items():
            checked.writestr(name, part)
    return content.getvalue(), lines


def _used(sheet: bytes) -> _Used:
    letters, numbers = set(), set()
    for found in _FILLED.finditer(sheet):
        letters.add(found[2])
        numbers.add(found[3])
    loose = _NO_ADDRESS[b"c"]
    rows = re.split(_TAG % b"row", sheet) if loose.search(sheet) else []
    return _Used(
        {int(number[:15]) - 1 for number in numbers},
        {_column(name) for name in letters if name},
        len(_NO_ADDRESS[b"row"].findall(sheet)),
        max((len(loose.findall(row)) for row in rows), default=0),
    )


def _column(letters: bytes) -> int:
    return xl_cell_to_rowcol(f"{letters[:3].decode().upper()}1")[1] if len(letters) <= 3 else 26**4


def _is_sparse(used: _Used) -> bool:
    filled = len(used.rows) * (len(used.columns) + used.cells_following)
    return used.size[0] * used.size[1] > max(_FEW_CELLS, 2 * filled)


def _without_gaps(used: set[int]) -> Positions:
    """The used numbers, and the few unused ones before each."""
    return np.unique((np.array([0, *used])[:, None] - np.arange(_LONGEST_GAP + 1)).clip(0))


def _moved_up(sheet: bytes, used: _Used, lines: Positions) -> bytes:
    columns = _without_gaps(used.columns)

    def moved(found: re.Match[bytes]) -> bytes:
        letters = found[2]
        if letters and not used.cells_following:
            letters = xl_col_to_name(int(columns.searchsorted(_column(letters)))).encode()
        return b"%b%b%d" % (found[1], letters, lines.searchsorted(int(found[3][:15]) - 1) + 1)

    return _FILLED.sub(moved, sheet)


def _check_shared_text(parts: dict[str, bytes], sheets: list[str]) -> None:
    """Text is stored once, and written out in every cell that uses it."""
    shared = b"".join(part for name, part in parts.items() if name.lower().endswith("sharedstrings.xml"))
    lengths = dict(enumerate(map(len, re.split(_TAG % b"si", shared)[1:])))
    uses = (use for name in sheets for use in _SHARED_TEXT.finditer(parts[name]))
    limits.check_bytes(sum(lengths.get(int(use[1]), 0) for use in uses))
