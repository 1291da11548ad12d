"""A file of any format as columns of text, and a sample of it that is small enough to think about."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from causaldash.core.cached import cached_property
from causaldash.core.phrases import listed
from causaldash.prices.reading import limits
from causaldash.prices.reading.cells.numbers import is_missing, is_number

Mask = NDArray[np.bool_]
Positions = NDArray[np.intp]

# The sample's head has about so many cells, in no fewer rows than titles and a first month or two take.
_SAMPLE_CELLS, _FEWEST_HEAD_ROWS = 10_000, 60
_SPREAD_ROWS = 40
_ROWS_WORTH_THREADS = 2_000

Item = TypeVar("Item")
Answer = TypeVar("Answer")


def each_column(work: Callable[[Item], Answer], columns: Iterable[Item], rows: int) -> list[Answer]:
    """Arrow releases the GIL, so long columns are worked on side by side."""
    if rows < _ROWS_WORTH_THREADS:
        return list(map(work, columns))
    with ThreadPoolExecutor(pa.cpu_count()) as pool:
        return list(pool.map(work, columns))


@dataclass(frozen=True)
class Sample:
    """The first ``head`` rows of a grid, then rows spread over the rest. Arrays are (rows, columns)."""

    rows: Positions
    head: int
    cells: NDArray[np.object_]
    number: Mask
    text: Mask  # neither a number nor a mark for a missing value


@dataclass(frozen=True)
class Grid:
    """Trimmed cells, "" where blank. ``place`` says where a row is in the file."""

    columns: list[pa.Array]
    unit: str = "line"
    separator: str | None = None
    # (rows, columns): cells that the format stores as numbers. They have a decimal point in any locale.
    stored: Mask | None = None
    # How many cells each line of a text file has.
    widths: Positions | None = None
    # Where each row is in the file, if rows were dropped or rearranged.
    lines: Positions | None = None

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def place(self, row: int) -> str:
        return f"{self.unit} {self.line(row) + 1}"

    def line(self, rows: Any) -> Any:
        """Where a row, or each of several, is in the file, from 0."""
        return rows if self.lines is None else self.lines[rows]

    def only(self, rows: Positions) -> "Grid":
        """A grid of these ascending rows."""
        return replace(
            self,
            columns=[self.take(column, rows) for column in range(len(self.columns))],
            stored=None if self.stored is None else self.stored[rows],
            widths=None if self.widths is None else self.widths[rows],
            lines=self.line(rows),
        )

    def cell(self, row: int, column: int) -> str:
        return self.columns[column][int(row)].as_py()

    def show(self, rows: Positions, column: int, dates: int | None = None) -> str:
        """The first few of these cells for a message, each with its place and any date."""
        shown = [
            f'"{self.cell(row, column)[:40]}" ({self.place(row)}'
            + (")" if dates is None else f", {self.cell(row, dates)})")
            for row in rows[:5]
        ]
        return listed(shown + [""] * (len(rows) - len(shown)))

    def take(self, column: int, rows: Positions) -> pa.Array:
        """The cells of a column in ascending ``rows``, without a copy if no row is skipped."""
        unbroken = len(rows) and rows[-1] - rows[0] + 1 == len(rows)
        return self.columns[column][rows[0] : rows[-1] + 1] if unbroken else self.columns[column].take(rows)

    @cached_property
    def sample(self) -> Sample:
        head = min(
            len(self),
            int(np.clip(_SAMPLE_CELLS // len(self.columns), _FEWEST_HEAD_ROWS, limits.HEADING_ROWS)),
        )
        rows = np.union1d(np.arange(head), np.linspace(0, len(self) - 1, _SPREAD_ROWS).astype(np.intp))
        taken = pa.array(rows)
        cells = pa.concat_arrays([column.take(taken) for column in self.columns])
        number = is_number(cells)
        flat: list[NDArray] = [cells.to_numpy(zero_copy_only=False), number, ~number & ~is_missing(cells)]
        return Sample(rows, head, *(array.reshape(-1, len(rows)).T for array in flat))

    def transposed(self, first_row: int) -> "Grid":
        """The rows from ``first_row`` on, as columns."""
        height, width = len(self) - first_row, len(self.columns)
        limits.check_cells(width, height)
        cells = pa.concat_arrays([column[first_row:] for column in self.columns])
        columns = [cells.take(np.arange(width) * height + row) for row in range(height)]
        stored = None if self.stored is None else self.stored[first_row:].T
        return Grid(columns, "column", self.separator, stored)
