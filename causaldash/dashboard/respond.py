"""The page's one server callback: apply the changes, and send the panels that differ."""

import hashlib
import logging
from typing import Any

import orjson
from dash.development.base_component import Component

from causaldash.core.errors import InputError
from causaldash.dashboard.downloads import DOWNLOADS
from causaldash.dashboard.page import Page, Panel, Pending, Request
from causaldash.dashboard.panels import PANELS
from causaldash.dashboard.widgets import problem
from causaldash.runtime.cache import fingerprint

FAULT = "Something went wrong on the server, so that change was not made. The server's log has the details."
_log = logging.getLogger(__name__)


def respond(message: Any) -> str:
    """The reply as JSON text, which Dash passes on without walking through it."""
    try:
        return _as_json(_reply(Page.answering(Request(**message)))).decode()
    except Exception:
        _log.exception("A request failed")
        number = message.get("number") if isinstance(message, dict) else None
        return _as_json({"number": number, "fault": FAULT}).decode()


def _as_json(content: Any) -> bytes:
    def simplified(part: Any) -> Any:
        return part.to_plotly_json() if isinstance(part, Component) else part.tolist()

    return orjson.dumps(content, simplified, orjson.OPT_SERIALIZE_NUMPY)


def _reply(page: Page) -> dict[str, Any]:
    have, updates = dict(page.request.have), []
    download = _download(page)
    for panel in PANELS:
        if not panel.when(page):
            continue
        content = None if panel.key else _rendered(panel, page)
        key = fingerprint(panel.key(page)) if panel.key else hashlib.sha1(_as_json(content)).hexdigest()
        if have.get(panel.id) != key:
            have[panel.id] = key
            updates.append((panel.id, panel.prop, _rendered(panel, page) if panel.key else content))
    return {
        "number": page.request.number,
        "link": page.state.link,
        "shown": page.shown and page.shown.state.link,
        "outdated": page.outdated,
        "refused": page.refusal is not None,
        "values": page.values,
        "title": page.asked.dataset.title,
        "series": page.asked.dataset.names,
        "have": have,
        "updates": updates,
        "jobs": page.jobs,
        "download": download,
    }


def _rendered(panel: Panel, page: Page) -> Any:
    """One panel's trouble leaves the others standing."""
    try:
        return panel.render(page)
    except InputError as error:
        if panel.prop != "children":
            raise
        return problem(error)


def _download(page: Page) -> dict[str, str] | bool:
    """The cache key of the export that is asked for once it is written; until then, whether it is coming."""
    task = DOWNLOADS.get(page.request.export or "")
    if not task:
        return False
    if page.outdated:
        coming = isinstance(page.outcome, Pending) and page.outcome.running
        if not coming:
            page.refusal = InputError("These settings have no result to export yet. See the message below.")
        return coming
    written = page.need(task)
    if not isinstance(written, Pending):
        return {"key": task.key(page.work), "note": written.note}
    if written.stop and written.stop.error:
        page.refusal = InputError(written.stop.error)
    return written.running
