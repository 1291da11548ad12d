"""Zip and gzip archives to the files in them."""

import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import PurePosixPath

from causaldash.core.errors import InputError
from causaldash.prices.reading import limits

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP = b"\x1f\x8b"
_MAX_DEPTH = 3
_TABLE_NAME = re.compile(r"[^.]+|.*\.(csv|tsv|tab|txt|dat|prn|xls[xm]?|parquet|pq|zip|gz)", re.IGNORECASE)
_COMPANION_NAME = re.compile(r"\.|~\$|read.?me|licen[cs]e|metadata", re.IGNORECASE)


def unpack(name: str, content: bytes) -> list[tuple[str, bytes]]:
    """The name and content of each table file in an archive. Any other file gives itself."""
    with naming(name):
        limits.check_bytes(len(content))
        files = list(_Unpacker().files(name, content, depth=0))
        if not files:
            raise InputError("The archive has no CSV, Excel or Parquet file. Add the price files to it.")
    return files


@contextmanager
def naming(name: str) -> Iterator[None]:
    """Start the message of any InputError with the file's name."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{name}: {error.message}", error.remedies) from None


@contextmanager
def reporting_damage() -> Iterator[None]:
    try:
        yield
    # zipfile raises RuntimeError for a password and for an unknown kind of compression.
    except (zipfile.BadZipFile, zlib.error, lzma.LZMAError, EOFError, OSError, RuntimeError, ValueError) as e:
        if isinstance(e, InputError):
            raise
        raise InputError(
            "The file is damaged, cut short or locked with a password. Download or save it again."
        ) from None


class _Unpacker:
    """Holds nested archives to one allowance of bytes and files."""

    def __init__(self) -> None:
        self.size = 0
        self.count = 0

    def files(self, name: str, content: bytes, depth: int) -> Iterator[tuple[str, bytes]]:
        with reporting_damage():
            members = self._members(name, content)
        if members is None:
            yield name, content
            return
        if depth == _MAX_DEPTH:
            raise InputError(f"Archives are nested more than {_MAX_DEPTH} deep. Unpack them first.")
        for member in members:
            yield from self.files(*member, depth + 1)

    def _members(self, name: str, content: bytes) -> list[tuple[str, bytes]] | None:
        if content.startswith(_GZIP):
            inner = gzip.GzipFile(fileobj=io.BytesIO(content)).read(limits.MAX_BYTES - self.size + 1)
            self._spend(len(inner), files=0)
            return [(re.sub(r"(?i)\.gz(ip)?$", "", name), inner)]
        if not content.startswith(ZIP):
            return None
        archive = zipfile.ZipFile(io.BytesIO(content))
        if {"[Content_Types].xml", "mimetype"} & set(archive.namelist()):
            return None  # Office documents are zip files too.
        tables = [entry for entry in archive.infolist() if _is_table(entry)]
        self._spend(sum(entry.file_size for entry in tables), len(tables))
        # Asking for the declared size keeps an entry that understates it from being inflated whole.
        return [(entry.filename, archive.open(entry).read(entry.file_size)) for entry in tables]

    def _spend(self, size: int, files: int) -> None:
        self.size += size
        self.count += files
        limits.check_bytes(self.size)
        if self.count > limits.MAX_FILES:
            raise InputError(
                f"The archive has more files than the limit of {limits.MAX_FILES:,}. Keep fewer."
            )


def _is_table(entry: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(entry.filename).name
    return not entry.is_dir() and bool(_TABLE_NAME.fullmatch(name)) and not _COMPANION_NAME.match(name)
