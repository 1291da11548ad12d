"""One request's view of things: what is asked for, what can be shown, and the work still to do."""

import logging
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

from causaldash.core.arrays import Flags
from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError
from causaldash.dashboard.changes import apply_change
from causaldash.dashboard.datasets import BACK_TO_EXAMPLE
from causaldash.dashboard.request import Request, Stop
from causaldash.dashboard.saving import Kept, save, with_example_as_left
from causaldash.dashboard.series_settings import all_series, with_current_names
from causaldash.dashboard.state import OPENING_EXAMPLE, State, View
from causaldash.dashboard.tasks import (
    CHANCE,
    LEADS,
    NEARBY,
    QUICK_SECONDS,
    RESULT,
    SPILLOVER,
    AnalysisJob,
    Lane,
    Task,
    Value,
)
from causaldash.dashboard.work import Work
from causaldash.evidence.backing import Backing
from causaldash.evidence.chance import ChanceCheck
from causaldash.evidence.firmness import Nearby
from causaldash.models.leads import Leads
from causaldash.models.spillover.design import chosen_design
from causaldash.models.spillover.result import Spillover
from causaldash.pipeline.result import Result
from causaldash.pipeline.settings import Settings
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.limits import refuse_hours
from causaldash.server.board import shared_board
from causaldash.views.figures.links import busiest_pair
from causaldash.views.graph.colouring import Paint, paint
from causaldash.views.words.labels import Labels

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Pending:
    """In place of a value that is not there yet."""

    label: str
    key: str
    seconds: float
    running: bool
    stop: Stop | None = None
    refused: bool = False
    """It is past a limit, which ``stop`` names, so it is not offered."""


