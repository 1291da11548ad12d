"""Figures of the chance check: what was found, beside what chance gives."""

from typing import Any

import numpy as np
import pandas as pd

from causaldash.evidence.chance import ChanceCheck
from causaldash.pipeline.result import Result
from causaldash.views.figures.links import MOST_ROWS
from causaldash.views.figures.style import CHANCE_BAND, GREEN, GREY, INK, Figure, figure, line, named_ticks
from causaldash.views.figures.time_axis import TimeAxis
from causaldash.views.words.terms import BEYOND_CHANCE, COULD_BE_CHANCE, link_name

_VERDICTS = ((True, BEYOND_CHANCE, GREEN), (False, COULD_BE_CHANCE, GREY))
_MOST_EPISODES = 60


def _leading_pairs(check: ChanceCheck) -> pd.DataFrame:
    return check.pairs.sort_values("share", ascending=False, kind="stable").head(MOST_ROWS)


def pair_shares(check: ChanceCheck) -> Figure:
    pairs = _leading_pairs(check)
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": name,
            "x": pairs["share"][pairs["significant"] == verdict].to_numpy(),
            "y": np.flatnonzero(pairs["significant"] == verdict),
            "width": 0.62,
            "marker": {"color": colour},
            "hovertemplate": "%{y}: %{x:.1%} of windows<extra></extra>",
        }
        for verdict, name, colour in _VERDICTS
    ]
    high, rows = pairs["high"].iloc[0], [-0.5, len(pairs) - 0.5]
    ceiling = {"fill": "tozerox", "fillcolor": CHANCE_BAND, "line": {"dash": "dash"}, "hoverinfo": "skip"}
    return figure(
        [*bars, line([high, high], rows, "Chance's limit", INK, 1, **ceiling)],
        xaxis={
            "tickformat": ".0%",
            "title": {"text": "Share of windows with the link on"},
            "fixedrange": True,
        },
        yaxis=named_ticks([link_name(pair) for pair in pairs.index], range=rows[::-1]),
        barmode="overlay",
        showlegend=True,
    )


def episode_figure(result: Result, check: ChanceCheck) -> Figure:
    """The longest unbroken runs of each link."""
    longest = check.episodes.head(max(_MOST_EPISODES, check.episodes["significant"].sum()))
    pairs = list(
        dict.fromkeys([*_leading_pairs(check).index, *zip(longest["source"], longest["target"], strict=True)])
    )
    pairs = sorted(pairs, key=lambda pair: not _runs_of(longest, pair)["significant"].any())[:MOST_ROWS]
    time, traces = TimeAxis(result.dates), []
    for verdict, name, colour in _VERDICTS:
        x: list[Any] = [None]
        y: list[Any] = [None]
        for row, pair in enumerate(pairs):
            runs = _runs_of(longest, pair)
            for ends in runs.loc[runs["significant"] == verdict, ["start", "end"]].to_numpy():
                x += [*time.at(result.dates.get_indexer(pd.Index(ends))), None]
                y += [row, row, None]
        traces.append(line(x, y, name, colour, 10, yaxis="y2", hovertemplate="%{y}: %{x}<extra></extra>"))
    rows = named_ticks([link_name(pair) for pair in pairs], range=[len(pairs) - 0.5, -0.5], showgrid=True)
    return time.figure(traces, result.settings.events, yaxis2=rows)


def _runs_of(episodes: pd.DataFrame, pair: tuple[str, str]) -> pd.DataFrame:
    return episodes[(episodes["source"].to_numpy() == pair[0]) & (episodes["target"].to_numpy() == pair[1])]
