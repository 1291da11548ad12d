"""What a referee asks of one pair: the recursive tests, and the tables that go with them."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from causaldash.core.errors import InputError
from causaldash.dashboard.controls import control, labelled, menu
from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.pair_tasks import PAPER, RECURSIVE, study_of
from causaldash.dashboard.panels.pair.parts import shown
from causaldash.dashboard.widgets import awaiting, box, button, does, message, problem
from causaldash.dashboard.work import Work
from causaldash.models.recursive.options import RecursiveOptions
from causaldash.prices.transforms import TRANSFORM_LABELS
from causaldash.views.pair.parts import recursive_part

_NUMBERS, _SWITCHES = ("lag", "extra_lags", "window", "draws"), ("levels", "trend", "controls", "robust")
_MOST_FORMS = 8
_TVGC_PERIODS = 12


def recursive(page: Page, work: Work) -> list[Any]:
    try:
        test = page.need(RECURSIVE, work)
    except InputError as error:
        return [*_form(page, work), problem(error)]
    if isinstance(test, Pending):
        return [*_form(page, work), awaiting(test)]
    part = recursive_part(study_of(work), test)
    return [*_form(page, work), html.P(part.answer, className="answer"), *shown("recursive", part)]


def tables(page: Page, work: Work) -> list[Any]:
    part = page.need(PAPER, work)
    if isinstance(part, Pending):
        return [awaiting(part)]
    if not part.tables:
        return [message(part.answer, part.remedies)]
    exports = box(
        "inline wraps editing",
        button("Export as LaTeX", does("export", "pair.tex"), "small"),
        button("Export the workbook", does("export", "workbook.xlsx"), "small"),
        html.Span("The model is the one set under Recursive tests.", className="help"),
    )
    return [exports, html.P(part.answer, className="answer"), *shown("tables", part)]


def _form(page: Page, work: Work) -> list[Component]:
    values, hold = page.values["recursive"], page.settings.recursive.hold
    hints: dict[str, Any] = {"window": {"placeholder": "A fifth"}}
    spans = {None: "The whole sample"} | {each: f"{each} periods" for each in (_TVGC_PERIODS, hold) if each}
    numbers = [
        control(RecursiveOptions, ["recursive", name], values[name], **hints.get(name, {}))
        for name in _NUMBERS
    ]
    holding = menu(["recursive", "hold"], hold, spans, **labelled(RecursiveOptions, "hold"))
    switches = [control(RecursiveOptions, ["recursive", name], values[name]) for name in _SWITCHES]
    return [
        box("pair-form editing", *numbers, holding),
        box("pair-form editing", *switches),
        *_forms(page, work),
    ]


def _forms(page: Page, work: Work) -> list[Component]:
    """For a model in levels, which series are in logs. It is the series' own transform, in every view."""
    transforms = work.analysis.prepared.transforms
    if not page.settings.recursive.levels or len(transforms) > _MOST_FORMS:
        return []
    levels = {"log-return": "In logs", "difference": "As it is"}
    menus = [
        menu(
            ["preparation", "transforms", name],
            own,
            {own: TRANSFORM_LABELS[own]} | levels,
            "level",
            label=name,
        )
        for name, own in transforms.items()
    ]
    return [box("pair-form editing", *menus)]
