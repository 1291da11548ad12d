"""Plotly figures drawn by matplotlib, which needs no browser. It knows only what the exported plots use.

One of Plotly's pixels is one of matplotlib's points. The figure is Plotly's "paper", and the saved picture
grows round it to hold every label.
"""

import html
import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
import numpy as np
from matplotlib import dates, font_manager
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, MaxNLocator
from matplotlib.transforms import blended_transform_factory, offset_copy

from causaldash.core.arrays import Floats
from causaldash.core.printable import printable
from causaldash.views.exports.plots import WIDTH, Plot
from causaldash.views.figures.style import INK, Trace

_POINTS_PER_INCH = 72
_PNG_SCALE = 2.5
_MARGIN_INCHES = 0.3
_GRID = "#e6e8ed"
_LEGEND_LETTERS = 150
_LEGEND_COLUMNS = 7
_MARKERS = {"circle": "o", "square": "s", "diamond": "D"}
_LINE_STYLES = {"solid": "-", "dash": "--", "dot": ":"}
# Each character is drawn with the first of these that has it: Linux's, macOS's and Windows's CJK fonts.
_FONTS = (
    "Inter", "Segoe UI", "DejaVu Sans", "Noto Sans CJK SC", "Noto Sans CJK JP", "WenQuanYi Zen Hei",
    "PingFang SC", "Hiragino Sans", "Arial Unicode MS", "Microsoft YaHei", "Yu Gothic", "Malgun Gothic",
)  # fmt: skip
# matplotlib's settings are global, and the server exports on several threads.
_drawing = threading.Lock()


class Picture:
    """Laid out once, for any number of forms."""

    def __init__(self, plot: Plot, subtitle: str) -> None:
        with _our_style():
            self._canvas = _draw(plot, subtitle)
            self._box = self._canvas.get_tightbbox().padded(_MARGIN_INCHES)

    def saved(self, form: str) -> bytes:
        """``form`` is "png" or "svg"."""
        file = io.BytesIO()
        with _our_style():
            self._canvas.savefig(file, format=form, dpi="figure", bbox_inches=self._box)
        return file.getvalue()


@contextmanager
def _our_style() -> Iterator[None]:
    with _drawing, matplotlib.rc_context(_settings()), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # No font has it; an SVG's viewer may.
        yield


@cache
def _settings() -> Any:
    installed = set(font_manager.get_font_names())
    return {
        "font.family": [*(name for name in _FONTS if name in installed), "sans-serif"],
        "font.size": 11,
        "text.color": INK,
        "text.parse_math": False,
        "text.usetex": False,
        "svg.fonttype": "none",
        "axes.axisbelow": True,
        "lines.solid_capstyle": "butt",
    }


def _draw(plot: Plot, subtitle: str) -> Canvas:
    traces, layout = plot.figure["data"], plot.figure["layout"]
    size = (WIDTH / _POINTS_PER_INCH, (plot.height - 40) / _POINTS_PER_INCH)
    canvas = Canvas(size, dpi=_POINTS_PER_INCH * _PNG_SCALE)
    names = sorted({trace.get("yaxis", "y") for trace in traces} | {"y"})
    panels = {name: canvas.add_axes(_rectangle(layout[f"yaxis{name[1:]}"])) for name in names}
    panels["y"].set_zorder(1)  # It holds the selection's shading, which a heat map would hide.
    for trace in traces:
        _painter(trace)(panels[trace.get("yaxis", "y")], trace)
    for name, panel in panels.items():
        _x_axis(panel, layout["xaxis"], labelled=layout["xaxis"].get("anchor") == name)
        _y_axis(panel, layout[f"yaxis{name[1:]}"])
    for shape in layout.get("shapes", ()):
        across = blended_transform_factory(panels["y"].transData, canvas.transFigure)
        x = _numbers([shape["x0"], shape["x1"]])
        canvas.add_artist(Line2D(x, [shape["y0"], shape["y1"]], transform=across, **_stroke(shape["line"])))
    for annotation in layout.get("annotations", ()):
        _annotate(canvas, panels.get(annotation.get("yref"), panels["y"]), annotation)
    _legend(canvas, traces)
    _heading(canvas, plot.title, 52, size=17, weight="bold", color="#222838")
    _heading(canvas, subtitle, 33)
    return canvas


