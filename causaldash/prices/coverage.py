"""What joining on common dates costs, series by series."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags
from causaldash.core.errors import InputError, Notice, Remedy
from causaldash.prices.sampling import sampling_remedies
from causaldash.prices.tables import spell_date

# Holidays cost a few per cent of the dates; more than this is a late start or an early end.
_COSTLY_SHARE = 0.1


def coverage_table(dates: pd.Index, names: pd.Index, present: Flags) -> pd.DataFrame:
    """``cost`` is how many more common dates there would be without that series."""
    missing_alone = ~present & (present.sum(axis=1, keepdims=True) == len(names) - 1)
    return pd.DataFrame(
        {
            "first": dates[present.argmax(axis=0)],
            "last": dates[len(dates) - 1 - present[::-1].argmax(axis=0)],
            "values": present.sum(axis=0),
            "cost": missing_alone.sum(axis=0),
        },
        names.rename("series"),
    )


def shortened_sample(dates: pd.Index, names: pd.Index, present: Flags) -> Notice | None:
    """A warning when the join drops much of what the best two series share, or the longer of only two has."""
    common, counts = present.all(axis=1).sum(), present.sum(axis=0)
    if common >= (1 - _COSTLY_SHARE) * counts.max():
        return None
    ones = present.astype(np.float32)
    shared = ones.T @ ones
    if len(names) > 2:
        np.fill_diagonal(shared, 0)
    best = present[:, list(np.unravel_index(shared.argmax(), shared.shape))].all(axis=1)
    possible, covered = best.sum(), present[best].sum(axis=0)
    if common >= (1 - _COSTLY_SHARE) * possible:
        return None
    worst_first = np.argsort(covered, kind="stable")
    short = worst_first[: max(1, (covered < (1 - _COSTLY_SHARE) * possible).sum())]
    spans = "; ".join(_span(dates, names[column], present[:, column]) for column in short[:3])
    more = f"; {len(short) - 3} more are short" if len(short) > 3 else ""
    message = f"Only {common:,} of {possible:,} dates are common to all the chosen series: {spans}{more}."
    kept = names.delete(short).tolist()
    label = f"Leave out {names[short[0]]}" if len(short) == 1 else f"Leave out the {len(short)} short series"
    leaving_out = (Remedy(label, {"preparation": {"series": kept}}),) if len(kept) >= 2 else ()
    return Notice(message, (*sampling_remedies(dates, present), *leaving_out))


def no_overlap(dates: pd.Index, names: pd.Index, present: Flags) -> InputError:
    shortest = np.argsort(present.sum(axis=0), kind="stable")[:4]
    spans = "; ".join(_span(dates, names[column], present[:, column]) for column in shortest)
    shortened = shortened_sample(dates, names, present)
    remedies = shortened.remedies if shortened else ()
    return InputError(
        f"The chosen series have no dates in common: {spans}. Leave one out or, if they are dated "
        "differently, sample them daily or monthly.",
        remedies,
    )


def _span(dates: pd.Index, name: str, present: Flags) -> str:
    own = dates[present]
    if own.empty:
        return f"{name} has no values"
    return f"{name} has {len(own):,}, from {spell_date(own[0])} to {spell_date(own[-1])}"
