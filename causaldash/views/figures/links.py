"""Figures of the links themselves: every pair by date, who leads whom, and one pair in detail."""

from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Ints
from causaldash.core.ranking import largest
from causaldash.evidence.chance import ChanceCheck
from causaldash.methods.base import SignificanceTest
from causaldash.models.leads import Leads
from causaldash.models.verdict import Verdict
from causaldash.network.tendencies import trailing_mean
from causaldash.pipeline.result import Result
from causaldash.views.figures.spells import spell_bars, spell_captions
from causaldash.views.figures.style import (
    ACCENT,
    AMBER,
    BLUE,
    GREEN,
    GREY,
    INK,
    RED,
    SHARE_SCALE,
    SIGNED_SCALE,
    Figure,
    Trace,
    band,
    caption,
    group_colour,
    line,
    matrix_figure,
    named_ticks,
    picks,
    plain,
)
from causaldash.views.figures.time_axis import COLUMNS, TimeAxis
from causaldash.views.words.leads import LeadWords
from causaldash.views.words.terms import Pair, link_name

MOST_ROWS = 30
_ROWS_BESIDE_SPELLS = 12
_MOST_LINES = 8
_SMALLEST_P = 1e-8
_FAINTEST = 0.3
_KIND_COLOURS = {"link": ACCENT, "with": BLUE, "against": RED, "none": GREY}


def busiest_pair(result: Result, leads: Leads | None = None) -> Pair:
    """The lead that the findings open with or, failing that, the link that is on most."""
    conditional = result.settings.lead_options.conditional
    if leads and (first := LeadWords(leads, result.prepared, conditional).first_link()):
        return first
    source, target = result.measurement.pairs[int(result.measurement.windows_on.argmax())]
    return str(source), str(target)


def link_rows(result: Result, leads: Leads | None) -> Ints:
    """The pairs that get a row: those with a spell, the surest first, and then the most active."""
    measurement = result.measurement
    if leads is None:
        return np.sort(largest(measurement.windows_on, MOST_ROWS))
    passed = measurement.pairs.get_indexer(
        pd.MultiIndex.from_frame(leads.spells[["source", "target"]]).unique()
    )
    others = largest(measurement.windows_on)
    others = np.sort(others[~np.isin(others, passed)][: max(0, _ROWS_BESIDE_SPELLS - len(passed))])
    return np.concatenate([passed[:MOST_ROWS], others])


def rows_height(result: Result, leads: Leads | None) -> int:
    """In pixels. A spell needs room for its label."""
    return 80 + (28 if leads else 20) * max(len(link_rows(result, leads)), 4)


def rows_guide(result: Result, leads: Leads | None) -> str:
    """How to read ``links_by_date``."""
    method, shown, count = (
        result.settings.method,
        len(link_rows(result, leads)),
        len(result.measurement.pairs),
    )
    if leads:
        guide = (
            "A bar is a lead that beats chance, as thick as it is large; a thin line shows how unsure "
            "its ends are. Grey marks are windows with the link on, which chance often gives."
        )
    elif method.signed:
        guide = "A row is blue when the two series moved with each other, and orange when against."
    else:
        guide = f"A row is coloured where the first series {method.verb} the second. Short marks are common."
    return f"{guide} These are {shown} of {count:,} links." if shown < count else guide


def links_by_date(
    result: Result, check: ChanceCheck | None = None, shaded: Flags | None = None, leads: Leads | None = None
) -> Figure:
    """Each link's windows, behind its spells. A short run stays visible however long the sample."""
    measurement, time = result.measurement, TimeAxis(result.dates)
    rows = link_rows(result, leads)
    pairs = measurement.pairs[rows].tolist()
    signs = [
        {"link": 1, "with": 1, "against": -1}.get(symbol.kind, 0) * symbol.level
        for symbol in measurement.method.alphabet
    ]
    dates, means = time.binned(np.array(signs, np.int8)[measurement.codes[:, rows]])
    strength = np.sign(means) * (_FAINTEST + (1 - _FAINTEST) * np.abs(means) / max(signs))
    scale = (
        {"colorscale": SHARE_SCALE, "zmin": 0}
        if not measurement.method.signed
        else {"colorscale": SIGNED_SCALE, "zmin": -1}
    )
    cells = {
        "type": "heatmap",
        "x": dates,
        "z": strength.round(2),
        "zmax": 1,
        "ygap": 3,
        "showscale": False,
        **scale,
    }
    if leads:
        cells["colorscale"] = [[0, "rgba(140,148,165,0.05)"], [1, "rgba(140,148,165,0.4)"]]
    traces = [time.shading(shaded), {**cells, "yaxis": "y2", "hovertemplate": "%{y}<br>%{x}<extra></extra>"}]
    heights: dict[Pair, float] = {pair: row for row, pair in enumerate(pairs)}
    captions = []
    if leads:
        traces += spell_bars(leads, result.prepared, heights, "y2")
        captions = spell_captions(leads, result.prepared, heights, "y2")
        time = TimeAxis(leads.dates)  # Spells can begin before the first window ends.
    elif check:
        traces.append(
            _episode_marks(result, check, {pair: row + 0.36 for pair, row in heights.items()}, "y2")
        )
    rows_axis = named_ticks([link_name(pair) for pair in pairs], range=[len(pairs) - 0.4, -0.55])
    return time.figure(
        traces, result.settings.events, captions, yaxis2=rows_axis, meta=picks(["view", "pair"], y=pairs)
    )


