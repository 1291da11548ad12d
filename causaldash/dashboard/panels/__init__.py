"""One module for each part of the page."""

from causaldash.dashboard.page import Page, Panel
from causaldash.dashboard.panels import (
    checks,
    compare,
    data,
    dialogs,
    header,
    inspector,
    links,
    network,
    overview,
    sidebar,
    spillover,
    study,
    tables,
)

_VIEWS = {
    "links": links.render,
    "checks": checks.render,
    "compare": compare.render,
    "tables": tables.render,
    "data": data.render,
}


def _view(page: Page) -> object:
    """Only the Data view has something to show before there is a result."""
    return _VIEWS[page.view.tab](page) if page.shown or page.view.tab == "data" else []


PANELS = [
    *study.PANELS,
    *header.PANELS,
    *sidebar.PANELS,
    *overview.PANELS,
    *network.PANELS,
    *inspector.PANELS,
    *spillover.PANELS,
    Panel("view", _view, when=lambda page: page.view.tab in _VIEWS),
    *tables.PANELS,
    *dialogs.PANELS,
]
