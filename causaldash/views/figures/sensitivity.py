"""Figures of how the result depends on its settings. A click on one adopts the setting."""

from typing import Any

import pandas as pd

from causaldash.evidence.sensitivity import WindowScan
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import (
    ACCENT,
    AMBER,
    BLUE,
    GREEN,
    GREY,
    RED,
    SHARE_SCALE,
    Figure,
    Trace,
    colour_bar,
    figure,
    line,
    named_ticks,
    picks,
)
from causaldash.views.figures.time_axis import TimeAxis

_LINES = {
    "nodes": ("Patterns", BLUE, "solid"),
    "chance_nodes": ("by chance", BLUE, "dot"),
    "edges": ("Transitions", AMBER, "solid"),
    "chance_edges": ("by chance", AMBER, "dot"),
    "node_ratio": ("Patterns", BLUE, "solid"),
    "edge_ratio": ("Transitions", AMBER, "solid"),
    "noise_clusters": ("Clusters", ACCENT, "solid"),
    "regimes": ("Regimes", ACCENT, "solid"),
    "rising_pathways": ("Rising", BLUE, "solid"),
    "falling_pathways": ("Falling", RED, "solid"),
    "own_error": ("From Y's own past", AMBER, "solid"),
    "mixed_error": ("With X's past too", BLUE, "solid"),
}


def window_counts(result: Result, scan: WindowScan) -> Figure:
    columns = ["nodes", "chance_nodes", "edges", "chance_edges"]
    return _scan_figure(scan.table[columns], ["window"], result.measurement.window, "Window")


def window_ratios(result: Result, scan: WindowScan) -> Figure:
    drawn = _scan_figure(
        scan.table[["node_ratio", "edge_ratio"]], ["window"], result.measurement.window, "Window"
    )
    level = line(scan.table.index[[0, -1]].tolist(), [1, 1], "As chance", GREY, 1, hoverinfo="skip")
    return {**drawn, "data": [level, *drawn["data"]]}


def window_by_date(scan: WindowScan, pair: tuple[str, str]) -> Figure:
    shares = scan.pair_map(*pair)
    time, windows = TimeAxis(shares.columns), shares.index.tolist()
    cells: Trace = {
        "type": "heatmap",
        "x": time.at(slice(None)),
        "z": shares.to_numpy(),
        "yaxis": "y2",
        "ygap": 2,
    }
    cells |= {"zmin": 0, "zmax": 1, "colorscale": SHARE_SCALE, "colorbar": colour_bar(".0%")}
    cells["hovertemplate"] = "Window %{y}, %{x}: on in %{z:.0%}<extra></extra>"
    rows = named_ticks(windows, title={"text": "Window"})
    return time.figure([cells], yaxis2=rows, meta=picks(["window"], y=windows), margin={"t": 8})


def threshold_figure(result: Result, name: str, table: pd.DataFrame) -> Figure:
    in_use = result.structure.threshold(name)
    return _scan_figure(
        table.drop(columns="share_of_time", errors="ignore"), ["thresholds", name], in_use, ""
    )


def coupling_figure(errors: pd.DataFrame, coupling: float | None = None) -> Figure:
    """The predictability paper's figure: Y's forecast error alone and with X, by coupling."""
    drawn = _scan_figure(errors[["own_error", "mixed_error"]], ["source", "coupling"], coupling, "Coupling")
    helped = errors[errors["p_value"] < 0.05]
    ring: dict[str, Any] = {
        "mode": "markers",
        "marker": {"size": 15, "symbol": "circle-open", "line": {"width": 2}},
        "hoverinfo": "skip",
    }
    drawn["data"].append(
        line(helped.index.tolist(), helped["mixed_error"].to_numpy(), "X helps (p < 0.05)", GREEN, **ring)
    )
    drawn["layout"]["yaxis"] = {
        "type": "log",
        "dtick": 1,
        "title": {"text": "Mean squared forecast error of Y (log scale)"},
    }
    return drawn


def _scan_figure(table: pd.DataFrame, path: list[str], in_use: float | None, title: str) -> Figure:
    traces = []
    for column, values in table.items():
        name, colour, dash = _LINES[str(column)]
        dots: dict[str, Any] = {"mode": "lines+markers", "marker": {"size": 7}} if dash == "solid" else {}
        y = values.to_numpy(dtype=float)
        traces.append(
            line(table.index.tolist(), y, name, colour, 2, line={"dash": dash}, yhoverformat=",.4~r", **dots)
        )
    marker = {"type": "line", "x0": in_use, "x1": in_use, "yref": "paper", "y0": 0, "y1": 1, "layer": "below"}
    return figure(
        traces,
        xaxis={"title": {"text": title}, "fixedrange": True, "showgrid": False},
        yaxis={"rangemode": "tozero", "fixedrange": True},
        shapes=[]
        if in_use is None
        else [{**marker, "line": {"color": ACCENT, "width": 14}, "opacity": 0.15}],
        hovermode="x",
        showlegend=True,
        margin={"l": 36},
        meta=picks(path, x=None),
    )
