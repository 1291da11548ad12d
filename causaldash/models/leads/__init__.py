"""Who leads whom, how soon, by how much and since when, from one test over all pairs, delays and dates."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.cached import cached_property
from causaldash.core.json_ready import json_ready
from causaldash.methods.base import ordered_pairs, pair_positions
from causaldash.models.leads.eras import era_table
from causaldash.models.leads.follow_up import Candidate, Lead, follow_up, overlapping_sources
from causaldash.models.leads.residuals import lagged
from causaldash.models.leads.scan import as_z
from causaldash.models.leads.search import (
    FEWEST_VALUES,
    USUAL_DELAYS,
    LeadOptions,
    Search,
    family_p,
    scan_pairs,
)
from causaldash.models.pair.regression import huber
from causaldash.models.verdict import LEVEL, Verdict
from causaldash.prices.preparation import Prepared
from causaldash.prices.tables import spell_date
from causaldash.runtime.execution import run_tasks, worker_count
from causaldash.runtime.limits import refuse_hours

Pair = tuple[str, str]

_DATE_COLUMNS = ["from_date", "to_date", "from_earliest", "from_latest", "to_earliest", "to_latest"]


@dataclass(frozen=True, eq=False)
class Leads:
    """Data with no lead show a link that passes, among all pairs, delays and dates, one time in twenty.

    A size is the target's move for each unit of the source's, in the units that were tested.
    """

    links: pd.DataFrame
    """By (source, target): ``verdict``, ``p``, ``significant``, and ``changed`` if it is not constant.

    ``strength`` is the statistic, on the scale of a z.
    ``correlation`` is the same day's. ``ruled_out`` is the 95% limit on a steady lead's size. ``doubt`` is
    "copy" or "quote noise" where either would explain a link.
    """
    pieces: pd.DataFrame
    """Each passing link's whole history at each of its delays, as ``spells`` and the quiet times between."""
    overlaps: pd.DataFrame
    """Where closing times or a copy explain a seeming lead: the share of a move taken on the ``same_day``,
    and ``later`` after ``delay`` steps."""
    dates: pd.Index
    surprises: tuple[str, ...]
    """Series that are levels, of which only the unforeseen part of each step was tested."""
    longest_delay: int
    draws: int

    @cached_property
    def spells(self) -> pd.DataFrame:
        """``source``, ``target``, ``delay``, ``from_date``, ``to_date`` and ``size``, the surest link first.

        ``low`` to ``high`` is the size's 95% range. ``began`` and ``ended`` say whether a date is a change or
        just an end of the data. A change's 95% range is ``from_earliest`` to ``from_latest``, or
        ``to_earliest`` to ``to_latest``.
        """
        return self.pieces[self.pieces["active"]].drop(columns="active").reset_index(drop=True)

    @cached_property
    def undoubted_spells(self) -> pd.DataFrame:
        """Without those of a link that has a ``doubt``."""
        doubts = self.spells.join(self.links["doubt"], on=["source", "target"])["doubt"]
        return self.spells[doubts.to_numpy() == ""]

    @cached_property
    def eras(self) -> pd.DataFrame:
        """The stretches between changes: ``from_date``, ``to_date`` and the undoubted ``links`` then."""
        return era_table(self.undoubted_spells, self.dates)

    def verdict(self, pair: Pair) -> Verdict:
        return Verdict(self.links["verdict"][pair])

    def summary(self) -> dict[str, Any]:
        """JSON-ready, with None for what is undefined."""

        def records(table: pd.DataFrame) -> list[dict[Any, Any]]:
            dates = {name: table[name].map(spell_date) for name in _DATE_COLUMNS if name in table}
            return table.assign(**dates).to_dict("records")

        tables = {
            "links": self.links.reset_index(),
            "spells": self.spells,
            "eras": self.eras,
            "overlaps": self.overlaps,
        }
        summary = {"draws": self.draws, **{name: records(table) for name, table in tables.items()}}
        return json_ready(summary)

    def __repr__(self) -> str:
        counts = self.links["verdict"].value_counts()
        return f"<Leads: {', '.join(f'{count:,} {verdict}' for verdict, count in counts.items())}>"


