"""The one way through: prices → returns → symbols → network → analyses, each stage cached by its inputs."""

import datetime
import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal, TypedDict, TypeVar, Unpack

import numpy as np
import pandas as pd

from causaldash.core.arrays import Codes, Ints
from causaldash.core.cached import cached_property
from causaldash.methods.as_of import clock_cost
from causaldash.methods.base import Method
from causaldash.methods.limits import check_size, check_window, workload
from causaldash.methods.measurement import Measurement, links_on, measure
from causaldash.models.leads import Leads, find_leads, leads_seconds
from causaldash.network.focus import Focus
from causaldash.network.structure import Structure
from causaldash.network.thresholds import Thresholds
from causaldash.network.transitions import Network, build_network
from causaldash.pipeline.result import Result
from causaldash.pipeline.settings import Settings
from causaldash.prices.derived import Derived
from causaldash.prices.preparation import Preparation, Prepared, prepare
from causaldash.prices.transforms import Transform
from causaldash.runtime.cache import Cache, in_family
from causaldash.runtime.execution import worker_count

Stage = TypeVar("Stage")

# Building and laying out the network, per window and pair.
_NETWORK_SECONDS_PER_CELL = 2e-8
# As many as six series have. Patterns of more links stop repeating.
_MOST_LINKS_IN_FOCUS = 30
# A structure computes each analysis when first asked, so it is kept as a live object and not on disk.
_kept_structure = lru_cache(maxsize=4)(Structure)


class PreparationKeywords(TypedDict, total=False):
    """The fields of ``Preparation`` as a caller may give them, for editors and type checkers."""

    series: Sequence[str] | None
    start: str | datetime.date | None
    end: str | datetime.date | None
    transforms: Mapping[str, Transform] | None
    shifts: Mapping[str, int] | None
    closes: Mapping[str, str | None] | str | None
    sampling: Literal["as-is", "daily", "weekly", "monthly"]
    skip_dates: Sequence[str | datetime.date]
    skip_non_positive: bool
    keep_overnight: bool
    keep_wild: bool
    adjust_splits: Sequence[str]
    derived: Sequence[Derived | Mapping[str, Any]]


def analyze(
    prices: pd.DataFrame,
    method: Method | None = None,
    window: int | None = None,
    transform: Transform = "auto",
    thresholds: Thresholds | None = None,
    *,
    step: int = 1,
    focus: Focus | None = None,
    **preparation: Unpack[PreparationKeywords],
) -> Result:
    """Find how causality among price series changes over time.

    Args:
        prices: Dates × series, with NaN for missing values.
        method: How links are judged. By default ``Granger()``.
        window: Values in each test. By default the method's own.
        transform: What is tested. "auto" takes log returns, unless the values are returns or rates.
        thresholds: What counts as a noise cluster, a regime and a pathway.
        step: Values from one window to the next.
        focus: The links that make up a pattern. By default all.
        series: The series to compare. By default all.
        start: The first date to use.
        end: The last date to use.
        transforms: Another transform for some series, as in ``{"Oil": "difference"}``.
        shifts: By series, how many dates later its values count, as in ``{"Gold": 1}``.
        closes: When prices were struck, by series or for all: an hour and zone such as "16:30 Europe/London",
            "together", "average", or None for unknown. By default ``prices.attrs["closes"]``.
        sampling: Every date ("as-is"), or one value for each day, week or month.
        skip_dates: Dates to leave out.
        skip_non_positive: Leave out the dates on which a price is zero or less.
        keep_overnight: Test the returns from one day's last intraday bar to the next day's first too.
        keep_wild: Count a move of 15 times the usual size in full, and not as one of the usual size.
        adjust_splits: Series whose prices are rescaled before each jump by a round factor.
        derived: Series made from others, as in ``[{"name": "Crack", "weights": {"Diesel": 42, "WTI": -1}}]``.
            ``"per": "Gold"`` divides by that series.

    Returns:
        The links in each window, and the network of their patterns.
    """
    given: dict[str, Any] = {"method": method, "thresholds": thresholds, "focus": focus}
    settings = Settings(
        preparation=Preparation(transform=transform, **preparation),
        window=window,
        step=step,
        **{name: value for name, value in given.items() if value is not None},
    )
    return run(prices, settings)


