"""The Checks view: the result against chance, and at other settings."""

from dash.development.base_component import Component

from causaldash.dashboard.page import Page
from causaldash.dashboard.panels import chance, sensitivity
from causaldash.dashboard.widgets import box, button, sends

_PARTS = {
    "chance": ("Against chance", chance.render),
    "sensitivity": ("At other settings", sensitivity.render),
}


def render(page: Page) -> list[Component]:
    """One part at a time, since each starts slow work of its own."""
    shown = page.view.check_part
    sides = [
        button(label, {**sends({"view": {"check_part": part}}), "aria-pressed": str(part == shown).lower()})
        for part, (label, _) in _PARTS.items()
    ]
    return [box("pair-bar wide", box("segments", *sides)), *_PARTS[shown][1](page)]