def _painter(trace: Trace) -> Callable[[Axes, Trace], None]:
    """Drawing an unknown trace as the nearest known one would export a wrong picture without a word."""
    match trace.get("type"), trace.get("mode"):
        case "heatmap", None:
            return _heatmap
        case "scatter", "markers":
            return _markers
        case "scatter", "lines":
            return _line
        case kind, mode:
            raise NotImplementedError(f"Pictures cannot show a trace of type {kind!r} and mode {mode!r}.")


def _heading(canvas: Canvas, text: str, rise: int, **look: Any) -> None:
    above = offset_copy(canvas.transFigure, canvas, y=rise, units="points")
    canvas.text(0, 1, printable(text), transform=above, **look)


def _rectangle(axis: dict[str, Any]) -> tuple[float, float, float, float]:
    bottom, top = axis.get("domain", (0, 1))
    return 0, bottom, 1, top - bottom


def _line(panel: Axes, trace: Trace) -> None:
    x, y = _numbers(trace["x"]), _numbers(trace["y"])
    if "fill" in trace:  # Bands and shading both list their corners.
        panel.fill(x, y, color=_colour(trace["fillcolor"]), linewidth=0)
    else:
        panel.plot(x, y, alpha=trace.get("opacity"), **_stroke(trace["line"]))


def _markers(panel: Axes, trace: Trace) -> None:
    marker = trace["marker"]
    panel.scatter(
        trace["x"],
        trace["y"],
        np.square(marker["size"]),
        color=marker["color"],
        alpha=marker.get("opacity"),
        marker=_MARKERS[marker["symbol"]],
        edgecolors=marker["line"]["color"],
        linewidths=marker["line"]["width"],
        zorder=3,
        clip_on=False,
    )


def _heatmap(panel: Axes, trace: Trace) -> None:
    scale = LinearSegmentedColormap.from_list("", [(at, _colour(tint)) for at, tint in trace["colorscale"]])
    colours = np.asarray(scale(Normalize(trace["zmin"], trace["zmax"])(trace["z"])))
    # Translucent cells would show their seams.
    on_white = 1 - colours[..., 3:] * (1 - colours[..., :3])
    x = _numbers(trace["x"])
    edges = np.concatenate([[x[0] - 0.5], (x[1:] + x[:-1]) / 2, [x[-1] + 0.5]])
    rows = np.arange(len(colours) + 1) - 0.5
    panel.pcolormesh(edges, rows, on_white, rasterized=True, zorder=1)
    panel.hlines(rows, edges[0], edges[-1], "white", linewidth=trace["ygap"], zorder=1.5)


def _x_axis(panel: Axes, axis: dict[str, Any], labelled: bool) -> None:
    panel.patch.set_visible(False)
    panel.spines[:].set_visible(False)
    panel.tick_params(length=0, pad=6, labelcolor=INK, labelbottom=labelled)
    if "range" in axis:
        first, last = _numbers(axis["range"])
        panel.set_xlim(first, last if last > first else first + 1)
    if not labelled:
        panel.set_xticks([])
    elif axis.get("type") == "date":
        ticks = dates.AutoDateLocator()
        panel.xaxis.set(major_locator=ticks, major_formatter=dates.ConciseDateFormatter(ticks))
    else:
        panel.xaxis.set_major_formatter("{x:,.10g}")


