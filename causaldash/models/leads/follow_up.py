"""One pair after the scan: its verdict, its delays with their pieces, and what else could explain it."""

from typing import NamedTuple

import numpy as np

from causaldash.core.arrays import Floats
from causaldash.models.leads.pieces import Link, Piece, level_pieces
from causaldash.models.leads.residuals import lagged, residuals, volatility
from causaldash.models.leads.scan import random_signs
from causaldash.models.leads.search import Search, View, autocorrelation, statistics
from causaldash.models.verdict import Verdict

_MOST_DELAYS = 3
_COPY = 0.999
_MOVING_TOGETHER = 0.2


class Candidate(NamedTuple):
    search: Search
    source: int
    target: int
    observed: Floats
    """The scan's statistic at each delay."""
    bar: float
    """What a further claim must exceed."""


class Lead(NamedTuple):
    verdict: Verdict
    pieces: dict[int, list[Piece]]
    """By delay in rows, the clearest first."""
    doubt: str = ""
    """ "copy" or "quote noise", if either would explain it."""
    overlap: int = 0
    """The delay at which a closing gap or a copy looks like a lead; 0 if there is none."""


def follow_up(candidate: Candidate) -> Lead:
    """For a pair that passed."""
    search, source, target, observed, _ = candidate
    everyone = search.others(target) if search.conditional else [source]
    view, row = search.view(target, everyone), everyone.index(source)
    first = search.delays[observed.argmax()]
    earlier = lagged(view.others[row], [first])[0]
    held_back = int(search.clock.offset[source, target]) if search.clock.known[source, target] else 0
    if _is_copy(search.returns[source], search.returns[target], first + held_back):
        return Lead(Verdict.CLOCK, {}, "copy", first + held_back)
    pieces = _pieces_by_delay(candidate, view, row, first)
    verdict = _verdict(candidate)
    # Until the closing times are known, a gap between them would pass for noise.
    noisy = (
        verdict == Verdict.LEAD
        and first == 1
        and _is_quote_noise(view.target, view.others[row], earlier, pieces[first])
    )
    places = np.concatenate([[0], search.rows(target, everyone)[1:], [search.returns.shape[1]]])
    return Lead(
        verdict,
        {delay + held_back: [piece.on_rows(places) for piece in found] for delay, found in pieces.items()},
        "quote noise" if noisy else "",
    )


def overlapping_sources(job: tuple[Search, int, list[int], float]) -> list[int]:
    """Those of a target's sources that pass only if closing times are ignored, and by what then overlaps."""
    search, target, sources, bar = job
    plain = search.view(target, sources, ruled=False)
    found = []
    for offset in np.unique(search.clock.offset[sources, target]):
        rows = np.flatnonzero(search.clock.offset[sources, target] == offset).tolist()
        rows = _passing(plain, rows, max(1, offset), bar)
        if rows and not offset:  # Only a day of each week, or a holiday, was taken away.
            taken = np.cumsum(search.returns[sources] - search.clock.seen_by(target)[sources], axis=1)
            rows = _passing(plain._replace(others=taken), rows, 1, bar)
        found += [sources[row] for row in rows]
    return found


def _passing(view: View, rows: list[int], delay: int, bar: float) -> list[int]:
    left = residuals(*view, rows, [delay])
    return [
        row for place, row in enumerate(rows) if statistics(left, place, [1], random_signs(0, 0))[0, 0] > bar
    ]


def _verdict(candidate: Candidate) -> Verdict:
    search, source, target, observed, bar = candidate
    if search.clock.known[source, target]:
        return Verdict.LEAD
    if search.conditional:  # Allowing for the others can carry a closing gap to two steps.
        observed = statistics(
            residuals(*search.view(target, [source]), [0], search.delays),
            0,
            search.delays,
            random_signs(0, 0),
        )[:, 0]
    passes = observed >= min(bar, candidate.observed.max())
    one_step = 1 + search.clock.offset[source, target]
    return Verdict.LEAD if passes.any() and not passes[:one_step].any() else Verdict.LEAD_OR_CLOCK


def _pieces_by_delay(candidate: Candidate, view: View, row: int, delay: int) -> dict[int, list[Piece]]:
    """A further delay is tested on what the accepted ones leave."""
    search, pieces, accepted = candidate.search, {}, []
    left = residuals(*view, [row], search.delays, search.conditional)
    while True:
        place = search.delays.index(delay)
        link = Link(left.source[0, place], left.bounded_source[0, place], left.target[0, place])
        pieces[delay], earlier = level_pieces(link, search.signs), lagged(view.others[row], [delay])[0]
        if not search.conditional:
            pieces[delay] = _only_plain_spells(pieces[delay], view.target, earlier)
        if len(pieces) == min(_MOST_DELAYS, len(search.delays)):
            return pieces
        accepted.append(earlier)
        sizes = np.repeat(
            [piece.fit.size for piece in pieces[delay]], [piece.stop - piece.start for piece in pieces[delay]]
        )
        view = view._replace(target=view.target - sizes * accepted[-1] * (view.target != 0))
        left = residuals(*view, [row], search.delays, search.conditional, accepted)
        further = statistics(left, 0, search.delays, random_signs(0, 0))[:, 0]
        further[[search.delays.index(taken) for taken in pieces]] = 0
        if further.max() <= candidate.bar:
            return pieces
        delay = search.delays[further.argmax()]


def _only_plain_spells(pieces: list[Piece], target: Floats, earlier: Floats) -> list[Piece]:
    """Besides the clearest, a piece is a spell only if half its size shows without the target's own past.

    Where a target drifts on after its own moves, a series that moves with it seems to pull it back, though
    nothing follows that series' moves.
    """
    spread, clearest = volatility(target), max(pieces, key=lambda piece: piece.fit.z)
    weighted = np.divide(earlier, spread**2, out=np.zeros_like(spread), where=spread > 0)

    def shows(piece: Piece) -> bool:
        days = slice(piece.start, piece.stop)
        followed, expected = weighted[days] @ target[days], piece.fit.size * (weighted[days] @ earlier[days])
        return bool(followed * np.sign(expected) >= abs(expected) / 2)

    return [piece._replace(active=piece.active and (piece is clearest or shows(piece))) for piece in pieces]


def _is_copy(source: Floats, target: Floats, delay: int) -> bool:
    changes = np.diff(source[:-delay]), np.diff(target[delay:])
    return _correlation(*changes) > _COPY


def _is_quote_noise(target: Floats, source: Floats, earlier: Floats, pieces: list[Piece]) -> bool:
    """Noise in a quote reverses, and a series that moves with it shows which part of its move was noise.

    The source then helps only beside the target's own move, and says nothing alone.
    """
    start, stop, fit, *_ = max(pieces, key=lambda piece: piece.fit.z)
    target, source, earlier = target[start:stop], source[start:stop], earlier[start:stop]
    together, root = _correlation(source, target), np.sqrt(stop - start)
    alone = np.sign(fit.size) * _correlation(earlier, target) * root
    return bool(
        together * np.sign(fit.size) > _MOVING_TOGETHER
        and autocorrelation(target) * root < -2
        and alone < fit.z / 2
    )


def _correlation(one: Floats, other: Floats) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) or 1))