def find_leads(prepared: Prepared, options: LeadOptions) -> Leads:
    refuse_hours(
        leads_seconds(prepared, options),
        "Looking for leads",
        "Choose fewer series, dates or reruns.",
    )
    search, names = Search.of(prepared, options), prepared.returns.columns
    sources, targets = pair_positions(len(names))
    moves = search.plain_moves
    tested, found = (
        _judge(search) if len(prepared.returns) >= FEWEST_VALUES else (np.full((3, len(sources)), np.nan), {})
    )
    p, strength, ruled_out = tested
    with np.errstate(invalid="ignore", divide="ignore"):
        correlations = np.atleast_2d(np.corrcoef(moves))[sources, targets]
    leads = [found.get(pair, Lead(Verdict.NO_EVIDENCE, {})) for pair in zip(sources, targets, strict=True)]
    links = {
        "verdict": [lead.verdict.value for lead in leads],
        "p": p,
        "significant": [lead.verdict.beats_chance for lead in leads],
        "changed": [any(len(pieces) > 1 for pieces in lead.pieces.values()) for lead in leads],
        "strength": strength,
        "correlation": correlations,
        "ruled_out": ruled_out,
        "doubt": [lead.doubt for lead in leads],
    }
    return Leads(
        pd.DataFrame(links, ordered_pairs(names)),
        _piece_table(found, prepared.returns),
        _overlap_table(found, moves, names),
        prepared.returns.index,
        tuple(names[search.persistent]),
        len(search.delays),
        options.draws,
    )


def leads_seconds(prepared: Prepared, options: LeadOptions) -> float:
    """Roughly how long ``find_leads`` takes, if few links pass."""
    length, count = prepared.returns.shape
    columns = (count - 1) * max(USUAL_DELAYS, options.fixed_lag)
    per_value = 1.8e-8 + 8e-11 * options.draws + (1.5e-10 * columns if options.conditional else 0)
    return 0.02 + count * columns * length * per_value / worker_count()


def _judge(search: Search) -> tuple[Floats, dict[tuple[int, int], Lead]]:
    """All pairs' p-values, strengths and limits, and what was found of some, the surest first."""
    scanned, pairs = scan_pairs(search), pair_positions(len(search.returns))
    strengths = scanned.observed.max(axis=2)
    p, bar = family_p(strengths[pairs], scanned.by_chance[pairs])
    passed = np.zeros(strengths.shape, bool)
    passed[pairs] = p <= LEVEL
    ranked = sorted(map(tuple, np.argwhere(passed).tolist()), key=lambda pair: -strengths[pair])
    candidates = [Candidate(search, pair[0], pair[1], scanned.observed[pair], bar) for pair in ranked]
    found: dict[Any, Lead] = dict(
        zip(ranked, run_tasks(follow_up, candidates, "Dating the leads"), strict=True)
    )

    suspects = search.clock.alters & search.clock.known
    jobs = [
        (search, target, np.flatnonzero(column).tolist(), bar)
        for target, column in enumerate(suspects.T)
        if column.any()
    ]
    for job, sources in zip(
        jobs, run_tasks(overlapping_sources, jobs, "Checking closing times"), strict=True
    ):
        for pair in ((source, job[1]) for source in sources):
            offset = int(search.clock.offset[pair])
            # Where the rule takes only a little away, a link that passes without it is no closing gap.
            if offset or pair not in found:
                found[pair] = found.get(pair, Lead(Verdict.CLOCK, {}))._replace(overlap=max(1, offset))
    tested = np.array([p, as_z(strengths[pairs]), scanned.ruled_out[pairs]])
    return np.where(strengths[pairs] > 0, tested, np.nan), found


def _piece_table(found: dict[tuple[int, int], Lead], returns: pd.DataFrame) -> pd.DataFrame:
    names, dates = returns.columns, returns.index
    rows = [
        (
            *(names[source], names[target], delay, piece.start, piece.stop - 1),
            *(piece.fit.size, *piece.fit.range, lead.verdict.value, piece.start > 0, piece.stop < len(dates)),
            *(*piece.start_range, piece.stop_range[0] - 1, piece.stop_range[1] - 1, piece.active),
        )
        for (source, target), lead in found.items()
        for delay, pieces in lead.pieces.items()
        for piece in pieces
    ]
    kinds = {
        "source": str, "target": str, "delay": int, "from_date": int, "to_date": int,
        "size": float, "low": float, "high": float, "verdict": str, "began": bool, "ended": bool,
        "from_earliest": int, "from_latest": int, "to_earliest": int, "to_latest": int, "active": bool,
    }  # fmt: skip
    table = pd.DataFrame(rows, columns=list(kinds)).astype(kinds)
    return table.assign(**{name: dates[table[name].to_numpy()] for name in _DATE_COLUMNS})


def _overlap_table(found: dict[tuple[int, int], Lead], moves: Floats, names: pd.Index) -> pd.DataFrame:
    rows = []
    for (source, target), lead in found.items():
        if delay := lead.overlap:
            # The pair study's estimator, so that the two agree where a few extreme days would part them.
            sizes = huber(moves[target], lagged(moves[source], [0, delay]).T).slopes
            rows.append(
                (
                    names[source],
                    names[target],
                    delay,
                    *sizes,
                    abs(sizes[1]) * moves[source].std() / moves[target].std(),
                )
            )
    table = pd.DataFrame(rows, columns=["source", "target", "delay", "same_day", "later", "weight"])
    return table.sort_values("weight", ascending=False, ignore_index=True).drop(columns="weight")
