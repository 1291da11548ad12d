"""The dialogs: the Python for these settings, event labels, and prices by symbol."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.page import Page, Panel
from causaldash.dashboard.panels import closes, derived, exports
from causaldash.dashboard.saving import own_study
from causaldash.dashboard.widgets import box, button, does, form, icon_button, problem, sends
from causaldash.prices.symbols import READY_LISTS
from causaldash.views.figures.time_axis import TimeAxis
from causaldash.views.words.python_code import python_code


def _python(page: Page) -> list[Component]:
    code = python_code(page.asked.dataset.portable(page.settings), page.view.tab == "spillover")
    return [
        html.P("This gives the same result in a script or a notebook.", className="help"),
        html.Pre(code),
        button("Copy", does("copy", code), "primary"),
    ]


def _events(page: Page) -> list[Component]:
    plotted = TimeAxis(page.result.dates).covers if page.shown else lambda _: True
    listed = [
        box(
            "inline event",
            html.Strong(str(event.date)),
            event.label,
            None
            if plotted(event)
            else html.Span("Outside the windows' dates, so not on their plots.", className="help"),
            icon_button(
                "close", f"Remove {event.label}", sends({"remove_event": event.model_dump(mode="json")})
            ),
        )
        for event in page.settings.events
    ]
    date = dmc.TextInput(name="date", label="Date", required=True, size="xs", placeholder="2008-09-15")
    label = dmc.TextInput(name="label", label="Label", placeholder="Lehman fails", required=True, size="xs")
    note = html.P(
        "Labels appear on every time plot, and travel with the link and the report.", className="help"
    )
    return [note, *listed, form("add_event", date, label, submit="Add")]


def _symbols(page: Page) -> list[Component]:
    services = [{"value": "fred", "label": "FRED"}, {"value": "yahoo", "label": "Yahoo Finance"}]
    fields = [
        dmc.Select(name="service", label="From", data=services, value="fred", allowDeselect=False, size="xs"),
        dmc.TextInput(name="symbols", label="Symbols", placeholder="DCOILWTICO, DCOILBRENTEU", size="xs"),
    ]
    add = html.Button("Add to the data on screen", type="submit", name="add", value="on", className="button")
    return [
        html.P(
            "The server asks the service you choose, only now, and keeps the prices as one of your studies.",
            className="help",
        ),
        box("fetches", form("fetch", *fields, submit="Fetch", also=add if own_study(page.state) else None)),
        html.H3("Or a ready list"),
        box(
            "inline wraps fetches",
            *(button(label, sends({"fetch": {"list": label}}), "small") for label in READY_LISTS),
        ),
    ]


_DIALOGS = {
    "python": ("The Python for this result", _python),
    "pictures": ("Export a picture", exports.pictures),
    "files": ("Other files", exports.files),
    "events": ("Events", _events),
    "closes": ("Closing times", closes.render),
    "derived": ("Make a series from others", derived.content),
    "symbols": ("Fetch prices by symbol", _symbols),
}


def _dialog(page: Page) -> dict[str, Any]:
    fetched = not page.refusal and any("fetch" in change for change in page.request.changes)
    if not page.request.dialog or fetched:
        return {"opened": False}
    title, content = _DIALOGS[page.request.dialog]
    refusal = box("", problem(page.refusal) if page.refusal else None, id="dialog-refusal")
    return {"opened": True, "title": title, "children": box("dialog", refusal, *content(page))}


def _with_error(message: Component) -> dict[str, Any]:
    return {"opened": True, "title": "This could not be opened", "children": message}


def _may_differ(page: Page) -> bool:
    """A failed fetch leaves its form and message until the user's next change, however many jobs end."""
    return bool(page.request.changes) or not page.request.dialog == page.request.drawn_dialog == "symbols"


PANELS = [Panel("dialog", _dialog, when=_may_differ, prop=None, on_error=_with_error)]
