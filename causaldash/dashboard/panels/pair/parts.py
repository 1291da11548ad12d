"""A part's picture and tables in the page."""

from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.widgets import box, plot, table
from causaldash.views.pair.parts import Part
from causaldash.views.pair.tables import Table


def shown(name: str, part: Part) -> list[Component | None]:
    return [
        html.P(part.guide, className="help") if part.guide else None,
        plot(f"pair-{name}", part.figure, part.height) if part.figure else None,
        box("pair-tables", *map(_titled, part.tables)) if part.tables else None,
    ]


def _titled(content: Table) -> Component:
    heading = [html.H3(content.title), html.P(content.note, className="help")]
    return box("wide" if len(content.labels) > 7 else "", *heading, table(content.labels, content.rows))
