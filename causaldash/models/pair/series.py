"""Each series as a level and as moves, whatever transform the windowed tests use."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError
from causaldash.prices.preparation import Prepared
from causaldash.prices.transforms import looks_like_returns

Scale = Literal["percent", "units", "moves"]
"""Levels are logs and moves are percentages; both are in the series' units; or there is no level."""
_CHANGES = ("log-return", "return", "difference")


@dataclass(frozen=True, eq=False)
class Series:
    prepared: Prepared

    @property
    def names(self) -> list[str]:
        return self.prepared.returns.columns.tolist()

    def places(self, source: str, target: str) -> tuple[int, int]:
        for name in (source, target):
            if name not in self.names:
                raise InputError(f'There is no series "{name}". Choose from: {", ".join(self.names[:20])}.')
        if source == target:
            raise InputError(f'"{source}" is both source and target. Choose two different series.')
        return self.names.index(source), self.names.index(target)

    @cached_property
    def scales(self) -> dict[str, Scale]:
        return {name: self._scale(name) for name in self.names}

    def _scale(self, name: str) -> Scale:
        match self.prepared.transforms[name]:
            case "log-return" | "return" | "log":
                return "percent"
            case "difference":
                return "units"
            case "none" if not looks_like_returns(self.prepared.returns[name].to_numpy()):
                return "units"
        return "moves"

    def tested(self, name: str, seen_by: str | None = None) -> pd.Series:
        """As transformed. With ``seen_by``, as that series may use it from lag 1 up, given closing times."""
        returns = self.prepared.returns[name]
        if seen_by in (None, name):
            return returns
        return pd.Series(self._seen(seen_by or name)[self.names.index(name)], returns.index, name=name)

    def level(self, name: str, seen_by: str | None = None) -> pd.Series:
        """The price or its log. A series that has no level is given as it is tested."""
        transform, tested = self.prepared.transforms[name], self.tested(name, seen_by)
        if transform not in _CHANGES:
            return tested
        prices, own = self.prepared.prices[name], self.tested(name)
        unseen = np.log1p(own) - np.log1p(tested) if transform == "return" else own - tested
        level = prices if transform == "difference" else prices.transform(np.log)
        unseen = pd.Series(unseen).reindex(prices.index)
        # The sum starts afresh where a return is missing, as after each night of intraday bars.
        return level - unseen.fillna(0).groupby(unseen.isna().cumsum()).cumsum()

    def moves(self, name: str, seen_by: str | None = None) -> pd.Series:
        tested, scale = self.tested(name, seen_by), self.scales[name]
        if scale != "moves" and self.prepared.transforms[name] not in _CHANGES:
            tested = tested.diff()
        return (
            100 * tested if scale == "percent" or self.prepared.transforms[name] == "volatility" else tested
        )

    def timing(self, source: str, target: str) -> tuple[bool, int]:
        """Whether closing times are known, and how many of the source's lags overlap the target's move."""
        places, clock = self.places(source, target), self.prepared.clock
        return bool(clock.known[places]), int(clock.offset[places])

    @cached_property
    def _seen(self) -> Callable[[str], Floats]:
        """Each target's view is as large as the returns, so few are kept."""
        clock, names = self.prepared.clock, self.names
        return lru_cache(maxsize=2)(lambda target: clock.seen_by(names.index(target)))


def lagged(values: pd.Series, lags: range) -> list[pd.Series]:
    return [values.shift(lag) for lag in lags]


def complete_rows(*columns: pd.Series) -> pd.DataFrame:
    """The columns side by side, numbered, on the dates that all of them have."""
    return pd.concat(columns, axis=1, ignore_index=True, join="inner").dropna()
