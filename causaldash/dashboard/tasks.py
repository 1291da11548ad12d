"""Work that may be too long for a request. A job leaves its value in the cache, under the task's key."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple, get_args

from causaldash.core.errors import InputError
from causaldash.dashboard.state import State
from causaldash.dashboard.work import Work
from causaldash.evidence.chance import chance, chance_seconds, surrogate_result
from causaldash.evidence.sensitivity import scan_seconds, scan_thresholds, scan_windows
from causaldash.methods.embedding import suggest_embedding
from causaldash.methods.predictability_search import errors_by_coupling
from causaldash.prices.quality import inspect_prices
from causaldash.prices.stationarity import stationarity_seconds, stationarity_table
from causaldash.runtime.cache import in_family, shared_cache
from causaldash.runtime.limits import UNASKED_SECONDS
from causaldash.views.exports import EXPORTS, Bundle
from causaldash.views.exports.sheets import links_left_out
from causaldash.views.graph.figure import graph_figure

Lane = Literal["result", "chance", "extra", "export"]
"""A page runs one job in each lane; a new one replaces the old."""
LANES: tuple[Lane, ...] = get_args(Lane)
QUICK_SECONDS = 0.4
_UNKNOWN_BUT_SHORT = 1.0
_MOST_SUGGESTIONS = 6


class Download(NamedTuple):
    name: str
    content: bytes
    upload: str | None
    note: str


@dataclass(frozen=True)
class Task:
    label: str
    inputs: Callable[[Work], object]
    """What the value depends on."""
    seconds: Callable[[Work], float]
    compute: Callable[[Work], Any]
    lane: Lane = "extra"

    def key(self, work: Work) -> str:
        return in_family(work.dataset.key, self.label, self.inputs(work))

    def run(self, work: Work) -> Any:
        return shared_cache().remember(self.key(work), lambda: self.compute(work))


def _export(name: str) -> Task:
    def has_check(work: Work) -> bool:
        checking = TASKS["chance"]
        return EXPORTS[name].needs_check and (
            checking.key(work) in shared_cache() or checking.seconds(work) < UNASKED_SECONDS
        )

    def write(work: Work) -> Download:
        dataset, view = work.dataset, work.state.view
        result = replace(work.result, settings=dataset.portable(work.state.settings))
        check = TASKS["chance"].run(work) if has_check(work) else None
        pair = view.pair if view.pair in result.measurement.pairs else None
        sources = f"{dataset.description} {dataset.credit}".strip()
        bundle = Bundle(result, check, dataset.title, sources, view.colouring, pair, work.drawing)
        note = links_left_out(result) if name == "links.csv" else ""
        return Download(name, EXPORTS[name].write(bundle), work.state.settings.source.upload, note)

    return Task(
        f"Writing {name}",
        lambda work: (work.state.link, work.dataset.key, work.dataset.title, has_check(work)),
        lambda _: _UNKNOWN_BUT_SHORT,
        write,
        "export",
    )


TASKS = {
    "chance": Task(
        "Checking against chance",
        lambda work: (work.analysis.result_key, work.state.settings.chance, work.state.settings.smoothing),
        lambda work: max(_UNKNOWN_BUT_SHORT, chance_seconds(work.result, work.state.settings.chance)),
        lambda work: chance(work.result),
        "chance",
    ),
    "surrogate": Task(
        "Drawing a network from chance data",
        lambda work: (work.analysis.result_key, work.state.settings.chance),
        lambda work: (
            2 * chance_seconds(work.result, work.state.settings.chance) / work.state.settings.chance.draws
        ),
        lambda work: graph_figure(surrogate_result(work.result, work.state.settings.chance), small=True),
    ),
    "whole-sample": Task(
        "Testing the whole sample",
        lambda work: (work.analysis.prepared_key, work.state.settings.method),
        lambda _: _UNKNOWN_BUT_SHORT,
        lambda work: work.result.whole_sample,
    ),
    "windows": Task(
        "Scanning window sizes",
        lambda work: (work.analysis.network_key, work.state.settings.chance.changed({"draws": 19})),
        lambda work: scan_seconds(work.result),
        lambda work: scan_windows(work.result, seed=work.state.settings.chance.seed),
    ),
    "thresholds": Task(
        "Scanning thresholds",
        lambda work: work.analysis.result_key,
        lambda work: 5e-5 * len(work.result.network.source),
        lambda work: scan_thresholds(work.result),
    ),
    "embedding": Task(
        "Looking for a dimension and delay",
        lambda work: work.analysis.prepared_key,
        lambda _: _UNKNOWN_BUT_SHORT,
        lambda work: {
            name: suggest_embedding(values.to_numpy())
            for name, values in work.result.returns.iloc[:, :_MOST_SUGGESTIONS].items()
        },
    ),
    "couplings": Task(
        "Trying couplings",
        lambda _: None,
        lambda _: _UNKNOWN_BUT_SHORT,
        lambda _: errors_by_coupling([tenths / 10 for tenths in range(12)]),
    ),
    "stationarity": Task(
        "Testing stationarity",
        lambda work: work.analysis.prepared_key,
        lambda work: stationarity_seconds(work.analysis.prepared),
        lambda work: stationarity_table(work.analysis.prepared),
    ),
    "quality": Task(
        "Looking for oddities",
        lambda work: work.analysis.prepared_key,
        lambda work: 5e-7 * work.analysis.prepared.prices.size,
        lambda work: inspect_prices(work.analysis.prepared.prices),
    ),
    **{f"export {name}": _export(name) for name in EXPORTS},
}
ANALYSES: dict[str, Callable[[Work], Work]] = {
    "result": lambda work: work,
    "pinned": lambda work: work.pinned,
}
"""Jobs that fill the cache with the stages of an analysis."""


def run_job(request: dict[str, Any]) -> None:
    """The body of every background job. The request comes from the browser."""
    name, link = request.get("task"), request.get("link")
    if not isinstance(link, str) or name not in (*ANALYSES, *TASKS):
        raise InputError("The page asked for work that does not exist. Reload it.")
    work = Work(State.from_link(link))
    if name in ANALYSES:
        analysed = ANALYSES[name](work)
        _ = analysed.result, analysed.placement
    else:
        TASKS[name].run(work)
