"""One pair in depth: the second page of the Links view."""

from dash.development.base_component import Component

from causaldash.dashboard.page import Page
from causaldash.dashboard.panels.pair import windows
from causaldash.dashboard.panels.pair.chooser import switch

__all__ = ["render", "switch"]


def render(page: Page) -> list[Component]:
    return [windows.render(page)]
