"""The options of the chance check."""

from typing import Literal

from pydantic import Field

from causaldash.core.options import Options

Null = Literal["no-lead", "joint-shuffle", "shuffle"]


class ChanceOptions(Options):
    draws: int = Field(
        199,
        ge=19,
        le=99_999,
        title="Reruns on chance data",
        description="More reruns give finer p-values and take longer.",
    )
    null: Null = Field(
        "no-lead",
        title="What chance means",
        description="What the made-up data lack, and so what beating them shows.",
        json_schema_extra={
            "labels": {
                "no-lead": "No series leads another",
                "joint-shuffle": "The order of days does not matter",
                "shuffle": "The series are unrelated",
            }
        },
    )
    seed: int = Field(0, ge=0, title="Seed", description="The same seed gives the same answer.")
