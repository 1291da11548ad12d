"""What an export is made from, and what an export is."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

from causaldash.core.arrays import Flags
from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError
from causaldash.core.phrases import spell_duration
from causaldash.evidence.backing import Backing
from causaldash.evidence.chance import ChanceCheck
from causaldash.evidence.firmness import nearby_networks, nearby_seconds
from causaldash.evidence.pair import PairStudy
from causaldash.evidence.verdicts import judge_whole_sample
from causaldash.models.leads import Leads
from causaldash.models.recursive import RecursiveTest
from causaldash.models.spillover.result import Spillover, measure_spillover, spillover_seconds
from causaldash.pipeline.result import Result
from causaldash.pipeline.settings import Settings
from causaldash.runtime.limits import UNASKED_SECONDS
from causaldash.views.figures.links import busiest_pair
from causaldash.views.graph.colouring import Colouring
from causaldash.views.graph.drawing import Drawing, draw
from causaldash.views.graph.placement import Placement, place_nodes
from causaldash.views.graph.selection import Lit
from causaldash.views.pair.parts import Part, all_parts, attempted, tables_part
from causaldash.views.tables import TABLES
from causaldash.views.words.labels import Labels


@dataclass(frozen=True, eq=False)
class Bundle:
    result: Result
    check: ChanceCheck | None
    title: str
    sources: str
    """Where the prices came from, in a sentence or two."""
    colouring: Colouring = "cluster"
    pair: tuple[str, str] | None = None
    """The pair to show in detail; by default the busiest."""
    drawing: Drawing | None = None
    """The graph as the page has filtered and folded it; by default the whole graph."""
    with_spillover: bool | None = None
    """By default the report and the workbook have it if it takes only seconds."""
    recursive: RecursiveTest | None = None
    """The pair's recursive tests, if they have been run."""
    lit: Lit | None = None
    """The page's selection, which pictures mark."""
    pinned: "Bundle | None" = None
    """A result for the report to compare this one with."""

    @property
    def heading(self) -> str:
        return self.result.settings.title or self.title

    @property
    def shaded(self) -> Flags | None:
        return self.lit.windows if self.lit else None

    @cached_property
    def labels(self) -> Labels:
        return Labels.of(self.result)

    @cached_property
    def settings(self) -> Settings:
        """Without the key of an upload, which would give whoever gets the file the data."""
        settings = self.result.settings.changed({"source": {"upload": None}})
        # In Python, ``chance`` can be given other options than the settings hold.
        return settings.changed({"chance": self.check.options.model_dump()}) if self.check else settings

    @property
    def leads(self) -> Leads | None:
        return self.result.leads if self.result.settings.judged_by_leads else None

    @cached_property
    def backing(self) -> Backing:
        """For the graph's names, colours and eras."""
        return Backing(self.result, self.leads, self.check)

    @cached_property
    def full_backing(self) -> Backing:
        """With the nearby windows too, unless they take long."""
        quick = nearby_seconds(self.result) < UNASKED_SECONDS
        return Backing(self.result, self.leads, self.check, nearby_networks(self.result) if quick else None)

    @cached_property
    def placement(self) -> Placement:
        return place_nodes(self.result.network)

    @cached_property
    def graph(self) -> Drawing:
        return self.drawing or draw(self.result, self.placement)

    @cached_property
    def pictures(self) -> dict[str, Any]:
        """By name, those that have been laid out: their PNG and SVG share that work."""
        return {}

    @cached_property
    def whole_sample(self) -> pd.DataFrame | str:
        """The answers, or why the method cannot give them; that must not cost the rest of an export."""
        links = self.leads.links if self.leads else self.check.pairs if self.check else None
        try:
            return judge_whole_sample(self.result.whole_sample, links)
        except InputError as error:
            return error.message

    @cached_property
    def spillover(self) -> Spillover | str:
        """Or why there is none, which is empty if none was wanted."""
        prepared, options = self.result.prepared, self.settings.spillover
        if self.with_spillover is False:
            return ""
        if not self.with_spillover and (seconds := spillover_seconds(prepared, options)) > UNASKED_SECONDS:
            return f"Spillover is left out, as it would take about {spell_duration(seconds)}."
        try:
            return measure_spillover(prepared, options).completed()
        except InputError as error:
            if self.with_spillover:
                raise
            return error.message

    @cached_property
    def study(self) -> PairStudy:
        return PairStudy(self.result, *self.pair or busiest_pair(self.result, self.leads))

    @cached_property
    def pair_parts(self) -> dict[str, Part]:
        return all_parts(self.study, self.recursive)

    @cached_property
    def paper(self) -> Part:
        """The referee's tables, with the methods paragraph as their guide."""
        return attempted(lambda: tables_part(self.study))

    @cached_property
    def patterns(self) -> pd.DataFrame:
        """Slow to make, and several exports need it."""
        return TABLES["patterns"](self.result)


@dataclass(frozen=True)
class Export:
    label: str
    group: Literal["Report", "Tables", "Pictures", "Network", "Settings"]
    write: Callable[[Bundle], bytes]
    needs_check: bool = False
    """It shows the chance check, so it is worth waiting for one. It is still written without."""
