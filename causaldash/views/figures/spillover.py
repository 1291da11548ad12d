"""The plots of spillover. Blue sends and orange receives."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from causaldash.models.spillover.result import Spillover
from causaldash.pipeline.settings import Event
from causaldash.views.figures.style import (
    ACCENT,
    AMBER,
    BLUE,
    GREEN,
    INK,
    RED,
    SHARE_SCALE,
    SIGNED_SCALE,
    Figure,
    band,
    caption,
    colour_bar,
    figure,
    matrix_figure,
    named_ticks,
    picks,
    plain,
)
from causaldash.views.figures.time_axis import COLUMNS, TimeAxis
from causaldash.views.words.spillover import same_step
from causaldash.views.words.terms import Pair, link_name

GROUP_TABLE_GUIDE = (
    "The percentage that a row’s average series receives from the other series of each column."
)
_PERCENT = {"ticksuffix": "%", "hoverformat": ".1f", "fixedrange": True}
_LEGEND = {"itemclick": False, "itemdoubleclick": False, "traceorder": "normal", "font": {"size": 10}}


def rows_height(found: Spillover) -> int:
    """For a plot with a row for each series."""
    return int(np.clip(70 + 14 * len(found.series), 240, 1500))


def total_figure(found: Spillover, events: Sequence[Event] = ()) -> Figure:
    time, total = TimeAxis(found.dates), found.total.to_numpy()
    look: dict[str, Any] = {"yaxis": "y2", "most": COLUMNS}
    if len(total) == 1:
        look["mode"] = "markers"
    traces = [
        band(time.ends, found.unrelated.low, found.unrelated.high, "Unrelated series", yaxis="y2"),
        time.line(
            found.same_day.to_numpy(), f"{same_step(found).capitalize()} part", AMBER, width=1.1, **look
        ),
        time.line(total, "Total", ACCENT, width=2, **look),
    ]
    highest = min(100, 1.1 * max(found.peak.total, found.unrelated.high, found.same_day.max()))
    return time.figure(
        traces,
        events,
        xaxis={"fixedrange": True, "automargin": False},
        yaxis2={**_PERCENT, "range": [0, highest], "automargin": False},
        legend={**_LEGEND, "traceorder": "reversed"},
        margin={"l": 44, "r": 10, "t": 34, "b": 24},
        hovermode="x",
        dragmode=False,
    )


def ranking_figure(found: Spillover) -> Figure:
    ranking = found.ranking
    rows: dict[str, Any] = {"y": list(range(len(ranking))), "hovertext": list(map(plain, ranking.index))}

    def bars(name: str, sign: int, colour: str) -> dict[str, Any]:
        values = ranking[name.lower()].to_numpy().round(2)
        return {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": sign * values,
            "customdata": values,
            "marker": {"color": colour, "opacity": 0.55},
            "hovertemplate": f"%{{hovertext}}<br>{name}: %{{customdata:.1f}}<extra></extra>",
            **rows,
        }

    net = {
        "type": "scatter",
        "mode": "markers",
        "name": "Net",
        "x": ranking["net"].to_numpy().round(2),
        "marker": {"color": INK, "size": 8, "line": {"color": "#fff", "width": 1}},
        "hovertemplate": "%{hovertext}<br>Net: %{x:+.1f}<extra></extra>",
        **rows,
    }
    return figure(
        [bars("Received", -1, RED), bars("Sent", 1, BLUE), net],
        barmode="overlay",
        bargap=0.3,
        xaxis={"fixedrange": True},
        yaxis=_series_axis(ranking.index),
        legend=_LEGEND,
    )


def _series_axis(names: pd.Index) -> dict[str, Any]:
    return named_ticks(names.tolist(), range=[len(names) - 0.5, -0.5], tickfont={"size": 10})


def net_figure(found: Spillover, events: Sequence[Event] = ()) -> Figure:
    """A row for each series, in the order of the ranking, at the dates of the snapshots."""
    time, names = TimeAxis(found.dates), found.ranking.index
    windows = np.union1d(found.snapshots.windows, _edges_of_gaps(found))
    net = found.net[names].to_numpy()[windows].T
    reach = float(np.nanquantile(np.abs(net), 0.98)) or 1
    cells = {
        "type": "heatmap",
        "x": time.at(windows),
        "z": np.ascontiguousarray(net.round(1)),
        "zmin": -reach,
        "zmax": reach,
        "colorscale": SIGNED_SCALE,
        "colorbar": colour_bar(""),
        "hoverongaps": False,
        "hovertemplate": "%{y}, %{x}<br>Net: %{z:+.1f}<extra></extra>",
        "yaxis": "y2",
    }
    return time.figure([cells], events, yaxis2=_series_axis(names))


def _edges_of_gaps(found: Spillover) -> Any:
    """Without them, a heat map would stretch its neighbours over the windows that have no value."""
    changes = np.flatnonzero(np.diff(found.total.isna().to_numpy()))
    return np.union1d(changes, changes + 1)[:COLUMNS]


def table_figure(found: Spillover) -> Figure:
    """The colours are scaled to what passes between series, since the diagonal would drown it."""
    table, names = found.table, found.series.tolist()
    between = table.to_numpy()[~np.eye(len(names), dtype=bool)]
    drawn = _shares_matrix(table, float(between.max()))
    drawn["layout"]["meta"] = picks(["view", "pair"], x=names, y=names)
    return drawn


def group_table_figure(found: Spillover) -> Figure:
    table = found.group_table
    return _shares_matrix(table, float(table.to_numpy().max()))


def _shares_matrix(table: pd.DataFrame, highest: float) -> Figure:
    drawn = matrix_figure(table, ".1f", SHARE_SCALE, (0, highest or 1), "%{y} from %{x}")
    drawn["data"][0]["z"] = np.ascontiguousarray(drawn["data"][0]["z"])
    drawn["layout"]["xaxis"]["title"] = {"text": "Sends"}
    drawn["layout"]["yaxis"]["title"] = {"text": "Receives"}
    return drawn


def group_totals_figure(found: Spillover, events: Sequence[Event] = ()) -> Figure:
    parts = found.group_totals
    time = TimeAxis(parts.index)
    traces = [
        time.line(parts[name].to_numpy(), f"{name.capitalize()} groups", colour, yaxis="y2")
        for name, colour in (("within", GREEN), ("between", ACCENT))
    ]
    return time.figure(
        traces, events, yaxis2={**_PERCENT, "rangemode": "tozero"}, legend=_LEGEND, hovermode="x"
    )


def strongest_pair(found: Spillover) -> Pair:
    """The source and target of the largest net flow."""
    flows = found.net_flows.to_numpy() - np.eye(len(found.series))
    target, source = np.unravel_index(flows.argmax(), flows.shape)
    return found.series[int(source)], found.series[int(target)]


def pair_figure(found: Spillover, pair: Pair, events: Sequence[Event] = ()) -> Figure:
    """The net flow between two series, above what each sends to and receives from all the others."""
    time, (windows, tables) = TimeAxis(found.dates), found.snapshots
    source, target = map(found.series.get_loc, pair)
    flow = tables[:, target, source] - tables[:, source, target]
    traces = [
        TimeAxis(found.dates[windows]).line(
            flow, "Net flow", ACCENT, yaxis="y2", fill="tozeroy", showlegend=False
        )
    ]
    for name, axis in zip(pair, ("y3", "y4"), strict=True):
        look: dict[str, Any] = {"yaxis": axis, "most": COLUMNS, "showlegend": axis == "y3", "width": 1.2}
        traces += [
            time.line(found.sent[name].to_numpy(), "Sent", BLUE, **look),
            time.line(found.received[name].to_numpy(), "Received", RED, **look),
        ]
    titles = [f"Net flow {link_name(pair)}", *pair]
    domains = ([0.72, 1], [0.36, 0.62], [0, 0.26])
    axes: dict[str, Any] = {
        f"yaxis{number}": {"domain": domain, "hoverformat": ".1f", "fixedrange": True}
        for number, domain in enumerate(domains, start=2)
    }
    captions = [caption(plain(title), top) for title, (_, top) in zip(titles, domains, strict=True)]
    return time.figure(traces, events, captions, bottom="y4", legend={**_LEGEND, "y": 0.62}, **axes)