@dataclass(eq=False)
class Page:
    request: Request
    state: State
    refusal: InputError | None = None
    """Why a link or a change was not taken."""
    jobs: dict[str, dict[str, Any]] = field(default_factory=dict)
    """What the browser should start or join, by key."""
    tasks: set[str] = field(default_factory=set)
    """The names of all that was needed, ready or not. Their jobs for other inputs are no longer wanted."""
    offers: set[str] = field(default_factory=set)
    """The keys of the work that waits for a click."""
    faults: list[str] = field(default_factory=list)
    """What went wrong through no fault of the user's."""
    kept: Kept = field(default_factory=dict)

    @classmethod
    def answering(cls, request: Request) -> "Page":
        try:
            page = cls(request, with_current_names(State.from_link(request.link)))
        except InputError as error:
            refusal = InputError(f"This link cannot be opened. {error.message}", [BACK_TO_EXAMPLE])
            page = cls(request, State.of_example(OPENING_EXAMPLE), refusal)
        page.kept = dict(request.kept)
        for change in request.changes or [None]:
            try:
                page._take(change)
            except Exception as error:
                page.refusal = page.explained(error, "during that change")
        return page

    def _take(self, change: dict[str, Any] | None) -> None:
        """Without a change, the link itself may be one: the user pressed Back."""
        before = self.state
        if change is not None:
            self.state = apply_change(before, change)
            if change.keys() & {"open", "uploaded", "fetch"}:
                self.state = with_example_as_left(before, self.state, self.kept)
        save(before, self.state, self.kept)

    def explained(self, error: Exception, where: str) -> InputError:
        """An error as the user is told it. One that is not about their input is logged as a fault."""
        if isinstance(error, InputError):
            return error
        _log.error("A fault %s", where, exc_info=error)
        self.faults.append(f"{type(error).__name__} {where}")
        return InputError(f"Something went wrong {where}. The server's log has the details.")

    @property
    def settings(self) -> Settings:
        return self.state.settings

    @property
    def view(self) -> View:
        return self.state.view

    @cached_property
    def asked(self) -> Work:
        return Work(self.state)

    @cached_property
    def outcome(self) -> Result | Pending | InputError:
        """Of the settings that are asked for. The Spillover view puts it off, unless to export it."""
        if self.view.tab == "spillover" and not self.request.export:
            return Pending("Testing windows", "", 0, running=False)
        return self.analysed(RESULT)

    @property
    def outdated(self) -> bool:
        return not isinstance(self.outcome, Result)

    @cached_property
    def shown(self) -> Work | None:
        """What is asked for if it is there, else the last good result."""
        if not self.outdated:
            return self.asked
        try:
            earlier = (
                Work(replace(State.from_link(self.request.shown), view=self.view))
                if self.request.shown
                else None
            )
            return (
                earlier
                if earlier and earlier.analysis.seconds_left() < QUICK_SECONDS and earlier.result
                else None
            )
        except Exception as error:
            self.explained(error, "in the earlier result")
            return None

    @property
    def work(self) -> Work:
        """For panels that are drawn only while there is something to show."""
        assert self.shown
        return self.shown

    @property
    def result(self) -> Result:
        return self.work.result

    @property
    def shaded(self) -> Flags | None:
        return self.work.lit.windows if self.work.lit else None

    @cached_property
    def leading(self) -> Leads | Pending | None:
        """The leads of the result on show; None under a method that they do not judge."""
        if not self.shown or not self.work.state.settings.judged_by_leads:
            return None
        return shared_cache().get(LEADS.key(self.work)) if self.outdated else self.need(LEADS)

    @property
    def leads(self) -> Leads | None:
        return self.leading if isinstance(self.leading, Leads) else None

    @cached_property
    def checking(self) -> ChanceCheck | Pending | None:
        """None while the result is outdated: a verdict never outlives its settings."""
        if self.outdated:
            return None
        # The check builds on the leads.
        return self.leading if isinstance(self.leading, Pending) else self.need(CHANCE)

    @property
    def check(self) -> ChanceCheck | None:
        return self.checking if isinstance(self.checking, ChanceCheck) else None

    @cached_property
    def spillover(self) -> Spillover | Pending | InputError:
        try:
            found = self.need(SPILLOVER, self.asked)
        except Exception as error:
            return self.explained(error, "in the spillover")
        return found if isinstance(found, Pending) else found.with_groups(self.settings.spillover.groups)

    @cached_property
    def backing(self) -> Backing:
        """What is known so far about the graph on show."""
        nearby = None if self.outdated else self.need(NEARBY)
        check = None if self.result.settings.judged_by_leads else self.check
        return Backing(self.result, self.leads, check, nearby if isinstance(nearby, Nearby) else None)

    @cached_property
    def colours(self) -> Paint:
        return paint(self.result, self.view.colouring, self.backing)

    @property
    def backing_key(self) -> object:
        """Without the nearby windows, which only the words on a group use."""
        backing, analysis = self.backing, self.work.analysis
        check = backing.check and backing.check.options
        return analysis.result_key, backing.leads and analysis.leads_key, check

    @cached_property
    def pair(self) -> tuple[str, str]:
        """The pair in detail: the user's choice, or the surest link."""
        outcome = self.outcome
        names = (
            self.values["preparation"]["series"]
            if self.view.tab == "data"
            else self.result.returns.columns.tolist()
        )
        if self.view.pair and len(set(self.view.pair) & set(names)) == 2:
            return self.view.pair
        if self.view.tab == "data" and not isinstance(outcome, Result):
            return names[0], names[1]
        return busiest_pair(self.result, self.leads)

    @cached_property
    def values(self) -> dict[str, Any]:
        """What each control shows, by its path: the state with its defaults worked out."""
        settings, outcome = self.settings, self.outcome
        values = {**settings.model_dump(mode="json"), "view": self.view.model_dump(mode="json")}
        series = list(
            all_series(settings) if settings.preparation.series is None else settings.preparation.series
        )
        pair_count = len(outcome.focus) if isinstance(outcome, Result) else len(series) * (len(series) - 1)
        values["window"] = settings.window_length
        values["preparation"]["series"] = series
        values["thresholds"]["noise_max_alpha"] = settings.thresholds.noise_tolerance(pair_count)
        values["focus"]["series"] = settings.focus.series or next(iter(series), None)
        found = self.spillover if self.view.tab == "spillover" else None
        design = (
            found.design
            if isinstance(found, Spillover)
            else chosen_design(settings.spillover, max(2, len(series)))
        )
        values["spillover"] |= design._asdict()
        del values["view"]["pair"]
        return values

    def labels(self, shorten: bool) -> Labels:
        names = [*all_series(self.settings), *(self.settings.spillover.groups or ())]
        return Labels(
            self.result.returns.columns if self.shown else self.values["preparation"]["series"],
            names,
            shorten,
        )

    def analysed(self, job: AnalysisJob) -> Result | Pending | InputError:
        """A result if it is cached or quick, a ``Pending`` while a job gets it, or why there is none."""
        self.tasks.add(job.name)
        try:
            work = job.of(self.asked)
            seconds = work.analysis.seconds_left()
            if seconds < QUICK_SECONDS:
                return work.result
        except Exception as error:
            return self.explained(error, "in the analysis")
        return self._want(
            job.name,
            self.asked,
            job.lane,
            Pending("Testing windows", work.analysis.network_key, seconds, True),
        )

    def need(self, task: Task[Value], work: Work | None = None) -> Value | Pending:
        """A task's value, from the cache or computed now if that is quick; otherwise a ``Pending``."""
        work = work or self.work
        key = task.key(work)
        self.tasks |= {each.name for each in (task, task.builds_on) if each}
        if (value := shared_cache().get(key)) is not None:
            return value
        first = task.builds_on
        if first and first.worth_it(work) and isinstance(begun := self.need(first, work), Pending):
            return begun
        seconds = task.seconds(work)
        if seconds < QUICK_SECONDS:
            return task.run(work)
        try:
            if task.check_cost:
                task.check_cost(work)
            refuse_hours(seconds, task.name, "Choose fewer series or dates, or a larger step.")
        except InputError as error:
            stop = Stop(error=error.message, remedies=error.remedies)
            return Pending(task.name, key, seconds, running=False, stop=stop, refused=True)
        running = (
            seconds < task.longest_unasked or key in self.request.approved or shared_board().is_under_way(key)
        )
        return self._want(task.name, work, task.lane, Pending(task.name, key, seconds, running))

    def _want(self, name: str, work: Work, lane: Lane, pending: Pending) -> Pending:
        if stop := self.request.stopped.get(pending.key):
            pending = replace(pending, running=False, stop=stop)
        if pending.running:
            self.jobs[pending.key] = {
                "task": name,
                "link": work.state.link,
                "lane": lane,
                "key": pending.key,
                "label": pending.label,
                "seconds": pending.seconds,
            }
        else:
            self.offers.add(pending.key)
        return pending


@dataclass(frozen=True)
class Panel:
    """A part of the page. It is sent again only when its key changes."""

    id: str
    render: Callable[[Page], Any]
    key: Callable[[Page], object] | None = None
    """All that the content depends on. Without one the panel is always rendered, and compared."""
    when: Callable[[Page], object] = lambda _: True
    prop: str | None = "children"
    """The property of the component ``id`` that takes the content; None for the page's own scripts."""
    on_error: Callable[[Any], Any] | None = None
    """Makes content of an error message, where ``prop`` is not "children". Without it the component is
    hidden, and the message stands at the top of the page."""
    short_names: bool = True
    """False where series are chosen, by their whole names."""
    builds_on: str | None = None
    """An earlier panel without which this one cannot be shown."""
