"""Episodes: unbroken runs of a link, and the dates that they point to."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.methods.base import Block, Method
from causaldash.pipeline.result import Result
from causaldash.runtime.compiled import kernel

_SMALLEST_P = 1e-300
_MOST_WINDOWS_SAMPLED = 200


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


def run_scores(every_run: Ints, block: Block) -> Floats:
    """The length of each row of ``runs``. One that fills all windows gains the strength of its evidence.

    Otherwise a certain link could do no better than tie with a draw that just stays on throughout.
    """
    scores = every_run[:, 2].astype(float)
    if block.p_values is not None:
        full = scores == len(block.p_values)
        scores[full] += _evidence(block.p_values[:, every_run[full, 0]]).mean(axis=0)
    return scores


def unevenness(method: Method, block: Block) -> Floats:
    """For each pair: the most by which any stretch's evidence departs from its mean (the CUSUM's range)."""
    # Neighbouring windows say nearly the same.
    sampled = slice(None, None, -(-len(block.symbols) // _MOST_WINDOWS_SAMPLED))
    if block.p_values is None:
        evidence = np.array([symbol.level for symbol in method.alphabet], float)[block.symbols[sampled]]
    else:
        evidence = _evidence(block.p_values[sampled])
    mean = np.nansum(evidence, axis=0) / np.maximum(np.isfinite(evidence).sum(axis=0), 1)
    return np.ptp(np.nancumsum(evidence - mean, axis=0), axis=0)


def _evidence(p_values: Floats) -> Floats:
    """Close to a z-score, whose spread hardly depends on a link's strength."""
    return np.sqrt(-2 * np.log(np.clip(p_values, _SMALLEST_P, 1)))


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
