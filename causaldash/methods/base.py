"""What a causality method is: series in, one symbol for each ordered pair and window out."""

from abc import abstractmethod
from dataclasses import dataclass, field, replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field

from causaldash.core.arrays import Codes, Flags, Floats, Ints
from causaldash.core.options import Options
from causaldash.methods.chi_square import chi_square_limit
from causaldash.methods.hysteresis import hysteresis_levels, latch


@dataclass(frozen=True)
class Symbol:
    """What a method can say of one pair in one window. The link is on when ``level`` is above 0."""

    name: str
    code: str
    """Its letters in a pattern's state, such as "x" or "Nb"."""
    words: str
    """Stands between the two names: "Gold *helps predict* Oil"."""
    level: int
    kind: Literal["none", "link", "with", "against", "untestable"]


class Quantity(NamedTuple):
    """How one of a method's own figures is shown."""

    label: str
    form: str = ".3g"
    """A format that both Python and d3 read."""
    kind: Literal["none", "link", "with", "against"] = "link"
    """It takes the colour of the symbols of this kind."""


@dataclass(frozen=True)
class Block:
    """A method's answer for a run of windows. Every array is (windows, pairs), in ``ordered_pairs`` order."""

    symbols: Codes
    """Positions in the method's ``alphabet``."""
    p_values: Floats | None = None
    details: dict[str, NDArray[Any]] = field(default_factory=dict)


def pair_positions(series_count: int, into: int | None = None) -> tuple[Ints, Ints]:
    """The source and the target of every ordered pair, or those ``into`` one; by source, then by target."""
    sources, targets = np.nonzero(~np.eye(series_count, dtype=bool))
    return (sources, targets) if into is None else (sources[targets == into], targets[targets == into])


def pairs_into(series_count: int, target: int) -> Ints:
    """The positions of the pairs that end in ``target``, by source."""
    return np.flatnonzero(pair_positions(series_count)[1] == target)


Tested = tuple[Floats, dict[str, NDArray[Any]]]
"""P-values and further figures, each (windows, pairs)."""


def columns_into(tested: Tested, series_count: int, target: int) -> Tested:
    (p_values, details), pairs = tested, pairs_into(series_count, target)
    return p_values[:, pairs], {name: figures[:, pairs] for name, figures in details.items()}


def ordered_pairs(names: pd.Index) -> pd.MultiIndex:
    levels: Any = [names, names]
    codes: Any = pair_positions(len(names))
    return pd.MultiIndex(levels, codes, names=["source", "target"], verify_integrity=False)


class Method(Options):
    """Subclass this in a module of ``causaldash.methods``; the fields are the method's options."""

    name: ClassVar[str]
    """The word in settings files and after ``--method``."""
    title: ClassVar[str]
    description: ClassVar[str]
    default_window: ClassVar[int]
    alphabet: ClassVar[tuple[Symbol, ...]]
    verb: ClassVar[str] = "was linked to"
    """What a link says of the past: "Gold *helped predict* Oil"."""
    directed: ClassVar[bool] = True
    """Whether a link says who moves first. If not, its two directions are one finding."""
    caveat: ClassVar[str] = "A link is not a cause: shared news or different closing times can make one."
    quantities: ClassVar[dict[str, Quantity]] = {}
    """Its details and whole-sample columns, by name. One that is not listed goes by its name."""
    reading: ClassVar[str] = "What the method measured in each window."
    """How to read the plot of one pair."""

    @classmethod
    def quantity(cls, name: str) -> Quantity:
        return cls.quantities.get(name) or Quantity(name.replace("_", " ").capitalize())

    @property
    def signed(self) -> bool:
        """Whether a link can be with or against."""
        return any(symbol.kind == "against" for symbol in self.alphabet)

    def plotted(self, details: pd.DataFrame) -> pd.DataFrame:
        """The lines to draw for one pair, from its (windows, details). Tests draw their p-values."""
        return details

    @abstractmethod
    def shortest_window(self, series_count: int) -> int: ...

    def ample_window(self, series_count: int) -> int:
        """The window to offer in place of one that is too short."""
        return self.shortest_window(series_count)

    @abstractmethod
    def seconds_per_link(self, series_count: int, window: int) -> float:
        """Roughly what one pair in one window costs one core; decides what runs in the background."""

    def step_cost(self, step: int) -> float:
        """How many times dearer a window is at this step. A kernel that slides must still visit the rest."""
        return 1

    @abstractmethod
    def measure_block(self, values: Floats, window: int, step: int) -> Block:
        """Judge the windows of ``values`` (series, time) that start at 0, step, 2 × step and so on."""

    def settle(self, block: Block) -> Block:
        """The last word on all the windows in order, for a rule that remembers earlier ones."""
        return block

    @abstractmethod
    def whole_sample(self, returns: pd.DataFrame) -> pd.DataFrame:
        """One answer from all the data for each of ``ordered_pairs``; tests give a ``p_value`` column."""

    def check(self, returns: pd.DataFrame) -> None:
        """Raise ``InputError`` for series on which the method is invalid."""


