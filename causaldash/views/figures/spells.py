"""The leads' spells: as bars over time, and as arrows among the series."""

from typing import Any

import numpy as np

from causaldash.evidence.doubts import as_shown
from causaldash.models.leads import Leads
from causaldash.models.verdict import Verdict
from causaldash.prices.preparation import Prepared
from causaldash.views.figures.style import (
    AMBER,
    BLUE,
    GREY,
    INK,
    RED,
    Figure,
    Trace,
    figure,
    line,
    plain,
)
from causaldash.views.figures.time_axis import TimeAxis
from causaldash.views.words.terms import Pair, link_name
from causaldash.views.words.units import SizeUnits, how_soon, step_name
from causaldash.views.words.verdicts import BADGES

_THINNEST, _THICKEST = 4, 11
_HALF_WIDTH, _LETTER_WIDTH = 172, 6.6
"""In pixels, of the ring of arrows on the page."""
_MOST_ARROWS = 40


def spell_label(prepared: Prepared, spell: Any) -> str:
    """Such as "+0.17% the next day"."""
    size = SizeUnits.of(prepared, spell.source, spell.target).amount(spell.size)
    return f"{'+' if spell.size > 0 else ''}{size} {how_soon(spell.delay, step_name(prepared.returns.index))}"


def spell_bars(found: Leads, prepared: Prepared, heights: dict[Pair, float], axis: str) -> list[Trace]:
    """A bar for each spell, as thick as it is large, with a thin line over the range of each end."""
    spells: list[Any] = [
        spell
        for spell in as_shown(found.spells, found).itertuples()
        if (spell.source, spell.target) in heights
    ]
    time, traces, named = TimeAxis(found.dates), [], set()
    first_delays: dict[Pair, int] = {}
    for spell, strength in zip(spells, _strengths(prepared, spells), strict=True):
        pair, (name, colour) = (spell.source, spell.target), _look(spell)
        further = first_delays.setdefault(pair, spell.delay) != spell.delay
        height = heights[pair] + (0.44 if further else 0.2)
        ends = [spell.from_earliest, spell.from_date, spell.to_date, spell.to_latest]
        earliest, first, last, latest = time.at(found.dates.get_indexer(ends))  # type: ignore[arg-type]
        label, shared = plain(spell_label(prepared, spell)), {"yaxis": axis, "legendgroup": name}
        width = _THINNEST if further else _THINNEST + (_THICKEST - _THINNEST) * strength
        traces += [
            line(
                [earliest, latest],
                [height] * 2,
                name,
                colour,
                1.5,
                hoverinfo="skip",
                showlegend=False,
                **shared,
            ),
            line(
                [first, last],
                [height] * 2,
                name,
                colour,
                width,
                hovertemplate=f"{label}<br>%{{x}}<extra></extra>",
                showlegend=name not in named,
                **shared,
            ),
        ]
        named.add(name)
    return traces


def spell_captions(
    found: Leads, prepared: Prepared, heights: dict[Pair, float], axis: str
) -> list[dict[str, Any]]:
    """The size and delay above each link's longest spell. More would overprint."""
    spells, time, captions = found.spells, TimeAxis(found.dates), []
    lengths = (spells["to_date"] - spells["from_date"]) / (found.dates[-1] - found.dates[0])
    weights = (spells["size"].abs() * lengths**0.5).groupby([spells["source"], spells["target"]])
    spell: Any
    for spell in spells.loc[weights.idxmax()].itertuples():
        if (spell.source, spell.target) in heights:
            first, last = found.dates.get_indexer([spell.from_date, spell.to_date])  # type: ignore[arg-type]
            middle = (first + last) // 2
            # Near either edge it runs inwards from the spell's end, and so stays clear of the rows' names.
            place = middle / len(found.dates)
            at, anchor = (
                (first, "left") if place < 0.3 else (last, "right") if place > 0.7 else (middle, "center")
            )
            captions.append(
                {
                    "x": time.at([at])[0],
                    "y": heights[spell.source, spell.target] + 0.02,
                    "yref": axis,
                    "xanchor": anchor,
                    "yanchor": "bottom",
                    "text": f"<b>{plain(spell_label(prepared, spell))}</b>",
                    "showarrow": False,
                    "borderpad": 0,
                }
            )
    return captions