def _y_axis(panel: Axes, axis: dict[str, Any]) -> None:
    limits = axis.get("range") or panel.get_ylim()[:: -1 if axis.get("autorange") == "reversed" else 1]
    if "scaleanchor" in axis:
        panel.set_aspect("equal", adjustable="datalim")
        panel.yaxis.set_inverted(limits[0] > limits[1])
    if not (axis.get("visible", True) and axis.get("showticklabels", True)):
        panel.set_yticks([])
        if "range" in axis:
            panel.set_ylim(*limits)
        return
    if "tickvals" in axis:
        panel.set_yticks(axis["tickvals"], [_text(text) for text in axis.get("ticktext", ())] or None)
    else:
        panel.yaxis.set_major_locator(MaxNLocator(4))
    if "tickformat" in axis:
        panel.yaxis.set_major_formatter(FuncFormatter(lambda value, _: format(value, axis["tickformat"])))
    panel.set_ylim(*limits)
    if axis.get("showgrid", True):
        panel.grid(axis="y", color=_GRID)


def _annotate(canvas: Canvas, panel: Axes, note: dict[str, Any]) -> None:
    x, y = (canvas.transFigure if note.get(ref) == "paper" else panel.transData for ref in ("xref", "yref"))
    # Plotly pads an annotation on the sides that it is anchored by.
    rise = note.get("yshift", 0) + {"bottom": 2, "top": -2}.get(note.get("yanchor", ""), 0)
    place = offset_copy(
        blended_transform_factory(x, y), canvas, x=2 * ("xanchor" in note), y=rise, units="points"
    )
    pill = {"facecolor": _colour(note["bgcolor"]), "linewidth": 0, "pad": 1.5} if "bgcolor" in note else None
    canvas.text(
        _numbers([note["x"]])[0],
        note["y"],
        _text(note["text"]),
        transform=place,
        ha=note.get("xanchor", "center"),
        va=note.get("yanchor", "center").replace("middle", "center"),
        weight="bold" if note["text"].startswith("<b>") else "normal",
        bbox=pill,
        **note.get("font", {}),
    )


def _legend(canvas: Canvas, traces: list[Trace]) -> None:
    listed = [trace for trace in traces if trace["type"] == "scatter" and trace.get("showlegend", True)]
    if not listed:
        return
    canvas.legend(
        [_swatch(trace) for trace in listed],
        [_text(trace["name"]) for trace in listed],
        loc="upper left",
        bbox_to_anchor=(0, 0),
        bbox_transform=offset_copy(canvas.transFigure, canvas, y=-28, units="points"),
        ncols=max(
            1, min(_LEGEND_COLUMNS, _LEGEND_LETTERS // (8 + max(len(trace["name"]) for trace in listed)))
        ),
        frameon=False,
        borderaxespad=0,
        columnspacing=1.4,
    )


def _swatch(trace: Trace) -> Line2D | Patch:
    if "fill" in trace:
        return Patch(color=_colour(trace["fillcolor"]), linewidth=0)
    if marker := trace.get("marker"):
        return Line2D([], [], color=marker["color"], marker=_MARKERS[marker["symbol"]], ms=8, linestyle="")
    return Line2D([], [], **_stroke(trace["line"]))


def _stroke(line: dict[str, Any]) -> dict[str, Any]:
    style = _LINE_STYLES[line.get("dash", "solid")]
    return {"color": _colour(line["color"]), "linewidth": line["width"], "linestyle": style}


def _numbers(values: Any) -> Floats:
    """Dates, which figures hold as text, become matplotlib's day numbers; a gap becomes NaN."""
    if isinstance(next((value for value in values if value is not None), None), str):
        return dates.date2num(np.array(values, "datetime64[s]"))
    return np.array(values, float)


def _colour(css: str) -> Any:
    if not css.startswith("rgba"):
        return css
    red, green, blue, opacity = map(float, css[5:-1].split(","))
    return red / 255, green / 255, blue / 255, opacity


def _text(markup: str) -> str:
    """Users' own angle brackets arrive as entities, so only our tags go."""
    return printable(html.unescape(re.sub("</?b>", "", markup).replace("<br>", "\n")))
