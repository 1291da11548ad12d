"""The Network view: the graph with its legend, the player and the two time plots."""

from typing import Any

import numpy as np
from dash import html
from dash.development.base_component import Component

from causaldash.core.phrases import counted
from causaldash.dashboard.page import Page, Panel
from causaldash.dashboard.widgets import (
    button,
    sends,
)
from causaldash.evidence.backing import Backing
from causaldash.models.verdict import Verdict
from causaldash.views.figures.style import GREY
from causaldash.views.figures.time_axis import TimeAxis
from causaldash.views.figures.timeline import timeline_figure
from causaldash.views.graph.colouring import PALE, PALE_MEANS, LegendEntry, spell_share
from causaldash.views.graph.diagram import diagram_shapes
from causaldash.views.graph.drawing import arrow_colours, dot_description, dot_looks, graph_elements
from causaldash.views.tables import GROUP_TABLES
from causaldash.views.words.terms import link_name

_MOST_FRAMES = 10_000


def _history(page: Page) -> dict[str, Any]:
    """What the browser needs to play through the dates by itself."""
    result = page.result
    windows = np.linspace(0, len(result.dates) - 1, min(len(result.dates), _MOST_FRAMES)).round().astype(int)
    nodes = result.network.sequence[windows]
    wanted = np.union1d(nodes, page.work.placement.nodes)
    return {
        "windows": windows,
        "dates": TimeAxis(result.dates).counted(windows),
        "nodes": nodes,
        "diagram": diagram_shapes(result) if result.states else None,
        "symbols": [
            {"kind": symbol.kind, "level": symbol.level} for symbol in result.settings.method.alphabet
        ],
        "patterns": dict(zip(map(str, wanted), result.network.patterns[wanted].tolist(), strict=True))
        if result.states
        else {},
    }


def _graph(page: Page) -> dict[str, Any]:
    result, drawing = page.result, page.work.drawing
    folded = np.flatnonzero(drawing.dot_of_node >= 0)
    folded = folded[drawing.cluster_of_dot[drawing.dot_of_node[folded]] >= 0]
    return {
        "elements": graph_elements(result, drawing),
        "tips": [dot_description(result, node) for node in drawing.node_of_dot.tolist()],
        "folded": dict(
            zip(map(str, folded), drawing.cluster_of_dot[drawing.dot_of_node[folded]].tolist(), strict=True)
        ),
        "network": page.work.analysis.network_key,
    }


def _paint(page: Page) -> dict[str, Any]:
    result, drawing, backing = page.result, page.work.drawing, page.backing
    colours = page.colours
    looks = dot_looks(result, drawing, colours)
    return {
        "colours": [look.colour for look in looks]
        + ["" if colour == GREY else colour for colour in arrow_colours(result, drawing, colours)],
        "shapes": [look.shape for look in looks],
        "fills": np.where(colours.doubtful[drawing.node_of_dot], PALE, 1),
        "evidence": _evidence(backing) if backing.known and result.states else None,
        "pictures": page.view.pictures,
    }


def _evidence(backing: Backing) -> dict[str, Any]:
    """For the diagram: each link with evidence, the windows that its spells cover, and its nodes."""
    return {
        "links": {
            str(place): {
                "lead": cover.verdict == Verdict.LEAD,
                "edges": np.flatnonzero(np.diff(cover.windows, prepend=False)),
            }
            for place, cover in backing.covers.items()
        },
        "nodes": {str(node): list(places) for node, places in backing.node_verdicts.items()},
    }


def _highlight(page: Page) -> dict[str, Any] | None:
    lit, selection = page.work.lit, page.view.selection
    if not lit or not selection:
        return None
    dots, arrows = page.work.drawing.lit_parts(lit)
    return {
        "dots": dots,
        "arrows": arrows,
        "node": lit.node if selection.kind in ("node", "date", "pathway") else None,
        "window": selection.ids[0] if selection.kind == "date" else None,
    }


