"""Dates along an x axis, and thinning that hides no short episode."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.core.phrases import cut
from causaldash.pipeline.settings import Event
from causaldash.views.figures.style import (
    INK,
    LABEL_BACKING,
    SELECTED_BAND,
    Figure,
    Trace,
    figure,
    line,
    plain,
)

# About one for each pixel of a wide plot.
COLUMNS = 1200
# How many bold letters fit across the narrowest time plot of a laptop's screen.
_LETTERS_ACROSS = 64
_EVENT_ROWS, _EVENT_ROW_HEIGHT, _EVENT_LENGTHS = 3, 15, (36, 18, 9, 3)


@dataclass(frozen=True, eq=False)
class TimeAxis:
    dates: pd.Index

    @cached_property
    def _unit(self) -> Any:
        if not isinstance(self.dates, pd.DatetimeIndex):
            return None
        return "D" if self.dates.is_normalized else "s"

    @cached_property
    def _values(self) -> NDArray[Any]:
        return self.dates.to_numpy()

    def at(self, positions: Any) -> list[Any]:
        """Dates go as text: Plotly would move numbers into the viewer's time zone."""
        values = self._values[positions]
        return (np.datetime_as_string(values, self._unit) if self._unit else values).tolist()

    def counted(self, positions: Ints) -> dict[str, Any]:
        """For a script: whole ``ticks`` of a ``unit``, "D" or "s", from 1970; without one, rows."""
        values = self._values[positions]
        ticks = values.astype(f"datetime64[{self._unit}]").view(np.int64) if self._unit else values
        return {"unit": self._unit, "ticks": ticks}

    @property
    def ends(self) -> list[Any]:
        return self.at([0, -1])

    def axis(self, **more: Any) -> dict[str, Any]:
        kind = {"type": "date", "hoverformat": "%Y-%m-%d" if self._unit == "D" else "%Y-%m-%d %H:%M"}
        # Round a lone date, Plotly would mark fractions of a second.
        lone = {"tickvals": self.at([0]), "tickformat": kind["hoverformat"]} if len(self.dates) == 1 else {}
        return {**(kind | lone if self._unit else {}), "range": self.ends, "showgrid": False, **more}

    def figure(
        self,
        traces: list[Trace],
        events: Sequence[Event] = (),
        captions: Sequence[dict[str, Any]] = (),
        bottom: str = "y2",
        **layout: Any,
    ) -> Figure:
        """Plots stacked on this axis, from ``y2`` down to ``bottom``; ``y`` is kept for ``shading``."""
        shapes, labels = self._marks(events)
        return figure(
            traces,
            xaxis=self.axis(anchor=bottom, **layout.pop("xaxis", {})),
            yaxis={"domain": [0, 1], "range": [0, 1], "visible": False, "fixedrange": True},
            shapes=shapes,
            annotations=[*captions, *labels],
            **{"hovermode": "x" if bottom != "y2" else "closest", **layout},
        )

    def line(self, values: Floats, name: str, colour: str, most: int = 8 * COLUMNS, **more: Any) -> Trace:
        """A line of at most about ``most`` points that keeps every peak and trough."""
        kept = _extremes(values, most // 2)
        level = np.diff(values[kept], prepend=np.nan, append=np.nan) == 0
        kept = kept[~(level[:-1] & level[1:])]
        return line(self.at(kept), values[kept], name, colour, **more)

    def spans(self, on: Flags, pixels: int = 1) -> tuple[list[Any], list[Any]]:
        """Where each run starts and ends, at least ``pixels`` wide; gaps below a pixel close."""
        edges = np.flatnonzero(np.diff(on, prepend=False, append=False))
        pixel = len(on) // COLUMNS
        starts, ends = edges[::2], np.maximum(edges[1::2], edges[::2] + pixels * len(on) // COLUMNS)
        apart = starts[1:] > ends[:-1] + pixel // 2
        if len(starts):
            starts, ends = starts[np.append(True, apart)], ends[np.append(apart, True)]
        return self.at(np.minimum(starts, max(len(on) - 2, 0))), self.at(np.minimum(ends, len(on) - 1))

    def stripe(self, on: Flags, height: float, name: str, colour: str, **more: Any) -> Trace:
        """A thick, broken line that shows where ``on`` holds."""
        x = [date for span in zip(*self.spans(on), strict=True) for date in (*span, None)]
        # Plotly leaves a trace without points out of the legend.
        return line(x or [None], [height, height, None] * (len(x) // 3) or [None], name, colour, **more)

    def shading(self, on: Flags | None) -> Trace:
        """Bands of full height, behind the other traces of ``figure``."""
        spans = [] if on is None else zip(*self.spans(on, pixels=3), strict=True)
        x = [date for start, end in spans for date in (start, start, end, end)]
        look = {"fill": "tozeroy", "fillcolor": SELECTED_BAND, "hoverinfo": "skip", "showlegend": False}
        return line(x, [0, 1, 1, 0] * (len(x) // 4), "Selected", SELECTED_BAND, 0, yaxis="y", **look)

    def binned(self, values: NDArray[Any]) -> tuple[list[Any], Floats]:
        """The means of (dates, rows) over at most ``COLUMNS`` bins, as (rows, bins), with the bins' dates."""
        starts = np.unique(np.linspace(0, len(values), COLUMNS, endpoint=False).astype(int))
        sizes = np.diff(starts, append=len(values))
        return self.at(starts + sizes // 2), np.add.reduceat(values, starts, dtype=float).T / sizes

    def covers(self, event: Event) -> bool:
        return bool(self._unit) and self.dates[0].date() <= event.date <= self.dates[-1].date()

    def _marks(self, events: Sequence[Event]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
        """The shapes and annotations of the events that fall on this axis."""
        inside = sorted(filter(self.covers, events), key=lambda event: event.date)
        if not inside:
            return [], []
        rule = {
            "type": "line",
            "yref": "paper",
            "y0": 0,
            "y1": 1,
            "line": {"color": INK, "width": 1, "dash": "dot"},
        }
        return (
            [{**rule, "x0": str(event.date), "x1": str(event.date)} for event in inside],
            list(self._event_labels(inside)),
        )

    def _event_labels(self, events: list[Event]) -> Iterator[dict[str, Any]]:
        """Each in the lowest row with room, inside the plot, and cut if need be."""
        rows: list[list[tuple[float, float]]] = [[] for _ in range(_EVENT_ROWS)]
        for event in events:
            days = max((self.dates[-1] - self.dates[0]).days, 1)
            at = _LETTERS_ACROSS * (event.date - self.dates[0].date()).days / days
            for longest, row, anchor in product(_EVENT_LENGTHS, range(_EVENT_ROWS), ("left", "right")):
                text = cut(event.label, longest)
                start, end = (at, at + len(text) + 1) if anchor == "left" else (at - len(text) - 1, at)
                if (
                    start >= 0
                    and end <= _LETTERS_ACROSS
                    and all(end <= a or b <= start for a, b in rows[row])
                ):
                    rows[row].append((start, end))
                    yield {
                        "x": str(event.date), "y": 0, "yref": "paper", "xanchor": anchor, "yanchor": "bottom",
                        "yshift": row * _EVENT_ROW_HEIGHT, "text": f"<b>{plain(text)}</b>",
                        "showarrow": False, "borderpad": 0, "borderwidth": 0,
                        "hovertext": f"{event.date}: {plain(event.label)}", **LABEL_BACKING,
                    }  # fmt: skip
                    break


def _extremes(values: Floats, bins: int) -> Ints:
    """The positions of each bin's lowest and highest value."""
    size = -(-len(values) // bins)
    if size <= 2:
        return np.arange(len(values))
    rows = np.pad(values, (0, -len(values) % size), "edge").reshape(-1, size)
    missing, offsets = np.isnan(rows), np.arange(len(rows)) * size
    lowest, highest = (
        np.where(missing, np.inf, rows).argmin(axis=1),
        np.where(missing, -np.inf, rows).argmax(axis=1),
    )
    return np.unique(np.concatenate([offsets + lowest, offsets + highest]).clip(max=len(values) - 1))
