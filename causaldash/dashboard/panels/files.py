"""The top of the Data view: where the prices come from, and how each uploaded file was understood."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.core.errors import InputError
from causaldash.core.phrases import counted
from causaldash.dashboard.controls import binding, chips, labelled, menu
from causaldash.dashboard.datasets import of_file
from causaldash.dashboard.page import Page
from causaldash.dashboard.widgets import box, button, card, does, icon, problem, sends
from causaldash.prices.reading import Reading, ReadOptions
from causaldash.prices.reading.options import CALENDARS, ENCODINGS
from causaldash.prices.tables import spell_date
from causaldash.server.access import visitor
from causaldash.storage.uploads import Upload, UploadStore
from causaldash.views.figures.style import shortened

_MOST_RENAMED = 40
_ORDERS = {"day-first": "Day first", "month-first": "Month first", "year-first": "Year first"}
_MARKS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}


def cards(page: Page) -> list[Component]:
    dataset = page.asked.dataset
    if not dataset.upload:
        upload = button([icon("upload"), "Upload your own"], does("upload"), "primary editing")
        hint = html.P(
            "CSV, Excel, Parquet, Stata or JSON files read as they are. Drop them anywhere on this page.",
            className="help editing",
        )
        return [card(dataset.title, f"{dataset.description} {dataset.credit}", hint, wide=True, tools=upload)]
    owned = UploadStore().is_owner(visitor(), dataset.upload.key)
    return [
        _upload(dataset.upload, owned, dataset.notes),
        *(_file(dataset.upload, place, reading, owned) for place, reading in enumerate(dataset.readings)),
    ]


def _asking(question: str, change: dict[str, Any]) -> dict[str, Any]:
    return does("confirm", json.dumps({"question": question, "change": change}))


def _notes(notes: tuple[str, ...]) -> Component | None:
    return html.Ul([html.Li(note) for note in notes], className="facts") if notes else None


def _upload(upload: Upload, owned: bool, notes: tuple[str, ...]) -> Component:
    if not owned:
        return card(
            upload.title,
            "Shared with you by link. Only the browser that uploaded it can change how it is read.",
            _notes(notes),
            wide=True,
        )
    tools = box(
        "inline editing",
        _text(["rename"], upload.title, **{"aria-label": "Title"}),
        button([icon("upload"), "Add files"], does("upload", "add"), "primary"),
        button(
            "Delete",
            _asking(f'Delete "{upload.title}"? Links to it will stop working.', {"delete": upload.key}),
        ),
    )
    kept = (
        f"Uploaded on {upload.created:%Y-%m-%d}, and kept on the server until you delete it. Only this "
        "browser lists it."
    )
    return card(upload.title, kept, _notes(notes), wide=True, tools=tools)


def _file(upload: Upload, place: int, reading: Reading | InputError, owned: bool) -> Component:
    file = upload.files[place]
    tools = box(
        "inline editing",
        html.A("Download", href=f"upload/{upload.key}/{place}", download="", className="button small quiet"),
        button("Undo my corrections", sends({"reading": {str(place): None}}), "small quiet")
        if file.options.keys() - {"former_names"}
        else None,
        button("Name series afresh", sends({"reading": {str(place): {"former_names": False}}}), "small quiet")
        if file.options.get("former_names")
        else None,
        button("Remove", _asking(f'Remove "{file.name}"?', {"remove_file": file.digest}), "small quiet")
        if len(upload.files) > 1
        else None,
    )
    if isinstance(reading, InputError):
        parts: list[Any] = [problem(of_file(reading, place))]
        summary = "This file needs your help."
    else:
        dates = reading.prices.index
        layout = reading.layout[:1].upper() + reading.layout[1:].rstrip(".")
        span = f"{spell_date(dates[0])} to {spell_date(dates[-1])}"
        summary = f"{layout}. {counted(len(dates), 'row')}, {span}."
        parts = [
            _notes(reading.notes),
            _corrections(reading, ["reading", str(place)]) if owned else None,
        ]
    return card(file.name, summary, *parts, wide=len(upload.files) == 1, tools=tools if owned else None)


def _corrections(reading: Reading, path: list[str]) -> Component:
    understood = reading.understood
    guess = "" if understood.encoding else f": {ENCODINGS.get(reading.encoding or '', reading.encoding)}"
    choices: dict[str, dict[Any, str]] = {
        "sheet": {name: name for name in reading.sheets} if len(reading.sheets) > 1 else {},
        "table": {number: shortened(title) for number, title in enumerate(reading.tables, 1)},
        "encoding": {None: f"Automatic{guess}", **ENCODINGS} if reading.encoding else {},
        "date_column": {name: name for name in reading.date_columns},
        "date_order": _ORDERS if understood.date_order else {},
        "calendar": CALENDARS if understood.calendar else {},
        "decimal": _MARKS if understood.decimal else {},
        "ticker_column": {name: name for name in reading.ticker_columns} if understood.ticker_column else {},
    }
    menus = [
        menu([*path, name], getattr(understood, name), options, label=labelled(ReadOptions, name)["label"])
        for name, options in choices.items()
        if options
    ]
    read = list(understood.columns or ())
    columns = chips(
        [*path, "columns"], read, {name: name for name in (*reading.columns, *read)}, label="Columns"
    )
    names = [
        _text([*path, "names", found], name, label=f"Name for {shortened(found)}")
        for found, name in list(zip(reading.found_names, reading.prices.columns, strict=True))[:_MOST_RENAMED]
    ]
    if len(names) > 2:
        names = [html.Details([html.Summary("Rename series"), box("form", *names)], className="wide")]
    return box("form editing", *menus, columns, *names)


def _text(path: list[str], value: str, **more: Any) -> Component:
    return dmc.TextInput(id=binding(path, "text"), value=value, debounce=True, size="xs", **more)
