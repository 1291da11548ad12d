"""Colours, and the look that every figure shares.

Figures are plain dictionaries in Plotly's schema: building ``go.Figure`` objects takes longer than
the analysis itself. Backgrounds are transparent, so that one figure serves both themes.
"""

import html
from typing import Any

import pandas as pd

Figure = dict[str, Any]
Trace = dict[str, Any]

# Okabe and Ito's colours, then Paul Tol's: both sets stay apart for colour-blind eyes.
GROUP_COLOURS = (
    "#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9",
    "#d55e00", "#7a5fd0", "#999933", "#a33a6b", "#44aa99",
)  # fmt: skip
BLUE, AMBER, GREEN, _, SKY, RED, VIOLET = GROUP_COLOURS[:7]
GREY = "#a6adba"
INK = "#5b6474"
ACCENT = "#4f5bd5"
TONE_COLOURS = {"beats-chance": GREEN, "undecided": AMBER, "within-chance": GREY, "description": INK}
CHANCE_BAND = "rgba(140,148,165,0.2)"
SELECTED_BAND = "rgba(99,111,230,0.24)"
TRANSPARENT = "rgba(0,0,0,0)"
FONT = 'Inter, "Segoe UI", system-ui, -apple-system, sans-serif'
SHARE_SCALE = [[0, "rgba(79,91,213,0.04)"], [1, "rgba(79,91,213,1)"]]
SIGNED_SCALE = [
    [0, "rgba(213,94,0,1)"],
    [0.4999, "rgba(213,94,0,0.03)"],
    [0.5, "rgba(140,148,165,0.06)"],
    [0.5001, "rgba(0,114,178,0.03)"],
    [1, "rgba(0,114,178,1)"],
]

LABEL_BACKING = {"bgcolor": "rgba(255,255,255,0.85)", "font": {"size": 10, "color": "#222838"}}

_GRID = "rgba(140,148,165,0.2)"
_AXIS = {
    "gridcolor": _GRID,
    "zeroline": False,
    "linecolor": _GRID,
    "automargin": True,
    "ticklabelstandoff": 4,
    "ticks": "",
    "title": {"standoff": 8, "font": {"size": 11}},
}
_TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 11, "color": INK},
        "paper_bgcolor": TRANSPARENT,
        "plot_bgcolor": TRANSPARENT,
        "colorway": GROUP_COLOURS,
        "margin": {"l": 48, "r": 12, "t": 28, "b": 28},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "legend": {"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"},
        "hoverlabel": {
            "bgcolor": "#222838",
            "bordercolor": "#222838",
            "font": {"color": "#fff", "family": FONT},
        },
    }
}


def figure(traces: list[Trace], **layout: Any) -> Figure:
    return {"data": traces, "layout": {"template": _TEMPLATE, **layout}}


def group_colour(number: int) -> str:
    """Grey means "in none". Past the palette colours repeat, on another shape."""
    return GREY if number < 0 else GROUP_COLOURS[number % len(GROUP_COLOURS)]


def plain(text: object) -> str:
    """A user's text, safe from Plotly's tags, its %{...} templates and a notebook's $...$ typesetting."""
    return html.escape(str(text), quote=False).replace("%{", "%&#123;").replace("$", "&#36;")


def line(x: Any, y: Any, name: str, colour: str, width: float = 1.5, **more: Any) -> Trace:
    style = {"color": colour, "width": width, **more.pop("line", {})}
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "line": style, **more}


def band(x: Any, low: float, high: float, name: str = "What chance gives", **more: Any) -> Trace:
    """A level grey band from the first of ``x`` to the last."""
    corners = {"x": [x[0], x[-1], x[-1], x[0]], "y": [low, low, high, high]}
    return line(
        **corners,
        name=name,
        colour=CHANCE_BAND,
        width=0,
        fill="toself",
        fillcolor=CHANCE_BAND,
        hoverinfo="skip",
        **more,
    )


def named_ticks(names: list[str], **more: Any) -> dict[str, Any]:
    """An axis with a name at 0, 1, 2 and so on. Categories would merge equal names and sort numeric ones."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": [plain(name) for name in names]}
    return {**ticks, "showgrid": False, "fixedrange": True, **more}


def caption(text: str, y: float) -> dict[str, Any]:
    """A title above the left corner of a stacked plot."""
    place = {"x": 0, "y": y, "xref": "paper", "yref": "paper", "xanchor": "left", "yanchor": "bottom"}
    return {"text": f"<b>{text}</b>", "showarrow": False, "borderpad": 1, **place}


def picks(path: list[str], **choices: list[Any] | None) -> dict[str, Any]:
    """A figure's ``meta``: a click sets ``path`` to the clicked ``x`` or ``y``, or to its place in a list."""
    return {"path": path, "axes": choices}


def matrix_figure(
    table: pd.DataFrame, form: str, scale: list[Any], limits: tuple[float, float], cell_name: str
) -> Figure:
    """A heat map with named rows and columns, and with its values written in while they fit."""
    cells = {
        "type": "heatmap",
        "z": table.to_numpy().round(3),
        "zmin": limits[0],
        "zmax": limits[1],
        "colorscale": scale,
    }
    small = max(table.shape) <= 10
    if small:
        # Paler, so that the text stays readable.
        cells |= {"z": table.to_numpy().clip(*limits), "zmin": 1.7 * limits[0], "zmax": 1.7 * limits[1]}
        text = [["" if pd.isna(value) else format(value, form) for value in row] for row in table.to_numpy()]
        cells |= {"text": text, "texttemplate": "%{text}", "textfont": {"color": INK, "size": 12}}
    cells |= {
        "xgap": 2 * small,
        "ygap": 2 * small,
        "showscale": not small,
        "colorbar": colour_bar(form),
        "hoverongaps": False,
    }
    value = "text" if small else f"z:{form}"
    ticks = {"tickfont": {"size": 11 if small else 9}}
    return figure(
        [{**cells, "hovertemplate": f"{cell_name}: %{{{value}}}<extra></extra>"}],
        xaxis=named_ticks(table.columns.tolist(), **ticks),
        yaxis=named_ticks(table.index.tolist(), autorange="reversed", **ticks),
        margin={"t": 8},
    )


def colour_bar(form: str) -> dict[str, Any]:
    return {"thickness": 8, "outlinewidth": 0, "tickformat": form}
