"""``causaldash read``."""

from typing import Annotated, Any

import typer

from causaldash.cli.flags import flags_of, given_values, with_flags
from causaldash.cli.terminal import emit, tell
from causaldash.pipeline.source_options import Source, SourceFile
from causaldash.pipeline.sources import load_source
from causaldash.prices.reading import ReadOptions, clean_csv

READING_FLAGS = flags_of("reading", ReadOptions)


@with_flags(READING_FLAGS)
def read(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="CSV, Excel, Parquet or zip files.")],
    **keywords: Any,
) -> None:
    """Print price files as they are understood, as one clean CSV. The options apply to every file."""
    reading = given_values(READING_FLAGS, keywords)["reading"]
    loaded = load_source(Source(files=tuple(SourceFile(path=path, reading=reading) for path in files)))
    tell(*loaded.notes)
    emit(clean_csv(loaded.prices).encode())