def arrow_figure(found: Leads, prepared: Prepared) -> Figure:
    """An arrow for each link with a verdict. It is dotted once it has ended, or if it is the clock."""
    latest: dict[Pair, Any] = {}
    spell: Any
    for spell in as_shown(found.spells, found).itertuples():
        if latest.setdefault((spell.source, spell.target), spell).delay == spell.delay:
            latest[spell.source, spell.target] = spell
    spells = list(latest.values())[:_MOST_ARROWS]
    clocks = [
        pair
        for pair in zip(found.overlaps["source"], found.overlaps["target"], strict=True)
        if pair not in latest
    ][: _MOST_ARROWS - len(spells)]
    involved = {name for pair in [*list(latest)[:_MOST_ARROWS], *clocks] for name in pair}
    names = [name for name in prepared.returns.columns if name in involved or prepared.returns.shape[1] <= 8]
    turns = np.pi * (0.75 if len(names) == 4 else 1) - 2 * np.pi * np.arange(len(names)) / len(names)
    at = dict(zip(names, np.exp(1j * turns), strict=True))
    traces = [_arrow(at, pair, "Clock", GREY, 1.5, True, "the closing gap") for pair in clocks]
    for spell, strength in zip(spells, _strengths(prepared, spells), strict=True):
        label = spell_label(prepared, spell) + (", now ended" if spell.ended else "")
        traces.append(
            _arrow(at, (spell.source, spell.target), *_look(spell), 1.5 + 2 * strength, spell.ended, label)
        )
    spots = np.array(list(at.values()))
    sides = [
        ("top" if spot.imag > 0.95 else "bottom" if spot.imag < -0.95 else "middle")
        + (" right" if spot.real > 0.1 else " left" if spot.real < -0.1 else " center")
        for spot in spots
    ]
    # The ring shrinks to leave long names their room.
    reach = float(np.clip(_HALF_WIDTH / max(_HALF_WIDTH - _LETTER_WIDTH * max(map(len, names)), 1), 1.9, 3.6))
    dots = {
        "type": "scatter", "mode": "markers+text", "x": spots.real, "y": spots.imag, "textposition": sides,
        "text": [plain(name) for name in names], "marker": {"size": 10, "color": INK},
        "hoverinfo": "skip", "cliponaxis": False,
    }  # fmt: skip
    hidden = {"visible": False, "fixedrange": True}
    return figure(
        [*traces, dots],
        xaxis={**hidden, "range": [-reach, reach]},
        yaxis={**hidden, "range": [-1.2, 1.2] if len(names) > 4 else [-1, 1]},
        showlegend=False,
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
    )


def _arrow(
    at: dict[str, complex], pair: Pair, name: str, colour: str, width: float, dotted: bool, label: str
) -> Trace:
    """Bent to one side, so that the two directions of a pair stay apart."""
    start, end = at[pair[0]], at[pair[1]]
    clearance = min(0.1 / abs(end - start), 0.25)
    along = np.linspace(clearance, 1 - clearance, 12)
    path = start + (end - start) * (along + 0.3j * along * (1 - along))
    head = {
        "symbol": "arrow",
        "angleref": "previous",
        "size": [0] * 11 + [9 + 2 * width],
        "color": colour,
        "opacity": 1,
        "line": {"width": 0},
    }
    return line(
        path.real.round(3), path.imag.round(3), name, colour, width, mode="lines+markers", marker=head,
        line={"dash": "dot" if dotted else "solid"},
        hovertemplate=f"{plain(link_name(pair))}: {plain(label)}<extra></extra>",
    )  # fmt: skip


def _look(spell: Any) -> tuple[str, str]:
    if spell.verdict != Verdict.LEAD:
        return BADGES[spell.verdict].label, AMBER
    return ("Lead, the same way", BLUE) if spell.size > 0 else ("Lead, the other way", RED)


def _strengths(prepared: Prepared, spells: list[Any]) -> list[float]:
    """From 0 to 1. Sizes are in each pair's own units, so they are compared in typical moves."""
    spreads = prepared.returns.std()
    sizes = [abs(spell.size) * spreads[spell.source] / spreads[spell.target] for spell in spells]
    return [float(size / max(sizes)) for size in sizes]
