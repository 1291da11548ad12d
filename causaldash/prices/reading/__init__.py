"""Price files, as people download them, to tables of dates × series.

``files.read_file`` takes one file through three stages, each a package:

1. ``formats``: bytes to a ``Grid`` of text cells, whatever the format.
2. ``layout``: the grid to tables. It unfolds years by months and the like, parts tables that stand below
   one another, finds each one's ``Outline`` (its dates and first row), and describes its columns.
3. ``series``: one table to prices. It reads the dates, picks the rows, columns and tickers, parses the
   numbers and pivots them.

``cells`` tells all three what a cell means. ``archives`` comes before them, and ``joining`` after, to put
several files together. The layout is guessed from ``Grid.sample``, and Arrow then parses whole columns.
A doubt is an ``InputError`` whose remedies are ``ReadOptions``.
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
