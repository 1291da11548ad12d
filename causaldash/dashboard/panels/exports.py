"""The exports that are one step past the menu: the pictures, and all other files."""

from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.page import Page
from causaldash.dashboard.widgets import box, button, does
from causaldash.views.exports import EXPORTS
from causaldash.views.exports.pictures import FORMS, PICTURES

IN_THE_MENU = ("report.html", "workbook.xlsx")


def pictures(_: Page) -> list[Component]:
    def offer(name: str, form: str) -> Component:
        file = f"{name}.{form}"
        return button(form.upper(), {**does("export", file), "aria-label": EXPORTS[file].label}, "small")

    note = "As the page shows them: with its colours, selection, events and marks of chance."
    rows = [
        box("inline export-row", html.Span(label), *(offer(name, form) for form in FORMS))
        for name, label in PICTURES.items()
    ]
    return [html.P(note, className="help"), *rows]


def files(_: Page) -> list[Component]:
    groups: dict[str, list[Component]] = {}
    for name, export in EXPORTS.items():
        if name not in IN_THE_MENU and export.group != "Pictures":
            groups.setdefault(export.group, []).append(button(export.label, does("export", name), "small"))
    groups["Settings"] += [
        button("Load settings…", does("upload"), "small"),
        button("Show the Python…", does("dialog", "python"), "small"),
    ]
    return [
        box("export-group", html.H3(name), box("inline wraps", *offers)) for name, offers in groups.items()
    ]
