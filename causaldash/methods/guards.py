"""Windows that cannot be judged, and whole samples that are unfit or too long to start."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Floats
from causaldash.core.errors import InputError
from causaldash.methods.base import pair_positions
from causaldash.prices.tables import as_numbers

_LONGEST_SECONDS = 180


def still_pairs(values: Floats, window: int, step: int, into: int | None = None) -> Flags:
    """(windows, pairs): whether either series keeps one value throughout the window."""
    moves = np.zeros(values.shape, np.int64)
    np.cumsum(values[:, 1:] != values[:, :-1], axis=1, out=moves[:, 1:])
    still = moves[:, window - 1 :: step] == moves[:, : values.shape[1] - window + 1 : step]
    sources, targets = pair_positions(len(values), into)
    return (still[sources] | still[targets]).T


def refuse_long_job(title: str, seconds: float) -> None:
    """``seconds`` is the estimate for one core, so that the limit is the same on every machine."""
    if seconds > _LONGEST_SECONDS:
        raise InputError(
            f"{title} over the whole sample would take about {seconds / 60:,.0f} minutes, and the limit is "
            f"{_LONGEST_SECONDS // 60}. Choose fewer series or narrow the dates."
        )


def whole_values(returns: pd.DataFrame, title: str, shortest: int) -> Floats:
    """The values (series, time) of a table that is fit for a whole-sample answer."""
    values = np.array(as_numbers(returns).T, order="C")
    if len(values) < 2 or values.shape[1] < shortest:
        raise InputError(
            f"{title} over the whole sample needs two series that share {shortest:,} values, and has "
            f"{len(values)} with {values.shape[1]:,}. Add a series or widen the dates."
        )
    if not np.isfinite(values).all():
        raise InputError(f"{title} needs a finite value on every date. Drop incomplete dates first.")
    return values
