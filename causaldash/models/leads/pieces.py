"""A link's size over time, as a few level pieces. A cut is made only where a constant link is rejected."""

import itertools
from typing import Any, NamedTuple

import numpy as np

from causaldash.core.arrays import Floats, Ints
from causaldash.models.leads.scan import Signs, p_value, scan, stretches
from causaldash.models.pair.regression import Z_95

_HUBER = 1.5
_FIRST_CUT_LEVEL, _FURTHER_CUT_LEVEL = 0.015, 0.005
_SHORTEST_PIECE, _MOST_CUTS = 20, 12
# In standard errors: between the pieces on both sides of a cut, and from 0 for a piece to count as a lead.
_DISTINCT, _ACTIVE = 2.6, 3.0
_BRIEF_SHARE = 0.1
_END_QUANTILES = (0.025, 0.5, 0.975)


class Link(NamedTuple):
    """One source at one delay: rows of ``Residuals``."""

    source: Floats
    bounded_source: Floats
    target: Floats

    def between(self, start: int, stop: int) -> "Link":
        return Link(*(series[start:stop] for series in self))


class Fit(NamedTuple):
    size: float
    error: float
    limit: float
    """The residual beyond which a day counts no further."""

    @property
    def z(self) -> float:
        return abs(self.size) / self.error

    @property
    def range(self) -> tuple[float, float]:
        return self.size - Z_95 * self.error, self.size + Z_95 * self.error


class Piece(NamedTuple):
    start: int
    stop: int
    fit: Fit
    active: bool
    start_range: tuple[int, int]
    stop_range: tuple[int, int]

    def on_rows(self, rows: Ints) -> "Piece":
        """With each position looked up in ``rows``."""
        start, stop, *ends = rows[[self.start, self.stop, *self.start_range, *self.stop_range]].tolist()
        return Piece(start, stop, self.fit, self.active, (ends[0], ends[1]), (ends[2], ends[3]))


def fit_size(link: Link) -> Fit:
    """Huber's slope, with wild days of the source bounded too, and its sandwich error."""
    source, bounded, target = link
    size = _ratio(bounded @ target, bounded @ source)
    # Days on which the target stood still must not shrink the spread.
    moved = np.minimum(np.abs(target), 0.1)
    for _ in range(30):
        residual = target - size * source
        sizes = np.abs(residual)
        limit = _HUBER * max(1.25 * _ratio(sizes @ moved, moved.sum()), 1e-12)
        weighted = bounded * (limit / np.maximum(sizes, limit))
        step = _ratio(weighted @ residual, weighted @ source)
        size += step
        if abs(step) * np.linalg.norm(source) < 1e-2 * limit:
            break
    slope = (bounded * source) @ (sizes < limit)
    error = float(np.linalg.norm(weighted * residual) / slope) if slope > 0 else np.inf
    return Fit(size, max(error, 1e-300), limit)


def level_pieces(link: Link, signs: Signs) -> list[Piece]:
    """They cover all the dates. The clearest is always active, since the link has passed."""
    length = len(link.source)
    cuts = _cuts(link, signs)
    ranges: dict[int, tuple[int, int]] = {}
    while True:
        edges = [0, *cuts, length]
        for place in range(1, len(edges) - 1):
            low, edges[place], high = _located(link, *edges[place - 1 : place + 2])
            ranges[edges[place]] = low, high
        cuts = edges[1:-1]
        fits = [fit_size(link.between(*ends)) for ends in itertools.pairwise(edges)]
        steps = [
            abs(one.size - other.size) / np.hypot(one.error, other.error)
            for one, other in itertools.pairwise(fits)
        ]
        if len(cuts) <= 1 or min(steps) >= _DISTINCT:
            break
        del cuts[int(np.argmin(steps))]
    bar = min(_ACTIVE, max(fit.z for fit in fits))
    pieces = [
        Piece(start, stop, fit, fit.z >= bar, ranges.get(start, (0, 0)), ranges.get(stop, (length, length)))
        for (start, stop), fit in zip(itertools.pairwise(edges), fits, strict=True)
    ]
    return [_allowing_for_its_ends(link, piece) for piece in pieces] if cuts else pieces