def run(prices: pd.DataFrame, settings: Settings) -> Result:
    """``analyze`` from a settings object, such as one read from a saved file.

    Args:
        prices: Dates × series. They are used whatever source the settings name.
        settings: Everything else that decides the result.
    """
    result = Analysis(prices, settings).result
    for notice in filter(None, (result.prepared.by_period, result.prepared.shortened)):
        warnings.warn(notice.message, stacklevel=2)
    return result


def focused_network(codes: Codes, pairs: pd.MultiIndex, settings: Settings) -> tuple[Ints, Network]:
    """The positions of the pairs in focus, and the network of their symbols."""
    chosen = settings.focus.select(pairs, lambda: links_on(settings.method, codes))
    levels = np.array([symbol.level for symbol in settings.method.alphabet])
    weighted = getattr(settings.method, "steady", False)
    return chosen, build_network(
        codes if len(chosen) == len(pairs) else codes[:, chosen], levels, weighted, chosen
    )


class Analysis:
    """The stages of one run. With a ``cache``, ``prices_key`` must identify the prices."""

    def __init__(
        self, prices: pd.DataFrame, settings: Settings, cache: Cache | None = None, prices_key: str = ""
    ) -> None:
        self.prices, self.settings, self._cache = prices, settings, cache
        self.prepared_key = _after(prices_key, settings.preparation)

    @cached_property
    def measurement_key(self) -> str:
        settings = self.settings
        method = settings.method
        return _after(self.prepared_key, method.name, method, settings.window_length, settings.step)

    @cached_property
    def network_key(self) -> str:
        return _after(self.measurement_key, self.settings.focus, self._focus_needs_leads and self.leads_key)

    @property
    def _focus_needs_leads(self) -> bool:
        return self.settings.focus.on == "beyond-chance" and self.settings.judged_by_leads

    def _with_focus_settled(self) -> Settings:
        """With the links that beat chance written in, so that reruns on other data keep to the same ones."""
        if self.settings.focus.on != "beyond-chance":
            return self.settings
        links = []
        if self._focus_needs_leads:
            found = self.leads().links
            surest = found[found["significant"]].sort_values("p", kind="stable")
            links = surest.index[:_MOST_LINKS_IN_FOCUS].tolist()
        return self.settings.changed({"focus": {"links": links}})

    @cached_property
    def result_key(self) -> str:
        return _after(self.network_key, self.settings.thresholds)

    @cached_property
    def prepared(self) -> Prepared:
        return self._stage(self.prepared_key, lambda: prepare(self.prices, self.settings.preparation))

    @cached_property
    def leads_key(self) -> str:
        return _after(self.prepared_key, self.settings.lead_options)

    def leads(self) -> Leads:
        return self._leads

    @cached_property
    def _leads(self) -> Leads:
        return self._stage(self.leads_key, lambda: find_leads(self.prepared, self.settings.lead_options))

    @cached_property
    def measurement(self) -> Measurement:
        settings = self.settings
        return self._stage(
            self.measurement_key,
            lambda: measure(
                self.prepared.returns,
                settings.method,
                settings.window_length,
                settings.step,
                self.prepared.clock,
            ),
        )

    @cached_property
    def result(self) -> Result:
        measurement, settings = self.measurement, self._with_focus_settled()
        chosen, network = self._stage(
            self.network_key, lambda: focused_network(measurement.codes, measurement.pairs, settings)
        )
        structure = (_kept_structure if self._cache else Structure)(network, self.settings.thresholds)
        return Result(settings, self.prepared, measurement, chosen, structure, self.leads)

    def seconds_left(self) -> float:
        """Roughly how long ``result`` will take. Settings that cannot run raise at once."""
        settings, (length, count) = self.settings, self.prepared.returns.shape
        shape = (settings.method, settings.window_length, settings.step, count, length)
        check_window(*shape)
        check_size(*shape)
        load = workload(*shape)
        testing = 0 if self._cache and self.measurement_key in self._cache else load.core_seconds
        testing *= clock_cost(settings.method, self.prepared.clock)
        building = 0 if self._cache and self.network_key in self._cache else load.cells
        waits = self._focus_needs_leads and not (self._cache and self.leads_key in self._cache)
        leading = leads_seconds(self.prepared, settings.lead_options) if waits else 0
        return testing / worker_count() + building * _NETWORK_SECONDS_PER_CELL + leading

    def _stage(self, key: str, compute: Callable[[], Stage]) -> Stage:
        return self._cache.remember(key, compute) if self._cache else compute()


def _after(earlier_key: str, *inputs: object) -> str:
    return in_family(earlier_key, earlier_key, *inputs)
