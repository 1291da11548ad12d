"""The Data view: what was done to the series on the way to the tests, and what is odd about them."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from causaldash.core.errors import InputError, Remedy
from causaldash.core.phrases import listed
from causaldash.dashboard.controls import menu, number
from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.panels import files
from causaldash.dashboard.panels.pair.chooser import pair_chooser
from causaldash.dashboard.tasks import Task
from causaldash.dashboard.widgets import awaiting, box, button, card, does, message, plot, table
from causaldash.prices.derived import spreads_of
from causaldash.prices.preparation import Prepared
from causaldash.prices.quality import Observation, inspect_prices
from causaldash.prices.stationarity import stationarity_seconds, stationarity_table
from causaldash.prices.tables import spell_date
from causaldash.prices.transforms import TRANSFORM_LABELS
from causaldash.views.figures.data import MOST_SERIES, correlation_figure, lead_lag_figure, series_figure
from causaldash.views.words.closes import spell_close
from causaldash.views.words.terms import spell_number, spell_p
from causaldash.views.words.values import standing_choices, value_notices

_MOST_ROWS = 60

_STATIONARITY_TESTS = Task(
    "Testing stationarity",
    lambda work: work.analysis.prepared_key,
    lambda work: stationarity_seconds(work.analysis.prepared),
    lambda work: stationarity_table(work.analysis.prepared),
)
_ODDITIES = Task(
    "Looking for oddities",
    lambda work: work.analysis.prepared_key,
    lambda work: 5e-7 * work.analysis.prepared.prices.size,
    lambda work: inspect_prices(
        work.analysis.prepared.as_dated, spreads_of(work.analysis.settings.preparation.derived)
    ),
)


def render(page: Page) -> list[Component]:
    dataset = page.asked.dataset
    cards = files.cards(page)
    if not dataset.names:
        return cards
    chosen = [name for name in page.values["preparation"]["series"] if name in dataset.names] or dataset.names
    height = 40 + 76 * min(len(chosen), MOST_SERIES)
    first = f" These are the first {MOST_SERIES}." if len(chosen) > MOST_SERIES else ""
    prices = card(
        "Prices",
        f"As read, on all their dates.{first} Drag to zoom.",
        plot("prices", series_figure(dataset.prices[chosen]), height),
    )
    try:
        prepared = page.asked.analysis.prepared
    except InputError:  # The message and its remedies stand at the top of the page.
        return [*cards, prices]
    returns = card(
        "What is tested",
        "On the common dates, after the transform.",
        plot("returns", series_figure(prepared.returns), height),
    )
    return [*cards, *_oddities(page), _coverage(page, prepared), prices, returns, *_pairs(page, prepared)]


def _oddities(page: Page) -> list[Component]:
    found = page.need(_ODDITIES, page.asked)
    if isinstance(found, Pending):
        return [awaiting(found)]
    oddities = box(
        "oddities", *(message(observation.message, _remedies(page, observation)) for observation in found)
    )
    return (
        [card("Worth a look", "Oddities in the dates that are used.", oddities, wide=True)] if found else []
    )


def _remedies(page: Page, observation: Observation) -> list[Remedy]:
    values = page.values["preparation"]
    if observation.kind == "spike":
        dates = [date.isoformat() for date in observation.dates if isinstance(date, pd.Timestamp)]
        skipped = {"preparation": {"skip_dates": sorted({*values["skip_dates"], *dates})}}
        label = f"Leave out {spell_date(observation.dates[0]) if len(dates) == 1 else 'those dates'}"
        return [Remedy(label, skipped)] if set(dates) - set(values["skip_dates"]) else []
    if observation.kind == "jump":
        series = list(dict.fromkeys([*values["adjust_splits"], *observation.series]))
        return [Remedy("Adjust the earlier prices", {"preparation": {"adjust_splits": series}})]
    others = [name for name in values["series"] if name != observation.series[-1]]
    return (
        [Remedy(f"Leave out {observation.series[-1]}", {"preparation": {"series": others}})]
        if len(others) > 1
        else []
    )


def _coverage(page: Page, prepared: Prepared) -> Component:
    options, stationarity = page.settings.preparation, page.need(_STATIONARITY_TESTS, page.asked)
    transforms = {name: label for name, label in TRANSFORM_LABELS.items() if name != "auto"}

    def steadiness(name: str, stage: str) -> Any:
        if isinstance(stationarity, Pending):
            return "…"
        test = stationarity.loc[[(name, stage)]].iloc[0]
        worrying = stage == "after" and test["verdict"] not in ("steady", "borderline")
        detail = f" {spell_number(test['statistic'], '.2f')}, p {spell_p(test['p_value'])}"
        badge = html.Span(test["verdict"].capitalize(), className="badge bad" if worrying else "badge")
        return [badge, html.Div(detail, className="help")]

    def row(name: str, facts: pd.Series) -> tuple[Any, ...]:
        transform_label: dict[str, Any] = {"aria-label": f"Transform of {name}"}
        shift_label: dict[str, Any] = {"aria-label": f"Shift of {name}"}
        return (
            name,
            f"{spell_date(facts['first'])} to {spell_date(facts['last'])}",
            f"{facts['values']:,}",
            f"{facts['cost']:,}",
            menu(
                ["preparation", "transforms", name],
                prepared.transforms[name],
                transforms,
                w=150,
                **transform_label,
            ),
            number(
                ["preparation", "shifts", name],
                (options.shifts or {}).get(name, 0),
                {"type": "integer"},
                w=64,
                **shift_label,
            ),
            button(spell_close(prepared.clock.closes[name]), does("dialog", "closes"), "small"),
            steadiness(name, "before"),
            steadiness(name, "after"),
        )

    coverage = prepared.coverage.head(_MOST_ROWS)
    header = [
        "Series",
        "Dates",
        "Values",
        "Dates lost to it",
        "Test on",
        "Shift",
        "Closes",
        "As given",
        "As tested",
    ]
    skipped = [Remedy("Put them back", {"preparation": {"skip_dates": [], "skip_non_positive": False}})]
    done = standing_choices(prepared, options)
    if page.settings.source.example:  # For other data, these stand at the top of the page.
        done += value_notices(prepared, options)
    left_out = [spell_date(pd.Timestamp(date)) for date in options.skip_dates] + prepared.non_positive
    more = (
        f" The first {_MOST_ROWS} series are listed; choose fewer to set the others."
        if len(prepared.transforms) > _MOST_ROWS
        else ""
    )
    return card(
        f"{len(prepared.prices):,} dates are used",
        "Series are joined on the dates that all of them have; nothing is filled in. A shift of 1 "
        "counts a wrongly dated series on the next date. "
        "What is tested should be steady: series that wander fake links. The "
        f"figures are the augmented Dickey-Fuller test.{more}",
        table(header, [row(str(name), facts) for name, facts in coverage.iterrows()], "words"),
        message(f"Left out: {listed(left_out, 12)}.", skipped) if left_out else None,
        *(message(notice.message, notice.remedies) for notice in done),
        awaiting(stationarity) if isinstance(stationarity, Pending) and not stationarity.running else None,
        wide=True,
    )


def _pairs(page: Page, prepared: Prepared) -> list[Component]:
    names = prepared.returns.columns.tolist()
    height = 300 if len(names) <= 10 else 440
    return [
        card(
            "Same-day correlation",
            "Moving together on one day is not a lead. Click a cell to choose the pair.",
            plot("correlations", correlation_figure(prepared), height),
        ),
        card(
            "Lead and lag",
            "A tall bar away from 0 is a lead of that many steps. For a lead of 2 or more, fix the "
            "steps under Method options.",
            plot("lead-lag", lead_lag_figure(prepared.returns, page.pair), height - 40),
            tools=pair_chooser(page, names),
        ),
    ]
