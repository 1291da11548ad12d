"""The answer to the page's one kind of request: apply the changes, and send the panels that differ."""

import hashlib
import logging
from dataclasses import dataclass, field
from typing import Any

from dash.development.base_component import Component
from pydantic_core import to_json, to_jsonable_python

from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError
from causaldash.dashboard.downloads import DOWNLOADS
from causaldash.dashboard.page import Page, Panel, Pending
from causaldash.dashboard.panels import PANELS
from causaldash.dashboard.request import Request
from causaldash.dashboard.widgets import problem
from causaldash.runtime.cache import fingerprint
from causaldash.server.waiting import on_behalf_of
from causaldash.views.words.labels import Labels

# A change to an upload may be stored by the time of the fault, so this does not say that nothing changed.
FAULT = "Something went wrong on the server, so this page may be out of date. Its log has the details."
_FAILED = "failed:"
_log = logging.getLogger(__name__)


def respond(message: Any) -> str:
    """From a ``Request``'s fields to the reply, as JSON text."""
    try:
        request = Request(**message)
        with on_behalf_of(request.tab):
            return _as_json(_reply(Page.answering(request))).decode()
    except Exception:
        _log.exception("A request failed")
        return _as_json({"fault": FAULT}).decode()


def _as_json(content: Any) -> bytes:
    return to_json(content, inf_nan_mode="null", fallback=_simplified)


def _simplified(part: Any) -> Any:
    return part.to_plotly_json() if isinstance(part, Component) else part.tolist()


def _reply(page: Page) -> dict[str, Any]:
    try:
        download = _download(page)
    except Exception as error:
        download, page.refusal = False, page.explained(error, "in the export")
    delivery = _Delivery(page, dict(page.request.have))
    for panel in PANELS:
        delivery.add(panel)
    delivery.add(Panel("faults", lambda _: [problem(error) for error in delivery.hidden.values()]))
    return {
        "link": page.state.link,
        "shown": page.shown and page.shown.state.link,
        "outdated": page.outdated,
        "refused": page.refusal is not None,
        "remark": page.state.remark,
        "values": page.values,
        "title": page.asked.dataset.title,
        "series": page.asked.dataset.names,
        "have": delivery.have,
        "kept": page.kept,
        "updates": delivery.updates,
        "hidden": list(delivery.hidden),
        "faults": page.faults,
        "jobs": page.jobs,
        "tasks": list(page.tasks),
        "offers": list(page.offers),
        "download": download,
    }


@dataclass
class _Delivery:
    """The panels that differ from what the browser has. One panel's trouble leaves the others standing."""

    page: Page
    have: dict[str, str]
    updates: list[tuple[str, str | None, Any]] = field(default_factory=list)
    hidden: dict[str, InputError] = field(default_factory=dict)
    """The panels that failed and have no place of their own for a message."""

    def add(self, panel: Panel) -> None:
        try:
            self._draw(panel)
        except Exception as error:
            self._fail(panel, self.page.explained(error, f'in the "{panel.id}" part of the page'))

    def _draw(self, panel: Panel) -> None:
        if panel.builds_on and panel.builds_on not in self.have:
            self.have.pop(panel.id, None)
        elif not panel.when(self.page):
            if panel.prop == "children" and self.have.get(panel.id, "").startswith(_FAILED):
                self._send_if_new(panel, [])
        elif not panel.key:
            self._send_if_new(panel, panel.render(self.page))
        elif (key := fingerprint(panel.key(self.page))) != self.have.get(panel.id):
            self._send(panel, key, self._for_people(panel, panel.render(self.page)))

    def _fail(self, panel: Panel, error: InputError) -> None:
        """The panel's own key is not kept, so the next request tries it again."""
        if panel.on_error:
            self._send_if_new(panel, panel.on_error(problem(error)), _FAILED)
        elif panel.prop == "children":
            self._send_if_new(panel, problem(error), _FAILED)
        else:
            self.have.pop(panel.id, None)
            self.hidden[panel.id] = error

    def _send_if_new(self, panel: Panel, content: Any, key_prefix: str = "") -> None:
        plain = self._for_people(panel, content)
        if (key := key_prefix + hashlib.sha1(_as_json(plain)).hexdigest()) != self.have.get(panel.id):
            self._send(panel, key, plain)

    @cached_property
    def _labels(self) -> dict[bool, Labels]:
        return {shorten: self.page.labels(shorten) for shorten in (False, True)}

    def _for_people(self, panel: Panel, content: Any) -> Any:
        return self._labels[panel.short_names].within(to_jsonable_python(content, fallback=_simplified))

    def _send(self, panel: Panel, key: str, plain: Any) -> None:
        self.have[panel.id] = key
        self.updates.append((panel.id, panel.prop, plain))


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
    return written.running
