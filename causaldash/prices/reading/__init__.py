"""Price files, as people download them, to tables of dates × series.

``files.read_file`` takes one file through these steps, and ``joining`` puts several together.

1. Bytes to a grid of text cells: archives, encodings, delimited, workbooks, frames, records.
2. The grid to plain tables: unfolding with date_parts, and sections.
3. Where the dates and the first prices are: outline, with dates, calendars and counts.
4. What each column is: heading_rows, headings, selection, tickers, with vocabulary.
5. Cells to series, led by assembly: dating, moments and zones; values and numbers; pivot.
"""

from causaldash.prices.reading.archives import unpack
from causaldash.prices.reading.files import Reading, read_file
from causaldash.prices.reading.joining import Joined, clean_csv, join_files, join_readings, read_prices
from causaldash.prices.reading.options import ReadOptions
from causaldash.prices.reading.parts import join_parts

__all__ = [
    "Joined",
    "ReadOptions",
    "Reading",
    "clean_csv",
    "join_files",
    "join_parts",
    "join_readings",
    "read_file",
    "read_prices",
    "unpack",
]
