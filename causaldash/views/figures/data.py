"""Figures of the series themselves, before any test."""

from typing import Any

import numpy as np
import pandas as pd

from causaldash.prices.lead_lag import lead_lag
from causaldash.prices.preparation import Prepared
from causaldash.views.figures.style import (
    ACCENT,
    GREY,
    SIGNED_SCALE,
    Figure,
    band,
    caption,
    figure,
    group_colour,
    matrix_figure,
    picks,
    plain,
)
from causaldash.views.figures.time_axis import COLUMNS, TimeAxis

MOST_SERIES = 10


def series_figure(table: pd.DataFrame) -> Figure:
    """A strip for each of the first series, so that each has its own scale."""
    names, time = table.columns[:MOST_SERIES], TimeAxis(table.index)
    traces, titles = [], []
    axes: dict[str, Any] = {}
    for place, name in enumerate(names):
        look: dict[str, Any] = {
            "yaxis": f"y{place + 2}",
            "width": 1,
            "connectgaps": True,
            "showlegend": False,
            "yhoverformat": ",.5~r",
        }
        traces.append(
            time.line(
                table[name].to_numpy(dtype=float), plain(name), group_colour(place), 3 * COLUMNS, **look
            )
        )
        top = 1 - place / len(names)
        axes[f"yaxis{place + 2}"] = {
            "domain": [max(top - 1 / len(names), 0), top - 0.24 / len(names)],
            "nticks": 3,
            "fixedrange": True,
        }
        titles.append(caption(plain(name), top - 0.24 / len(names)))
    return time.figure(traces, captions=titles, bottom=f"y{len(names) + 1}", margin={"t": 4}, **axes)


def correlation_figure(prepared: Prepared) -> Figure:
    names = prepared.returns.columns
    with np.errstate(invalid="ignore", divide="ignore"):  # A constant series has no correlation.
        correlations = np.corrcoef(prepared.returns.to_numpy().T)
    np.fill_diagonal(correlations, np.nan)
    drawn = matrix_figure(
        pd.DataFrame(correlations, names, names), ".2f", SIGNED_SCALE, (-1, 1), "%{y} and %{x}"
    )
    drawn["layout"]["meta"] = picks(["view", "pair"], y=names.tolist(), x=names.tolist())
    return drawn


def lead_lag_figure(returns: pd.DataFrame, pair: tuple[str, str]) -> Figure:
    profile, noise = lead_lag(returns, *pair), 1.96 / np.sqrt(len(returns))
    lags = profile.index.tolist()
    bars = {
        "type": "bar",
        "x": lags,
        "y": profile.to_numpy(),
        "marker": {"color": [ACCENT if lag else GREY for lag in lags]},
        "hovertemplate": "%{x} steps: %{y:.3f}<extra></extra>",
        "showlegend": False,
    }
    title = f"← {plain(pair[1])} moves first  ·  steps apart  ·  {plain(pair[0])} moves first →"
    return figure(
        [bars, band([lags[0] - 0.5, lags[-1] + 0.5], -noise, noise, "Noise, if volatility were steady")],
        xaxis={"title": {"text": title}, "dtick": 2, "showgrid": False, "fixedrange": True},
        yaxis={"title": {"text": "Correlation"}, "fixedrange": True},
        showlegend=True,
    )
