"""Version 0.1's names for series, which the settings and links that it stored refer to.

Migrations set ``former_names`` on what it stored. That option also switches off the later rules that
give a series another name or take it away.
"""

import re
from contextlib import suppress


def former_encoding(content: bytes) -> str:
    """For text that is not Unicode: the first of these that fits, however garbled the names came out."""
    for encoding in ("gb2312", "cp1252"):
        with suppress(UnicodeDecodeError):
            content.decode(encoding)
            return encoding
    return "latin_1"


def former_series_name(stem: str) -> str:
    return re.sub(r"(?i)[-_ ]*historical[-_ ]?(data|prices)", "", stem).strip("-_ ") or stem or "Series"
