"""Users' text made safe for XML and for terminals."""

import re

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


def printable(text: str) -> str:
    """With a mark in place of each character that XML forbids or a terminal obeys."""
    return _UNPRINTABLE.sub("\ufffd", text)
