"""Bytes to UTF-8."""

import codecs

import numpy as np
from chardetng_py import EncodingDetector

from causaldash.core.errors import InputError, Remedy

# UTF-32 comes first, because its mark begins with that of UTF-16.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf_32",
    codecs.BOM_UTF32_BE: "utf_32",
    codecs.BOM_UTF16_LE: "utf_16",
    codecs.BOM_UTF16_BE: "utf_16",
}
# chardetng speaks as browsers do, for whom these names stand for Windows' larger sets.
_CODECS = {"shift_jis": "cp932", "gbk": "gb18030", "euc_kr": "cp949", "big5": "cp950", "utf-8": "utf_8"}
_EVIDENCE_BYTES = 2**16


def stated_encoding(content: bytes) -> str | None:
    """The encoding that a byte-order mark states."""
    return next((name for mark, name in _MARKS.items() if content.startswith(mark)), None)


def detect_encoding(content: bytes) -> str:
    """chardetng's guess, from the first stretch that is not ASCII: all of 50 MB would take it seconds."""
    if content.isascii():
        return "utf_8"
    end = int(np.argmax(np.frombuffer(content, np.int8) < 0)) + _EVIDENCE_BYTES
    detector = EncodingDetector()
    detector.feed(content[:end], last=end >= len(content))
    name = codecs.lookup(detector.guess(tld=None, allow_utf8=True).replace("windows-", "cp")).name
    return _CODECS.get(name, name)


def as_utf8(content: bytes, encoding: str) -> bytes:
    if encoding == "utf_8" and content.isascii():
        return content
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line:,} is not text in {encoding}: the file is damaged, or has another encoding.",
            [Remedy("Read it as Western", {"encoding": "cp1252"})] if encoding != "cp1252" else [],
        ) from None
    return (content if encoding == "utf_8" else text.encode()).removeprefix(codecs.BOM_UTF8)