def _allowing_for_its_ends(link: Link, piece: Piece) -> Piece:
    """The size is less sure than its fit says, by what the longest likely extent would make of it."""
    longest = fit_size(link.between(piece.start_range[0], piece.stop_range[1]))
    error = float(np.hypot(piece.fit.error, (longest.size - piece.fit.size) / Z_95))
    return piece._replace(fit=piece.fit._replace(error=error))


def _cuts(link: Link, signs: Signs) -> list[int]:
    """Circular binary segmentation (Olshen and others 2004): cut out the stretch that differs most."""
    cuts: list[int] = []
    waiting = [(0, len(link.source))]
    while waiting and len(cuts) < _MOST_CUTS:
        start, stop = waiting.pop(0)
        if stop - start < 3 * _SHORTEST_PIECE:
            continue
        part = link.between(start, stop)
        fit = fit_size(part)
        misses = np.clip(part.target - fit.size * part.source, -fit.limit, fit.limit)
        level = max(_FURTHER_CUT_LEVEL if cuts else _FIRST_CUT_LEVEL, 1 / signs.sets)
        if p_value(scan(part.bounded_source, misses, signs, change=True)) > level:
            continue
        ends = [start + end for end in _oddest_stretch(part.bounded_source, misses)]
        inner = [end for end in ends if start + _SHORTEST_PIECE <= end <= stop - _SHORTEST_PIECE]
        parts = list(itertools.pairwise([start, *inner, stop]))
        if inner and not (cuts and _is_a_burst(link, parts)):
            cuts += inner
            waiting += parts
    return sorted(cuts)


def _is_a_burst(link: Link, parts: list[tuple[int, int]]) -> bool:
    """A real lead's size always wanders. A brief swell inside a spell does not make three spells of it."""
    if min(stop - start for start, stop in parts) >= _BRIEF_SHARE * len(link.source):
        return False
    fits = [fit_size(link.between(*ends)) for ends in parts]
    return len({np.sign(fit.size) for fit in fits}) == 1 and min(fit.z for fit in fits) >= _ACTIVE


def _oddest_stretch(source: Floats, misses: Floats) -> tuple[int, int]:
    grid = stretches(len(source))
    starts, stops = grid.edges[grid.starts], grid.edges[grid.stops]
    sums, information = (np.append(0, np.cumsum(values)) for values in (source * misses, source**2))
    shares = (information[stops] - information[starts]) / information[-1]
    contrasts = (sums[stops] - sums[starts] - shares * sums[-1]) ** 2 / (shares * (1 - shares) + 1e-6)
    best = contrasts.argmax()
    return int(starts[best]), int(stops[best])


def _located(link: Link, start: int, cut: int, stop: int) -> tuple[int, int, int]:
    """The median of the cut's likelihood between its neighbours, with the ends of its 95% range."""
    part, margin = link.between(start, stop), min(_SHORTEST_PIECE, cut - start, stop - cut)
    for _ in range(2):
        before, after = fit_size(link.between(start, cut)), fit_size(link.between(cut, stop))
        limit = max(before.limit, after.limit)
        misses = [np.abs(part.target - fit.size * part.source) * (_HUBER / limit) for fit in (before, after)]
        losses = [np.where(miss < _HUBER, miss**2 / 2, _HUBER * (miss - _HUBER / 2)) for miss in misses]
        gains = np.cumsum(losses[1] - losses[0])[margin - 1 : stop - start - margin]
        odds = np.cumsum(np.exp(gains - gains.max()))
        low, cut, high = (
            start + margin + np.searchsorted(odds, odds[-1] * np.array(_END_QUANTILES))
        ).tolist()
    return low, cut, high


def _ratio(above: Any, below: Any) -> float:
    return float(above / below) if below > 0 else 0.0
