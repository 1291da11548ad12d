"""The search for leads: what is tested for each target, and one family-wise p-value for each pair."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.core.ranking import largest
from causaldash.models.leads.residuals import Residuals, lagged, residuals, score_slope, tamed
from causaldash.models.leads.scan import Signs, random_signs, scan
from causaldash.models.pair.regression import Z_95
from causaldash.models.verdict import LEVEL
from causaldash.prices.clock import Clock
from causaldash.prices.preparation import Prepared
from causaldash.runtime.execution import run_tasks

FEWEST_DELAYS, USUAL_DELAYS, _VALUES_PER_DELAY = 2, 5, 30
FEWEST_VALUES = 24
# Most leads take one step, so a later one must be somewhat clearer.
_LATER_DELAY_WEIGHT = 0.1
# A series that remembers itself this well, on average over ten steps, has a level that wanders. Unrelated
# wanderings drift together for a while, so only such a series' surprises can lead or follow.
_PERSISTENT, _MEMORY_STEPS = 0.1, 10
_SURPRISE_LAGS, _SURPRISE_MEANS = 5, (10, 25, 100)
_FEWEST_MONTHS = 72
_VALUES_PER_TASK = 1_000_000


class LeadOptions(NamedTuple):
    conditional: bool = False
    fixed_lag: int = 0
    """A delay to search up to, even if that is longer than usual."""
    draws: int = 199
    seed: int = 0


class View(NamedTuple):
    """The moves of one target, and of every series as that target may see them."""

    target: Floats
    past: Floats
    others: Floats
    """(series - 1, time)."""


@dataclass(frozen=True, eq=False)
class Search:
    """All that a worker needs."""

    returns: Floats
    """(series, time)."""
    clock: Clock
    persistent: Flags
    months: Ints | None
    """The calendar month of each value, if they are monthly."""
    conditional: bool
    delays: range
    draws: int
    seed: int

    @classmethod
    def of(cls, prepared: Prepared, options: LeadOptions) -> "Search":
        conditional, fixed_lag, draws, seed = options
        values, dates = np.array(prepared.returns.to_numpy(float).T, order="C"), prepared.returns.index
        count, length = values.shape
        # A short sample has little power, and spends it on the likeliest delays.
        longest_delay = max(fixed_lag, FEWEST_DELAYS, min(USUAL_DELAYS, length // _VALUES_PER_DELAY))
        room = length // max(8, 3 * count if conditional else 0)
        delays = range(1, max(1, min(longest_delay, room)) + 1)
        monthly = (
            isinstance(dates, pd.DatetimeIndex)
            and length >= _FEWEST_MONTHS
            and (dates[-1] - dates[0]).days // length in (29, 30, 31)
        )
        months = np.asarray(pd.DatetimeIndex(dates).month) - 1 if monthly else None
        persistent = np.array([_is_persistent(series) for series in values])
        return cls(values, prepared.clock, persistent, months, conditional, delays, draws, seed)

    @property
    def signs(self) -> Signs:
        return random_signs(self.draws, self.seed)

    def moves(self, values: Floats, series: int) -> Floats:
        """What is tested of one series. A shared season or trend must not pass for a lead."""
        if self.persistent[series]:
            values = _surprises(values)
        if self.months is not None and np.ptp(values):
            seasons = np.bincount(self.months, values, 12) / np.bincount(self.months, minlength=12).clip(1)
            values = values - seasons[self.months]
        return tamed(values)

    @cached_property
    def plain_moves(self) -> Floats:
        """Of every series as it is dated."""
        return np.array([self.moves(values, series) for series, values in enumerate(self.returns)])

    def rows(self, target: int, sources: Sequence[int]) -> Ints:
        """The rows that count. Where times are known, a repeated price is no move: the next one follows."""
        if (
            self.clock.known[sources, target].all()
            and np.count_nonzero(self.returns[target]) >= FEWEST_VALUES
        ):
            return np.flatnonzero(self.returns[target])
        return np.arange(self.returns.shape[1])

    def view(self, target: int, sources: Sequence[int], ruled: bool = True) -> View:
        """``sources`` are the series wanted in ``others``. Without the rule, closing times are ignored."""
        altered = self.clock.alters[:, target] & ruled
        seen = self.clock.seen_by(target) if altered[sources].any() else self.returns
        rows = self.rows(target, sources) if ruled else slice(None)
        own = self.plain_moves[target][rows]
        # An average's change overlaps the one before.
        past = lagged(own, [1])[0] if self.clock.averaged[target] else own
        others = [
            self.moves(seen[source], source) if altered[source] else self.plain_moves[source]
            for source in sources
        ]
        return View(own, past, np.array([moves[rows] for moves in others]))

    def residuals(self, target: int, sources: Sequence[int]) -> Residuals:
        everyone = self.others(target) if self.conditional else list(sources)
        places = [everyone.index(source) for source in sources]
        left = residuals(*self.view(target, everyone), places, self.delays, self.conditional)
        return left if self.months is None else left._replace(freedom=left.freedom - 11 / len(self.months))

    def others(self, target: int) -> list[int]:
        return [series for series in range(len(self.returns)) if series != target]


class Scanned(NamedTuple):
    """Each is by (source, target), and then as it says."""

    observed: Floats
    """The statistic at each delay."""
    by_chance: Floats
    """Each draw's largest over the delays."""
    ruled_out: Floats
    """The upper 95% limit of a steady lead's size, at any delay."""


