"""Episodes: unbroken runs of a link, and the dates that they point to."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Ints
from causaldash.pipeline.result import Result
from causaldash.runtime.compiled import kernel


@kernel
def runs(links: Flags) -> Ints:
    """A row (pair, first window, windows) for every run of ``links`` (windows, pairs), as they end."""
    windows, pairs = links.shape
    count = 0
    for window in range(windows):
        for pair in range(pairs):
            count += links[window, pair] and (window == 0 or not links[window - 1, pair])
    found, lengths, count = np.empty((count, 3), np.int64), np.zeros(pairs, np.int64), 0
    for window in range(windows + 1):
        for pair in range(pairs):
            if window < windows and links[window, pair]:
                lengths[pair] += 1
            elif lengths[pair]:
                found[count, 0], found[count, 1], found[count, 2] = (
                    pair,
                    window - lengths[pair],
                    lengths[pair],
                )
                count, lengths[pair] = count + 1, 0
    return found


def episode_table(result: Result, chosen: Ints) -> pd.DataFrame:
    """Rows of ``runs``, with names and dates."""
    measurement, days = result.measurement, result.returns.index
    pair, first, length = chosen.T.copy()
    last, patience = first + length - 1, measurement.window // measurement.step
    opening = _reach(measurement.links, pair, first, -1, patience)
    closing = _reach(measurement.links, pair, last, 1, patience)
    # A link shows once it fills about half a window, and fades when half has passed.
    middle = np.arange(len(measurement.dates)) * measurement.step + measurement.window // 2
    return pd.DataFrame(
        {
            "source": measurement.pairs.get_level_values("source")[pair],
            "target": measurement.pairs.get_level_values("target")[pair],
            "start": measurement.dates[first],
            "end": measurement.dates[last],
            "windows": length,
            "from_date": days[np.where(opening == 0, 0, middle[opening])],
            "to_date": days[np.where(closing == len(middle) - 1, -1, middle[closing])],
        }
    )


@kernel
def _reach(links: Flags, pairs: Ints, ends: Ints, direction: int, patience: int) -> Ints:
    """Move each run's end outwards, across gaps, for as long as that takes in more windows on than off.

    One wild day can hide a true link while it stays in the window, so gaps up to ``patience`` are tried.
    """
    reached, previous = ends.copy(), -1
    for run in np.argsort(pairs * len(links) + direction * ends):
        pair = pairs[run]
        # A run that an earlier one's search took in would stop at the same place.
        if previous >= 0 and pairs[previous] == pair and direction * (reached[previous] - ends[run]) >= 0:
            reached[run] = reached[previous]
            continue
        window, balance, previous = ends[run] + direction, 0, run
        while 0 <= window < len(links) and balance >= -patience:
            balance += 1 if links[window, pair] else -1
            if balance > 0:
                reached[run], balance = window, 0
            window += direction
    return reached
