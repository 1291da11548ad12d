"""Cells to numbers, whatever their decimal mark, grouping, sign and currency."""

from collections.abc import Iterable
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from causaldash.prices.reading.options import DecimalMark

Values = NDArray[np.float64]

_MISSING = (
    r"(?i)^(|[-–—−.…_*?:=/]+|n[./]? ?[ad]\.?|nan|nat|nil|null|none|missing|<na>|\\n|k\.a\.|s/d|н/д"
    r"|#n/?[avd]\b.*)$"
)
_COMMON_MISSING = pa.array(["", "NA", "N/A", "#N/A", "null", "."])
_CODES = (
    "USD|EUR|GBP|GBp|GBX|JPY|CHF|CAD|AUD|NZD|CNY|RMB|HKD|SGD|INR|KRW|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK|TRY|RUB"
)
# The letters are £, ¥ and € under a wrong guess at the encoding. Japanese Windows writes ¥ as a backslash.
_CURRENCY = (
    rf"(?:[A-Z]{{0,2}}[\p{{Sc}}\\ŁĄĽЈҐЂฃฅ]|{_CODES}|zł|Kč|kr\.?|Rs\.?|Fr\.|円|元|원|руб\.?)(?:/[^\d\s.,()]+)?"
)
_DRESS = rf"""^=?"|"$|^'|\p{{Cf}}|^{_CURRENCY} ?| ?{_CURRENCY}$| ?%$|^%"""
# Each is (pattern, replacement), applied in turn.
_SIGNS = [
    (r"^[−–]", "-"),
    (r"^\((.*\d.*)\)$|^(.*\d)-$", r"-\1\2"),
    (rf"^([-+]) ?(?:{_CURRENCY}|%)? ?(.*?) ?(?:{_CURRENCY}|%)?$", r"\1\2"),
]
_SCALES = {"K": 3, "k": 3, "M": 6, "B": 9, "T": 12}
_GROUPING = {".": ",", ",": "."}


def _grammar(decimal: str) -> str:
    # Groups of two are Indian: 12,34,567.
    group = f"[{_GROUPING[decimal]} '’]"
    whole = rf"\d+|[1-9]\d{{0,2}}(?:{group}\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}}"
    if decimal == ",":
        whole = whole.rpartition("|")[0]
    return rf"^[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+|[{''.join(_SCALES)}])?$"


def matches(cells: pa.Array, pattern: str) -> NDArray[np.bool_]:
    return pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False)


def _tidy(cells: pa.Array) -> pa.Array:
    """Without currency, per cent sign and quotes, and with any kind of minus as a leading hyphen."""
    unusual = pc.match_substring_regex(cells, r"[^-\d.,]|-$")
    if not unusual.true_count:  # Compiling the patterns takes longer than a small file does.
        return cells
    rest = pc.replace_substring_regex(pc.utf8_normalize(cells.filter(unusual), "NFKC"), _DRESS, "")
    for pattern, replacement in _SIGNS if matches(rest, r"^[-+(−–].|.-$").any() else ():
        rest = pc.replace_substring_regex(rest, pattern, replacement)
    return pc.replace_with_mask(cells, unusual, rest)


def is_blank(cells: pa.Array) -> NDArray[np.bool_]:
    return pc.binary_length(cells).to_numpy() == 0


def is_missing(cells: pa.Array) -> NDArray[np.bool_]:
    return matches(cells, _MISSING)


def is_number(cells: pa.Array) -> NDArray[np.bool_]:
    """Whether each cell is a number under either decimal mark."""
    return matches(_tidy(cells), f"{_grammar('.')}|{_grammar(',')}")


def parse_numbers(cells: pa.Array, decimal: DecimalMark) -> tuple[Values, NDArray[np.bool_]]:
    """The values, NaN where there is none, and which cells are neither a number nor marked as missing."""
    if decimal == "." or not pc.any(pc.match_substring(cells, ".")).as_py():
        plain = cells if decimal == "." else pc.replace_substring(cells, ",", ".")
        with suppress(pa.ArrowInvalid):
            return _finite(_cast(plain, is_blank(cells)))
        with suppress(pa.ArrowInvalid):
            return _finite(_cast(plain, pc.is_in(cells, _COMMON_MISSING).to_numpy(False)))
    tidy = _tidy(cells)
    valid = matches(tidy, _grammar(decimal))
    for mark in (_GROUPING[decimal], " ", "'", "’"):
        tidy = pc.replace_substring(tidy, mark, "")
    for old, new in [(",", "."), *((letter, f"e{power}") for letter, power in _SCALES.items())]:
        tidy = pc.replace_substring(tidy, old, new)
    values, infinite = _finite(_cast(tidy, ~valid))
    return values, infinite | (~valid & ~is_missing(cells))


def rough_numbers(cells: NDArray[np.object_]) -> Values:
    """Cells of a sample as numbers in the same shape, under the decimal mark that they seem to need."""
    flat = pa.array(cells.ravel(), pa.string())
    return parse_numbers(flat, evident_mark(flat[:2_000]) or ".")[0].reshape(cells.shape)


def _cast(cells: pa.Array, skipped: NDArray[np.bool_]) -> Values:
    if skipped.any():
        cells = pc.if_else(skipped, None, cells)
    return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)


def _finite(values: Values) -> tuple[Values, NDArray[np.bool_]]:
    infinite = np.isinf(values)
    return np.where(infinite, np.nan, values) if infinite.any() else values, infinite


def evident_mark(cells: pa.Array) -> DecimalMark | None:
    """The decimal mark that more cells need: 1,5 and 1.234,5 need the comma, but 1,234 needs neither."""
    tidy = _tidy(cells)
    lead = int(matches(tidy, _grammar(".")).sum()) - int(matches(tidy, _grammar(",")).sum())
    return None if lead == 0 else "." if lead > 0 else ","


def mark_from_thousands(columns: Iterable[pa.Array]) -> DecimalMark | None:
    """A series that goes from 998 to 1.002 has crossed a thousand, so its point is no decimal mark."""
    for cells in map(_tidy, columns):
        if matches(cells, r"^[5-9]\d\d$").any():
            for decimal in (".", ","):
                grouping = _GROUPING[decimal]
                if matches(cells, rf"^1[{grouping}]\d{{3}}$").any():
                    return decimal
    return None


def first_ambiguous(cells: pa.Array) -> str | None:
    """A cell such as 1,234, which is a different number under each decimal mark."""
    found = np.flatnonzero(matches(_tidy(cells), r"^[-+]?[1-9]\d{0,2}[.,]\d{3}[A-Za-z]?$"))
    return cells[found[0]].as_py() if len(found) else None
