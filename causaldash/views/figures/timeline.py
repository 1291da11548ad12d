"""The two plots under the graph, on one date axis: which group was in force, and self-loop chance."""

from collections.abc import Iterator
from typing import Any

from causaldash.core.arrays import Flags, Ints
from causaldash.evidence.chance import ChanceCheck
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import (
    ACCENT,
    GREY,
    GROUP_COLOURS,
    Figure,
    band,
    caption,
    named_ticks,
    shortened,
)
from causaldash.views.figures.time_axis import COLUMNS, TimeAxis
from causaldash.views.graph.selection import grouping_of, groups_of
from causaldash.views.words.account import range_heading
from causaldash.views.words.terms import link_name

_OWN_ROWS = 6


def timeline_figure(
    result: Result, colouring: str = "cluster", check: ChanceCheck | None = None, shaded: Flags | None = None
) -> Figure:
    kind = grouping_of(colouring)
    time, sequence = TimeAxis(result.dates), result.network.sequence
    stripes = list(_stripes(groups_of(result, kind).of_node[sequence], kind))
    if len(result.focus) <= 2:  # So few links say more than their clusters do.
        links = result.measurement.links[:, result.focus].T
        stripes += [
            (shortened(link_name(pair), 14), ACCENT, on) for pair, on in zip(result.pairs, links, strict=True)
        ]
    rows = list(dict.fromkeys(name for name, _, _ in stripes))

    traces = [time.shading(shaded)]
    look: dict[str, Any] = {"yaxis": "y2", "width": 9, "showlegend": False, "hoverinfo": "skip"}
    traces += [time.stripe(on, rows.index(name), name, colour, **look) for name, colour, on in stripes]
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
    return time.figure(
        traces,
        result.settings.events,
        [caption(f"Which {kind} was in force", 1), caption("Chance that the pattern stays (Ω loop)", 0.37)],
        bottom="y3",
        xaxis={"fixedrange": True, "automargin": False},
        yaxis2=named_ticks(
            rows, domain=[0.5, 1], range=[len(rows) - 0.5, -0.5], tickfont={"size": 9.5}, automargin=False
        ),
        yaxis3={
            "domain": [0, 0.37],
            "range": [-0.02, 1.02],
            "tickvals": [0, 0.5, 1],
            "tickformat": ".0%",
            "fixedrange": True,
            "automargin": False,
        },
        legend={
            "y": 0.36,
            "font": {"size": 10},
            "itemclick": False,
            "itemdoubleclick": False,
            "traceorder": "normal",
        },
        margin={"l": max(76, 14 + 5.6 * max(map(len, rows))), "r": 14, "t": 20, "b": 22},
        dragmode=False,
    )


def _stripes(groups: Ints, kind: str) -> Iterator[tuple[str, str, Flags]]:
    """The row, colour and windows of each stripe. Later groups share a row and keep their own colours."""
    own_rows = _OWN_ROWS if groups.max() > _OWN_ROWS else groups.max() + 1
    for number in range(own_rows):
        yield f"{kind.capitalize()} {number}", GROUP_COLOURS[number], groups == number
    for place, colour in enumerate(GROUP_COLOURS):
        if (on := (groups >= own_rows) & (groups % len(GROUP_COLOURS) == place)).any():
            yield f"{own_rows} to {groups.max()}", colour, on
    if groups.min() < 0:
        yield "In none", GREY, groups < 0