def scan_pairs(search: Search) -> Scanned:
    count = len(search.returns)
    jobs = [(search, target, sources) for target in range(count) for sources in _batches(search, target)]
    found = Scanned(
        np.zeros((count, count, len(search.delays))),
        np.zeros((count, count, search.draws), np.float32),
        np.full((count, count), np.nan),
    )
    for (_, target, sources), part in zip(
        jobs, run_tasks(_scan_target, jobs, "Looking for leads"), strict=True
    ):
        for whole, rows in zip(found, part, strict=True):
            whole[sources, target] = rows
    return found


def statistics(left: Residuals, row: int, delays: Sequence[int], signs: Signs) -> Floats:
    """(delays, sets of ``signs``) for one source."""
    return np.array(
        [
            scan(left.bounded_source[row, place], left.target_score[row, place], signs, left.freedom)
            * (1 if delay == 1 else _LATER_DELAY_WEIGHT)
            for place, delay in enumerate(delays)
        ]
    )


def family_p(observed: Floats, by_chance: Floats) -> tuple[Floats, float]:
    """Each pair's p-value among all pairs, and the statistic that any further claim must exceed.

    Westfall and Young's step-down: a pair is compared with the draws' largest among itself and weaker pairs,
    so that one strong link does not raise the bar for the rest.
    """
    order, draws = largest(observed), by_chance.shape[1]
    ceilings = np.maximum.accumulate(by_chance[order[::-1]])[::-1]
    ranked = np.maximum.accumulate((1 + (ceilings >= observed[order, None]).sum(axis=1)) / (1 + draws))
    last = min(int(np.count_nonzero(ranked <= LEVEL)), int(np.count_nonzero(observed)) - 1)
    bar = np.sort(ceilings[max(last, 0)])[-int(LEVEL * (draws + 1) + 1e-9)]
    return ranked[np.argsort(order)], float(bar)


def autocorrelation(values: Floats, lag: int = 1) -> float:
    centred = values - values.mean()
    return float(centred[lag:] @ centred[:-lag] / (centred @ centred)) if centred.any() else 0.0


def _batches(search: Search, target: int) -> list[list[int]]:
    """A target's sources, few enough to bound the memory, and those with known times apart from the rest."""
    others = search.others(target)
    if search.conditional:
        return [others]
    size = max(1, _VALUES_PER_TASK // (search.returns.shape[1] * len(search.delays)))
    kinds = [
        [source for source in others if search.clock.known[source, target] == known]
        for known in (True, False)
    ]
    return [sources[first : first + size] for sources in kinds for first in range(0, len(sources), size)]


def _scan_target(job: tuple[Search, int, list[int]]) -> Scanned:
    search, target, sources = job
    left = search.residuals(target, sources)
    scans = np.array([statistics(left, row, search.delays, search.signs) for row in range(len(sources))])
    products = left.bounded_source * left.target_score
    slopes = np.vecdot(left.bounded_source, left.source) * score_slope(left.target[0, 0])
    reach = np.abs(products.sum(axis=2)) + Z_95 * np.sqrt(np.vecdot(products, products))
    limits = np.divide(reach, slopes, out=np.full_like(reach, np.nan), where=slopes > 0)
    return Scanned(scans[:, :, 0], scans[:, :, 1:].max(axis=1), limits.max(axis=1))


def _is_persistent(values: Floats) -> bool:
    memory = [autocorrelation(values, lag) for lag in range(1, _MEMORY_STEPS + 1)]
    by_chance = 3.5 / np.sqrt(_MEMORY_STEPS * len(values))
    return bool(memory[0] > 0.7 or np.mean(memory) > max(_PERSISTENT, by_chance))


def _surprises(values: Floats) -> Floats:
    """A level less its forecast from its last few values and its recent means."""
    centred = values - values.mean()
    earlier = lagged(centred, range(1, _SURPRISE_LAGS + 1))
    means = [
        pd.Series(earlier[0]).rolling(span, 1).mean().to_numpy()
        for span in _SURPRISE_MEANS
        if 5 * span < len(values)
    ]
    design = np.vstack([np.ones_like(values), earlier, *means])[:, _SURPRISE_LAGS:].T
    left = centred[_SURPRISE_LAGS:] - design @ np.linalg.lstsq(design, centred[_SURPRISE_LAGS:])[0]
    foreseeable = np.abs(left).max(initial=0) < 1e-9 * np.abs(centred).max()
    return np.append(np.zeros(_SURPRISE_LAGS), 0 * left if foreseeable else left)[: len(values)]
