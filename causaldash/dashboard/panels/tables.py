"""The Tables view. Choosing a row selects its pattern, step, group or pathway everywhere."""

from functools import partial
from typing import Any, get_args

import dash_ag_grid as dag
import dash_mantine_components as dmc
import numpy as np
import pandas as pd
from dash.development.base_component import Component

from causaldash.dashboard.controls import binding
from causaldash.dashboard.page import Page, Panel
from causaldash.dashboard.state import View
from causaldash.dashboard.widgets import button, card, plot, sends
from causaldash.evidence.backing import Backing
from causaldash.pipeline.result import Result
from causaldash.prices.tables import spell_date
from causaldash.views.figures.structure import flow_figure, hub_figure
from causaldash.views.figures.style import GROUP_COLOURS
from causaldash.views.figures.timeline import timeline_figure
from causaldash.views.graph.palette import NO_LINKS_COLOUR, group_colours
from causaldash.views.tables import GROUP_TABLES, HEADINGS, backed_table
from causaldash.views.words.names import group_names
from causaldash.views.words.terms import has_short_states, pattern_name

_MOST_ROWS = 5000
_GROUP_COLUMNS = {"noise_cluster": "cluster", "regime": "regime", "community": "community"}
_STRONGEST_FIRST = {"patterns": "windows", "transitions": "f", "links": "share"} | dict.fromkeys(
    GROUP_TABLES, "share"
)
_HOW_TO_READ = {
    "patterns": "Each distinct set of links that was seen.",
    "transitions": "Each step from one pattern to the next.",
    "clusters": (
        "Families of patterns joined by small steps. Chains of small steps can make members differ widely."
    ),
    "regimes": "Groups of patterns that swap links and keep their total.",
    "pathways": "The strongest routes along which links keep being gained, or lost.",
    "communities": "Groups of patterns that often turn into one another (Louvain).",
    "links": "How often each link was on.",
}


def render(page: Page) -> list[Component]:
    name = page.view.table
    rows = backed_table(name, page.backing)
    more = (
        f" These are the first {_MOST_ROWS:,} of {len(rows):,}; the exports have all."
        if len(rows) > _MOST_ROWS
        else ""
    )
    names = get_args(View.model_fields["table"].annotation)
    chooser = dmc.SegmentedControl(
        id=binding(["view", "table"]),
        value=name,
        data=[{"value": each, "label": each.capitalize()} for each in names],
        size="xs",
    )
    help_text = f"{_HOW_TO_READ[name]} Click a heading to sort, or a row to select it.{more}"
    return [card(name.capitalize(), help_text, _grid(page.backing, name, rows), wide=True, tools=chooser)]


def _grid(backing: Backing, name: str, rows: pd.DataFrame) -> Component:
    result = backing.result
    if name in GROUP_TABLES:
        rows = rows[list(dict.fromkeys([rows.columns[0], "name", "share", "evidence", "firmness", *rows]))]
    if name in _STRONGEST_FIRST:
        rows = rows.sort_values(_STRONGEST_FIRST[name], ascending=False, kind="stable")
    rows = rows.head(_MOST_ROWS)
    routes = result.pathways()["nodes"] if name == "pathways" else None
    dated = {column: rows[column].map(spell_date) for column in ("first_seen", "last_seen") if column in rows}
    grouped = {}
    for column, kind in _GROUP_COLUMNS.items():
        if column in rows:
            grouped[f"{column}_colour"] = np.array(group_colours(result, kind))[rows[column]]
        if column in rows and name not in GROUP_TABLES:
            grouped[column] = np.array([*group_names(backing, kind), ""], object)[rows[column]]
    shown = (
        _by_state(result, rows, routes)
        if has_short_states(result) and name != "links"
        else rows.drop(columns="state", errors="ignore")
    )
    columns, shown = shown.columns, shown.assign(**dated, **grouped)
    records = zip(
        rows.index,
        shown.to_dict("records"),
        rows.assign(route=routes).to_dict("records"),
        strict=True,
    )
    return dag.AgGrid(
        id={"grid": name},
        rowData=[{**cells, "row": str(key), "change": _choosing(name, row)} for key, cells, row in records],
        columnDefs=[_column(column, shown[column]) for column in columns],
        defaultColDef={
            "filter": True,
            "flex": 1,
            "minWidth": 104,
            "wrapHeaderText": True,
            "autoHeaderHeight": True,
        },
        getRowId="params.data.row",
        dashGridOptions={
            "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True},
            "rowHeight": 28,
            "animateRows": False,
        },
        style={"height": min(340, max(150, 70 + 28 * len(rows)))},
    )


