"""Finding the series that would spoil a VAR, each with the reason in words."""

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.errors import InputError

_COPY_CORRELATION = 1 - 1e-9
_ROUNDING = 1e-10
DERIVED = "follows exactly from the other series or from its own past"


def flat_and_copied(values: Floats, names: pd.Index) -> dict[str, str]:
    """By name, why a column of ``values`` (dates, series) is left out. Of two copies the first stays."""
    centred = values - values[0]
    centred -= centred.mean(axis=0)
    products = centred.T @ centred
    sizes = np.sqrt(products.diagonal())
    flat = sizes <= _ROUNDING * np.abs(values[0]) * np.sqrt(len(values))
    copies = np.tril(np.abs(products) > _COPY_CORRELATION * np.outer(sizes, sizes), -1) & ~flat
    return {
        names[one]: "never changes" if flat[one] else f"is a copy of {names[copies[one].argmax()]}"
        for one in np.flatnonzero(flat | copies.any(axis=1)).tolist()
    }


def check_two_remain(names: pd.Index, left_out: dict[str, str]) -> None:
    if len(names) - len(left_out) < 2:
        name, reason = next(iter(left_out.items()))
        raise InputError(
            f"Spillover needs two series that move on their own, and {name} {reason}. Add another."
        )
