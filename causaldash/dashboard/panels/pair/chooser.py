"""Choosing a pair, and choosing between it and all links."""

from typing import Any

from dash.development.base_component import Component

from causaldash.dashboard.controls import menu
from causaldash.dashboard.page import Page
from causaldash.dashboard.widgets import box, button, icon_button, sends


def switch(page: Page) -> Component:
    """The bar at the top of the Links view."""
    one_pair = page.view.one_pair
    sides = [
        button(label, {**sends({"view": {"one_pair": side}}), "aria-pressed": str(side == one_pair).lower()})
        for side, label in ((False, "All links"), (True, "One pair"))
    ]
    chooser = pair_chooser(page, page.result.returns.columns.tolist()) if one_pair else None
    return box("pair-bar wide", box("segments", *sides), chooser)


def pair_chooser(
    page: Page, names: list[str], pair: tuple[str, str] | None = None, role: str = ""
) -> Component:
    """Another view's chooser gives its own ``pair``, and a ``role`` that keeps its menus apart."""
    pair = source, target = pair or page.pair
    starting = {(name, target if name != target else source): name for name in names}
    ending = {(source, name): name for name in names if name != source}
    look: dict[str, Any] = {"searchable": len(names) > 8, "w": 150}
    return box(
        "inline editing",
        menu(["view", "pair"], pair, starting, role=f"{role}source", **look, **{"aria-label": "Source"}),
        icon_button("swap", "Swap the two", sends({"view": {"pair": [target, source]}})),
        menu(["view", "pair"], pair, ending, role=f"{role}target", **look, **{"aria-label": "Target"}),
    )
