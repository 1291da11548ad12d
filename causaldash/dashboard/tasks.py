"""Work that may be too long for a request. A job leaves its value in the cache, under the task's key.

Declare a ``Task`` at the top level of the panel's module that needs it. Those here serve the whole page.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Generic, Literal, TypeVar

from causaldash.dashboard.work import Work
from causaldash.evidence.chance import ChanceCheck, chance, chance_seconds, check_cost, judged, run_reruns
from causaldash.evidence.firmness import nearby_networks, nearby_seconds
from causaldash.models.leads import leads_seconds
from causaldash.models.spillover.result import measure_spillover, spillover_seconds
from causaldash.pipeline.result import Result
from causaldash.runtime.cache import in_family, shared_cache
from causaldash.runtime.limits import UNASKED_SECONDS

Lane = Literal["result", "chance", "refinement", "extra", "export"]
"""How the page shows a job, and how long it lets the controls rest first. Any number run in one lane."""
QUICK_SECONDS = 0.4
UNKNOWN_BUT_SHORT = 1.0
"""The estimate, in seconds, for work that should run unasked but outside the request."""
_TRIFLE_SECONDS = 0.005
_MOST_BYTES_OF_NETWORKS = 2**28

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
    builds_on: "Task[Any] | None" = None
    """A slow part with fewer inputs. As a job of its own, it survives a change to the others."""
    worth_it: Callable[[Work], bool] = lambda _: True
    """Whether to run this task first, where another builds on it."""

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


def _check_is_long_and_its_networks_fit(work: Work) -> bool:
    network, options = work.result.network, work.state.settings.chance
    # At worst each window has a pattern, an edge and their numbers to itself.
    size = options.draws * len(network.sequence) * (network.patterns.shape[1] + 64)
    return chance_seconds(work.result, options) >= UNASKED_SECONDS and size < _MOST_BYTES_OF_NETWORKS


def _check_seconds(work: Work) -> float:
    if _RERUNS.worth_it(work) and _RERUNS.key(work) in shared_cache():
        return UNKNOWN_BUT_SHORT
    return max(UNKNOWN_BUT_SHORT, _RERUNS.seconds(work))


def _check(work: Work) -> ChanceCheck:
    if _RERUNS.worth_it(work):
        return judged(work.result, work.state.settings.chance, *_RERUNS.run(work))
    return chance(work.result)


_RERUNS = Task(
    "Rerunning on chance data",
    lambda work: (work.analysis.network_key, work.state.settings.chance),
    lambda work: chance_seconds(work.result, work.state.settings.chance),
    lambda work: run_reruns(work.result, work.state.settings.chance, keep_networks=True),
    "chance",
    check_cost=lambda work: check_cost(work.result, work.state.settings.chance),
    worth_it=_check_is_long_and_its_networks_fit,
)
CHANCE = Task(
    "Checking against chance",
    lambda work: (work.analysis.result_key, work.state.settings.chance, work.state.settings.smoothing),
    _check_seconds,
    _check,
    "chance",
    check_cost=_RERUNS.check_cost,
    builds_on=_RERUNS,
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
    return seconds if seconds < _TRIFLE_SECONDS else max(seconds, UNKNOWN_BUT_SHORT)


NEARBY = Task(
    "Trying nearby windows",
    lambda work: work.analysis.network_key,
    _nearby_seconds,
    lambda work: nearby_networks(work.result),
    "refinement",
)
