"""From prices to spillover, which needs no windowed test and no network."""

import warnings
from collections.abc import Mapping, Sequence
from typing import Unpack

import pandas as pd

from causaldash.core.errors import InputError
from causaldash.core.phrases import listed
from causaldash.models.spillover.options import SpilloverOptions
from causaldash.models.spillover.result import Reading, Spillover, measure_spillover
from causaldash.pipeline.analysis import PreparationKeywords
from causaldash.pipeline.settings import Settings
from causaldash.prices.preparation import Preparation, prepare
from causaldash.prices.transforms import Transform


def spillover(
    prices: pd.DataFrame,
    lag: int | None = None,
    horizon: int = 10,
    window: int | None = None,
    transform: Transform = "auto",
    *,
    groups: Mapping[str, Sequence[str]] | None = None,
    **preparation: Unpack[PreparationKeywords],
) -> Spillover:
    """Find who sends surprises, who receives them, and when the series moved together most.

    This is Diebold and Yilmaz's (2012) spillover. It includes same-day correlation, so it shows no lead.

    Args:
        prices: Dates × series, with NaN for missing values.
        lag: The order of the VAR. By default 4, or fewer for more than five series or a short window.
        horizon: Steps ahead that a surprise is followed. 1 is the same day alone.
        window: Values in each fit. By default 200, or more where the series are many.
        transform: What is modelled. "auto" takes log returns, and "volatility" their size.
        groups: The series in each group, as in ``{"Banks": ["JPM", "GS"]}``.
        preparation: The other keywords of ``analyze`` that choose and prepare series, such as ``start``.

    Returns:
        The whole sample's ``table`` (rows receive, columns send), the ``total`` by window end, and more.
    """
    options = SpilloverOptions(lag=lag, horizon=horizon, window=window, groups=groups)
    prepared = prepare(prices, Preparation(transform=transform, **preparation))
    check_groups(options, [str(name) for name in prices.columns])
    found = measure_spillover(prepared, options)
    for notice in filter(None, (prepared.by_period, prepared.shortened)):
        warnings.warn(notice.message, stacklevel=2)
    for name, reason in found.left_out.items():
        warnings.warn(f"{name} is left out: it {reason}.", stacklevel=2)
    return found


def latest_spillover(prices: pd.DataFrame, settings: Settings) -> Reading | None:
    """The latest total and its date, without the other windows; None if these prices give none."""
    try:
        return measure_spillover(prepare(prices, settings.preparation), settings.spillover).latest
    except InputError:
        return None


def check_groups(options: SpilloverOptions, names: Sequence[str]) -> None:
    """For groups as typed. Stored ones may name series that have since gone, which do no harm."""
    for group, members in (options.groups or {}).items():
        if unknown := [name for name in members if name not in names]:
            raise InputError(
                f'There is no series "{unknown[0]}" for "{group}". Choose from: {listed(names, 20)}.'
            )
