"""One pair in depth: the second page of the Links view. One answer and one picture, and the rest folded."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.pair_tasks import DESK, on_pair
from causaldash.dashboard.panels.pair import referee, response, windows
from causaldash.dashboard.panels.pair.chooser import switch
from causaldash.dashboard.panels.pair.parts import shown
from causaldash.dashboard.widgets import awaiting, box, button, does, icon, sends
from causaldash.views.pair.parts import TITLES

__all__ = ["render", "switch"]

_ON_REQUEST = {
    "windows": ("Window by window", "The evidence for both directions in each window.", windows.render),
    "recursive": (
        TITLES["recursive"],
        "Forward, rolling and recursive Wald tests, with bootstrap critical values and dated episodes.",
        referee.recursive,
    ),
    "tables": (
        TITLES["tables"],
        "Descriptive, unit-root, lag and residual tables, a robustness grid and a methods paragraph.",
        referee.tables,
    ),
}


def render(page: Page) -> list[Component]:
    work, opened = on_pair(page.work, page.pair), page.view.pair_part
    first, desk = response.render(page, work), page.need(DESK, work)
    folds = [awaiting(desk)] if isinstance(desk, Pending) else []
    for name, part in () if isinstance(desk, Pending) else desk.items():
        events = (
            button("Split at an event…", does("dialog", "events"), "small editing")
            if name == "size"
            else None
        )
        folds.append(
            _fold(
                page,
                name,
                TITLES[name],
                part.answer,
                [*shown(name, part), events] if name == opened else None,
            )
        )
    asked = {
        name: _fold(
            page,
            name,
            title,
            html.Span(about, className="aside"),
            content(page, work) if name == opened else None,
        )
        for name, (title, about, content) in _ON_REQUEST.items()
    }
    # The rest of the page is about straight lines, so another method's own answer comes first.
    own = [] if page.result.settings.judged_by_leads else [box("card wide folds", asked.pop("windows"))]
    return [*own, first, box("card wide folds", *folds, *asked.values())]


def _fold(page: Page, name: str, title: str, answer: Any, content: list[Any] | None) -> Component:
    """Unfolding is a change of the state, so that slow parts run only when open, and links keep them so."""
    closed = content is None
    # The pair is named too, so that an export finds the work that was done on it.
    view = {"pair_part": name if closed else None, "pair": page.pair, "pair_dates": page.view.pair_dates}
    effect = {**sends({"view": view}), "aria-expanded": str(not closed).lower()}
    heading = box("fold-heading", button([icon("chevron"), title], effect, "quiet"), html.P(answer))
    return box("fold", heading, None if content is None else box("fold-content", *content))
