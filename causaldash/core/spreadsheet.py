"""Keeping users' text from running as a formula when a CSV file is opened in a spreadsheet."""

import re

_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")


def as_text(cell: str) -> str:
    """The cell, behind an apostrophe if a spreadsheet would take it for a formula. Not for numbers."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguarded(cell: str) -> str:
    """The reverse of ``as_text``."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell
