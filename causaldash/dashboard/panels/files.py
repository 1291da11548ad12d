"""The top of the Data view: the study, and how each of its files was understood."""

from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.core.errors import InputError
from causaldash.core.phrases import counted, cut
from causaldash.dashboard.controls import binding, chips, labelled, menu
from causaldash.dashboard.datasets import of_file
from causaldash.dashboard.page import Page
from causaldash.dashboard.panels import study
from causaldash.dashboard.reading_changes import sheets_read
from causaldash.dashboard.widgets import box, button, card, form, problem, sends, table
from causaldash.pipeline.study import PriceFile
from causaldash.prices.reading import Reading, ReadOptions
from causaldash.prices.reading.options import CALENDARS, ENCODINGS
from causaldash.prices.tables import spell_date
from causaldash.server.access import visitor
from causaldash.storage.uploads import Upload

# Each box slows the page, so with more series a menu picks the one to rename.
_MOST_NAME_BOXES = 40
_ORDERS = {"day-first": "Day first", "month-first": "Month first", "year-first": "Year first"}
_MARKS = {".": "Point: 1,234.5", ",": "Comma: 1.234,5"}


def cards(page: Page) -> list[Component]:
    dataset = page.asked.dataset
    if not (upload := dataset.upload):
        return study.cards(page)
    owned, files = upload.belongs_to(visitor()), list(zip(dataset.files, dataset.readings, strict=True))
    # A newer file needs a card only to be mended.
    carded = [
        (file, reading) for file, reading in files if not file.refresh or isinstance(reading, InputError)
    ]
    newer = [(file, reading) for file, reading in files if file.refresh and isinstance(reading, Reading)]
    return [
        *study.cards(page),
        *(_file(upload, *each, owned, len(carded) + bool(newer) == 1) for each in carded),
        *([_newer(upload, newer)] if newer else []),
    ]


def _download(upload: Upload, file: PriceFile) -> Component:
    return html.A(
        "Download", href=f"upload/{upload.key}/{file.id}", download="", className="button small quiet"
    )


def _span(reading: Reading) -> str:
    return f"{spell_date(reading.prices.index[0])} to {spell_date(reading.prices.index[-1])}"


def _newer(upload: Upload, newer: list[tuple[PriceFile, Reading]]) -> Component:
    rows = [
        (file.refresh, file.name, _span(reading), _download(upload, file)) for file, reading in newer[::-1]
    ]
    return card(
        "Newer files",
        "Where two files have a price for one date, the later file's holds.",
        table(["Refresh", "File", "Dates", ""], rows, "words"),
    )


def _file(
    upload: Upload, file: PriceFile, reading: Reading | InputError, owned: bool, wide: bool
) -> Component:
    path, title = ["reading", str(file.id)], file.name
    if sum(one.digest == file.digest for one in upload.files) > 1 and "sheet" in file.options:
        title = f"{file.name}: {file.options['sheet']}"
    tools = box(
        "inline editing",
        _download(upload, file),
        button("Undo my corrections", sends({"reading": {str(file.id): None}}), "small quiet")
        if file.options.keys() - {"former_names"}
        else None,
        button(
            "Name series afresh", sends({"reading": {str(file.id): {"former_names": False}}}), "small quiet"
        )
        if file.options.get("former_names")
        else None,
        button("Remove", study.asking(f'Remove "{title}"?', {"remove_file": file.id}), "small quiet")
        if file.refresh or sum(not one.refresh for one in upload.files) > 1
        else None,
    )
    if isinstance(reading, InputError):
        parts: list[Any] = [problem(of_file(reading, file)), _corrections_made(file, path) if owned else None]
        summary = "This file needs your help."
    else:
        layout = reading.layout[:1].upper() + reading.layout[1:].rstrip(".")
        summary = f"{layout}. {counted(len(reading.prices), 'row')}, {_span(reading)}."
        parts = [
            study.notes_list(reading.notes),
            _corrections(reading, path, list(sheets_read(upload, file))) if owned else None,
        ]
    return card(title, summary, *parts, wide=wide, tools=tools if owned else None)


def _menu(path: list[str], name: str, value: Any, choices: dict[Any, str]) -> Component:
    return menu([*path, name], value, choices, label=labelled(ReadOptions, name)["label"])


def _corrections_made(file: PriceFile, path: list[str]) -> Component:
    """A wrong choice may be why the file cannot be read, so its control stays."""
    choices: dict[str, Any] = {
        "encoding": ENCODINGS, "date_order": _ORDERS, "calendar": CALENDARS, "decimal": _MARKS
    }  # fmt: skip
    menus = [
        _menu(path, name, file.options[name], {None: "Automatic", **options})
        for name, options in choices.items()
        if name in file.options
    ]
    return box("form editing", *menus)


def _corrections(reading: Reading, path: list[str], sheets: list[str]) -> Component:
    understood = reading.understood
    guess = "" if understood.encoding else f": {ENCODINGS.get(reading.encoding or '', reading.encoding)}"
    choices: dict[str, dict[Any, str]] = {
        "sheet": {name: name for name in reading.sheets} if len(reading.sheets) > 1 == len(sheets) else {},
        "table": {number: cut(title, 40) for number, title in enumerate(reading.tables, 1)},
        "encoding": {None: f"Automatic{guess}", **ENCODINGS} if reading.encoding else {},
        "date_column": {name: name for name in reading.date_columns},
        "date_order": _ORDERS if understood.date_order else {},
        "calendar": CALENDARS if understood.calendar else {},
        "decimal": _MARKS if understood.decimal else {},
        "ticker_column": {name: name for name in reading.ticker_columns} if understood.ticker_column else {},
    }
    menus = [
        _menu(path, name, getattr(understood, name), options) for name, options in choices.items() if options
    ]
    if len(reading.sheets) > 1:
        every = {name: name for name in reading.sheets}
        menus.append(chips([*path, "sheets"], sheets, every, label="Read several sheets"))
    read = list(understood.columns or ())
    columns = chips(
        [*path, "columns"], read, {name: name for name in (*reading.columns, *read)}, label="Columns"
    )
    return box("form editing", *menus, columns, *_names(reading, path))


def _names(reading: Reading, path: list[str]) -> list[Component]:
    names = dict(zip(reading.found_names, reading.prices.columns, strict=True))
    if len(names) > _MOST_NAME_BOXES:
        choices = [{"value": found, "label": name} for found, name in names.items()]
        fields = [
            dmc.Select(
                name="found",
                label="Series",
                data=choices,
                value=reading.found_names[0],
                searchable=True,
                allowDeselect=False,
                size="xs",
            ),
            dmc.TextInput(name="name", label="New name", size="xs"),
            html.Div(dmc.TextInput(name="file", value=path[-1]), hidden=True),
        ]
        renaming = form("reading", *fields, submit="Rename")
    else:
        boxes = [
            _text([*path, "names", found], name, label=f"Name for {cut(found, 80)}")
            for found, name in names.items()
        ]
        if len(boxes) <= 2:
            return boxes
        renaming = box("form", *boxes)
    return [html.Details([html.Summary("Rename series"), renaming], className="wide")]


def _text(path: list[str], value: str, **more: Any) -> Component:
    return dmc.TextInput(id=binding(path, "text"), value=value, debounce=True, size="xs", **more)
