"""One pair in depth: the response, its size over time, the gap, the forecast gain and the recursive tests."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from causaldash.models.pair.series import Series
from causaldash.models.recursive import RecursiveTest
from causaldash.pipeline.settings import Event
from causaldash.views.figures.style import (
    ACCENT,
    AMBER,
    BLUE,
    GREY,
    INK,
    Figure,
    Trace,
    band,
    caption,
    figure,
    line,
    plain,
)
from causaldash.views.figures.time_axis import COLUMNS, TimeAxis

_RANGE = "rgba(99,111,230,0.16)"
_FROM_ZERO = {"zeroline": True, "zerolinecolor": GREY, "fixedrange": True}
_CLOCK_LABELS = {
    "clock": "Closing times explain this step",
    "lead or clock": "Closing times could explain this step",
}


def _range(x: list[Any], low: Any, high: Any, **more: Any) -> Trace:
    look = {"fill": "toself", "fillcolor": _RANGE, "hoverinfo": "skip"}
    return line([*x, *x[::-1]], [*low, *high[::-1]], "95% range", _RANGE, 0, **look, **more)


def response_figure(response: pd.DataFrame, step: str, unit: str) -> Figure:
    steps, sizes = response.index.tolist(), response["size"].tolist()
    traces = [
        _range(steps, response["low"].tolist(), response["high"].tolist()),
        line(steps, sizes, "Move so far", ACCENT, 2.5, mode="lines+markers", yhoverformat=".3~g"),
    ]
    for timing, label in _CLOCK_LABELS.items():
        if marked := response.index[response["timing"] == timing].tolist():
            span = slice(marked[0] - 1, marked[-1] + 1)
            traces.append(line(steps[span], sizes[span], label, AMBER, 4, hoverinfo="skip"))
    ticks = {"tickvals": steps, "ticktext": [f"Same {step}", *(f"+{each}" for each in steps[1:])]}
    return figure(
        traces,
        xaxis={**ticks, "showgrid": False, "fixedrange": True, "range": [-0.3, steps[-1] + 0.3]},
        yaxis={**_FROM_ZERO, "rangemode": "tozero", "ticksuffix": unit},
        hovermode="x",
    )


def dates_figure(series: Series, names: Sequence[str], chosen: pd.Index, events: Sequence[Event]) -> Figure:
    """A strip of the two series, each on its own scale, on which to drag dates."""
    dates = series.prepared.returns.index
    time = TimeAxis(dates)
    traces = [time.shading(dates.isin(chosen))]
    for name, colour in zip(names, (BLUE, AMBER), strict=True):
        level = series.level(name).loc[dates].to_numpy()
        scaled = (level - level.min()) / (np.ptp(level) or 1)
        traces.append(time.line(scaled, plain(name), colour, COLUMNS, yaxis="y2", width=1, hoverinfo="x"))
    return time.figure(
        traces, events, yaxis2={"visible": False, "fixedrange": True}, margin={"t": 20, "b": 22}
    )


def size_figure(periods: pd.DataFrame, titles: dict[str, str], unit: str, events: Sequence[Event]) -> Figure:
    """Each period's size as a level step, so that no value is drawn on dates that it was not measured on."""
    ends = periods.drop_duplicates("from_date")[["from_date", "to_date"]]
    time, traces, captions = TimeAxis(pd.Index(ends.to_numpy().ravel())), [], []
    axes: dict[str, Any] = {}
    for (part, title), axis, domain in zip(titles.items(), "23", ([0.56, 1], [0, 0.44]), strict=True):
        rows = periods[periods["part"] == part]
        size, low, high = (rows[column].to_numpy().repeat(2) for column in ("size", "low", "high"))
        known = np.flatnonzero(np.isfinite(size))
        look = {"yaxis": f"y{axis}", "showlegend": False}
        traces += [
            _range(time.at(known), low[known].tolist(), high[known].tolist(), **look),
            line(time.at(slice(None)), size, "Size", ACCENT, 2, yhoverformat=".3~g", **look),
        ]
        captions.append(caption(title, domain[1]))
        axes[f"yaxis{axis}"] = {**_FROM_ZERO, "domain": domain, "rangemode": "tozero", "ticksuffix": unit}
    return time.figure(traces, events, captions, bottom="y3", **axes)


def gap_figure(gap: pd.Series, unit: str, events: Sequence[Event]) -> Figure:
    time, usual = TimeAxis(gap.index), gap.quantile([0.05, 0.95]).tolist()
    today: dict[str, Any] = {"mode": "markers", "marker": {"size": 9, "color": AMBER}, "cliponaxis": False}
    look: dict[str, Any] = {"yaxis": "y2", "yhoverformat": ".3~g"}
    traces = [
        band(time.ends, usual[0], usual[1], "Nine dates in ten", yaxis="y2"),
        time.line(gap.to_numpy(), "Gap", ACCENT, 2 * COLUMNS, width=1, **look),
        line(time.at([-1]), [gap.iloc[-1]], "Latest", AMBER, **today, **look),
    ]
    return time.figure(traces, events, yaxis2={**_FROM_ZERO, "ticksuffix": unit})


def gain_figure(saved: pd.Series, events: Sequence[Event]) -> Figure:
    time = TimeAxis(saved.index)
    look = {"yaxis": "y2", "yhoverformat": ".2%", "showlegend": False}
    trace = time.line(saved.to_numpy(), "Error saved so far", ACCENT, 2 * COLUMNS, **look)
    return time.figure([trace], events, yaxis2={**_FROM_ZERO, "tickformat": ".1%"})


def recursive_figure(test: RecursiveTest, events: Sequence[Event]) -> Figure:
    """As the papers draw them: each sequence above its dashed critical value, with its episodes shaded."""
    time, traces, captions = TimeAxis(test.statistics.index), [], []
    axes: dict[str, Any] = {}
    for place, name in enumerate(test.statistics.columns):
        values, critical = test.statistics[name].to_numpy(), test.critical_values[name]
        top, axis = 1.08 * np.nanmax([*values, critical]), f"y{place + 2}"
        look = {"yaxis": axis, "showlegend": place == 0}
        shading = time.shading(values > critical)
        traces += [
            {**shading, "y": [top * each for each in shading["y"]], "yaxis": axis},
            time.line(values, "Wald statistic", ACCENT, 2 * COLUMNS, yhoverformat=".2f", **look),
            line(
                time.ends,
                [critical] * 2,
                "5% critical value",
                INK,
                1,
                line={"dash": "dash"},
                hoverinfo="skip",
                **look,
            ),
        ]
        domain = [0.72 - 0.36 * place, 1 - 0.36 * place]
        axes[f"yaxis{place + 2}"] = {"domain": domain, "range": [0, top], "fixedrange": True}
        captions.append(caption(name.capitalize(), domain[1]))
    return time.figure(traces, events, captions, bottom="y4", **axes)
