"""Whether newer prices can be joined to a series without faking a move."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags
from causaldash.prices.tables import spell_date

_ROUNDING = 1e-9
_COMPARED = 20
_FEWEST_TO_RECOGNISE = 3
_FEWEST_TO_CORRELATE = 10
_LEAST_CORRELATION = 0.5
_SPACING_FACTOR = 4
# Where two parts overlap, they may differ by this many usual moves: a revision or a dividend, not a split.
_OFFSET = 3
# Where they do not, the step between may be so many of the largest move, or of the usual one for the gap.
_LARGEST, _USUAL = 3, 5


def agreeing_columns(table: pd.DataFrame, values: pd.Series) -> Flags:
    """Which columns mostly have these very values, on the latest dates that both have."""
    shared = values[values.index.isin(table.index)].iloc[-_COMPARED:]
    if shared.nunique() < _FEWEST_TO_RECOGNISE:
        return np.zeros(table.shape[1], bool)
    theirs = table.loc[shared.index].to_numpy()
    same = np.isclose(theirs, shared.to_numpy()[:, None], rtol=_ROUNDING, atol=0).sum(axis=0)
    return (same >= _FEWEST_TO_RECOGNISE) & (2 * same >= np.isfinite(theirs).sum(axis=0))


def why_not_continued(name: str, old: pd.Series, new: pd.Series) -> str | None:
    """The reason in a sentence or two, or None if ``new`` continues ``old``. Neither has blanks."""
    if len(old) < 3:
        return None
    spacing, steps = old.index.to_series().diff().median(), new.index.to_series().diff()
    if len(new) > 2 and (
        steps.min() > _SPACING_FACTOR * spacing or steps.median() < spacing / _SPACING_FACTOR
    ):
        return (
            f'The dates of "{name}" are not spaced like the study\'s. Bring prices of the same frequency, '
            "with dates written in the same order."
        )
    positive = old.min() > 0 and new.median() > 0
    before, after = (np.log(part[part > 0]) if positive else part for part in (old, new))
    moves, shared = np.diff(before), before.index.intersection(after.index)
    if not len(shared):
        forward = after.index[-1] > before.index[-1]
        (edge, others) = (-1, after.iloc[:3]) if forward else (0, after.iloc[-3:])
        gap = np.abs(others.index - before.index[edge]).min() / spacing
        reach = max(_LARGEST * np.abs(moves).max(), _USUAL * moves.std() * np.sqrt(gap))
        if np.abs(others - before.iloc[edge]).min() <= reach:
            return None
        return _other_level(name, old.iloc[edge], new[others.index[0]], old.index[edge])

    differences = np.abs(after[shared] - before[shared])
    if len(shared) >= _FEWEST_TO_CORRELATE and (differences > _ROUNDING).mean() > 0.5:
        with np.errstate(invalid="ignore", divide="ignore"):
            correlation = before[shared].diff().rank().corr(after[shared].diff().rank())
        if not correlation >= _LEAST_CORRELATION:
            return (
                f'Its "{name}" has other prices than the study\'s on the same dates. Open it as a new study.'
            )
    seams = [differences.iloc[:3]] if before.index[0] < shared[0] else []
    seams += [differences.iloc[-3:]] if before.index[-1] > shared[-1] else []
    for seam in seams:
        # A lone shared date may be a live price that has since closed.
        if seam.min() > (_OFFSET * moves.std() if len(seam) > 1 else np.abs(moves).max()):
            return _other_level(name, old[seam.index[0]], new[seam.index[0]], seam.index[0])
    return None


def _other_level(name: str, old: float, new: float, date: object) -> str:
    return (
        f'"{name}" is {old:g} in the study on {spell_date(date)}, and {new:g} in this file, as after a split '
        "or in another unit. Joining them would fake a move: bring its whole history instead."
    )
