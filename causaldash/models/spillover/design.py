"""The lag and window that a panel can bear, what they cost, and the refusal of those that give only noise."""

import math
import sys
from typing import NamedTuple

from causaldash.core.errors import InputError, Remedy
from causaldash.methods.lanes import WIDTH
from causaldash.models.spillover.options import SpilloverOptions
from causaldash.runtime.execution import worker_count
from causaldash.runtime.limits import memory_allowance, refuse_hours

USUAL_WINDOW = 200
UNRELATED_DRAWS = 199
# The paper's 4 series at lag 4 stay within these; wider panels get fewer lags.
_USUAL_LAG, _USUAL_REGRESSORS = 4, 20
_FEWEST_ROWS_EACH, _AMPLE_ROWS_EACH = 2, 5
_FEWEST_ROWS = 20
_SECONDS_PER_PRODUCT, _SECONDS_PER_WINDOW = 5e-11, 1e-6


class Design(NamedTuple):
    lag: int
    horizon: int
    window: int


def shortest_window(series: int, lag: int, rows_each: int = _FEWEST_ROWS_EACH) -> int:
    """The window that gives each coefficient of an equation ``rows_each`` rows."""
    return max(rows_each * (series * lag + 1), _FEWEST_ROWS) + lag


def ample_window(series: int, lag: int) -> int:
    return 50 * math.ceil(shortest_window(series, lag, _AMPLE_ROWS_EACH) / 50)


def chosen_design(options: SpilloverOptions, series: int, length: int = sys.maxsize) -> Design:
    """``options`` with what they leave open worked out. It may still fail ``check_design``."""
    room = options.window or min(USUAL_WINDOW, length // 2)
    usual = range(1, min(_USUAL_LAG, _USUAL_REGRESSORS // series) + 1)
    fitting = [lag for lag in usual if shortest_window(series, lag, _AMPLE_ROWS_EACH) <= room]
    lag = options.lag or max(fitting, default=1)
    wanted = min(max(USUAL_WINDOW, ample_window(series, lag)), length // 2)
    return Design(lag, options.horizon, options.window or max(wanted, shortest_window(series, lag)))


def check_design(design: Design, series: int, length: int) -> None:
    lag, _, window = design
    shortest = shortest_window(series, lag)
    one_lag = lag > 1 and shortest_window(series, 1) <= min(window, length)
    fewer_lags = [_remedy("lag", 1)] if one_lag else []
    if length < shortest:
        raise InputError(
            f"Spillover among {series} series at lag {lag} needs {shortest:,} values, and they share "
            f"{length:,}. Choose fewer series or lags, or widen the dates.",
            fewer_lags,
        )
    ample = min(ample_window(series, lag), length)
    if window < shortest:
        raise InputError(
            f"A window of {window:,} is too short for spillover among {series} series at lag {lag}: the fit "
            f"would be mostly noise. The shortest that works is {shortest:,}, and longer is surer.",
            [_remedy("window", ample), *fewer_lags],
        )
    if window > length:
        raise InputError(
            f"A spillover window of {window:,} is longer than the {length:,} values that the series share. "
            "Shorten the window or widen the dates.",
            [_remedy("window", max(shortest, length // 2))],
        )
    advice = "Choose fewer series, lags or dates."
    refuse_hours(seconds_for(design, series, length), "This spillover", advice)
    needed = 8 * (2 * WIDTH * (series * (lag + 1)) ** 2 * worker_count() + 8 * series * length)
    if needed > memory_allowance():
        raise InputError(
            f"This spillover needs about {needed / 2**30:.1f} GiB; the limit here is "
            f"{memory_allowance() / 2**30:.1f} GiB. {advice}"
        )


def seconds_for(design: Design, series: int, length: int) -> float:
    """Roughly how long every window and the unrelated series take."""
    lag, horizon, window = design
    columns, fits = series * (lag + 1), max(0, length - window) + 3 * UNRELATED_DRAWS
    each_fit = columns**3 / 4 + (horizon * series + 64) * series**2 * lag + 30 * columns**2
    sums = 2 * (UNRELATED_DRAWS * window + 3 * length) * (columns + WIDTH) * columns
    return ((fits * each_fit + sums) * _SECONDS_PER_PRODUCT + fits * _SECONDS_PER_WINDOW) / worker_count()


def _remedy(option: str, value: int) -> Remedy:
    return Remedy(f"Use a {option} of {value:,}", {"spillover": {option: value}})
