"""Pattern causality in sliding windows (Wang, Gu, Yang and Wang 2022)."""

from typing import Any, ClassVar, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from causaldash.core.arrays import Codes, Floats
from causaldash.methods.base import Block, Method, Quantity, Symbol
from causaldash.methods.guards import still_pairs
from causaldash.methods.pattern.kernel import DARK, NEGATIVE, POSITIVE, count_hits
from causaldash.methods.pattern.whole import Recipe, whole_shares

LARGEST_DIMENSION = 10
LONGEST_DELAY = 30
_INTENSITIES = {"a": "very strongly", "b": "strongly", "c": "moderately", "d": "weakly", "e": "barely"}
_UNCLEAR = {
    "a": "almost never moves simply with or against",
    "b": "seldom moves simply with or against",
    "c": "often moves neither with nor against",
    "d": "moves in mixed ways beside",
    "e": "shows no pattern in common with",
}


def _directed(letter: str, kind: Literal["with", "against"]) -> list[Symbol]:
    return [
        Symbol(letter + grade, letter + grade, f"moves {adverb} {kind}", 4 - rank, kind)
        for rank, (grade, adverb) in enumerate(_INTENSITIES.items())
    ]


class PatternCausality(Method):
    name = "pattern"
    title = "Pattern causality"
    description = (
        "Whether the ups and downs of one series go with, against or apart from another's. "
        "A description, with no p-value."
    )
    default_window = 600
    alphabet = (
        *_directed("P", "with"),
        *_directed("N", "against"),
        *(Symbol(f"D{grade}", f"D{grade}", words, 0, "none") for grade, words in _UNCLEAR.items()),
        Symbol("untestable", "??", "cannot be compared with", 0, "untestable"),
    )

    verb = "moved with or against"
    directed = False
    caveat = (
        "Moving with or against mostly reflects same-day correlation. It does not show which moves first."
    )
    quantities: ClassVar[dict[str, Quantity]] = {
        "total": Quantity("Forecasts right", ".0%"),
        "positive": Quantity("Moves with (positive)", ".0%", "with"),
        "negative": Quantity("Moves against (negative)", ".0%", "against"),
        "dark": Quantity("Neither (dark)", ".0%", "none"),
    }
    reading = (
        "How often the two series' ups and downs match, mirror each other, or do neither. This largely "
        "follows their correlation."
    )

    dimension: int = Field(
        3,
        ge=2,
        le=LARGEST_DIMENSION,
        title="Days in a pattern",
        description="How many values make one pattern of ups and downs (the embedding dimension, E).",
    )
    delay: int = Field(
        1,
        ge=1,
        le=LONGEST_DELAY,
        title="Spacing in a pattern",
        description="Days from one value of a pattern to the next (the delay, τ).",
    )

    def shortest_window(self, series_count: int) -> int:
        return 2 * (self.dimension - 1) * self.delay + self.dimension + 2

    def seconds_per_link(self, series_count: int, window: int) -> float:
        neighbour_lists = (self.dimension + 1) * np.log(window / (self.dimension + 1))
        searching = (window * 3e-10 + neighbour_lists * 2e-8) / (series_count - 1)
        return float(searching + neighbour_lists * self.dimension * 4e-9)

    def step_cost(self, step: int) -> float:
        return step

    def measure_block(self, values: Floats, window: int, step: int) -> Block:
        counts = count_hits(values, int(window), int(step), self.dimension, self.delay)
        still = still_pairs(values, window, step)
        counts *= ~still
        symbols = half_states(counts)
        symbols[still] = len(self.alphabet) - 1
        small = counts.astype(np.int16 if window <= np.iinfo(np.int16).max else np.int32)
        details = {"positive": small[POSITIVE], "negative": small[NEGATIVE], "dark": small[DARK]}
        return Block(symbols, None, details)

    def plotted(self, details: pd.DataFrame) -> pd.DataFrame:
        return details.div(details.sum(axis=1), axis=0)

    def whole_sample(self, returns: pd.DataFrame, **recipe: Any) -> pd.DataFrame:
        """The hit rate (``total``) and each type's share of the hits; NaN if a series never moves.

        ``recipe`` takes ``horizon``, ``relative``, ``weighted`` and ``metric``: see ``Recipe``.
        """
        return whole_shares(returns, self.dimension, self.delay, Recipe(**recipe))


def half_states(counts: NDArray[np.int32]) -> Codes:
    """The position in the alphabet of the commonest type and its share, from ``counts`` (type, ...)."""
    largest, total = counts.max(axis=0), counts.sum(axis=0, dtype=np.int32)
    kind = np.where(counts[DARK] == largest, DARK, np.where(counts[NEGATIVE] == largest, NEGATIVE, POSITIVE))
    states = (len(_INTENSITIES) * kind).astype(np.uint8)
    for fifths in range(1, 5):
        # Whole numbers keep a share of exactly 0.6 on one side of the edge.
        states += 5 * largest <= fifths * total
    return states
