"""The dialog that makes a series from others."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.derived_changes import TERMS
from causaldash.dashboard.page import Page
from causaldash.dashboard.series_settings import all_series
from causaldash.dashboard.widgets import box, icon_button, sends


def content(page: Page) -> list[Component]:
    made = page.settings.preparation.derived
    listed = [
        box(
            "inline",
            icon_button("close", f"Remove {each.name}", sends({"remove_derived": each.name})),
            html.Strong(each.name),
            "" if each.name == each.formula else f"= {each.formula}",
        )
        for each in made
    ]
    names = all_series(page.settings)
    choice: dict[str, Any] = {
        "data": names,
        "searchable": True,
        "clearable": True,
        "limit": 200,
        "size": "xs",
    }
    terms = [
        field
        for term in range(TERMS)
        for field in (
            dmc.TextInput(
                name=f"weight{term}", label=f"Weight {term + 1}", value="-1" if term == 1 else "1", size="xs"
            ),
            dmc.Select(name=f"series{term}", label=f"Series {term + 1}", value=None, **choice),
        )
    ]
    fields = [
        *terms,
        dmc.TextInput(name="name", label="Name", placeholder="By default, its formula", size="xs"),
        dmc.Select(name="per", label="All divided by", placeholder="Nothing", value=None, **choice),
        html.Button("Add the series", type="submit", className="button primary"),
    ]
    effect: dict[str, Any] = {"data-command": "derive"}
    note = (
        "A weighted sum such as 42 × Diesel − WTI, or a ratio. A spread is tested as differences. A series "
        "that is only rescaled takes the place of the original."
    )
    form = html.Form(fields, className="side-by-side", key=str(len(made)), **effect)
    return [html.P(note, className="help"), box("", *listed), form]
