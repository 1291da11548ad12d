"""The dialog in which each series is given its closing time."""

import zoneinfo
from functools import cache
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.controls import menu
from causaldash.dashboard.page import Page
from causaldash.dashboard.widgets import box, button, does, form, message, remedy_button, sends, table
from causaldash.prices.closes import AVERAGE, MARKETS, TOGETHER, is_hour
from causaldash.views.words.closes import CLOSE_TOGETHER, spell_close

_MOST_ROWS = 60
_MIXED = "mixed"
_CHOICES: dict[str | None, str] = {
    None: "Unknown",
    TOGETHER: "Together with the others",
    **{close: f"{market} ({spell_close(close)})" for market, close in MARKETS.items()},
    AVERAGE: "An average over each period",
}


@cache
def _zones() -> list[str]:
    cities = (zone for zone in zoneinfo.available_timezones() if "/" in zone and not zone.startswith("Etc"))
    return ["UTC", *sorted(cities)]


def _choices_with(close: str | None) -> dict[str | None, str]:
    return _CHOICES if close in _CHOICES else {**_CHOICES, close: spell_close(close)}


def _row_for_all(closes: set[str | None]) -> tuple[Component, Component]:
    close = next(iter(closes)) if len(closes) == 1 else _MIXED
    choices = _CHOICES if close == _MIXED else _choices_with(close)
    # The menu is empty whenever the times are kept by series, even if they are all alike.
    label = {"aria-label": "Closing time of all series", "placeholder": choices.get(close, "They differ")}
    return html.B("All series"), menu(["preparation", "closes"], close, choices, w=340, **label)


def render(page: Page) -> list[Component]:
    closes = page.asked.analysis.prepared.clock.closes

    def row(name: str, close: str | None) -> tuple[str, Component]:
        label = {"aria-label": f"Closing time of {name}"}
        return name, menu(["preparation", "closes", name], close, _choices_with(close), w=340, **label)

    mixed = TOGETHER in closes.values() and any(map(is_hour, closes.values()))
    picked: dict[str, Any] = {"searchable": True, "size": "xs", "w": 190}
    fields = [
        dmc.Select(name="series", label="Series", data=list(closes), placeholder="All", **picked),
        dmc.TextInput(name="hour", label="Hour", placeholder="16:30", required=True, size="xs", w=70),
        dmc.Select(name="zone", label="Zone", data=_zones(), value="UTC", allowDeselect=False, **picked),
    ]
    return [
        html.P(
            "A market that closes later seems to lead by a day, as it holds news that the others can price "
            "only tomorrow. With the times known, every test allows for that.",
            className="help",
        ),
        table(
            ["Series", "Its price is struck"],
            [_row_for_all(set(closes.values())), *(row(*one) for one in list(closes.items())[:_MOST_ROWS])],
            "words closes",
        ),
        *([message('An hour cannot be set against "together". Give every series an hour.')] if mixed else []),
        html.H3("Another time"),
        form("set_close", *fields, submit="Set"),
        box(
            "inline",
            button("Done", does("dialog"), "primary"),
            remedy_button(CLOSE_TOGETHER, ""),
            button("All unknown", sends({"preparation": {"closes": None}})),
        ),
    ]
