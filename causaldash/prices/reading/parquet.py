"""A Parquet file as a grid, with its column names as the first rows."""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from causaldash.core.errors import InputError
from causaldash.prices.reading import limits
from causaldash.prices.reading.grid import Grid

PARQUET = b"PAR1"


def read_parquet(content: bytes) -> Grid:
    try:
        # Only pandas' own reading restores its index and its several rows of headings.
        table = _load(content).to_pandas()
        if not isinstance(table.index, pd.RangeIndex):
            blank = [name or "" for name in table.index.names]
            table = table.rename_axis(blank).reset_index(allow_duplicates=True)
        columns = [_spell(label, column) for label, column in table.items()]
    except (pa.ArrowException, OSError):
        raise InputError(
            "The Parquet file is damaged or has nested columns. Save it again as a flat table."
        ) from None
    stored = np.zeros((len(table) + table.columns.nlevels, len(columns)), bool)
    stored[table.columns.nlevels :] = [dtype.kind in "fiu" for dtype in table.dtypes]
    return Grid(columns, "row", stored=stored)


def _load(content: bytes) -> pa.Table:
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
    values = pa.chunked_array([pa.array(column.astype(float) if column.dtype.kind == "f" else column)])
    cells = pc.utf8_trim_whitespace(values.cast(pa.string()).fill_null(""))
    return pa.concat_arrays([headings, *cells.chunks])
