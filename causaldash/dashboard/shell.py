"""The frame of the page. The panels fill it."""

from typing import get_args

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.controls import binding
from causaldash.dashboard.panels import header, network_frame, overview, sidebar, spillover
from causaldash.dashboard.state import Tab
from causaldash.dashboard.widgets import box, plain_place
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
                box("", id="study-notice"),
                plain_place("status"),
                plain_place("notices"),
            ),
            box("workspace", *overview.frame(), network_frame.frame()),
            spillover.frame(),
            box("view", box("cards", id="view"), box("cards", id="view-foot")),
        ]
    )
    return dmc.MantineProvider(
        [
            box("app", header.frame(tabs), sidebar.frame(), main, id="frame"),
            box(
                "floating",
                box("jobs", id="jobs"),
                box("toast", id="toast", role="status"),
            ),
            dmc.Modal(id="dialog", size="lg", closeButtonProps={"aria-label": "Close"}),
            *job_stores(),
        ],
        id="theme",
        theme=_THEME,
    )
