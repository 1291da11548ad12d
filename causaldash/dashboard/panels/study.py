"""The study on screen: its card, what its last refresh changed, and its line in the list."""

import json
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.core.errors import InputError, Remedy
from causaldash.dashboard.controls import binding
from causaldash.dashboard.page import Page, Panel, Pending
from causaldash.dashboard.saving import is_saved
from causaldash.dashboard.state import State
from causaldash.dashboard.tasks import Task
from causaldash.dashboard.widgets import (
    awaiting,
    box,
    button,
    card,
    does,
    finding_list,
    icon,
    message,
    sends,
    table,
)
from causaldash.dashboard.work import Work
from causaldash.evidence.changes import what_changed
from causaldash.models.leads import leads_seconds
from causaldash.pipeline.study import Refresh
from causaldash.prices.tables import spell_date
from causaldash.server.access import visitor
from causaldash.storage.uploads import Upload, UploadStore
from causaldash.views.findings import title_of_findings
from causaldash.views.words import changes as words
from causaldash.views.words.finding import Finding

_MOST_REVISIONS = 50
_MOST_OFFERED = 3
_COPY = {"study": {"copy": True}}


def _before(work: Work) -> Work:
    assert work.dataset.refresh
    source = {"source": {"refreshes": work.dataset.refresh.number - 1}}
    return Work(replace(work.state, settings=work.state.settings.changed(source)))


def _changes_in_words(work: Work) -> tuple[str, list[Finding]]:
    try:
        changes = what_changed(_before(work).analysis, work.analysis)
    except InputError as error:
        return "What changed", [
            Finding(f"There is no earlier result to compare with. {error.message}", "undecided")
        ]
    return words.title_of_changes(changes), words.change_findings(changes, work.result)


_CHANGES = Task(
    "Looking at what changed",
    lambda work: (work.analysis.result_key, work.analysis.leads_key, work.state.settings.spillover),
    lambda work: 0.5 + 2 * leads_seconds(work.analysis.prepared, work.state.settings.lead_options),
    _changes_in_words,
)


def asking(question: str, change: dict[str, Any]) -> dict[str, Any]:
    return does("confirm", json.dumps({"question": question, "change": change}))


def notes_list(notes: tuple[str, ...]) -> Component | None:
    return html.Ul([html.Li(note) for note in notes], className="facts") if notes else None


def cards(page: Page) -> list[Component]:
    dataset = page.asked.dataset
    if not dataset.upload:
        tools = box(
            "inline editing",
            button("Save as a study", sends(_COPY)) if dataset.names else None,
            button([icon("upload"), "Upload your own"], does("upload"), "primary"),
        )
        hint = html.P(
            "CSV, Excel, Parquet, Stata or JSON files read as they are. Drop them anywhere on this page.",
            className="help editing",
        )
        return [card(dataset.title, f"{dataset.description} {dataset.credit}", hint, wide=True, tools=tools)]
    owned = dataset.upload.belongs_to(visitor())
    changed = [_what_changed(page, dataset.refresh, owned)] if dataset.refresh else []
    return [*changed, (_own if owned else _shared)(page, dataset.upload)]


def _shared(page: Page, upload: Upload) -> Component:
    return card(
        upload.title,
        "Shared with you by link. Nothing that you try here changes its owner's study.",
        html.P(page.settings.note) if page.settings.note else None,
        notes_list(page.asked.dataset.notes),
        wide=True,
        tools=box("inline editing", button("Save a copy of your own", sends(_COPY), "primary")),
    )