def _legend(page: Page) -> list[Component]:
    colours = page.colours

    def entry(look: LegendEntry) -> Component:
        parts: list[Any] = [
            html.Span(className=f"swatch {look.shape}", style={"background": look.colour}),
            look.label,
            html.Small(look.note),
        ]
        if not look.selection:
            return html.Span(parts, className="entry")
        chosen = look.selection == page.view.selection
        change = sends({"view": {"selection": None if chosen else look.selection.model_dump()}})
        return button(parts, {**change, "aria-pressed": str(chosen).lower(), "title": look.label}, "entry")

    entries = [entry(look) for look in colours.legend]
    if colours.unlisted:
        tables = [name for name, kind in GROUP_TABLES.items() if kind == page.view.colouring]
        listing = {"tab": "tables", "table": tables[0]} if tables else {"tab": "links"}
        entries.append(button(colours.unlisted, sends({"view": listing}), "entry more"))
    return entries


def _note(page: Page) -> str:
    result, drawn = page.result, page.work.drawing.dot_of_node >= 0
    notes = []
    focus, count = result.settings.focus, len(result.focus)
    if focus.on == "beyond-chance" and focus.by_activity:
        why = (
            "No link beats chance"
            if result.settings.judged_by_leads
            else "Only Granger picks links by evidence"
        )
        notes.append(f"{why}, so these are patterns of the {count:,} most active (see Focus).")
    elif focus.on == "beyond-chance":
        passed = page.leads.links["significant"].sum() if page.leads else count
        which = f"{count:,} surest of the {passed:,} links" if passed > count else counted(count, "link")
        notes.append(
            f"Patterns of the {which} beyond chance, of {len(result.measurement.pairs):,} (see Focus)."
        )
    elif count < len(result.measurement.pairs):
        notes.append(
            f"Patterns of {len(result.focus):,} of the {len(result.measurement.pairs):,} links (see Focus)."
        )
    if not drawn.all():
        covered = result.network.visits[drawn].sum() / len(result.dates)
        notes.append(
            f"Showing {drawn.sum():,} of {counted(len(drawn), 'pattern')}, which cover {covered:.0%} "
            "of the time."
        )
    return " ".join(notes)


def _note_with_advice(page: Page) -> Any:
    note, short = _note(page), None if page.outdated else page.backing.too_short
    if not short:
        return note
    link = link_name(page.result.pairs[short.place])
    said = f"{note} Windows this short show {link} in only {spell_share(short.share)} of its time. "
    return [said.lstrip(), button(f"Try {short.window}", sends({"window": short.window}), "link editing")]


def in_view(page: Page) -> bool:
    return page.view.tab == "network" and page.shown is not None


def _drawing_key(page: Page) -> object:
    view, analysis = page.view, page.work.analysis
    regrouped = view.folded or view.neighbours
    return (
        analysis.result_key if regrouped else analysis.network_key,
        view.min_visits,
        view.folded and view.colouring,
        view.opened,
        view.neighbours and view.selection,
    )


def _timeline_key(page: Page) -> object:
    settings = page.result.settings
    return (
        page.backing_key,
        page.view.colouring,
        page.view.selection,
        page.check and page.check.options,
        settings.smoothing,
        settings.events,
    )


PANELS = [
    Panel("history", _history, lambda page: page.work.analysis.network_key, in_view, None),
    Panel("graph", _graph, _drawing_key, in_view, None),
    Panel(
        "paint",
        _paint,
        lambda page: (
            _drawing_key(page),
            page.backing_key,
            page.view.colouring,
            page.view.pictures,
        ),
        in_view,
        None,
        builds_on="graph",
    ),
    Panel(
        "highlight",
        _highlight,
        lambda page: (_drawing_key(page), page.work.analysis.result_key, page.view.selection),
        in_view,
        None,
        builds_on="paint",
    ),
    Panel(
        "timeline",
        lambda page: timeline_figure(
            page.result, page.view.colouring, page.check, page.shaded, page.backing, page.colours
        ),
        _timeline_key,
        in_view,
        None,
    ),
    Panel(
        "legend",
        _legend,
        lambda page: (page.backing_key, page.view.colouring, page.view.selection),
        in_view,
    ),
    Panel("graph-key", lambda page: PALE_MEANS if page.backing.doubtful.any() else "", None, in_view),
    Panel("graph-note", _note_with_advice, None, in_view),
]
