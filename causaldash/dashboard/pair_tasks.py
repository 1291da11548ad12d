"""The work behind the pair's page. Each task reads its pair from the view, so ``on_pair`` puts it there."""

from contextlib import suppress
from dataclasses import replace

from causaldash.core.errors import InputError
from causaldash.dashboard.tasks import UNKNOWN_BUT_SHORT, Task
from causaldash.dashboard.work import Work
from causaldash.evidence.pair import PairStudy, pair
from causaldash.models.recursive import RecursiveTest
from causaldash.runtime.cache import shared_cache
from causaldash.runtime.limits import UNASKED_SECONDS
from causaldash.views.pair.parts import attempted, desk_parts, response_part, tables_part

_SECONDS_PER_ROW = 3e-5


def on_pair(work: Work, names: tuple[str, str]) -> Work:
    return Work(replace(work.state, view=work.state.view.changed({"pair": names})))


def study_of(work: Work) -> PairStudy:
    return pair(work.result, *work.state.view.pair or ("", ""))


def _pair_key(work: Work) -> tuple[object, ...]:
    return work.analysis.prepared_key, work.state.view.pair


RESPONSE = Task(
    "Measuring the response",
    lambda work: (_pair_key(work), work.state.view.pair_dates),
    lambda work: _SECONDS_PER_ROW / 10 * len(work.analysis.prepared.returns),
    lambda work: attempted(lambda: response_part(study_of(work), work.state.view.pair_dates)),
)
DESK = Task(
    "Studying the pair",
    lambda work: (_pair_key(work), work.state.settings.events),
    lambda work: _SECONDS_PER_ROW * len(work.analysis.prepared.returns),
    lambda work: desk_parts(study_of(work)),
)
RECURSIVE = Task(
    "Running the recursive tests",
    lambda work: (_pair_key(work), work.state.settings.recursive),
    lambda work: max(UNKNOWN_BUT_SHORT, study_of(work).recursive.seconds()),
    lambda work: study_of(work).recursive.completed(),
    check_cost=lambda work: study_of(work).recursive.check_cost(),
)
PAPER = Task(
    "Making the tables",
    lambda work: (_pair_key(work), work.state.settings.recursive),
    lambda _: UNKNOWN_BUT_SHORT,
    lambda work: attempted(lambda: tables_part(study_of(work))),
)


def exported_tests(work: Work, wanted: bool) -> RecursiveTest | None:
    """The recursive tests of the view's pair if they have run, or are ``wanted`` and take only seconds."""
    with suppress(InputError):  # The export's tables give the reason.
        if RECURSIVE.key(work) in shared_cache() or (wanted and RECURSIVE.seconds(work) < UNASKED_SECONDS):
            return RECURSIVE.run(work)
    return None
