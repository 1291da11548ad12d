"""Text with any separator to a grid."""

import csv
import re
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from causaldash.core.errors import InputError, Remedy
from causaldash.prices.reading import limits
from causaldash.prices.reading.cells.dates import looks_like_date
from causaldash.prices.reading.cells.grid import Grid, Positions, each_column
from causaldash.prices.reading.cells.numbers import is_number

_SEPARATORS = "\t;|,"
_LINES_SAMPLED = 40
_LONGEST_LINE = 2**22
_FILLED_LINE = re.compile(rb"\S[^\r\n]{0,%d}" % _LONGEST_LINE)
_NOT_A_TABLE = re.compile(rb"(?i)\s{0,1000}(<(!doctype|html|\?xml|table|head|meta|div)\b|%PDF)")
_OTHER_FORMAT = "Save the prices as CSV (UTF-8), .xlsx, .xls or Parquet."


def read_text(text: bytes) -> Grid:
    """``text`` is UTF-8."""
    text = _without_trailing_space(text.rstrip(b"\x1a\x00"))
    if b"\x00" in text:
        remedies = [Remedy("Read it as UTF-16", {"encoding": "utf_16_le"})] if text[1:4:2] == b"\0\0" else []
        raise InputError(f"This is not text in a known encoding, or it is damaged. {_OTHER_FORMAT}", remedies)
    if not text or text.isspace():
        raise InputError("The file is empty. Download or save it again.")
    if _NOT_A_TABLE.match(text):
        raise InputError(f"This is a web page, XML or PDF, not a table. {_OTHER_FORMAT}")
    line_count = (_count(text, "\n") or _count(text, "\r")) + (text[-1] not in b"\r\n")
    limits.check_rows(line_count - limits.HEADING_ROWS)
    lines = _some_lines(text)
    separator = _find_separator(lines)
    if separator == " ":
        text = re.sub(rb"(?m)^ | (?=\r?$)", b"", re.sub(rb"[ \t]+", b" ", text))
    elif sum(f'{separator} "' in line for line in lines) > len(lines) / 2:
        text = re.sub(f'{re.escape(separator)} +"'.encode(), f'{separator}"'.encode(), text)
    width = Counter(len(_split(line.strip(" "), separator)) for line in lines).most_common(1)[0][0]
    limits.check_cells(line_count, width)
    columns, widths = _parse(text, separator, width)
    if len(widths) < line_count:
        _check_quotes(columns, separator)
    return Grid(columns, "line", separator, widths=widths)


def _without_trailing_space(text: bytes) -> bytes:
    if not text[-1000:].isspace():
        return text
    # The last line keeps its separators, which may be tabs.
    end = len(text.rstrip())
    return text[:end] + re.split(rb"[^\t]", text[end : end + limits.MAX_COLUMNS])[0] if end else b""


def _count(text: bytes, character: str) -> int:
    """Several times faster than ``bytes.count``."""
    codes, step = np.frombuffer(text, np.uint8), 2**18
    parts = (codes[at : at + step] for at in range(0, len(codes), step))
    return sum(int(np.count_nonzero(part == ord(character))) for part in parts)


def _some_lines(text: bytes) -> list[str]:
    """Filled lines from all over the text, so that neither a long preamble nor a footer decides."""
    lines = {}
    for position in np.linspace(0, len(text) - 1, _LINES_SAMPLED).astype(int):
        start = _line_start(text, position)
        if position - start > _LONGEST_LINE:
            raise InputError(f"A line is far too long. {_OTHER_FORMAT}")
        if found := _FILLED_LINE.search(text, start):
            start = _line_start(text, found.start())
            lines[start] = text[start : found.end()].decode(errors="ignore")
    return list(lines.values())


def _line_start(text: bytes, position: int) -> int:
    newline = text.rfind(b"\n", 0, position)
    return max(newline, text.rfind(b"\r", max(newline, 0), position)) + 1


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        raise InputError(
            f"A cell is far too long, or a quotation mark is not closed. {_OTHER_FORMAT}"
        ) from None


