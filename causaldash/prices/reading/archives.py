"""Zip and gzip archives to the files in them."""

import bz2
import copy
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
from causaldash.prices.reading.file_names import EXTENSIONS

ZIP = (b"PK\x03\x04", b"PK\x05\x06")
_GZIP = b"\x1f\x8b"
_MAX_DEPTH = 3
_TABLE_NAME = re.compile(rf"[^.]+|.*\.({EXTENSIONS})", re.IGNORECASE)
_COMPANION_NAME = re.compile(r"\.|~\$|read.?me|licen[cs]e|metadata|datapackage|manifest", re.IGNORECASE)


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
        # Beside other tables, JSON describes them.
        tables = [entry for entry in tables if not entry.filename.lower().endswith(".json")] or tables
        return [(entry.filename, read_entry(archive, entry)) for entry in tables]

    def _spend(self, size: int, files: int) -> None:
        self.size += size
        self.count += files
        limits.check_bytes(self.size)
        if self.count > limits.MAX_FILES:
            raise InputError(
                f"The archive has more files than the limit of {limits.MAX_FILES:,}. Keep fewer."
            )


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """An entry's content, inflated little further than its declared size, which may be a lie."""
    if entry.compress_type != zipfile.ZIP_BZIP2:
        # zipfile inflates all the LZMA that it reads at a time, so it is given little.
        step = 4096 if entry.compress_type == zipfile.ZIP_LZMA else entry.file_size + 1
        with archive.open(entry) as file:
            return b"".join(iter(lambda: file.read(step), b""))
    # Even a little bzip2 can be gigabytes, so take the packed bytes and inflate them here.
    packed = copy.copy(entry)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, entry.compress_size
    del packed.CRC
    content = bz2.BZ2File(archive.open(packed)).read(entry.file_size + 1)
    if zlib.crc32(content) != entry.CRC or len(content) != entry.file_size:
        raise zipfile.BadZipFile
    return content


def _is_table(entry: zipfile.ZipInfo) -> bool:
    name = PurePosixPath(entry.filename).name
    return not entry.is_dir() and bool(_TABLE_NAME.fullmatch(name)) and not _COMPANION_NAME.match(name)
