"""What the user chooses for spillover."""

from collections import Counter
from typing import Annotated

from pydantic import Field, StringConstraints, field_validator

from causaldash.core.errors import InputError
from causaldash.core.options import Options

GroupName = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=40)]


class SpilloverOptions(Options):
    lag: int | None = Field(
        None, ge=1, le=30, title="Lag", description="Past values of every series that each forecast uses."
    )
    horizon: int = Field(
        10,
        ge=1,
        le=250,
        title="Horizon",
        description="Steps ahead that a surprise is followed. 1 is the same day alone.",
    )
    window: int | None = Field(
        None,
        ge=1,
        le=10**8,
        title="Spillover window",
        description="Values in each fit. Longer is surer; shorter reacts sooner.",
    )
    groups: dict[GroupName, tuple[str, ...]] | None = Field(
        None,
        max_length=30,
        title="Groups",
        description="A name, such as a sector, and its series: Banks=JPM,GS.",
    )

    @field_validator("groups")
    @classmethod
    def _one_group_each(cls, groups: dict[str, tuple[str, ...]] | None) -> dict[str, tuple[str, ...]] | None:
        counts = Counter(name for members in (groups or {}).values() for name in set(members))
        if twice := [name for name, count in counts.items() if count > 1]:
            raise InputError(f'"{twice[0]}" is in two groups. Keep it in one.')
        return groups or None
