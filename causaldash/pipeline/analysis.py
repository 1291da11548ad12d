"""The one way through: prices → returns → symbols → network → analyses, each stage cached by its inputs."""

import warnings
from collections.abc import Callable
from functools import cached_property, lru_cache
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from causaldash.core.arrays import Codes, Ints
from causaldash.methods.base import Method
from causaldash.methods.limits import check_size, check_window, workload
from causaldash.methods.measurement import Measurement, links_on, measure
from causaldash.network.focus import Focus
from causaldash.network.structure import Structure
from causaldash.network.thresholds import Thresholds
from causaldash.network.transitions import Network, build_network
from causaldash.pipeline.result import Result
from causaldash.pipeline.settings import Settings
from causaldash.prices.preparation import Preparation, Prepared, prepare
from causaldash.prices.transforms import Transform
from causaldash.runtime.cache import Cache, in_family
from causaldash.runtime.execution import worker_count

Stage = TypeVar("Stage")

# Building and laying out the network, per window and pair.
_NETWORK_SECONDS_PER_CELL = 2e-8
# A structure computes each analysis when first asked, so it is kept as a live object and not on disk.
_kept_structure = lru_cache(maxsize=4)(Structure)


def analyze(
    prices: pd.DataFrame,
    method: Method | None = None,
    window: int | None = None,
    transform: Transform = "auto",
    thresholds: Thresholds | None = None,
    *,
    step: int = 1,
    focus: Focus | None = None,
    **preparation: Any,
) -> Result:
    """Find how causality among ``prices`` (dates × series) changes over time.

    ``method`` defaults to ``Granger()`` and ``window`` to the method's own. Further keywords are the
    fields of ``Preparation``: ``series``, ``start``, ``end``, ``transforms``, ``shifts``, ``sampling``,
    ``skip_dates`` and ``skip_non_positive``.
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
    """``analyze`` from a settings object, such as one read from a saved file."""
    result = Analysis(prices, settings).result
    if shortened := result.prepared.shortened:
        warnings.warn(shortened.message, stacklevel=2)
    return result


def focused_network(codes: Codes, pairs: pd.MultiIndex, settings: Settings) -> tuple[Ints, Network]:
    """The positions of the pairs in focus, and the network of their symbols."""
    chosen = settings.focus.select(pairs, lambda: links_on(settings.method, codes))
    levels = np.array([symbol.level for symbol in settings.method.alphabet])
    return chosen, build_network(codes if len(chosen) == len(pairs) else codes[:, chosen], levels)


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
        return _after(self.measurement_key, self.settings.focus)

    @cached_property
    def result_key(self) -> str:
        return _after(self.network_key, self.settings.thresholds)

    @cached_property
    def prepared(self) -> Prepared:
        return self._stage(self.prepared_key, lambda: prepare(self.prices, self.settings.preparation))

    @cached_property
    def measurement(self) -> Measurement:
        settings = self.settings
        return self._stage(
            self.measurement_key,
            lambda: measure(self.prepared.returns, settings.method, settings.window_length, settings.step),
        )

    @cached_property
    def result(self) -> Result:
        measurement = self.measurement
        chosen, network = self._stage(
            self.network_key, lambda: focused_network(measurement.codes, measurement.pairs, self.settings)
        )
        structure = (_kept_structure if self._cache else Structure)(network, self.settings.thresholds)
        return Result(self.settings, self.prepared, measurement, chosen, structure)

    def seconds_left(self) -> float:
        """Roughly how long ``result`` will take. Settings that cannot run raise at once."""
        settings, (length, count) = self.settings, self.prepared.returns.shape
        shape = (settings.method, settings.window_length, settings.step, count, length)
        check_window(*shape)
        check_size(*shape)
        load = workload(*shape)
        testing = 0 if self._cache and self.measurement_key in self._cache else load.core_seconds
        building = 0 if self._cache and self.network_key in self._cache else load.cells
        return testing / worker_count() + building * _NETWORK_SECONDS_PER_CELL

    def _stage(self, key: str, compute: Callable[[], Stage]) -> Stage:
        return self._cache.remember(key, compute) if self._cache else compute()


def _after(earlier_key: str, *inputs: object) -> str:
    return in_family(earlier_key, earlier_key, *inputs)
