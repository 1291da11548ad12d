"""The frame of the page. The panels fill it."""

from typing import get_args

import dash_mantine_components as dmc
from dash import dcc, html
from dash.development.base_component import Component

from causaldash.dashboard.controls import binding
from causaldash.dashboard.panels import header, network, sidebar, spillover
from causaldash.dashboard.state import Tab
from causaldash.dashboard.tasks import LANES
from causaldash.dashboard.widgets import box, button, does
from causaldash.server.jobs import job_stores
from causaldash.views.figures.style import FONT

_INDIGO = [
    "#eef0ff",
    "#dcdffb",
    "#b6bcf1",
    "#8d96e7",
    "#6b76de",
    "#5562d9",
    "#4f5bd5",
    "#3a46be",
    "#323eab",
    "#273598",
]
_THEME = {
    "fontFamily": FONT,
    "colors": {"brand": _INDIGO},
    "primaryColor": "brand",
    "defaultRadius": "md",
    "cursorType": "pointer",
}


def shell() -> Component:
    tabs = dmc.Tabs(
        dmc.TabsList([dmc.TabsTab(tab.capitalize(), value=tab) for tab in get_args(Tab)]),
        id=binding(["view", "tab"]),
        value="network",
        className="tabs",
    )
    main = html.Main(
        [
            box(
                "messages",
                box("", id="trouble"),
                box("", id="faults"),
                box("", id="refusal"),
                box("", id="status"),
                box("", id="notices"),
            ),
            box(
                "overview",
                box("card findings", box("", id="findings"), job_bar("chance")),
                box("card", id="headlines"),
            ),
            network.frame(),
            spillover.frame(),
            box("view", box("cards", id="view"), box("cards", id="view-foot")),
        ]
    )
    return dmc.MantineProvider(
        [
            box("app", header.frame(tabs), sidebar.frame(), main),
            box(
                "floating",
                *(job_bar(lane) for lane in LANES if lane != "chance"),
                box("toast", id="toast", role="status"),
            ),
            dmc.Modal(id="dialog", size="lg", closeButtonProps={"aria-label": "Close"}),
            dcc.Store(id="request"),
            dcc.Store(id="reply"),
            *(store for lane in LANES for store in job_stores(lane)),
        ],
        id="theme",
        theme=_THEME,
    )


def job_bar(lane: str) -> Component:
    """Hidden until the scripts hear of a job in its lane."""
    return box(
        "job",
        html.Span(className="job-label"),
        html.Progress(max="1"),
        button("Cancel", does("cancel", lane), "small quiet"),
        id=f"{lane}-job",
    )
