"""What a file's name says about the series in it."""

import re
from functools import lru_cache

from causaldash.prices.reading.former import former_series_name

EXTENSIONS = r"csv|tsv|tab|txt|dat|prn|xls[xm]?|parquet|pq|jsonl?|dta|zip|gz"
_YEAR = r"(?:19|20)\d\d"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_DAY = rf"(?:{_YEAR}[-_.]?\d\d[-_.]?\d\d|\d\d?[-_.]?(?:\d\d?|{_MONTH})[-_.]?{_YEAR})"
# What download pages add to the instrument: the dates asked for, and words of their own.
_ADDED = re.compile(
    rf"(?i)[-_ ]*(?:(?<!\d){_DAY}[-_ ]+(?:to[-_ ]+)?{_DAY}(?!\d)"
    r"|historical[-_ ]?(?:data|prices)|coinmarketcap)"
)
_QUOTE_PAGE = re.compile(r"Quote-Equity-(.+)-[A-Z]{2}")
# What differs among the parts of one download: a period, a part's or a copy's number.
_PART = re.compile(
    rf"(?i)[-_ ]*(?:(?<!\d)(?:{_DAY}|(?:{_MONTH}[-_ ]?)?{_YEAR}(?:[-_.]?(?:\d\d|[qh]\d|{_MONTH}))?)(?!\d)"
    r"|\(\d+\)|(?<![a-z])(?:part|page)[-_ ]?\d+)"
)
_BAR_SIZE = re.compile(r"[-_]\d+(?:[smhdw]|mo|min)$")


@lru_cache(maxsize=1024)
def series_name(file_name: str, former: bool = False) -> str:
    """A file's name without its folder, its extension and what download pages add."""
    stem = re.sub(rf"(?i)(\.({EXTENSIONS}))+$", "", re.split(r"[/\\]", file_name)[-1])
    if former:
        return former_series_name(stem)
    name = _ADDED.sub("", stem).strip("-_ ")
    return (quoted[1] if (quoted := _QUOTE_PAGE.fullmatch(name)) else name) or stem or "Series"


def without_part(name: str) -> str:
    """What the parts of one download have in common: "BTC-1d" for "BTC-1d-2024-12"."""
    return _PART.sub("", name).strip("-_ ")


def whole_name(name: str) -> str:
    """The name for a series whose first part is called ``name``."""
    return _BAR_SIZE.sub("", without_part(name)) or name
