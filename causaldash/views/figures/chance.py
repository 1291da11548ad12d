"""Figures of the chance check: what was found, beside what chance gives."""

import numpy as np
import pandas as pd

from causaldash.evidence.chance import ChanceCheck
from causaldash.pipeline.result import Result
from causaldash.views.figures.links import MOST_ROWS, episode_stripes
from causaldash.views.figures.style import (
    CHANCE_BAND,
    INK,
    TONE_COLOURS,
    Figure,
    figure,
    line,
    named_ticks,
)
from causaldash.views.figures.time_axis import TimeAxis
from causaldash.views.words.terms import link_name
from causaldash.views.words.verdicts import BADGES

_MOST_EPISODES = 60


def _leading_pairs(check: ChanceCheck) -> pd.DataFrame:
    return check.pairs.sort_values("share", ascending=False, kind="stable").head(MOST_ROWS)


def pair_shares(check: ChanceCheck) -> Figure:
    pairs = _leading_pairs(check)
    bars = [
        {
            "type": "bar",
            "orientation": "h",
            "name": BADGES[verdict].label,
            "x": pairs["share"][pairs["verdict"] == verdict].to_numpy(),
            "y": np.flatnonzero(pairs["verdict"] == verdict),
            "width": 0.62,
            "marker": {"color": TONE_COLOURS[BADGES[verdict].tone]},
            "hovertemplate": "%{y}: %{x:.1%} of windows<extra></extra>",
        }
        for verdict in pairs["verdict"].unique()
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
    pairs = sorted(pairs, key=lambda pair: not check.verdict(pair).beats_chance)[:MOST_ROWS]
    heights: dict[tuple[str, str], float] = {pair: row for row, pair in enumerate(pairs)}
    hover = "%{y}: %{x}<extra></extra>"
    traces = [
        episode_stripes(
            result, runs, heights, badge.label, TONE_COLOURS[badge.tone], 10, yaxis="y2", hovertemplate=hover
        )
        for verdict, runs in longest.groupby("verdict")
        for badge in [BADGES[str(verdict)]]
    ]
    rows = named_ticks([link_name(pair) for pair in pairs], range=[len(pairs) - 0.5, -0.5], showgrid=True)
    return TimeAxis(result.dates).figure(traces, result.settings.events, yaxis2=rows)
