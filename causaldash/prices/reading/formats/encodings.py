"""Bytes to UTF-8."""

import codecs

import numpy as np

from causaldash.core.errors import InputError, Remedy

_FIGURES = b"0123456789.,;:/-\r\n"
_FIGURES_AS_SPACES = bytes.maketrans(_FIGURES, b" " * len(_FIGURES))


def detect_encoding(content: bytes) -> str:
    """chardet's guess. It is shown the words alone, since a table's figures would drown its few letters."""
    if content.isascii():  # Nothing to guess, and chardet is slow to import.
        return "ascii"
    import chardet

    # In a long table, the first name that tells may be far down.
    start = int(np.argmax(np.frombuffer(content, np.int8) < 0)) // 1024 * 1024
    words = content[start : start + 2 * chardet.DEFAULT_MAX_BYTES].translate(_FIGURES_AS_SPACES)
    era = chardet.EncodingEra.MODERN_WEB
    guess = chardet.detect(words, encoding_era=era, prefer_superset=True, compat_names=False)["encoding"]
    if guess is None:
        raise InputError("This is not text, or it is damaged. Save the prices as CSV, .xlsx or Parquet.")
    return guess.replace("-", "_")


def as_utf8(content: bytes, encoding: str) -> bytes:
    if encoding == "ascii":
        return content
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line:,} is not text in {encoding}: the file is damaged, or has another encoding.",
            [Remedy("Read it as Western", {"encoding": "cp1252"})] if encoding != "cp1252" else [],
        ) from None
    return (content if encoding.startswith("utf_8") else text.encode()).removeprefix(codecs.BOM_UTF8)
