"""What newer prices changed. A verdict that only crossed the line is flicker, and is told apart."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any, Literal, NamedTuple

from causaldash.models.leads import Leads, Pair
from causaldash.models.spillover.design import chosen_design
from causaldash.models.spillover.result import Reading
from causaldash.pipeline.analysis import Analysis
from causaldash.pipeline.result import Result
from causaldash.pipeline.spillover import latest_spillover

# A link has come or gone only if its p went from beyond one of these to beyond the other.
_SURE, _NO_SIGN = 0.01, 0.2
# A change takes a while to show, so one dated within this last share of the earlier prices is still news.
_RECENT_SHARE = 0.25
NOTABLE_POINTS = 5
"""A smaller move of the spillover total is not remarked on."""


class LeadChange(NamedTuple):
    kind: Literal["began", "ended", "resized", "appeared", "faded", "flicker"]
    """The first three have a date. A link "appeared" or "faded" if the evidence on all its history moved."""
    pair: Pair
    before: Any
    """The row of ``Leads.spells`` that was running, if any."""
    after: Any
    """The one that is running; for a lead that ended, the one that did."""
    in_part: bool = False
    """Only one delay began or ended, and the link runs at another."""
    long_ago: bool = False
    """It is dated far back in the earlier prices, which the search now reads another way. That is no news."""

    @property
    def is_firm(self) -> bool:
        return self.kind != "flicker" and not self.long_ago


@dataclass(frozen=True, eq=False)
class Changes:
    leads: list[LeadChange]
    last_dates: tuple[Any, Any]
    """The last date that was tested, before and after."""
    clusters: tuple[int, int] | None
    """Today's numbers of the clusters on those dates; -1 is in none."""
    spillover: tuple[Reading, Reading] | None

    @property
    def firm(self) -> list[LeadChange]:
        return [change for change in self.leads if change.is_firm]

    @property
    def moved(self) -> bool:
        """Whether the cluster or the spillover total did. Both only describe, and neither is a test."""
        totals = self.spillover and abs(self.spillover[1].total - self.spillover[0].total) >= NOTABLE_POINTS
        return bool(totals or (self.clusters and self.clusters[0] != self.clusters[1]))


def what_changed(before: Analysis, after: Analysis) -> Changes:
    """For the same settings, on the prices before and after a refresh."""
    last_dates = before.prepared.returns.index[-1], after.prepared.returns.index[-1]
    then, now = (latest_spillover(one.prices, one.settings) for one in (before, after))
    # On short data the window grows with the data, and totals from two windows cannot be compared.
    designs = {
        chosen_design(one.settings.spillover, *one.prepared.returns.shape[::-1]) for one in (before, after)
    }
    return Changes(
        lead_changes(before.leads(), after.result.leads),
        last_dates,
        _clusters(after.result, last_dates[0]),
        (then, now) if then and now and len(designs) == 1 else None,
    )


def _clusters(result: Result, earlier: Any) -> tuple[int, int] | None:
    """Clusters are found afresh in each run, so both dates are looked up in the new one."""
    so_far = int((result.dates <= earlier).sum())
    of_window = result.structure.clusters.of_node[result.network.sequence]
    return (int(of_window[so_far - 1]), int(of_window[-1])) if so_far else None


def lead_changes(before: Leads, after: Leads) -> list[LeadChange]:
    """Of the leads that run to the last date, before or after. A link with several gives its largest."""
    then, now, changes = _spells(before), _spells(after), []
    recent = before.dates[int((1 - _RECENT_SHARE) * len(before.dates))]
    for pair in dict.fromkeys([*now, *then]):
        if found := list(_of_link(pair, before, after, then.get(pair, []), now.get(pair, []))):
            dated = (change._replace(long_ago=_is_before(change, recent)) for change in found)
            changes.append(max(dated, key=_weight))
    return sorted(changes, key=lambda change: change.in_part)


def _is_before(change: LeadChange, date: Any) -> bool:
    """Whether the whole range of the change's date is."""
    if change.kind == "ended":
        return bool(change.after.to_latest < date)
    return change.kind in ("began", "resized") and bool(change.after.from_latest < date)


def _weight(change: LeadChange) -> tuple[bool, bool, float]:
    return change.is_firm, change.kind != "flicker", abs((change.after or change.before).size)


def _spells(leads: Leads) -> dict[Pair, list[Any]]:
    spells: dict[Pair, list[Any]] = {}
    for row in leads.spells.to_dict("records"):
        spell = SimpleNamespace(**{str(name): value for name, value in row.items()})
        spells.setdefault((spell.source, spell.target), []).append(spell)
    return spells


def _of_link(
    pair: Pair, before: Leads, after: Leads, then: list[Any], now: list[Any]
) -> Iterator[LeadChange]:
    was, is_now = ({spell.delay: spell for spell in spells if not spell.ended} for spells in (then, now))
    p_then, p_now = (leads.links["p"].fillna(1)[pair] for leads in (before, after))
    for delay, spell in is_now.items():
        old = was.get(delay)
        # Refreshed weekly, a new lead is flicker at first. It is told when it becomes sure.
        if spell.began and p_now <= _SURE and (old is None or p_then > _SURE):
            yield LeadChange("began", pair, None, spell, in_part=bool(was) and p_then <= _SURE)
        elif old is None and not was:
            kind: Any = "appeared" if p_now <= _SURE and p_then > _NO_SIGN else "flicker"
            yield LeadChange(kind, pair, None, spell)
        elif old is not None and _is_resized(old, spell):
            yield LeadChange("resized", pair, old, spell)
    for delay, old in was.items():
        over = [spell for spell in now if spell.delay == delay and spell.to_date >= old.from_date]
        if delay in is_now:
            continue
        if over:
            yield LeadChange("ended", pair, old, over[-1], in_part=bool(is_now))
        elif not is_now:
            yield LeadChange("faded" if p_then <= _SURE and p_now > _NO_SIGN else "flicker", pair, old, None)


def _is_resized(old: Any, new: Any) -> bool:
    """The size broke at a date that was not known before, and the two ranges do not meet."""
    return new.began and new.from_date > old.from_latest and (new.low > old.high or new.high < old.low)
