"""The network of series: where each stands, and its net and strongest net flows at each snapshot."""

import math
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.ranking import largest
from causaldash.models.spillover.result import Spillover
from causaldash.views.figures.style import BLUE, RED
from causaldash.views.figures.time_axis import TimeAxis

_MOST_ARROWS = 30
_MOST_SERIES = 40
"""More names cannot be read on a laptop."""
# In the graph's own units, in which the largest dot is 30 across.
_ROW_HEIGHT, _LEAST_HEIGHT, _HALF_WIDTH = 30, 260, 0.38


def series_network(found: Spillover) -> dict[str, Any]:
    """What the browser needs to play through the dates by itself."""
    windows, tables = found.snapshots
    drawn = np.sort(largest(found.ranking["net"][found.series].abs().to_numpy(), _MOST_SERIES))
    tables, net = tables[:, drawn[:, None], drawn], found.net.to_numpy()[windows][:, drawn]
    flows = np.nan_to_num(tables - tables.transpose(0, 2, 1)).reshape(len(windows), -1)
    count = len(drawn)
    arrows = min(_MOST_ARROWS, count * (count - 1) // 2)
    strongest = np.argpartition(-flows, arrows, axis=1)[:, :arrows]
    strengths = np.take_along_axis(flows, strongest, axis=1)
    return {
        "nodes": _placed(found, found.series[drawn]),
        "note": f"The {count} of {len(found.series)} series with the largest net over all dates."
        if count < len(found.series)
        else "",
        "dates": TimeAxis(found.dates).at(windows),
        "totals": found.total.to_numpy()[windows].round(1),
        "net": net.round(1),
        "sizes": _scaled(net),
        "sources": strongest % count,
        "targets": strongest // count,
        "strengths": _scaled(strengths),
        "colours": {"sends": BLUE, "receives": RED},
    }


def _scaled(values: Floats) -> Floats:
    """From 0 to 1 on one scale for all dates, which a few extreme windows do not set."""
    sizes = np.abs(values)
    return np.minimum(sizes / (np.nanquantile(sizes, 0.98) or 1), 1).round(2)


def _placed(found: Spillover, series: pd.Index) -> list[dict[str, Any]]:
    """Two facing arcs, in order of group and then of net. Each name has a row, so that no labels meet.

    The series come first, in their own order, and then the groups' headings.
    """
    groups = found.group_of.reindex(found.ranking.index.intersection(series, sort=False))
    groups = groups.sort_values(kind="stable")
    middle = math.ceil(len(groups) / 2)
    sides = {
        "left": _rows(groups[:middle], found.is_grouped),
        "right": _rows(groups[middle:], found.is_grouped),
    }
    height = max(_ROW_HEIGHT * max(map(len, sides.values())), _LEAST_HEIGHT)
    placed = []
    for side, rows in sides.items():
        for number, (name, heading) in enumerate(rows):
            down = (2 * number + 1) / len(rows) - 1
            out = _HALF_WIDTH * height * math.sqrt(1 - 0.8 * down**2)
            position = {"x": round(out if side == "right" else -out), "y": round(down * height / 2)}
            placed.append(
                {
                    "name": name,
                    "label": name,
                    "heading": heading,
                    "side": side,
                    "position": position,
                }
            )
    places = {name: place for place, name in enumerate(series)}
    return sorted(placed, key=lambda row: len(places) if row["heading"] else places[row["name"]])


def _rows(groups: pd.Series, with_headings: bool) -> list[tuple[str, bool]]:
    """Each row's text, and whether it is a heading."""
    rows = []
    for group, members in groups.groupby(groups, observed=True):
        rows += [(str(group), True)] if with_headings else []
        rows += [(name, False) for name in members.index]
    return rows
