"""Small parts that the panels share. A button carries its effect as data, which one script carries out."""

import json
import re
from collections.abc import Iterable, Sequence
from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import spell_duration
from causaldash.dashboard.page import Pending
from causaldash.views.figures.style import Figure
from causaldash.views.words.finding import Finding
from causaldash.views.words.verdicts import BADGES

_DATE = re.compile(r"(\d{4}-\d\d-\d\d)")
_PLOT_CONFIG: Any = {
    "displaylogo": False,
    "showSendToCloud": False,
    "showTips": False,
    "modeBarButtons": [["toImage", "resetScale2d"]],
    "toImageButtonOptions": {"scale": 2},
}


def sends(change: dict[str, Any]) -> dict[str, Any]:
    """The attribute that makes a click send ``change``."""
    return {"data-change": json.dumps(change)}


def does(action: str, argument: str = "") -> dict[str, Any]:
    """The attributes that make a click run one of the scripts' actions."""
    return {"data-action": action, "data-argument": argument}


def icon(name: str) -> Component:
    return html.Span(className=f"icon icon-{name}")


def button(label: Any, effect: dict[str, Any], look: str = "", **more: Any) -> Component:
    return html.Button(
        label, type="button", className=f"button {look}", disable_n_clicks=True, **effect, **more
    )


def icon_button(name: str, label: str, effect: dict[str, Any], look: str = "", **more: Any) -> Component:
    return button(icon(name), {**effect, "aria-label": label}, f"quiet square {look}", title=label, **more)


def box(look: str, *children: Any, **more: Any) -> Component:
    return html.Div(
        [child for child in children if child is not None], className=look, disable_n_clicks=True, **more
    )


def whole_dates(text: str) -> str | list[str | Component]:
    """The children of a paragraph whose lines do not break at a date's hyphens, which no style can forbid."""
    parts = _DATE.split(text)
    marked = [
        html.Span(part, className="date", disable_n_clicks=True) if place % 2 else part
        for place, part in enumerate(parts)
    ]
    return marked if len(parts) > 1 else text


def plain_place(name: str, look: str = "") -> Component:
    """For a panel of nothing but ``html`` components, which the page can draw faster than Dash."""
    return box(look, id=name, **{"data-plain": ""})


def player(prefix: str, *more: Component) -> Component:
    """Play, its speed, the date slider and the date, for ``playback`` in the scripts."""
    speed = {**does(f"{prefix}speed"), "aria-label": "Speed"}
    return box(
        "player",
        icon_button("play", "Play", does(f"{prefix}play"), "round", id=f"{prefix}play"),
        button("1×", speed, "small quiet", id=f"{prefix}speed"),
        box("", id=f"{prefix}scrubber"),
        html.Output(id=f"{prefix or 'player-'}date"),
        *more,
    )


def events_button() -> Component:
    return button([icon("flag"), "Events"], does("dialog", "events"), "small quiet editing")


def card(title: str, how_to_read: str, *children: Any, wide: bool = False, tools: Any = None) -> Component:
    heading = box(
        "card-heading", box("", html.H2(title), html.P(whole_dates(how_to_read), className="help")), tools
    )
    return box("card wide" if wide else "card", heading, *children)


def plot(name: str, figure: Figure, height: int = 300) -> Component:
    clickable = "meta" in figure["layout"]
    return dcc.Graph(
        id={"picker" if clickable else "plot": name},
        figure={**figure, "layout": {**figure["layout"], "height": height}},
        config=_PLOT_CONFIG,
        responsive=True,
        style={"height": height},
        className="picker" if clickable else "",
    )


def table(header: Sequence[Any], rows: Iterable[Sequence[Any]], look: str = "") -> Component:
    body = html.Tbody([html.Tr([_cell(cell) for cell in row]) for row in rows])
    return box(
        "scrolls",
        html.Table(
            [html.Thead(html.Tr([html.Th(cell) for cell in header])), body], className=f"table {look}"
        ),
    )


def _cell(content: Any) -> Component:
    if not isinstance(content, str):
        return html.Td(content)
    return html.Td(content, className="date") if _DATE.fullmatch(content) else html.Td(whole_dates(content))


def finding_list(found: Iterable[Finding]) -> Component:
    def item(finding: Finding) -> Component:
        gist = finding.gist or finding.text
        parts: list[Any] = [html.Span(whole_dates(gist), className="gist"), finding.text.removeprefix(gist)]
        return html.Li([*parts, *remedy_buttons(finding.remedies)], className=finding.tone)

    return html.Ul(list(map(item, found)))


def remedy_buttons(remedies: Iterable[Remedy]) -> list[Component]:
    return [remedy_button(remedy) for remedy in remedies if remedy.changes or remedy.dialog]


def verdict(decided: str) -> Component:
    """The badge of any verdict from ``evidence``."""
    label, tone, why = BADGES[decided]
    return html.Span(label, className=f"badge {tone}", title=why)


def form(command: str, *fields: Component, submit: str, also: Component | None = None) -> Component:
    """Submitting it sends ``{command: {name: value}}``. ``also`` is a second button that submits it."""
    effect: dict[str, Any] = {"data-command": command}
    return html.Form(
        [*fields, box("inline", html.Button(submit, type="submit", className="button primary"), also)],
        className="form",
        **effect,
    )


def remedy_button(remedy: Remedy, look: str = "small") -> Component:
    return button(
        remedy.label, does("dialog", remedy.dialog) if remedy.dialog else sends(remedy.changes), look
    )


def message(
    text: str, remedies: Iterable[Remedy] = (), look: str = "notice", more: Any = None, corner: Any = None
) -> Component:
    """Each remedy is a button."""
    said = html.Span(whole_dates(text))
    return box(
        f"message {look}",
        icon("alert"),
        box("message-body", said, *remedy_buttons(remedies), more),
        corner,
        role="alert" if look == "error" else "status",
    )


def problem(error: InputError, more: Any = None) -> Component:
    return message(error.message, error.remedies, "error", more)


def awaiting(pending: Pending) -> Component:
    """What stands in for long work: that it runs, why it failed, or a button that starts it."""
    if pending.running:
        return box("awaiting", html.Span(className="spinner"), f"{pending.label}…")
    start = does("start", pending.key)
    if pending.stop and pending.stop.error:
        again = None if pending.refused else button("Try again", start, "small")
        return message(
            pending.stop.error, pending.stop.remedies, "notice" if pending.refused else "error", again
        )
    note = f"{pending.label} takes about {spell_duration(pending.seconds)}."
    return box("awaiting", note, button("Start", start, "small primary"))
