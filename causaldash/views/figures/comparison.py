"""Two results side by side, and where their links agree."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags
from causaldash.core.ranking import largest
from causaldash.pipeline.result import Result
from causaldash.views.figures.links import MOST_ROWS
from causaldash.views.figures.style import AMBER, GREEN, SKY, Figure, named_ticks
from causaldash.views.figures.time_axis import TimeAxis
from causaldash.views.words.settings import described, settings_in_words
from causaldash.views.words.terms import HEADLINES, link_name, spell_number

AGREEMENT_GUIDE = "On the pairs and dates that both cover, by the latest window of each."


@dataclass(frozen=True, eq=False)
class Overlap:
    """The links of both results, on the pairs and the span of dates that they share."""

    pairs: pd.Index
    dates: pd.Index
    pinned: Flags
    current: Flags

    @property
    def height(self) -> int:
        """Of its figure."""
        return 70 + 20 * max(3, min(len(self.pairs), MOST_ROWS))


def overlap(pinned: Result, current: Result) -> Overlap:
    pairs = current.measurement.pairs.intersection(pinned.measurement.pairs, sort=False)
    # Past a step of 1 their windows need not end on the same dates, so each one's latest window stands.
    dates = pinned.dates.union(current.dates)
    dates = dates[
        (dates >= max(pinned.dates[0], current.dates[0]))
        & (dates <= min(pinned.dates[-1], current.dates[-1]))
    ]
    links = [
        result.measurement.links[
            np.ix_(result.dates.get_indexer(dates, "pad"), result.measurement.pairs.get_indexer(pairs))
        ]
        for result in (pinned, current)
    ]
    return Overlap(pairs, dates, *links)


def agreement_table(pinned: Result, current: Result) -> pd.DataFrame:
    """For each pair: its share in each result, and how much its common windows overlap."""
    shared = overlap(pinned, current)
    either = (shared.pinned | shared.current).sum(axis=0)
    table = pd.DataFrame(
        {
            "pinned": pinned.links["share"].loc[shared.pairs],
            "current": current.links["share"].loc[shared.pairs],
            "agreement": (shared.pinned & shared.current).sum(axis=0) / np.where(either, either, np.nan),
        }
    )
    return table.iloc[largest((table["pinned"] + table["current"]).to_numpy())]


def agreement_figure(shared: Overlap) -> Figure:
    rows = np.sort(largest((shared.pinned | shared.current).sum(axis=0), MOST_ROWS))
    pinned, current, time = shared.pinned[:, rows], shared.current[:, rows], TimeAxis(shared.dates)
    kinds = {
        "Pinned only": (pinned & ~current, AMBER),
        "Current only": (current & ~pinned, SKY),
        "Both": (pinned & current, GREEN),
    }
    traces = [
        time.stripe(
            on[:, row],
            row,
            name,
            colour,
            width=12,
            yaxis="y2",
            showlegend=not row,
            legendgroup=name,
            hoverinfo="x+name",
        )
        for name, (on, colour) in kinds.items()
        for row in range(len(rows))
    ]
    names = [link_name(pair) for pair in shared.pairs[rows]]
    return time.figure(traces, yaxis2=named_ticks(names, range=[len(rows) - 0.5, -0.5]))


def figure_rows(pinned: Result, current: Result) -> list[tuple[str, ...]]:
    figures = [result.structure.figures() for result in (pinned, current)]
    return [
        (headline.label, *(spell_number(side[name], headline.form) for side in figures))
        for name, headline in HEADLINES.items()
    ]


def differing_settings(pinned: Result, current: Result) -> dict[str, tuple[str, str]]:
    """By title. Options of a method that only one side uses are left out."""
    one, other = (_in_words(result) for result in (pinned, current))
    return {
        title: (one[title], other[title]) for title in one if title in other and one[title] != other[title]
    }


def _in_words(result: Result) -> dict[str, str]:
    settings = result.settings
    preparation = settings.preparation.changed({"series": result.returns.columns.tolist()})
    rows = [
        *settings_in_words(result, None),
        *described(settings.chance),
        *described(preparation),
        *described(settings.source, "coupling"),
    ]
    refreshes = settings.source.refreshes
    prices = "The latest" if refreshes is None else f"As before refresh {refreshes + 1}"
    return {"Prices": prices} | {row[0]: row[1] for row in rows}