def _own(page: Page, upload: Upload) -> Component:
    fetched = any(file.fetched for file in upload.files)
    delete = asking(f'Delete "{upload.title}"? Links to it will stop working.', {"delete": upload.key})
    tools = box(
        "inline wraps editing",
        button("Update", sends({"study": {"update": True}}), "primary fetches") if fetched else None,
        button([icon("upload"), "Newer prices"], does("upload", "refresh"), "" if fetched else "primary"),
        button("Add files", does("upload", "add"), title="More series"),
        button("Copy", sends(_COPY), "quiet"),
        button("Delete", delete, "quiet"),
    )
    fields = box(
        "study-fields editing",
        dmc.TextInput(
            id=binding(["rename"], "text"), value=upload.title, label="Title", debounce=True, size="xs"
        ),
        dmc.Textarea(
            id=binding(["note"], "text"),
            value=page.settings.note,
            label="Note",
            placeholder="For yourself next week, and for the report",
            debounce=True,
            autosize=True,
            size="xs",
        ),
    )
    kept = (
        f"A study since {upload.created:%Y-%m-%d}. It saves itself on the server until you delete it, and "
        "only this browser lists it. Drop a newer file anywhere to bring it up to date."
    )
    return card(upload.title, kept, fields, notes_list(page.asked.dataset.notes), wide=True, tools=tools)


def _what_changed(page: Page, refresh: Refresh, owned: bool) -> Component:
    said = None if page.outdated else page.need(_CHANGES)
    title, found = said if isinstance(said, tuple) else ("What changed", [])
    found = [*words.cautions(refresh, page.settings.preparation, page.asked.dataset.names), *found]
    earlier = State(_before(page.asked).state.settings, page.view).pin
    undo = asking(f"Take {', '.join(refresh.files)} out again?", {"study": {"undo": refresh.number}})
    tools = box(
        "inline editing",
        button("Compare with before", sends({"view": {"pinned": earlier, "tab": "compare"}}), "small"),
        button("Undo the refresh", undo, "small quiet") if owned else None,
    )
    revised = None
    if count := len(refresh.revisions):
        label = "Revised values" if count <= _MOST_REVISIONS else f"The {_MOST_REVISIONS} largest revisions"
        rows = table(words.REVISION_HEADINGS, words.revision_rows(refresh, _MOST_REVISIONS), "words")
        revised = html.Details([html.Summary(label), rows], open=count <= 3)
    waiting = awaiting(said) if isinstance(said, Pending) else None
    changed = card(
        title,
        words.what_came(refresh),
        box("findings", finding_list(found)),
        waiting,
        revised,
        wide=True,
        tools=tools,
    )
    changed.id = "what-changed"  # type: ignore[attr-defined]
    return changed


def _notice(page: Page) -> Component | list[Component]:
    """Also keeps the study's line in the list up to date, as only a page knows its result."""
    upload = page.asked.dataset.upload
    if not upload or not upload.belongs_to(visitor()):
        return []
    if not is_saved(UploadStore().get(upload.key), page.state):
        ways = [
            Remedy("Keep them in the study", {"study": {"keep": True}}),
            Remedy("Back to the study's own", {"open": {"upload": upload.key}}),
        ]
        return box(
            "editing", message("These settings come from a link or another tab, and are not saved.", ways)
        )
    if page.asked.dataset.names:
        _note_headline(page, upload)
    return []


def _note_headline(page: Page, upload: Upload) -> None:
    line = {"last_date": spell_date(page.asked.dataset.prices.index[-1]), "headline": upload.headline}
    if not page.outdated and (page.leads if page.settings.judged_by_leads else page.check):
        check = None if page.leads else page.check
        line["headline"] = words.headline(page.result, title_of_findings(page.result, check).text)
    elif line["last_date"] != upload.last_date:
        line["headline"] = ""
    if line != {"last_date": upload.last_date, "headline": upload.headline}:
        UploadStore().update(visitor(), upload.key, **line)


def list_label(upload: Upload) -> list[Component]:
    line = " · ".join(filter(None, [upload.last_date and f"To {upload.last_date}", upload.headline]))
    return [html.Div(upload.title), html.Div(line, className="help study-line")]


def _ways_back(_: Page) -> list[tuple[str, dict[str, Any]]]:
    newest = UploadStore().owned_by(visitor())[:_MOST_OFFERED]
    return [(upload.title, {"open": {"upload": upload.key}}) for upload in newest]


PANELS = [
    Panel("study-notice", _notice),
    Panel(
        "ways-back", _ways_back, when=lambda page: not (page.request.link or page.request.changes), prop=None
    ),
]
