"""The fixed parts of the Network view, which its panels fill."""

import dash_cytoscape as cyto
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.controls import control, slider
from causaldash.dashboard.state import View
from causaldash.dashboard.widgets import (
    box,
    does,
    events_button,
    icon,
    icon_button,
    plain_place,
    player,
)

_HOW_TO_READ = (
    "Each dot is a pattern: the set of links that were on in one window of days. Larger dots lasted longer.",
    "An arrow is a step from one pattern to the next. Faint arrows happened only once or twice.",
    "Dots of one colour form a group, named by the links that it mostly has; grey dots are in none. The "
    "stripes below show when each was in force.",
    "A name says “leads” only where a test of the whole history backs that link on those dates. Pale dots "
    "and faint links could be chance; dashed links could be closing times, or have no direction.",
    "A firm group keeps its dates at a slightly longer or shorter window. Chance can be firm too.",
    "Click a dot, an arrow, the legend or a date to see what it is. Drag across the plots to pick a period.",
    "In pattern causality a state such as NbNc has two letters for each direction: P moves with, N against, "
    "D neither; a is the strongest and d the weakest.",
    "Even pure noise gives clusters, so compare each figure with what chance gives.",
)


def frame() -> Component:
    defaults = View()
    display = [
        *(
            control(View, ["view", name], getattr(defaults, name))
            for name in ("pictures", "folded", "neighbours")
        ),
        slider(View, ["view", "min_visits"], defaults.min_visits, 1, 50),
    ]
    colouring = control(
        View, ["view", "colouring"], defaults.colouring, label=None, w=128, **{"aria-label": "Colour by"}
    )
    toolbar = box(
        "toolbar",
        html.H2("Patterns and steps"),
        box("editing inline", html.Span("Colour by", className="help"), colouring),
        _popover("sliders", "Display", box("controls", *display), "editing"),
        _popover(
            "help",
            "How to read this",
            html.Ul([html.Li(line) for line in _HOW_TO_READ], className="reading"),
        ),
        icon_button("fit", "Fit the graph", does("fit")),
    )
    # The scripts drive this instance: through props, a new result would redraw it twice.
    graph = cyto.Cytoscape(
        id="graph",
        elements=[],
        stylesheet=[],
        layout={"name": "preset"},
        autoRefreshLayout=False,
        autounselectify=True,
        minZoom=0.05,
        maxZoom=6,
        wheelSensitivity=0.25,
        style={"position": "absolute", "inset": 0},
    )
    return box(
        "network",
        box(
            "card graph-card",
            toolbar,
            plain_place("graph-note", "help"),
            box("stage", graph, box("tip", id="tip"), plain_place("graph-key")),
            plain_place("legend", "legend"),
        ),
        box(
            "card time-card",
            player("", events_button()),
            box("", box("", id="timeline"), box("", id="cursor"), box("", id="brush"), id="time-plots"),
        ),
        box("card inspector", plain_place("story-heading"), box("", id="diagram"), plain_place("story")),
    )


def _popover(name: str, label: str, content: Component, look: str = "") -> Component:
    """Mantine's would unmount its controls, and they would come back with their first values."""
    summary = html.Summary(
        [icon(name), html.Span(label, className="wording")],
        className="button small quiet",
        role="button",
        **{"aria-label": label},  # type: ignore[arg-type]
    )
    return html.Details([summary, html.Div(content)], className=f"popover {look}")
