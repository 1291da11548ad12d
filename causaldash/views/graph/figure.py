"""The transition graph as a Plotly figure, for reports, pictures and notebooks."""

import numpy as np
from numpy.typing import NDArray

from causaldash.core.arrays import Floats
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import GREY, LABEL_BACKING, TRANSPARENT, Figure, figure, line, plain
from causaldash.views.graph.colouring import PALE, PALE_MEANS, Paint, paint
from causaldash.views.graph.drawing import (
    Drawing,
    arrow_colours,
    dot_description,
    dot_labels,
    dot_looks,
    draw,
)
from causaldash.views.graph.placement import place_nodes
from causaldash.views.graph.selection import Lit
from causaldash.views.words.terms import has_short_states

Spots = NDArray[np.complex128]
_DIM = 0.16


def graph_figure(
    result: Result,
    drawing: Drawing | None = None,
    colours: Paint | None = None,
    small: bool = False,
    lit: Lit | None = None,
) -> Figure:
    """By default the whole graph, by cluster. A ``small`` one has no legend. All but ``lit`` is dim."""
    drawing = drawing or draw(result, place_nodes(result.network))
    colours = colours or paint(result, "cluster")
    x, y = drawing.positions.T
    spots = x + 1j * y
    scale = drawing.scale * (0.7 if small else 1)

    dim_dots, dim_arrows = np.full(len(x), bool(lit)), np.full(len(drawing.source), bool(lit))
    if lit:
        lit_dots, lit_arrows = drawing.lit_parts(lit)
        dim_dots[lit_dots] = dim_arrows[lit_arrows] = False

    traces = []
    classes, tints = (
        np.digitize(drawing.strengths, [0.01, 0.5]),
        np.array(arrow_colours(result, drawing, colours)),
    )
    kinds = set(zip(classes.tolist(), tints.tolist(), dim_arrows.tolist(), strict=True))
    for strength, colour, dim in sorted(kinds):
        alike = (classes == strength) & (tints == colour) & (dim_arrows == dim)
        source, target = drawing.source[alike], drawing.target[alike]
        path = _arrows(spots[source], spots[target], drawing.radii[target], 6 * bool(strength) / scale)
        ends = [path.real.round(1), path.imag.round(1)]
        opacity = (0.25, 0.45, 0.75)[strength] * (0.7 if colour == GREY else 1) * (_DIM if dim else 1)
        traces.append(
            line(
                ends[0],
                ends[1],
                "",
                colour,
                (0.6, 1.2, 2.2)[strength],
                opacity=opacity,
                hoverinfo="skip",
                showlegend=False,
            )
        )

    looks, pale = dot_looks(result, drawing, colours), colours.doubtful[drawing.node_of_dot]
    legend, drawn = colours.legend, set(looks)
    for entry in filter(drawn.__contains__, colours.entries):
        dots = np.flatnonzero([look is entry for look in looks])
        marker = {
            "size": (2 * scale * drawing.radii[dots]).round(1),
            "color": entry.colour,
            "opacity": np.where(pale[dots], PALE, 1.0) * np.where(dim_dots[dots], _DIM, 1.0),
        }
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "x": x[dots].round(1),
                "y": y[dots].round(1),
                "name": plain(entry.label),
                "showlegend": entry in legend,
                "marker": {**marker, "symbol": entry.shape, "line": {"width": 0.7, "color": "#fff"}},
                "hovertext": [
                    "<br>".join(map(plain, dot_description(result, node)))
                    for node in drawing.node_of_dot[dots]
                ],
                "hoverinfo": "text",
            }
        )
    notes = [colours.unlisted, PALE_MEANS if pale.any() else ""]
    traces += [line([None], [None], note, TRANSPARENT) for note in notes if note]
    pill = {"showarrow": False, **LABEL_BACKING}
    labels = [
        {
            "x": x[dot],
            "y": y[dot],
            "text": plain(label).replace("\n", "<br>"),
            "yanchor": "top",
            "yshift": -scale * drawing.radii[dot],
            **pill,
        }
        for dot, label in enumerate(dot_labels(result, drawing))
        if label and not dim_dots[dot]
    ]
    return figure(
        traces,
        annotations=[] if small and not has_short_states(result) else labels,
        showlegend=not small,
        xaxis={"visible": False},
        yaxis={"visible": False, "scaleanchor": "x", "autorange": "reversed"},
        legend={"x": 0.5, "xanchor": "center", "y": 0, "yanchor": "top", "itemsizing": "constant"},
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        hovermode="closest",
    )


def _arrows(tails: Spots, heads: Spots, clearance: Floats, barb: float) -> Spots:
    """One broken line through all the arrows, in the complex plane. A ``barb`` of 0 gives no heads."""
    along = np.exp(1j * np.angle(heads - tails))
    tips = heads - along * clearance
    barbs = [tips - barb * along * (1 + 0.5j), tips, tips - barb * along * (1 - 0.5j)] if barb else []
    return np.column_stack([tails, tips, *barbs, np.full(len(tips), complex(np.nan, np.nan))]).ravel()
