"""From a state to its data, result and drawing: the same in a request and in a background job."""

from dataclasses import dataclass, replace
from functools import partial

from causaldash.core.cached import cached_property
from causaldash.dashboard.datasets import Dataset, load_dataset
from causaldash.dashboard.large_prices import worked_out
from causaldash.dashboard.state import State
from causaldash.pipeline.analysis import Analysis
from causaldash.pipeline.result import Result
from causaldash.pipeline.settings import Settings
from causaldash.prices.preparation import Prepared, prepare
from causaldash.runtime.cache import in_family, shared_cache
from causaldash.views.graph.drawing import Drawing, draw
from causaldash.views.graph.placement import Placement, place_nodes
from causaldash.views.graph.selection import Lit, light


class _PageAnalysis(Analysis):
    @cached_property
    def prepared(self) -> Prepared:
        compute = partial(_prepare, self.settings)
        return worked_out(self.prepared_key, compute, "Preparing the series", self.prices.size)


def _prepare(settings: Settings) -> Prepared:
    return prepare(load_dataset(settings.source).prices, settings.preparation)


@dataclass(frozen=True, eq=False)
class Work:
    """Everything that follows from a state, each part computed when first asked for."""

    state: State

    @cached_property
    def dataset(self) -> Dataset:
        return load_dataset(self.state.settings.source)

    @cached_property
    def analysis(self) -> Analysis:
        return _PageAnalysis(self.dataset.prices, self.state.settings, shared_cache(), self.dataset.key)

    @property
    def result(self) -> Result:
        return self.analysis.result

    @cached_property
    def placement(self) -> Placement:
        key = in_family(self.dataset.key, "placement", self.analysis.network_key)
        return shared_cache().remember(key, lambda: place_nodes(self.result.network))

    @cached_property
    def lit(self) -> Lit | None:
        selection = self.state.view.selection
        return light(self.result, selection) if selection else None

    @cached_property
    def drawing(self) -> Drawing:
        view, result = self.state.view, self.result
        kept = result.network.visits >= min(view.min_visits, result.network.visits.max())
        if view.neighbours and self.lit and (kept & self.lit.nodes)[self.placement.nodes].any():
            kept &= self.lit.nodes
        return draw(result, self.placement, kept, view.grouping if view.folded else None, view.opened)

    @cached_property
    def pinned(self) -> "Work":
        pinned = State.from_link(self.state.view.pinned or "")
        own = pinned.settings.source.model_dump(include={"coupling", "refreshes"})
        source = self.state.settings.source.changed(own)
        return Work(replace(pinned, settings=pinned.settings.model_copy(update={"source": source})))
