"""The top bar: which data, which view, and the ways to take a result away."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.page import Page, Panel
from causaldash.dashboard.panels.exports import IN_THE_MENU
from causaldash.dashboard.panels.study import list_label
from causaldash.dashboard.saving import own_study
from causaldash.dashboard.widgets import box, button, does, icon, icon_button, sends
from causaldash.prices.examples import EXAMPLES
from causaldash.server.access import visitor
from causaldash.storage.uploads import UploadStore
from causaldash.views.exports import EXPORTS


def frame(tabs: Component) -> Component:
    data = dropdown(
        [html.Span(id="data-title"), icon("chevron")], html.Div(id="data-menu"), "data-button", "Choose data"
    )
    tools = box(
        "tools",
        button(_labelled("upload", "Upload"), {**does("upload"), "aria-label": "Upload"}, "quiet editing"),
        button(_labelled("link", "Share"), {**does("share"), "aria-label": "Share"}, "quiet"),
        dropdown(_labelled("download", "Export"), _export_items(), "quiet editing", "Export", "bottom-end"),
        icon_button("present", "Present", sends({"view": {"presenting": True}}), "editing"),
        button("Leave presentation", sends({"view": {"presenting": False}}), "quiet presenting"),
        icon_button("theme", "Light or dark", does("theme")),
    )
    sidebar = icon_button("sliders", "Show or hide the controls", does("sidebar"), "narrow editing")
    return html.Header(
        [sidebar, box("brand", html.Span(className="logo"), html.Span("causaldash")), data, tabs, tools]
    )


def _labelled(name: str, label: str) -> list[Component]:
    """A narrow screen shows the icon alone."""
    return [icon(name), html.Span(label, className="wording")]


def dropdown(label: Any, items: Any, look: str, name: str, position: Any = "bottom-start") -> Component:
    target = dmc.MenuTarget(button(label, {"aria-label": name}, look))
    return dmc.Menu(
        [target, dmc.MenuDropdown(items, className="menu")],
        position=position,
        shadow="md",
    )


def item(label: Any, effect: dict[str, Any], **more: Any) -> Component:
    return dmc.MenuItem(label, **effect, **more)


def _export_items() -> list[Component]:
    return [
        *(item(EXPORTS[name].label, does("export", name)) for name in IN_THE_MENU),
        item("Study (data and settings)", does("saveStudy")),
        item("Pictures…", does("dialog", "pictures")),
        dmc.MenuDivider(),
        item("Other files…", does("dialog", "files")),
    ]


def _data_items(page: Page) -> list[Component]:
    uploads = UploadStore().owned_by(visitor())
    return [
        item("Upload price files…", does("upload"), leftSection=icon("upload")),
        item("Fetch by symbol…", does("dialog", "symbols"), leftSection=icon("search")),
        *([dmc.MenuLabel("Your studies")] if uploads else []),
        *(item(list_label(upload), sends({"open": {"upload": upload.key}})) for upload in uploads),
        dmc.MenuLabel("Examples"),
        *(item(about.title, sends({"open": {"example": name}})) for name, about in EXAMPLES.items()),
    ]


def _data_key(page: Page) -> object:
    deleted = [change["delete"] for change in page.request.changes if "delete" in change]
    own = own_study(page.state)
    return page.settings.source, page.asked.dataset.title, str(deleted), own and (own.last_date, own.headline)


PANELS = [
    Panel("scheme", lambda page: page.view.theme, prop=None),
    Panel("data-title", lambda page: page.asked.dataset.title, lambda page: page.asked.dataset.title),
    Panel("data-menu", _data_items, _data_key),
]
