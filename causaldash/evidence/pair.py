"""One pair in depth, and the long-run ties among all pairs."""

import datetime
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Unpack

import pandas as pd

from causaldash.core.cached import cached_property
from causaldash.models.pair.forecast import ForecastGain, forecast_gain
from causaldash.models.pair.response import PassThrough
from causaldash.models.pair.series import Series
from causaldash.models.pair.ties import MOST_SERIES, Tie, Ties, find_ties
from causaldash.models.recursive import RecursiveTest, recursive_test
from causaldash.models.recursive.diagnostics import model_tables
from causaldash.models.recursive.options import RecursiveOptions
from causaldash.models.verdict import Verdict
from causaldash.pipeline.analysis import PreparationKeywords
from causaldash.pipeline.result import Result
from causaldash.prices.preparation import Preparation, Prepared, prepare
from causaldash.prices.transforms import Transform

Date = str | datetime.date | None
_MOST_EXAMINED = 12
# A slower gap is hard to tell from a relation that has shifted, so it makes no headline.
_SLOWEST_HALF_LIFE = 100


@dataclass(frozen=True, eq=False)
class PairStudy:
    """What ``pair`` returns. Each part is computed when first asked for.

    A size is the target's move for a move of 1 in the source, with its 95% range from ``low`` to ``high``.
    Its parts are "at once" (the same date, and steps that overlap it in time), "delayed" (the next five
    steps) and "in all".

    Args:
        result: The analysis, whose dates, transforms and closing times are used.
        source: The series that moves.
        target: The series that responds.
    """

    result: Result
    source: str
    target: str

    @cached_property
    def series(self) -> Series:
        return Series(self.result.prepared)

    @cached_property
    def pass_through(self) -> PassThrough:
        return PassThrough(self.series, self.source, self.target)

    def response(self, start: Date = None, end: Date = None) -> pd.DataFrame:
        """The target's move so far, by step from 0 to 10, between the dates ``start`` and ``end``.

        Columns: ``size``, ``low``, ``high``; what the step ``added``, with its ``added_p``; and
        ``timing``: "same date", "clock" (closing times explain it), "lead or clock" (unknown) or "later".
        """
        return self.pass_through.response(start, end)

    @cached_property
    def sizes(self) -> pd.DataFrame:
        """By part: ``size``, ``low``, ``high``, ``p``, and ``steady_p`` against one size in all periods."""
        return self.pass_through.sizes()

    @cached_property
    def size_over_time(self) -> pd.DataFrame:
        """By period and part: ``year``, ``from_date``, ``to_date``, ``size``, ``low``, ``high``."""
        return self.pass_through.over_time()

    @cached_property
    def asymmetry(self) -> pd.DataFrame:
        """By part: sizes of ``rises``, ``falls`` and their ``difference``, with ranges, and its ``p``."""
        return self.pass_through.asymmetry()

    def splits(self, events: dict[str, Date] | None = None) -> pd.DataFrame:
        """For each event and part: the size ``before``, ``after`` and their ``difference``, and its ``p``.

        ``events`` gives dates by label; by default they are the settings' events. One with fewer than 40
        values on either side is left out.
        """
        own = [(event.label, event.date) for event in self.result.settings.events]
        return self.pass_through.splits(own if events is None else events.items())

    @cached_property
    def forecast(self) -> ForecastGain:
        return forecast_gain(self.series, self.source, self.target)

    @cached_property
    def tie(self) -> Tie:
        return ties(self.result).of(self.source, self.target)

    @cached_property
    def recursive(self) -> RecursiveTest:
        """The recursive Granger tests, with the options in the result's settings."""
        return recursive_test(self.series, self.source, self.target, self.result.settings.recursive)

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Of ``recursive``'s model: "descriptive", "unit roots", "lag choice", "residuals" and "grid"."""
        return model_tables(self.series, self.recursive)


def pair(result: Result, source: str, target: str) -> PairStudy:
    """Study one pair in depth: the response to a move, its size over time, its worth, and the long-run tie.

    Args:
        result: From ``analyze`` or ``run``. Its dates, transforms and closing times are used.
        source: The series that moves.
        target: The series that responds.
    """
    study = PairStudy(result, source, target)
    study.series.places(source, target)
    return study


def ties(result: Result) -> Ties:
    """Find which pairs of prices are cointegrated, at 5% for all pairs together.

    Args:
        result: From ``analyze`` or ``run``. Prices tested as returns are compared in logs.

    Returns:
        Its ``table`` has a row for each pair, and ``of(one, other)`` gives its gap, half-life and speeds.
    """
    return _ties_of(result.prepared)


def unled_followers(result: Result) -> list[tuple[str, Tie]]:
    """Each series that does the adjusting in a tie though the other's returns show no lead; surest first."""
    if result.returns.shape[1] > MOST_SERIES:
        return []
    verdicts = result.leads.links["verdict"]
    return [
        (tie.follower, tie)
        for tie in ties(result).tied[:_MOST_EXAMINED]
        if tie.follower
        and tie.half_life[0] <= _SLOWEST_HALF_LIFE
        and not Verdict(verdicts[tie.other_than(tie.follower), tie.follower]).beats_chance
    ]


# The findings ask again at every move of a slider, and a tie works out its details only when asked.
@lru_cache(maxsize=2)
def _ties_of(prepared: Prepared) -> Ties:
    return find_ties(Series(prepared))


def recursive_granger(
    prices: pd.DataFrame,
    source: str,
    target: str,
    lag: int = 2,
    extra_lags: int = 0,
    trend: bool = False,
    window: int | None = None,
    transform: Transform = "auto",
    *,
    levels: bool = False,
    controls: bool = True,
    robust: bool = False,
    hold: int | None = None,
    draws: int = 199,
    seed: int = 0,
    **preparation: Unpack[PreparationKeywords],
) -> RecursiveTest:
    """Forward, rolling and recursive Granger tests, after Shi, Hurn and Phillips (2020).

    It also takes ``analyze``'s keywords for series, dates, sampling and closing times.

    Args:
        prices: Dates × series.
        source: The series whose lags are tested.
        target: The series that they may help predict.
        lag: How many lags are tested.
        extra_lags: Further lags that are fitted but not tested. Use 1 for levels that may have a unit root.
        trend: Fit a straight line in time.
        window: Rows in the shortest stretch. By default a fifth of all.
        transform: What is tested. "auto" takes log returns, and "none" the values as they are.
        levels: Test logs in place of returns, and values in place of differences.
        controls: Include the lags of all other series.
        robust: Use White's covariance (HC0).
        hold: Hold the 5% over only this many periods, as Stata's tvgc does with 12. By default, over all.
        draws: Samples in the bootstrap.
        seed: The same seed gives the same draws.

    Returns:
        Its ``statistics`` by end date; and, from a bootstrap that runs when one of them is first asked for,
        its ``critical_values``, ``summary`` and ``episodes``.
    """
    model: dict[str, Any] = {"lag": lag, "extra_lags": extra_lags, "trend": trend, "window": window}
    options = RecursiveOptions(
        **model, levels=levels, controls=controls, robust=robust, hold=hold, draws=draws, seed=seed
    )
    prepared = prepare(prices, Preparation(transform=transform, **preparation))
    return recursive_test(Series(prepared), source, target, options)
