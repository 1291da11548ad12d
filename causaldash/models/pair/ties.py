"""Long-run ties: which prices are cointegrated, how fast their gap closes, and which side closes it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError
from causaldash.models.pair.cointegration import DRAWS, CrossProducts, without_spikes
from causaldash.models.pair.regression import Z_95, Estimate, huber, newey_west
from causaldash.models.pair.series import Series, complete_rows, lagged
from causaldash.models.verdict import LEVEL
from causaldash.prices.stationarity import STEADY_LEVEL

TieVerdict = Literal["tied", "no evidence", "steady", "identical", "untestable"]
"""Past the first two, a tie means nothing: a series returns to its own mean, one is a multiple of the other,
or there are no levels or too few."""
FEWEST_VALUES = 60
MOST_SERIES = 100
_FIFTH_PERCENTILE = (1 + DRAWS) // 20 - 1
_MOST_OF_THE_CLOSING = 2 / 3
_ADJUSTMENT_LAGS = 5
_VOLATILITY_SPAN = 30


@dataclass(frozen=True, eq=False)
class Tie:
    """``second`` = ``intercept`` + ``slope`` × ``first`` + ``gap``, in logs for prices tested as returns."""

    series: Series
    first: str
    second: str
    verdict: TieVerdict
    statistic: float
    """Engle and Granger's, from the weaker of the two orders of the series."""
    p: float
    """It allows for all pairs that were tested."""
    p_alone: float
    """Had this pair been chosen before looking at the data."""
    steady: tuple[str, ...]
    """Those of the two that return to a mean of their own."""

    @cached_property
    def _levels(self) -> pd.DataFrame:
        return complete_rows(self.series.level(self.first), self.series.level(self.second))

    @cached_property
    def slope(self) -> float:
        return float(self._levels[0].cov(self._levels[1]) / self._levels[0].var())

    @cached_property
    def intercept(self) -> float:
        return float((self._levels[1] - self.slope * self._levels[0]).mean())

    @cached_property
    def gap(self) -> pd.Series:
        return (self._levels[1] - self.intercept - self.slope * self._levels[0]).rename("gap")

    @cached_property
    def half_life(self) -> tuple[float, float, float]:
        """In steps, with its 95% range. It means something only if the two are tied."""
        return half_life(self.gap)

    @cached_property
    def speeds(self) -> dict[str, Estimate]:
        """By series, the share of the gap that its moves close in one step."""
        return {
            self.first: self._closing(self.first, self.second, -self.slope, 1),
            self.second: self._closing(self.second, self.first, 1, -self.slope),
        }

    def _closing(self, name: str, other: str, weight: float, other_weight: float) -> Estimate:
        """One equation of the error-correction model, from prices struck before its move began."""
        known, overlap = self.series.timing(other, name)
        # A later close would make the earlier market seem to adjust, so unknown times cost a step.
        seen = self.series.level(other, name).shift(0 if known else 1 + overlap)
        own = weight * self.series.level(name)
        lags = range(1, min(_ADJUSTMENT_LAGS, len(own) // FEWEST_VALUES) + 1)
        moves = own.diff()
        rows = complete_rows(
            -moves, (own + other_weight * seen).shift(), *lagged(moves, lags), *lagged(seen.diff(), lags)
        )
        values = (rows - rows.mean()).div(_volatility(moves).shift()[rows.index], axis=0).to_numpy()
        return huber(values[:, 0], values[:, 1:]).sum_of(np.eye(rows.shape[1] - 1)[0])

    @cached_property
    def adjusters(self) -> tuple[str, ...]:
        """Which of the two close the gap. Empty if they are not tied, or the data cannot tell."""
        if self.verdict != "tied":
            return ()
        passing = tuple(name for name, speed in self.speeds.items() if speed.z > Z_95)
        closed = sum(speed.size for speed in self.speeds.values())
        in_doubt = len(passing) == 1 and self.speeds[passing[0]].size < _MOST_OF_THE_CLOSING * closed
        return () if in_doubt else passing

    @property
    def follower(self) -> str | None:
        """The one side that does the adjusting, if there is one."""
        return self.adjusters[0] if len(self.adjusters) == 1 else None

    def other_than(self, name: str) -> str:
        return self.first if name == self.second else self.second


@dataclass(frozen=True, eq=False)
class Ties:
    """The tests of all pairs, which share one 5%."""

    series: Series
    tests: pd.DataFrame
    """By (first, second): ``verdict``, ``statistic``, ``p`` and ``p_alone``."""
    steady: tuple[str, ...]
    critical_values: pd.Series
    """What each pair's statistic must be below."""
    lags: int

    @property
    def tested(self) -> int:
        return int(self.tests["p"].count())

    def of(self, one: str, other: str) -> Tie:
        """The same tie, whichever of the two is named first."""
        first, second = (self.series.names[place] for place in sorted(self.series.places(one, other)))
        verdict, statistic, p, alone = self.tests.loc[[(first, second)]].iloc[0].tolist()
        steady = tuple(name for name in (first, second) if name in self.steady)
        return Tie(self.series, first, second, verdict, statistic, p, alone, steady)

    @cached_property
    def tied(self) -> list[Tie]:
        """The strongest first."""
        passed = self.tests[self.tests["verdict"] == "tied"].sort_values("statistic", kind="stable")
        return [self.of(*pair) for pair in passed.index]

    @cached_property
    def table(self) -> pd.DataFrame:
        """``tests``, and for each tie its ``slope``, ``half_life``, ``gap_now`` and ``adjuster``."""
        details = {
            (tie.first, tie.second): (
                tie.slope,
                tie.half_life[0],
                tie.gap.iloc[-1],
                tie.follower or ("both" if tie.adjusters else "unclear"),
            )
            for tie in self.tied
        }
        rows = [details.get(pair, (np.nan, np.nan, np.nan, None)) for pair in self.tests.index]
        return self.tests.join(
            pd.DataFrame(rows, self.tests.index, ["slope", "half_life", "gap_now", "adjuster"])
        )


def find_ties(series: Series) -> Ties:
    names = np.array(series.names, object)
    if len(names) > MOST_SERIES:
        raise InputError(
            f"Ties are tested among {MOST_SERIES} series at most, not {len(names)}. Choose fewer."
        )
    levels = without_spikes(complete_rows(*map(series.level, series.names)).to_numpy(dtype=float))
    with_level = np.array([scale != "moves" for scale in series.scales.values()])
    testable = with_level & (levels != levels[:1]).any(axis=0) & (len(levels) >= FEWEST_VALUES)
    found, drawn = np.full((len(names),) * 2, np.nan), np.full((DRAWS, len(names), len(names)), np.nan)
    lags = 0
    if testable.any():
        products, among = CrossProducts(levels[:, testable]), np.outer(testable, testable)
        found[among], drawn[:, among] = products.statistics().ravel(), products.drawn().reshape(DRAWS, -1)
        lags = products.lags
    alone = np.where(np.isnan(found), np.nan, (1 + (drawn <= found).sum(axis=0)) / (1 + DRAWS))
    steady = alone.diagonal() <= STEADY_LEVEL

    first, second = np.triu_indices(len(names), 1)
    wandering = ~(steady[first] | steady[second])
    statistics, alone = (np.where(wandering, values[first, second], np.nan) for values in (found, alone))
    tested = ~np.isnan(statistics)
    # Each pair in units of its own 5% point, or one pair with wild moves would raise the bar for all.
    of_pairs = drawn[:, first, second]
    scales = np.where(tested, np.fmax(-np.sort(of_pairs, axis=0)[_FIFTH_PERCENTILE], 1), np.nan)
    lowest = np.sort(np.fmin.reduce(of_pairs / scales, axis=1, initial=np.nan))
    p = np.where(tested, (1 + np.searchsorted(lowest, statistics / scales, "right")) / (1 + DRAWS), np.nan)
    verdicts = np.select(
        [~(testable[first] & testable[second]), ~wandering, ~tested, p <= LEVEL],
        ["untestable", "steady", "identical", "tied"],
        "no evidence",
    )
    pairs = pd.MultiIndex.from_arrays([names[first], names[second]], names=["first", "second"])
    tests = pd.DataFrame({"verdict": verdicts, "statistic": statistics, "p": p, "p_alone": alone}, pairs)
    return Ties(
        series, tests, tuple(names[steady]), pd.Series(lowest[_FIFTH_PERCENTILE] * scales, pairs), lags
    )


def half_life(gap: pd.Series) -> tuple[float, float, float]:
    """The steps in which half of a lasting gap closes, and their 95% range.

    The gap two steps back is the instrument for the last one, so that a day's noise in the quotes, or between
    two closing times, does not pass for a gap that closes overnight.
    """
    values = without_spikes(gap.to_numpy()[:, None])[:, 0]
    values = values - values.mean()
    last, now = values[2:-1], values[3:]
    # Weighted, so that one wild month does not set the pace for all years.
    older = (values / _volatility(pd.Series(values).diff()).to_numpy())[1:-2]
    kept = older @ now / (older @ last)
    persistence = Estimate(kept, newey_west(older * (now - kept * last) / (older @ last)))
    size, low, high = map(_steps_to_half, (persistence.size, persistence.low, persistence.high))
    return size, low, high


def _volatility(moves: pd.Series) -> pd.Series:
    """As known on each date. Calm dates say more; the floor keeps stale prices from saying everything."""
    return moves.abs().ewm(span=_VOLATILITY_SPAN).mean() + moves.abs().mean() / 4


def _steps_to_half(persistence: float) -> float:
    if persistence <= 0:
        return 0
    return math.log(0.5) / math.log(persistence) if persistence < 1 else math.inf
