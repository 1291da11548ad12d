"""The paper's four Par thresholds."""

from typing import Literal

from pydantic import Field

from causaldash.core.options import Options


class Thresholds(Options):
    noise_max_alpha: int | None = Field(
        None,
        ge=0,
        title="Noise tolerance",
        description="Steps that switch at most this many links stay inside a cluster.",
        json_schema_extra={"symbol": "Par noise max α"},
    )
    regime_min_freq: int = Field(
        1,
        ge=1,
        title="Regime repeats",
        description="How often links must swap, at an equal total, to form a regime.",
        json_schema_extra={"symbol": "Par regime min freq"},
    )
    path_min_freq: int = Field(
        2,
        ge=1,
        title="Pathway repeats",
        description="How often each step of a rising or falling pathway must occur.",
        json_schema_extra={"symbol": "Par path min freq"},
    )
    path_min_len: int = Field(
        4,
        ge=2,
        le=100,
        title="Pathway length",
        description="The fewest patterns that count as a pathway.",
        json_schema_extra={"symbol": "Par path min len"},
    )
    path_ends: Literal["kept", "all"] = Field(
        "kept",
        title="Pathway ends",
        description="Which steps decide where a pathway starts and stops.",
        json_schema_extra={"labels": {"kept": "Repeated steps only", "all": "Every step, as in the paper"}},
    )

    def noise_tolerance(self, pair_count: int) -> int:
        """2 unless set; 1 for two series, where 2 would keep every edge."""
        if self.noise_max_alpha is not None:
            return self.noise_max_alpha
        return 1 if pair_count <= 2 else 2
