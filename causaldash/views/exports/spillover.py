"""Spillover's plots for the report, and its tables for the workbook."""

from collections.abc import Iterator

import pandas as pd

from causaldash.models.spillover.result import Spillover
from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.plots import Plot
from causaldash.views.figures import spillover as figures
from causaldash.views.tables import Heading
from causaldash.views.words.finding import Finding
from causaldash.views.words.spillover import (
    MEANING,
    same_step,
    spillover_findings,
    spillover_notices,
    spillover_scope,
)

_ROWS_PER_WINDOW = 10


def spillover_plots(bundle: Bundle) -> dict[str, Plot]:
    if not isinstance(found := bundle.spillover, Spillover):
        return {}
    events = bundle.settings.events
    plots = {
        "spillover-total": Plot(
            "How much they move together",
            f"{MEANING} The grey band is what unrelated series give. {spillover_scope(found)}",
            figures.total_figure(found, events),
            300,
        ),
        "spillover-ranking": Plot(
            "Senders and receivers",
            "Over all dates, in percentage points. The dot is net: sent less received.",
            figures.ranking_figure(found),
            figures.rows_height(found),
        ),
        "spillover-table": Plot(
            "The spillover table",
            "Each row’s surprises, in percent, by where they come from.",
            figures.table_figure(found),
            min(160 + 30 * len(found.series), 540),
        ),
    }
    if found.is_grouped:
        plots["spillover-groups"] = Plot(
            "Within and between groups", figures.GROUP_TABLE_GUIDE, figures.group_table_figure(found), 280
        )
    return plots


def spillover_sentences(bundle: Bundle) -> list[Finding]:
    """The findings and then the cautions, or why there is no spillover."""
    found = bundle.spillover
    if not isinstance(found, Spillover):
        return [Finding(found, "description")] if found else []
    cautions = [Finding(notice.message, "description") for notice in spillover_notices(found)]
    return [*spillover_findings(found), *cautions]


def spillover_sheets(
    bundle: Bundle, most_cells: int
) -> Iterator[tuple[str, str, pd.DataFrame, list[Heading]]]:
    """Each sheet's title, description, table and headings. A long one keeps evenly spaced rows."""
    if not isinstance(found := bundle.spillover, Spillover):
        return
    over_time = pd.DataFrame(
        {
            "Total": found.total,
            f"{same_step(found).capitalize()} part": found.same_day,
            "Unrelated series, from": found.unrelated.low,
            "Unrelated series, to": found.unrelated.high,
        }
    )
    ranking = found.ranking.rename(columns=str.capitalize)
    sheets = [
        ("Spillover", f"{MEANING} In percent. {spillover_scope(found)}", "Window end", over_time),
        (
            "Spillover table",
            "Over all dates, in percent: rows receive, columns send.",
            "Receives",
            found.table,
        ),
        ("Spillover ranking", "Over all dates. Net is sent less received.", "Series", ranking),
        ("Spillover net", "Each series’ sent less received, in each window.", "Window end", found.net),
        (
            "Spillover net flows",
            "What each row receives from each column, less what it sends back.",
            "Receives",
            found.net_flows,
        ),
    ]
    if found.is_grouped:
        sheets.append(("Spillover groups", figures.GROUP_TABLE_GUIDE, "Receives", found.group_table))
    for title, about, first, table in sheets:
        step = -(-table.size // most_cells) if first == "Window end" else 1
        if step > 1:  # Windows this close still share nearly all of their values.
            step = max(step, found.design.window // _ROWS_PER_WINDOW)
        thinned = f" Too large for a sheet: one window in {step} is shown." if step > 1 else ""
        rows = (
            table.iloc[(len(table) - 1) % step :: step].rename_axis(first).reset_index(allow_duplicates=True)
        )
        yield (
            title,
            about + thinned,
            rows,
            [Heading(first), *(Heading(name, ".2f") for name in table.columns)],
        )