_LINK, _UNTESTABLE = 1, 2


class SignificanceTest(Method):
    """A method that gives p-values. NaN means that the window cannot be tested."""

    alphabet = (
        Symbol("no link", ".", "shows no evidence of predicting", 0, "none"),
        Symbol("link", "x", "helps predict", 1, "link"),
        Symbol("untestable", "?", "cannot be tested against", 0, "untestable"),
    )

    verb = "helped predict"
    caveat = "Helping to predict is not causing: shared news or different closing times can do it."
    reading = (
        "The higher the line, the stronger the evidence. Chance alone crosses the dashed line now and then."
    )

    significance: float = Field(
        0.05,
        gt=0,
        le=0.5,
        title="Significance level",
        description="A link is on when its p-value is below this. A steady one comes on below a fifth of "
        "it, and goes off past four times it.",
    )
    false_discovery: bool = Field(
        False,
        title="Allow for the number of pairs",
        description="Control false discoveries among the pairs of each window. For many series and "
        "long windows.",
    )

    steady: bool = Field(
        False,
        title="Steady links",
        description="Slow to come on, and slow to go off. The papers' links flicker.",
    )

    @property
    def levels(self) -> tuple[float, float]:
        """The p-values at which a link comes on, and goes off."""
        return hysteresis_levels(self.significance) if self.steady else (self.significance,) * 2

    @abstractmethod
    def shortest_testable_window(self, series_count: int) -> int: ...

    @abstractmethod
    def test_block(self, values: Floats, window: int, step: int) -> tuple[Floats, dict[str, NDArray[Any]]]:
        """The p-values and the details of ``measure_block``."""

    def test_into(self, values: Floats, target: int, window: int, step: int) -> Tested:
        """``test_block`` for the links into one target. Closing times call for this, once for each target."""
        return columns_into(self.test_block(values, window, step), len(values), target)

    def into_cost(self, series_count: int) -> float:
        """How many times dearer ``test_into`` for every target is than one ``test_block``."""
        return series_count

    def whole_sample_into(self, returns: pd.DataFrame, target: int) -> pd.DataFrame:
        """The rows of ``whole_sample`` for the links into one target."""
        return self.whole_sample(returns).iloc[pairs_into(returns.shape[1], target)]

    def shortest_window(self, series_count: int) -> int:
        shortest = self.shortest_testable_window(series_count)
        if not self.false_discovery:
            return shortest
        # A lone link of coefficient 1 has a robust statistic near window / 4; below this it never passes.
        strictest = self.levels[0] / (series_count * (series_count - 1))
        return max(shortest, int(np.ceil(5 * chi_square_limit(1, strictest))))

    def measure_block(self, values: Floats, window: int, step: int) -> Block:
        return self.judged(*self.test_block(values, window, step))

    def judged(self, p_values: Floats, details: dict[str, NDArray[Any]]) -> Block:
        return Block(_symbols(self._passes(p_values, self.levels[0]), p_values), p_values, details)

    def settle(self, block: Block) -> Block:
        if not self.steady or block.p_values is None:
            return block
        holds = self._passes(block.p_values, np.nextafter(self.levels[1], 1))
        return replace(block, symbols=_symbols(latch(block.symbols == _LINK, holds), block.p_values))

    def _passes(self, p_values: Floats, level: float) -> Flags:
        return _discoveries(p_values, level) if self.false_discovery else p_values < level

    def whole_sample(self, returns: pd.DataFrame) -> pd.DataFrame:
        values = np.array(returns.to_numpy(dtype=float).T, order="C")
        return one_window_table(self.test_block(values, len(returns), 1), ordered_pairs(returns.columns))


def one_window_table(tested: Tested, pairs: pd.Index) -> pd.DataFrame:
    columns = {"p_value": tested[0], **tested[1]}
    return pd.DataFrame({name: rows[0] for name, rows in columns.items()}, pairs)


def _symbols(on: Flags, p_values: Floats) -> Codes:
    return on.view(np.uint8) + np.isnan(p_values).view(np.uint8) * np.uint8(_UNTESTABLE)


def _discoveries(p_values: Floats, rate: float) -> NDArray[np.bool_]:
    """Benjamini-Hochberg over the testable pairs of each window."""
    ranked = np.sort(p_values, axis=1)
    tested = np.maximum(np.isfinite(p_values).sum(axis=1, keepdims=True), 1)
    passes = ranked < rate * np.arange(1, ranked.shape[1] + 1) / tested
    return p_values <= np.where(passes, ranked, -1).max(axis=1, keepdims=True)
