"""The top of the pair's page: the response to a move, on the dates that the user chooses."""

from contextlib import suppress

import numpy as np
import pandas as pd
from dash import html
from dash.development.base_component import Component

from causaldash.core.errors import InputError
from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.pair_tasks import RESPONSE, study_of
from causaldash.dashboard.panels.pair.parts import shown
from causaldash.dashboard.widgets import awaiting, box, button, plot, sends, verdict
from causaldash.dashboard.work import Work
from causaldash.evidence.doubts import as_shown
from causaldash.models.pair.response import between
from causaldash.prices.tables import spell_date
from causaldash.views.figures.pair import dates_figure
from causaldash.views.words.pair import rough_span
from causaldash.views.words.terms import link_name

Dates = tuple[str, str]
_MOST_SPELLS = 4


def render(page: Page, work: Work) -> Component:
    part, study, dates = page.need(RESPONSE, work), study_of(work), page.view.pair_dates
    chosen, choices = _dates_between(page, dates), _choices(page)
    if dates and dates not in choices.values():
        choices[" to ".join(map(spell_date, chosen[[0, -1]])) if len(chosen) else "No dates"] = dates
    strip = dates_figure(study.series, page.pair, chosen, page.settings.events)
    buttons = [
        button(label, {**sends({"view": {"pair_dates": each}}), "aria-pressed": str(each == dates).lower()})
        for label, each in choices.items()
    ]
    leads = page.leads
    badge = (
        box("inline aside", "Does it lead?", verdict(as_shown(leads.links, leads)["verdict"][page.pair]))
        if leads
        else None
    )
    heading = box("pair-bar", html.H2(link_name(page.pair)), badge, box("segments", *buttons))
    if isinstance(part, Pending):
        return box("card wide", heading, awaiting(part))
    return box(
        "card wide pair-response",
        heading,
        html.P(part.answer, className="answer"),
        *shown("response", part),
        box(
            "drags-dates",
            html.P("Drag along the prices to choose dates.", className="help"),
            plot("pair-dates", strip, 96),
        ),
    )


def _dates_between(page: Page, dates: Dates | None) -> pd.Index:
    with suppress(InputError):  # The response says so.
        if dates:
            return between(page.result.returns, *dates).index
    return page.result.returns.index[:0]


def _choices(page: Page) -> dict[str, Dates | None]:
    """All dates, the pair's spells, and a period that was selected in another view."""
    choices: dict[str, Dates | None] = {"All dates": None}
    if page.leads and page.leads.links["changed"][page.pair]:
        spells = page.leads.spells
        own = spells[(spells["source"] == page.pair[0]) & (spells["target"] == page.pair[1])]
        for first, last in own[["from_date", "to_date"]].head(_MOST_SPELLS).itertuples(index=False):
            choices[f"Spell {rough_span(first, last)}"] = (str(first), str(last))
    if page.view.selection and page.view.selection.kind == "period" and page.shaded is not None:
        first, last = page.result.dates[np.flatnonzero(page.shaded)[[0, -1]]]
        choices["The selected period"] = (str(first), str(last))
    return choices
