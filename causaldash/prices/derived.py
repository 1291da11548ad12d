"""Series made from others: weighted sums and ratios. They are data, and never evaluated as code."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from causaldash.core.errors import InputError, Remedy
from causaldash.core.options import Options
from causaldash.prices.closes import Closes, carried_closes, closes_by_series
from causaldash.prices.jumps import adjusted, find_jumps
from causaldash.prices.tables import as_numbers, in_date_order


class Derived(Options):
    """A weighted sum of series, divided by another if ``per`` names one."""

    name: str = Field(min_length=1, max_length=200, title="Name")
    weights: dict[str, float] = Field(min_length=1, max_length=100, title="Weights")
    per: str | None = Field(None, title="Divided by")

    @property
    def parts(self) -> list[str]:
        return list(dict.fromkeys([*self.weights, *([self.per] if self.per else [])]))

    @property
    def is_spread(self) -> bool:
        """It can cross zero, so it has no returns."""
        return min(self.weights.values()) < 0

    @property
    def formula(self) -> str:
        """Such as "42 × Diesel − WTI"."""
        text = " ".join(
            f"{'−' if weight < 0 else '+'} {'' if abs(weight) == 1 else f'{abs(weight):.10g} × '}{name}"
            for name, weight in self.weights.items()
        ).removeprefix("+ ")
        if not self.per:
            return text
        return f"({text}) / {self.per}" if len(self.weights) > 1 else f"{text} / {self.per}"


def spreads_of(derived: Sequence[Derived]) -> set[str]:
    return {each.name for each in derived if each.is_spread}


def from_flags(derived: Any) -> Any:
    """The command line gives each as JSON text."""
    if not isinstance(derived, list | tuple):
        return derived
    try:
        return [json.loads(each) if isinstance(each, str) else each for each in derived]
    except (ValueError, RecursionError):
        raise InputError(
            'Give a derived series as {"name": "Crack", "weights": {"Diesel": 42, "WTI": -1}}.'
        ) from None


def with_derived(
    prices: pd.DataFrame, derived: Sequence[Derived], closes: Closes, with_splits: Sequence[str]
) -> pd.DataFrame:
    """``prices`` with a column for each, which may use those before it. It has values where its parts do.

    It closes when its parts do; if their closing times differ, its own is unknown. Parts in
    ``with_splits`` are adjusted for them first.
    """
    if not derived:
        return prices
    table = in_date_order(prices).copy(deep=False)
    carried = closes_by_series(dict.fromkeys(table.columns), carried_closes(prices))
    given = closes_by_series(carried, closes)
    made: dict[str, str | None] = {}
    for each in derived:
        _check(each, table.columns)
        parts = pd.DataFrame(as_numbers(table[each.parts]), table.index, each.parts)
        for name in set(each.parts) & set(with_splits):
            parts[name] = adjusted(parts[name], find_jumps(parts[name], "log-return"))
        values = parts[list(each.weights)].to_numpy() @ np.array(list(each.weights.values()))
        if each.per:
            divisor = parts[each.per].to_numpy()
            values = values / np.where(divisor == 0, np.nan, divisor)
        table[each.name] = values
        times = {(given | made).get(part) for part in each.parts}
        if len(times) == 1 and (time := times.pop()):
            made[each.name] = time
    table.attrs = {**prices.attrs, "closes": {name: time for name, time in carried.items() if time} | made}
    return table


def _check(derived: Derived, names: pd.Index) -> None:
    remove = [Remedy("Remove the derived series", {"preparation": {"derived": [], "series": None}})]
    if derived.name in names:
        raise InputError(
            f'There is a series "{derived.name}" already. Give the new one another name.', remove
        )
    for part in derived.parts:
        if part not in names:
            raise InputError(
                f'"{derived.name}" is made from "{part}", which is not among the series.', remove
            )
