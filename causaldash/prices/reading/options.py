"""What a user can say about a file, and the errors that ask them to."""

import zoneinfo
from collections.abc import Iterable
from functools import cache
from typing import Literal

from pydantic import Field, field_validator

from causaldash.core.errors import InputError, Remedy
from causaldash.core.options import Options
from causaldash.core.phrases import listed

DateOrder = Literal["day-first", "month-first", "year-first"]
DecimalMark = Literal[".", ","]
Calendar = Literal["gregorian", "buddhist", "minguo", "persian", "hijri"]
Encoding = Literal[
    "utf_8", "utf_16_le", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256", "cp1257",
    "cp874", "gb18030", "cp950", "cp932", "cp949",
]  # fmt: skip

CALENDARS = {
    "gregorian": "Gregorian",
    "buddhist": "Thai Buddhist",
    "minguo": "Taiwanese Minguo",
    "persian": "Persian",
    "hijri": "Hijri",
}
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16_le": "UTF-16",
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp1257": "Baltic",
    "cp874": "Thai",
    "gb18030": "Simplified Chinese",
    "cp950": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}


class ReadOptions(Options):
    """How to read a file. Whatever is left out is worked out from the file."""

    sheet: str | None = Field(None, title="Sheet", description="The sheet of a workbook that has the prices.")
    table: int | None = Field(
        None, ge=1, title="Table", description="Which of several tables below one another, from 1."
    )
    encoding: Encoding | None = Field(
        None, title="Encoding", description="The character set of a text file, if names come out garbled."
    )
    across: Literal["periods", "series"] | None = Field(
        None, title="Columns are", description="Whether headings such as 1 to 12 are months or name series."
    )
    date_column: str | None = Field(None, title="Date column", description="The column that has the dates.")
    date_order: DateOrder | None = Field(
        None, title="Date order", description="What comes first in a date such as 01/02/03."
    )
    calendar: Calendar | None = Field(None, title="Calendar", description="The calendar of the dates.")
    time_zone: str | None = Field(
        None, title="Time zone", description="The zone of times that name none, such as Europe/Berlin."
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
    former_names: bool = Field(
        False,
        title="Names of version 0.1",
        description="Name the series as that version did, for its settings and links.",
    )

    @field_validator("time_zone")
    @classmethod
    def _known_zone(cls, name: str | None) -> str | None:
        if name is not None and name not in zone_names():
            raise InputError(f'There is no time zone "{name[:60]}". Name one like Europe/Berlin.')
        return name


@cache
def zone_names() -> set[str]:
    return zoneinfo.available_timezones()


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
