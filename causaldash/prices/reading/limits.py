"""How much is read. Each limit is checked before the work that it bounds."""

from causaldash.core.errors import InputError

MAX_BYTES = 200 * 2**20
MAX_ROWS = 5_000_000
MAX_SERIES = 500
MAX_COLUMNS = 20_000
MAX_FILES = 1_000
# Rows × columns, blanks included: a small file can describe a vast and nearly empty table.
MAX_CELLS = 100_000_000
# Workbooks and Parquet files, at the eight bytes that a number takes once unpacked.
MAX_STORED_CELLS = MAX_BYTES // 8
# Lines that are allowed beyond MAX_ROWS until titles and footers have been told from prices.
HEADING_ROWS = 1_000


def check_bytes(size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(
            f"Unpacked, the data is larger than the limit of {MAX_BYTES // 2**20} MB. "
            "Keep fewer columns or a shorter period."
        )


def check_rows(rows: int) -> None:
    if rows > MAX_ROWS:
        raise InputError(
            f"There are more rows than the limit of {MAX_ROWS:,}. Keep a shorter period or fewer series."
        )


def check_series(series: int) -> None:
    if series > MAX_SERIES:
        raise InputError(f"There are {series:,} series, and the limit is {MAX_SERIES}. Keep fewer series.")


def check_cells(rows: int, columns: int, limit: int = MAX_CELLS) -> None:
    if columns > MAX_COLUMNS or rows * columns > limit:
        raise InputError(
            f"The table spans {rows:,} rows × {columns:,} columns, and the limit is {limit:,} cells in at "
            f"most {MAX_COLUMNS:,} columns. Delete stray cells, or keep fewer series or a shorter period."
        )
