"""Work that may be too long for a request. A job leaves its value in the cache, under the task's key.

Declare a ``Task`` at the top level of the panel's module that needs it. Those here serve the whole page.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, Literal, TypeVar

from causaldash.dashboard.work import Work
from causaldash.evidence.chance import chance, chance_seconds, check_cost
from causaldash.evidence.firmness import nearby_networks, nearby_seconds
from causaldash.models.leads import leads_seconds
from causaldash.models.spillover.result import measure_spillover, spillover_seconds
from causaldash.pipeline.result import Result
from causaldash.runtime.cache import in_family, shared_cache
from causaldash.runtime.limits import UNASKED_SECONDS

Lane = Literal["result", "chance", "extra", "export"]
"""How the page shows a job, and how long it lets the controls rest first. Any number run in one lane."""
QUICK_SECONDS = 0.4
UNKNOWN_BUT_SHORT = 1.0
"""The estimate, in seconds, for work that should run unasked but outside the request."""

Value = TypeVar("Value")

DECLARED: dict[str, "Job"] = {}
"""Every job by its name, which is how a request from the browser finds it in another process."""


@dataclass(frozen=True)
class Job:
    """What a background process can be asked to run. Making one declares it."""

    name: str

    def __post_init__(self) -> None:
        if DECLARED.setdefault(self.name, self) is not self:
            raise ValueError(f"Two jobs are named {self.name!r}.")

    def run(self, work: Work) -> object:
        raise NotImplementedError


@dataclass(frozen=True)
class Task(Job, Generic[Value]):
    """A value that a panel gets with ``page.need(task)``. The name is shown while it runs."""

    inputs: Callable[[Work], object]
    """What the value depends on."""
    seconds: Callable[[Work], float]
    """An estimate, which decides whether it runs in the request, as a job, or only when asked."""
    compute: Callable[[Work], Value]
    """Must not return None, which reads as a miss in the cache."""
    lane: Lane = "extra"
    longest_unasked: float = UNASKED_SECONDS
    """Longer work waits for a click."""
    check_cost: Callable[[Work], None] | None = None
    """Refuses as ``compute`` would, so that such work is not offered. By default, past the limit of hours."""

    def key(self, work: Work) -> str:
        return in_family(work.dataset.key, self.name, self.inputs(work))

    def run(self, work: Work) -> Value:
        return shared_cache().remember(self.key(work), lambda: self.compute(work))


@dataclass(frozen=True)
class AnalysisJob(Job):
    """Fills the cache with the stages of an analysis, for ``page.analysed(job)``."""

    of: Callable[[Work], Work]
    """From what the page asks for to what is analysed."""
    lane: Lane = "extra"

    def run(self, work: Work) -> Result:
        analysed = self.of(work)
        _ = analysed.placement
        return analysed.result


RESULT = AnalysisJob("result", lambda work: work, "result")
LEADS = Task(
    "Looking for leads",
    lambda work: work.analysis.leads_key,
    lambda work: leads_seconds(work.analysis.prepared, work.state.settings.lead_options),
    lambda work: work.analysis.leads(),
    "chance",
    longest_unasked=math.inf,
)
CHANCE = Task(
    "Checking against chance",
    lambda work: (work.analysis.result_key, work.state.settings.chance, work.state.settings.smoothing),
    lambda work: max(UNKNOWN_BUT_SHORT, chance_seconds(work.result, work.state.settings.chance)),
    lambda work: chance(work.result),
    "chance",
    check_cost=lambda work: check_cost(work.result, work.state.settings.chance),
)
SPILLOVER = Task(
    "Measuring spillover",
    lambda work: (work.analysis.prepared_key, work.state.settings.spillover.changed({"groups": None})),
    lambda work: spillover_seconds(work.analysis.prepared, work.state.settings.spillover),
    lambda work: measure_spillover(work.analysis.prepared, work.state.settings.spillover).completed(),
)


def _nearby_seconds(work: Work) -> float:
    """All but a trifle goes to a job, so that the picture still follows the slider."""
    seconds = nearby_seconds(work.result)
    return seconds if seconds < QUICK_SECONDS / 10 else max(seconds, UNKNOWN_BUT_SHORT)


NEARBY = Task(
    "Trying nearby windows",
    lambda work: work.analysis.network_key,
    _nearby_seconds,
    lambda work: nearby_networks(work.result),
)
