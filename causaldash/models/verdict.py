"""What can be said of one link."""

from enum import StrEnum

LEVEL = 0.05
"""How often chance may pass for a finding."""


class Verdict(StrEnum):
    LEAD = "lead"
    LEAD_OR_CLOCK = "lead or clock"
    """It beats chance, but closing times that are not known could explain it."""
    LEAD_OR_NOISE = "lead or noise"
    """How a lead with a ``doubt`` is shown to people. Tables for programs keep the two columns."""
    CLOCK = "clock"
    """It shows only where the two returns overlap in time."""
    RELATED = "related"
    """It beats chance under a method or a null that cannot show who moves first."""
    NO_EVIDENCE = "no evidence"

    @property
    def beats_chance(self) -> bool:
        return self not in (Verdict.CLOCK, Verdict.NO_EVIDENCE)

    @property
    def is_finding(self) -> bool:
        """Whether it is shown in green."""
        return self in (Verdict.LEAD, Verdict.RELATED)