def link_matrix(result: Result) -> Figure:
    names = result.returns.columns
    shares = result.links["share"].unstack().reindex(index=names, columns=names)
    drawn = matrix_figure(shares, ".0%", SHARE_SCALE, (0, max(0.3, np.nanmax(shares))), "%{y} → %{x}")
    drawn["layout"]["yaxis"]["title"] = {"text": "From"}
    drawn["layout"]["xaxis"]["title"] = {"text": "To"}
    drawn["layout"]["meta"] = picks(["view", "pair"], y=names.tolist(), x=names.tolist())
    return drawn


def link_totals(result: Result, check: ChanceCheck | None = None, shaded: Flags | None = None) -> Figure:
    """How many links were on and, for a directed method, each series' links out minus its links in."""
    links, time, names = result.measurement.links, TimeAxis(result.dates), result.returns.columns
    traces = [time.shading(shaded)]
    if check:
        traces.append(band(time.ends, *check.link_count_band, yaxis="y2"))
    counts = links.sum(axis=1).astype(float)
    traces.append(
        time.line(counts, "Links on", ACCENT, most=2 * COLUMNS, yaxis="y2", width=1, showlegend=False)
    )
    if not result.settings.method.directed:
        return time.figure(
            traces,
            result.settings.events,
            [caption("Links on", 1)],
            yaxis2={"fixedrange": True, "dtick": max(1, counts.max() // 4)},
        )

    sources, targets = result.measurement.pairs.codes
    nets = [
        links[:, sources == place].sum(axis=1) - links[:, targets == place].sum(axis=1)
        for place in range(len(names))
    ]
    for rank, place in enumerate(np.sort(largest([np.abs(net).mean() for net in nets], _MOST_LINES))):
        smooth = trailing_mean(nets[place].astype(float), result.settings.smoothing)
        traces.append(
            time.line(
                smooth, plain(names[place]), group_colour(rank), most=COLUMNS, yaxis="y3", yhoverformat="+.1f"
            )
        )
    return time.figure(
        traces,
        result.settings.events,
        [caption("Links on", 1), caption("Net lead: links out minus links in", 0.58)],
        bottom="y3",
        yaxis2={"domain": [0.72, 1], "fixedrange": True, "nticks": 4},
        yaxis3={"domain": [0, 0.58], "fixedrange": True},
        legend={"y": -0.1, "yanchor": "top", "x": 0, "xanchor": "left"},
    )


def pair_figure(
    result: Result, pair: Pair, check: ChanceCheck | None = None, shaded: Flags | None = None
) -> Figure:
    """Both directions of one pair, above the two series themselves."""
    time, method = TimeAxis(result.dates), result.settings.method
    traces, titles = [time.shading(shaded)], []
    axes: dict[str, Any] = {"yaxis2": {"domain": [0.71, 1]}, "yaxis3": {"domain": [0.35, 0.64]}}
    for axis, direction in (("2", pair), ("3", pair[::-1])):
        layout, name = axes[f"yaxis{axis}"], plain(link_name(direction))
        if isinstance(method, SignificanceTest):
            traces += _evidence(result, direction, method, check, f"y{axis}")
            ticks = {"tickvals": [0, 2, 4, 6], "ticktext": ["p = 1", "0.01", "0.0001", "0.000001"]}
            layout |= {**ticks, "range": [-0.3, _highest_evidence(result, pair) + 0.3], "fixedrange": True}
            titles.append(caption(f"Evidence for {name}", layout["domain"][1]))
        else:
            for column, values in _quantities(result, direction).items():
                label, form, kind = method.quantity(str(column))
                traces.append(
                    time.line(
                        values.to_numpy(float),
                        label,
                        _KIND_COLOURS[kind],
                        yaxis=f"y{axis}",
                        yhoverformat=form,
                    )
                )
            layout |= {"tickformat": form, "rangemode": "tozero", "fixedrange": True}
            titles.append(caption(name, layout["domain"][1]))
    for trace in traces:
        trace["legendgroup"] = trace["name"]
        trace["showlegend"] = trace.get("showlegend", True) and trace["yaxis"] == "y2"

    if result.settings.method.directed:
        prices = result.prepared.prices.loc[result.dates, list(pair)]
        sizes = prices.abs().median()
        alike = sizes.max() <= 3 * sizes.min()
        if not alike:
            prices = (prices - prices.min()) / (prices.max() - prices.min()).replace(0, 1)
        for name, colour in zip(pair, (BLUE, AMBER), strict=True):
            hover = "x+y+name" if alike else "skip"
            traces.append(
                time.line(
                    prices[name].to_numpy(), plain(name), colour, yaxis="y4", width=1.2, hoverinfo=hover
                )
            )
        titles.append(caption("The two series" + ("" if alike else ", each on its own scale"), 0.28))
        bottom: dict[str, Any] = {"showticklabels": bool(alike), "showgrid": bool(alike)}
    else:
        rolling = result.returns[pair[0]].rolling(result.measurement.window).corr(result.returns[pair[1]])
        traces.append(
            time.line(
                rolling.loc[result.dates].to_numpy(), "Correlation", ACCENT, yaxis="y4", yhoverformat=".2f"
            )
        )
        titles.append(caption("Same-day correlation in the same windows", 0.28))
        bottom = {"zeroline": True, "zerolinecolor": GREY}
    yaxis4 = {"domain": [0, 0.28], "fixedrange": True, **bottom}
    legend = {"y": -0.06, "yanchor": "top", "x": 0, "xanchor": "left", "tracegroupgap": 0}
    return time.figure(
        traces, result.settings.events, titles, bottom="y4", yaxis4=yaxis4, legend=legend, **axes
    )


def _evidence(
    result: Result, pair: Pair, method: SignificanceTest, check: ChanceCheck | None, axis: str
) -> list[Trace]:
    """-log10 p, which puts every lag order against one threshold."""
    time, p_values = TimeAxis(result.dates), result.measurement.block.p_values
    assert p_values is not None
    heights = -np.log10(np.maximum(p_values[:, result.measurement.pairs.get_loc(pair)], _SMALLEST_P))
    traces = []
    if check and check.link_p_floor:
        traces.append(
            band(time.ends, 0, -np.log10(check.link_p_floor), "Peaks that chance reaches", yaxis=axis)
        )
    traces.append(
        time.line(heights, "Evidence", ACCENT, yaxis=axis, width=1, hoverinfo="x", showlegend=False)
    )
    on, off = method.levels
    # Allowing for the pairs lowers each window's limits, so passing a line is not enough.
    comes_on = "Can come on only" if method.false_discovery else "Link comes on"
    rules = [(on, f"{comes_on} above this", "dash")]
    if method.steady:
        rules.append((off, "Goes off below this", "dot"))
    for level, meaning, dash in rules:
        look: dict[str, Any] = {"line": {"dash": dash}, "yaxis": axis, "hoverinfo": "skip"}
        traces.append(line(time.ends, [-np.log10(level)] * 2, f"{meaning} (p = {level:g})", INK, 1, **look))
    return traces + ([_episode_marks(result, check, {pair: 0}, axis)] if check else [])


def _highest_evidence(result: Result, pair: Pair) -> float:
    """Both directions share one scale."""
    p_values = result.measurement.block.p_values
    assert p_values is not None
    both = p_values[:, result.measurement.pairs.get_indexer(pd.Index([pair, pair[::-1]]))]
    return -np.log10(max(np.nanmin(both, initial=1e-4), _SMALLEST_P))


def _quantities(result: Result, pair: Pair) -> pd.DataFrame:
    """What a method without p-values measured; at the least, its symbols' levels."""
    measurement = result.measurement
    place, levels = measurement.pairs.get_loc(pair), [symbol.level for symbol in measurement.method.alphabet]
    details = {name: rows[:, place] for name, rows in measurement.block.details.items()}
    if not details:
        return pd.DataFrame({"level": np.take(levels, measurement.codes[:, place])})
    return measurement.method.plotted(pd.DataFrame(details))


def _episode_marks(result: Result, check: ChanceCheck, heights: dict[Pair, float], axis: str) -> Trace:
    found = check.episodes[check.episodes["verdict"].isin([Verdict.LEAD, Verdict.RELATED])]
    return episode_stripes(
        result,
        found,
        heights,
        "Beats chance",
        GREEN,
        5,
        yaxis=axis,
        hoverinfo="skip",
        showlegend=True,
    )


def episode_stripes(
    result: Result,
    episodes: pd.DataFrame,
    heights: dict[Pair, float],
    name: str,
    colour: str,
    width: float,
    **more: Any,
) -> Trace:
    """A broken line through the episodes of the pairs in ``heights``."""
    time, x, y = TimeAxis(result.dates), [], []
    for source, target, start, end in episodes[["source", "target", "start", "end"]].to_numpy():
        if (source, target) in heights:
            x += [*time.at(result.dates.get_indexer(pd.Index([start, end]))), None]
            y += [heights[source, target]] * 2 + [None]
    return line(x or [None], y or [None], name, colour, width, **more)
