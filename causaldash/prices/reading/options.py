"""What a user can say about a file, and the errors that ask them to."""

from collections.abc import Iterable
from typing import Literal

from pydantic import Field

from causaldash.core.errors import InputError, Remedy
from causaldash.core.options import Options
from causaldash.core.phrases import listed

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal[".", ","]


class ReadOptions(Options):
    """How to read a file. Whatever is left out is worked out from the file."""

    sheet: str | None = Field(None, title="Sheet", description="The sheet of a workbook that has the prices.")
    encoding: (
        Literal[
            "utf_8", "utf_16_le", "cp1252", "cp1250", "cp1251", "cp1254", "gb18030", "cp950", "cp932", "cp949"
        ]
        | None
    ) = Field(
        None,
        title="Encoding",
        description="The character set of a text file, if names come out garbled.",
        json_schema_extra={
            "labels": {
                "utf_8": "UTF-8",
                "utf_16_le": "UTF-16",
                "cp1252": "Western",
                "cp1250": "Central European",
                "cp1251": "Cyrillic",
                "cp1254": "Turkish",
                "gb18030": "Simplified Chinese",
                "cp950": "Traditional Chinese",
                "cp932": "Japanese",
                "cp949": "Korean",
            }
        },
    )
    date_column: str | None = Field(None, title="Date column", description="The column that has the dates.")
    date_order: DateOrder | None = Field(
        None, title="Date order", description="What comes first in a date such as 01/02/03."
    )
    decimal: DecimalMark | None = Field(
        None, title="Decimal mark", description="The point in 1,234.5 or the comma in 1.234,5."
    )
    ticker_column: str | None = Field(
        None, title="Ticker column", description="The column that says which series each row belongs to."
    )
    columns: tuple[str, ...] | None = Field(
        None, title="Columns", description="The columns, or the tickers, to read as series."
    )
    names: dict[str, str] = Field(
        default_factory=dict, title="Names", description="New names for series, by the name found."
    )
    duplicates: Literal["first", "last"] | None = Field(
        None, title="Repeated dates", description="Which price to keep when a date has two different ones."
    )
    text_as_missing: bool = Field(
        False,
        title="Treat text as missing",
        description="Leave out prices that are not numbers, and rows whose date is not a date.",
    )


def not_found(kind: str, wanted: str, option: str, choices: Iterable[str]) -> InputError:
    """The error for an option that names something the file does not have."""
    choices = list(choices)
    remedies = [
        Remedy(f'Use "{choice}"', {option: (choice,) if option == "columns" else choice})
        for choice in choices[:6]
    ]
    return InputError(f"There is no {kind} {quoted([wanted])}. Choose from: {quoted(choices, 12)}.", remedies)


def quoted(texts: Iterable[str], most: int = 5) -> str:
    return listed([f'"{text[:60]}"' for text in texts], most)
