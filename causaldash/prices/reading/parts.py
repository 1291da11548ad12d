"""Tables to one: side by side, or as parts of a series, such as a file for each month."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from causaldash.prices.reading import limits

# Files differ in their last digits without anything having been revised.
_ROUNDING = 1e-9
# From one part to the next, a series moves at most this many times as far as it ever does within them.
_SEAM = 3


@dataclass(frozen=True, eq=False)
class Whole:
    prices: pd.DataFrame
    """Every series of the parts, on all their dates."""
    revisions: pd.DataFrame
    """A row for each value that a later part changed: ``date``, ``series``, ``old`` and ``new``."""


def outer_join(tables: list[pd.DataFrame]) -> pd.DataFrame:
    """Tables side by side on all their dates, within the limits."""
    series = sum(table.shape[1] for table in tables)
    limits.check_series(series)
    if len(tables) == 1:
        return tables[0].copy(deep=False)
    index = tables[0].index
    for table in tables[1:]:
        index = index.union(table.index)
        limits.check_rows(len(index))
    limits.check_cells(len(index), series)
    joined = pd.concat([table.reindex(index) for table in tables], axis="columns", sort=False)
    return joined.set_axis(
        pd.Index(index.to_numpy(), name="date") if isinstance(index, pd.DatetimeIndex) else index
    )


def join_parts(parts: Sequence[pd.DataFrame]) -> Whole:
    """Join tables of dates × series by the series' names.

    Args:
        parts: Oldest first. Where two have a value for a date, the later one holds. A blank changes nothing.
    """
    names = list(dict.fromkeys(name for part in parts for name in part.columns))
    dates = pd.Index(np.unique(np.concatenate([part.index for part in parts])), name=parts[0].index.name)
    limits.check_rows(len(dates))
    limits.check_cells(len(dates), len(names))
    values, revisions = np.full((len(dates), len(names)), np.nan), []
    for part in parts:
        cells = np.ix_(dates.get_indexer(part.index), pd.Index(names).get_indexer(part.columns))
        old, new = values[cells], part.to_numpy(float)
        changed = np.abs(new - old) > _ROUNDING * np.abs(old)
        rows, columns = np.nonzero(changed)
        found = {"date": part.index[rows], "series": part.columns[columns]}
        revisions.append(pd.DataFrame(found | {"old": old[changed], "new": new[changed]}))
        values[cells] = np.where(np.isnan(new), old, new)
    return Whole(pd.DataFrame(values, dates, names), pd.concat(revisions, ignore_index=True))


def continues(earlier: pd.Series, later: pd.Series, same_download: bool) -> bool:
    """Whether two namesakes without blanks are one series. ``later`` starts no sooner than ``earlier``.

    They are if they mostly agree where they overlap, or if one takes up where the other ends. Files that
    are named as parts of the ``same_download`` need not meet at a like price.
    """
    shared = earlier.index.intersection(later.index)
    if later.index[0] < earlier.index[-1]:
        agreeing = np.isclose(earlier[shared], later[shared], rtol=_ROUNDING, atol=0)
        return len(shared) > 0 and bool(agreeing.mean() >= 0.5)
    largest = max(np.abs(np.diff(part)).max(initial=0) for part in (earlier, later))
    return same_download or bool(abs(later.iloc[0] - earlier.iloc[-1]) <= _SEAM * largest)