def _find_separator(lines: list[str]) -> str:
    """The separator that leaves the most text in whole numbers and dates."""

    def score(separator: str) -> int:
        # The start of a line tells as much as all of it.
        rows = [_split(line[:1000], separator) for line in lines]
        cells = [cell.strip() for row in rows if len(row) > 1 for cell in row[:30]]
        numbers = is_number(pa.array(cells, pa.string()))
        return sum(
            len(cell) for cell, number in zip(cells, numbers, strict=True) if number or looks_like_date(cell)
        )

    if "," not in lines[0] and is_number(pa.array(lines[1:], pa.string())).all():
        return ";"  # One column, perhaps with decimal commas.
    scores = {separator: score(separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    return best if scores[best] else max(", ", key=score)


def _read_even_lines(
    text: bytes,
    separator: str,
    width: int,
    on_odd_line: Callable[[pyarrow.csv.InvalidRow], str] | None = None,
) -> list[pa.Array]:
    names = [str(column) for column in range(width)]
    # Each block has a cost for every column, so wide tables are read in fewer.
    block = _LONGEST_LINE * (4 if width > 200 else 1)
    table = pyarrow.csv.read_csv(
        pa.BufferReader(text),
        # Arrow numbers the odd lines only when it uses one thread.
        pyarrow.csv.ReadOptions(column_names=names, use_threads=on_odd_line is None, block_size=block),
        pyarrow.csv.ParseOptions(
            delimiter=separator,
            newlines_in_values=b'"' in text,
            ignore_empty_lines=False,
            invalid_row_handler=on_odd_line,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
    )
    return each_column(lambda column: _trimmed(column.combine_chunks()), table.columns, len(table))


def _trimmed(cells: pa.Array) -> pa.Array:
    # As signed bytes, spaces and everything beyond ASCII are at most 32.
    plain = np.frombuffer(cells.buffers()[2] or b"", np.int8).min(initial=127) > 32
    return cells if plain else pc.utf8_trim_whitespace(cells)


def _parse(text: bytes, separator: str, width: int) -> tuple[list[pa.Array], Positions]:
    """Arrow reads the lines of the usual width; titles, footers and ragged lines are then put back."""
    with suppress(pa.ArrowInvalid):
        columns = _read_even_lines(text, separator, width)
        return columns, np.broadcast_to(width, len(columns[0]))
    odd: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        odd[row.number - 1] = row.text
        return "skip"

    try:
        columns = _read_even_lines(text if text[-1] in b"\r\n" else text + b"\n", separator, width, set_aside)
    except pa.ArrowInvalid:
        raise InputError(
            f"A line is far too long, or a quotation mark is not closed. {_OTHER_FORMAT}"
        ) from None
    even = len(columns[0])
    is_odd = np.zeros(even + len(odd), bool)
    is_odd[list(odd)] = True
    rows = [_split(line, separator) for line in odd.values()]
    widths = np.full(len(is_odd), width)
    widths[is_odd] = [len(row) for row in rows]
    limits.check_cells(len(widths), widths.max())
    order = pa.array(np.where(is_odd, even + is_odd.cumsum(), (~is_odd).cumsum()) - 1)
    columns += [pa.repeat("", even)] * (widths.max() - width)

    def completed(at: int) -> pa.Array:
        cells = pa.array([row[at].strip() if at < len(row) else "" for row in rows], pa.string())
        return pa.concat_arrays([columns[at], cells]).take(order)

    return each_column(completed, range(len(columns)), even), widths


def _check_quotes(columns: list[pa.Array], separator: str) -> None:
    """A cell may span lines, but one with rows of figures in it has swallowed them."""
    swallowed = rf'[\r\n]"?\d[^\r\n]*{re.escape(separator)}[ "]*-?\d'
    for column in columns:
        row = pc.index(pc.match_substring_regex(column, swallowed), True).as_py()
        if row >= 0:
            raise InputError(
                f'A quotation mark (") on line {row + 1} is never closed. Close it or delete it.'
            )
