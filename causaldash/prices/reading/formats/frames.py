"""Formats that a library reads as a DataFrame (Parquet, Stata, JSON) as grids, with the headings on top."""

import io
import re
import struct
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from causaldash.core.errors import InputError
from causaldash.prices.reading import limits
from causaldash.prices.reading.cells.grid import Grid

PARQUET = re.compile(b"PAR1")
# Since Stata 13 a tag; before, the version, the byte order and the kind of file.
STATA = re.compile(b"<stata_dta>|[\x68-\x73][\x01\x02]\x01")


def read_parquet(content: bytes) -> Grid:
    # Only pandas' own reading restores its index and its several rows of headings.
    return frame_grid("Parquet", lambda: _load_parquet(content).to_pandas())


def read_stata(content: bytes) -> Grid:
    def load() -> pd.DataFrame:
        table = pd.read_stata(io.BytesIO(content))
        limits.check_rows(len(table))
        # Stata keeps single precision, and shows 102.39 for what is 102.38999939 in double.
        singles = [name for name, dtype in table.dtypes.items() if dtype == np.float32]
        return table.astype(dict.fromkeys(singles, str)).astype(dict.fromkeys(singles, float))

    return frame_grid("Stata", load)


def frame_grid(format_name: str, load: Callable[[], pd.DataFrame]) -> Grid:
    try:
        table = load()
        if not isinstance(table.index, pd.RangeIndex):
            blank = [name or "" for name in table.index.names]
            table = table.rename_axis(blank).reset_index(allow_duplicates=True)
        columns = [_spell(label, column) for label, column in table.items()]
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, KeyError, IndexError, struct.error):
        raise InputError(
            f"The {format_name} file is damaged or has nested columns. Save it again as a flat table."
        ) from None
    stored = np.zeros((len(table) + table.columns.nlevels, len(columns)), bool)
    stored[table.columns.nlevels :] = [dtype.kind in "fiu" for dtype in table.dtypes]
    return Grid(columns, "row", stored=stored)


def _load_parquet(content: bytes) -> pa.Table:
    import pyarrow.parquet as pq

    pa.array(pd.PeriodIndex([], freq="D").array)  # pandas teaches Arrow its periods only on first use.
    facts = pq.read_metadata(pa.BufferReader(content))
    limits.check_rows(facts.num_rows)
    limits.check_cells(facts.num_rows, facts.num_columns, limits.MAX_STORED_CELLS)
    limits.check_bytes(sum(facts.row_group(group).total_byte_size for group in range(facts.num_row_groups)))
    # Repeated text is stored once, so measure it before it is written out in every row.
    table = pq.ParquetFile(pa.BufferReader(content), read_dictionary=range(facts.num_columns)).read()
    chunks = [
        chunk for column in table.columns if pa.types.is_dictionary(column.type) for chunk in column.chunks
    ]
    limits.check_bytes(
        sum(pc.sum(pc.binary_length(chunk.dictionary).take(chunk.indices)).as_py() or 0 for chunk in chunks)
    )
    return table


def _spell(label: object, column: pd.Series) -> pa.Array:
    headings = pa.array([str(part) for part in (label if isinstance(label, tuple) else (label,))])
    if isinstance(column.dtype, pd.PeriodDtype):
        # As text, a month is still known for a month.
        monthly = column.dtype in ("period[M]", "period[Q-DEC]")
        column = column.astype("str") if monthly else column.dt.start_time
    elif column.dtype == object:
        column = column.astype("str")
    values = pa.chunked_array([pa.array(column.astype(float) if column.dtype.kind == "f" else column)])
    cells = pc.utf8_trim_whitespace(values.cast(pa.string()).fill_null(""))
    return pa.concat_arrays([headings, *cells.chunks])
