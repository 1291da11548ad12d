"""The plots under the graph, on one date axis: the eras, which group was in force, and self-loop chance."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from causaldash.core.arrays import Flags, Ints
from causaldash.evidence.backing import Backing
from causaldash.evidence.chance import ChanceCheck
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import ACCENT, GREY, Figure, Trace, band, caption, plain
from causaldash.views.figures.time_axis import COLUMNS, TimeAxis
from causaldash.views.graph.colouring import Colouring, Paint, era_colours, paint
from causaldash.views.graph.selection import GROUP_KINDS
from causaldash.views.words.account import range_heading
from causaldash.views.words.names import era_name
from causaldash.views.words.terms import link_name, short_pair

_MOST_ROWS = 6
# The margin holds the rows' names and the legend. It is fixed, so that the dates stay put as names change.
_MARGIN, _LONGEST_ROW_NAME = 184, 33
_LETTERS_ACROSS, _SHORTEST_ERA_NAME = 92, 7
_CAPTIONS = {
    **{kind: f"Which {kind} was in force" for kind in GROUP_KINDS},
    "era": "The era that the pattern is typical of",
    "pathway": "Whether the pattern lies on a pathway",
    "self-loop": "The pattern's self-loop chance",
    "direction": "The pattern's direction",
}


def timeline_figure(
    result: Result,
    colouring: Colouring = "cluster",
    check: ChanceCheck | None = None,
    shaded: Flags | None = None,
    backing: Backing | None = None,
    colours: Paint | None = None,
) -> Figure:
    """``colours`` is the paint of that colouring, if it is at hand."""
    backing = backing or Backing(result, check=check)
    time, sequence = TimeAxis(result.dates), result.network.sequence
    stripes = list(_stripes(colours or paint(result, colouring, backing), sequence))
    if len(result.focus) <= 2:  # So few links say more than their clusters do.
        links = result.measurement.links[:, result.focus].T
        stripes += [
            (f"{link_name(short_pair(result, pair))} is on", ACCENT, on)
            for pair, on in zip(result.pairs, links, strict=True)
        ]
    rows = list(dict.fromkeys(name for name, _, _ in stripes))

    traces = [time.shading(shaded)]
    width = min(9, 54 / len(rows))
    look: dict[str, Any] = {"yaxis": "y2", "width": width, "showlegend": False, "hoverinfo": "skip"}
    traces += [time.stripe(on, rows.index(name), plain(name), colour, **look) for name, colour, on in stripes]
    if check:
        traces.append(band(time.ends, *check.self_loop_band, range_heading(check), yaxis="y3"))
    look = {"yaxis": "y3", "most": COLUMNS, "yhoverformat": ".0%"}
    traces += [
        time.line(
            result.structure.self_loop[sequence], "Current pattern", GREY, width=0.7, opacity=0.7, **look
        ),
        time.line(
            result.smoothed_self_loop,
            f"Mean of {result.settings.smoothing} windows",
            ACCENT,
            width=1.8,
            **look,
        ),
    ]
    # Steady patterns nearly always stay, so on a whole scale their line would be flat.
    dips = np.append(result.smoothed_self_loop, check.self_loop_band if check else ())
    lowest = np.floor(10 * np.nanmin(dips, initial=0.9)) / 10 if result.network.weighted else 0
    # The eras' room is kept while they are being found.
    top = 0.8 if result.settings.judged_by_leads else 0.91
    era_traces, era_labels = _eras(backing, time)
    captions = [caption(_CAPTIONS[colouring], top), caption("Chance that the pattern stays (Ω loop)", 0.29)]
    return time.figure(
        [*traces, *era_traces],
        result.settings.events,
        [*captions, *era_labels],
        bottom="y3",
        xaxis={"fixedrange": True, "automargin": False},
        yaxis2=_row_axis(rows, [0.4, top]),
        yaxis3={
            "domain": [0, 0.29],
            "range": [lowest - 0.04 * (1 - lowest), 1 + 0.04 * (1 - lowest)],
            "tickvals": [lowest, (lowest + 1) / 2, 1],
            "tickformat": ".0%",
            "tickfont": {"size": 9.5},
            "fixedrange": True,
            "automargin": False,
        },
        yaxis4=_row_axis(["Eras of the leads"] if backing.eras else [], [0.91, 1]),
        legend={
            "orientation": "v",
            "xref": "container",
            "x": 0.005,
            "xanchor": "left",
            "y": 0.3,
            "yanchor": "top",
            "font": {"size": 9.5},
            "itemclick": False,
            "itemdoubleclick": False,
            "traceorder": "normal",
        },
        margin={"l": _MARGIN, "r": 14, "t": 4, "b": 22, "autoexpand": False},
        dragmode=False,
    )


def _stripes(colours: Paint, sequence: Ints) -> Iterator[tuple[str, str, Flags]]:
    """The row, colour and windows of each stripe. The later ones share a row, and keep their own colours."""
    in_time = colours.of_node[sequence] % len(colours.entries)
    seen = np.unique(in_time).tolist()
    own_rows = len(seen) if len(seen) <= _MOST_ROWS else _MOST_ROWS - 1
    for place in seen[:own_rows]:
        entry = colours.entries[place]
        yield entry.short_label or entry.label, entry.colour, in_time == place
    rest: dict[str, list[int]] = {}
    for place in seen[own_rows:]:
        rest.setdefault(colours.entries[place].colour, []).append(place)
    for colour, places in rest.items():
        yield "All others", colour, np.isin(in_time, places)


def _eras(backing: Backing, time: TimeAxis) -> tuple[list[Trace], list[dict[str, Any]]]:
    """A band for each era, with its name where that fits."""
    traces, labels = [], []
    look: dict[str, Any] = {
        "yaxis": "y4",
        "width": 16,
        "opacity": 0.45,
        "showlegend": False,
        "hoverinfo": "skip",
    }
    for era, colour in zip(backing.eras, era_colours(backing), strict=True):
        traces.append(time.stripe(era.windows, 0, plain(era_name(backing.result, era)), colour, **look))
        room = int(_LETTERS_ACROSS * era.windows.mean())
        if room >= _SHORTEST_ERA_NAME and len(name := era_name(backing.result, era, room)) <= room:
            middle = time.at([int(np.flatnonzero(era.windows).mean())])[0]
            place = {"x": middle, "y": 0.955, "yref": "paper", "showarrow": False, "font": {"size": 9.5}}
            labels.append({"text": plain(name), "yanchor": "middle", **place})
    return traces, labels


def _row_axis(names: list[str], domain: list[float]) -> dict[str, Any]:
    cut = [name if len(name) <= _LONGEST_ROW_NAME else f"{name[: _LONGEST_ROW_NAME - 1]}…" for name in names]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [plain(name) for name in cut],
        "tickfont": {"size": 9.5},
        "range": [max(len(names), 1) - 0.5, -0.5],
        "domain": domain,
        "showgrid": False,
        "fixedrange": True,
        "automargin": False,
    }