def _by_state(result: Result, rows: pd.DataFrame, routes: pd.Series | None) -> pd.DataFrame:
    """Patterns by their four letters, as in the graph. ``routes`` holds each pathway's nodes."""
    names = {
        column: rows[column].map(partial(pattern_name, result))
        for column in ("node", "source", "target", "main_node")
        if column in rows
    }
    if routes is not None:
        names["route"] = routes.map(lambda nodes: " → ".join(pattern_name(result, node) for node in nodes))
    return rows.assign(**names).drop(columns=["state", "links", "main_links"], errors="ignore")


def _column(name: str, values: pd.Series) -> dict[str, Any]:
    label, form = HEADINGS[name]
    column: dict[str, Any] = {"field": name, "headerName": label}
    if values.dtype.kind in "iuf":
        column["cellDataType"] = "number"
    if form.endswith("%"):
        # A filter takes the number that the cell shows.
        scale = 10 ** int(form[1:-1])
        shown = f"Math.round(params.data.{name} * {100 * scale}) / {scale}"
        column["filterValueGetter"] = {"function": f"params.data.{name} == null ? null : {shown}"}
    if form:
        column["valueFormatter"] = {
            "function": f"params.value == null ? '' : d3.format('{form}')(params.value)"
        }
    if name in _GROUP_COLUMNS:
        column["cellStyle"] = {
            "styleConditions": [
                {
                    "condition": f"params.data.{name}_colour == '{colour}'",
                    "style": {"boxShadow": f"inset 5px 0 {colour}"},
                }
                for colour in (*GROUP_COLOURS, NO_LINKS_COLOUR)
            ]
        }
    if name == "evidence":
        column["minWidth"] = 150
    if name in ("links", "main_links", "route", "name") or (
        name in _GROUP_COLUMNS and values.dtype.kind != "i"
    ):
        column |= {"flex": 3, "minWidth": 280, "tooltipField": name}
        column["filterParams"] = {
            "filterOptions": ["contains", "notContains"],
            "textMatcher": {"function": "matchesLink(params)"},
        }
    return column


def _choosing(name: str, row: dict[Any, Any]) -> dict[str, Any]:
    """The change that a click on the row sends."""
    match name:
        case "links":
            return {"view": {"tab": "links", "pair": [row["source"], row["target"]]}}
        case "patterns":
            kind, ids = "node", [row["node"]]
        case "transitions":
            kind, ids = "edge", [row["source"], row["target"]]
        case "pathways":
            kind, ids = "pathway", list(row["route"])
        case _:
            kind, ids = next(
                (kind, [int(row[column])]) for column, kind in _GROUP_COLUMNS.items() if column in row
            )
    return {"view": {"selection": {"kind": kind, "ids": ids}}}


def _beneath(page: Page) -> list[Component]:
    """Apart from the table, so that a selection leaves its sorting and filters alone."""
    if page.view.tab != "tables" or not page.shown:
        return []
    result, name = page.result, page.view.table
    colouring: Any = "pathway" if name == "pathways" else GROUP_TABLES.get(name, "cluster")
    show = button(
        "Show in the graph",
        sends({"view": {"tab": "network", "colouring": colouring}}),
        "small",
    )
    dates = timeline_figure(result, colouring, page.check, page.shaded, page.backing)
    dates["layout"]["showlegend"] = False
    when = card(
        "When",
        "The dates of the selection are shaded.",
        plot("when", dates, 260),
        wide=True,
        tools=show,
    )
    if name == "communities":
        guide = "How many steps go from row to column."
        return [
            when,
            card("Flow between communities", guide, plot("flow", flow_figure(result), 260), wide=True),
        ]
    if name == "patterns":
        guide = "The patterns that fill most of the time, in their clusters' colours."
        return [when, card("Hubs", guide, plot("hubs", hub_figure(result), 260), wide=True)]
    return [when]


def _lit_rows(page: Page) -> list[int]:
    lit, selection, name = page.shown and page.work.lit, page.view.selection, page.view.table
    if not lit or not selection:
        return []
    if name == "patterns":
        return (
            [lit.node or 0]
            if selection.kind in ("node", "date")
            else lit.nodes.nonzero()[0][:_MOST_ROWS].tolist()
        )
    if name == "transitions":
        return lit.edges.nonzero()[0][:_MOST_ROWS].tolist()
    if name == "pathways":
        routes = page.result.pathways()["nodes"]
        return [row for row, route in enumerate(routes) if tuple(route) == selection.ids]
    return list(selection.ids) if GROUP_TABLES.get(name) == selection.kind else []


PANELS = [
    Panel("view-foot", _beneath),
    Panel("litRows", _lit_rows, when=lambda page: page.view.tab == "tables", prop=None),
]
