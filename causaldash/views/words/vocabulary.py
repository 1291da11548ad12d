"""The vocabulary of the findings: verbs, units of time and dates that suit one result."""

from collections.abc import Hashable, Iterable
from typing import Any

import numpy as np

from causaldash.pipeline.result import Result
from causaldash.views.words.terms import Pair
from causaldash.views.words.units import rough_date, step_name


class Words:
    def __init__(self, result: Result) -> None:
        self.result, self.days = result, result.returns.index
        self.method = result.settings.method
        self.noun = "link" if self.method.directed else "pair"
        window = result.measurement.window
        # Dates are known only to a fraction of a window.
        self._doubt = (self.days[-1] - self.days[0]) * (min(window, 250) / len(self.days))
        self.periods = f"{window}-{step_name(self.days)} periods"

    def distinct(self, pairs: Iterable[Pair]) -> list[Pair]:
        """Moving together has no direction, so for it only a pair's first direction is kept."""
        first: dict[Hashable, Pair] = {}
        for pair in pairs:
            first.setdefault(pair if self.method.directed else frozenset(pair), pair)
        return list(first.values())

    def name(self, pair: Pair) -> str:
        return (" → " if self.method.directed else " and ").join(pair)

    def claim(self, pair: Pair, windows: slice = slice(None)) -> str:
        source, target = pair
        if not self.method.signed:
            return f"{source} {self.method.verb} {target}"
        measurement = self.result.measurement
        kinds = np.array([symbol.kind for symbol in measurement.method.alphabet])
        seen = kinds[measurement.codes[windows, measurement.pairs.get_loc(pair)]]
        along, against = np.sum(seen == "with"), np.sum(seen == "against")
        if min(along, against) > 0.05 * (along + against):
            return f"{source} moved with or against {target}"
        return f"{source} moved {'with' if along > against else 'against'} {target}"

    def how_often(self, pair: Pair) -> str:
        return f"in {percent(self.result.links['share'][pair])} of {self.periods}"

    def date(self, moment: Any) -> str:
        return rough_date(moment, self._doubt)

    def between(self, first: Any, last: Any) -> str:
        if last == self.days[-1]:
            return "throughout" if first == self.days[0] else f"from about {self.date(first)} on"
        if self.date(first) == self.date(last):
            return f"around {self.date(first)}"
        return f"from about {self.date(first)} to {self.date(last)}"


def percent(share: float) -> str:
    """Never rounded to all or nothing."""
    return "over 99%" if 0.995 <= share < 1 else "under 1%" if 0 < share <= 0.005 else f"{share:.0%}"
