"""What is said of a cluster or regime: its name, its dates, its usual length, and whether to trust it."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from causaldash.core.phrases import counted, listed
from causaldash.evidence.backing import Backing, Spell
from causaldash.evidence.firmness import Firmness
from causaldash.models.verdict import Verdict
from causaldash.network.profiles import Profile
from causaldash.pipeline.result import Result
from causaldash.views.words.names import group_names
from causaldash.views.words.terms import link_name
from causaldash.views.words.units import rough_date, step_name
from causaldash.views.words.verdicts import BADGES, Badge

_UNITS = {"year": "365D", "month": "30D", "week": "7D", "day": "1D", "hour": "1h", "minute": "1min"}
_MOST_STEPS = 15
_UNBACKED = Badge("Could be chance", "within-chance", "No evidence backs its links on its dates.")
_PARTLY = "Some of its links could be chance."


class GroupAccount(NamedTuple):
    name: str
    share: float
    trust: Badge | None
    """None for a group without links, and until the evidence is in."""
    overlap: float | None
    """Of its dates at nearby windows."""
    profile: Profile

    @property
    def firmness(self) -> Firmness | None:
        return None if self.overlap is None else Firmness.of(self.overlap)


def group_accounts(backing: Backing, kind: str) -> list[GroupAccount]:
    """By number."""
    profiles, overlaps = backing.result.structure.profiles(kind), backing.overlaps(kind)
    return [
        GroupAccount(
            name,
            profile.share,
            _trust(backing, profile),
            None if overlaps is None else float(overlaps[number]),
            profile,
        )
        for number, (name, profile) in enumerate(zip(group_names(backing, kind), profiles, strict=True))
    ]


def _trust(backing: Backing, profile: Profile) -> Badge | None:
    if not backing.known or not profile.defining:
        return None
    verdicts = backing.link_verdicts(profile.defining, profile.nodes)
    best = next(verdict for verdict in Verdict if verdict in verdicts)
    if best == Verdict.NO_EVIDENCE:
        return _UNBACKED
    badge = BADGES[best]
    if set(verdicts) == {best}:
        return badge
    tone = "undecided" if badge.tone == "beats-chance" else badge.tone
    return Badge(f"{badge.label}, in part", tone, _PARTLY if Verdict.NO_EVIDENCE in verdicts else "")


def link_evidence(backing: Backing, place: int, verdict: Verdict) -> str:
    """What backs one link of a pattern or a group, in a few words; empty until the evidence is in."""
    if not backing.known:
        return ""
    spells = backing.spells(place)
    dates = _spell_dates(spells, backing.result.returns.index) if spells else ""
    if verdict == Verdict.NO_EVIDENCE:
        return f"{_UNBACKED.label.lower()}{' on these dates' if dates else ''}"
    return ", ".join(filter(None, [BADGES[verdict].label.lower(), dates]))


def defining_sentences(backing: Backing, profile: Profile, most: int = 6) -> list[str]:
    if not profile.defining:
        return ["Mostly, no link is on. A window this short can miss a weak one."]
    sentences = []
    for place in profile.defining[:most]:
        evidence = link_evidence(backing, place, backing.link_verdict(place, profile.nodes))
        on, share = link_name(backing.result.pairs[place]), profile.link_shares[place]
        on += f" ({share:.0%} of the time)" if share < 0.95 else ""
        sentences.append(f"{on}: {evidence}" if evidence else on)
    return sentences + ([f"and {len(profile.defining) - most:,} more"] if profile.defining[most:] else [])


def usual_length(result: Result, profile: Profile) -> str:
    """Of a stay: the median."""
    return spell_length(result, float(np.median(profile.lengths)))


def spell_length(result: Result, windows: float) -> str:
    """In the data's own steps while they are few, and then by the calendar."""
    dates, values = result.returns.index, windows * result.settings.step
    step = step_name(dates)
    if isinstance(dates, pd.DatetimeIndex) and (values >= _MOST_STEPS or step == "step"):
        length = values * ((dates[-1] - dates[0]) / (len(dates) - 1))
        for unit, size in _UNITS.items():
            if length >= 2 * pd.Timedelta(size):
                return counted(round(length / pd.Timedelta(size)), unit)
    return counted(round(values), step)


def main_dates(result: Result, profile: Profile) -> str:
    """The shortest stretch that holds three quarters of its windows."""
    windows = np.flatnonzero(np.isin(result.network.sequence, profile.nodes))
    apart = int(np.ceil(0.75 * len(windows))) - 1
    first = np.argmin(windows[apart:] - windows[: len(windows) - apart])
    return _stretch(*result.dates[windows[[first, first + apart]]])


def _spell_dates(spells: list[Spell], dates: pd.Index) -> str:
    inside = np.zeros(len(dates), bool)
    for first, last in spells:
        inside |= (dates >= first) & (dates <= last)
    if inside.all():
        return "throughout"
    edges = np.flatnonzero(np.diff(inside, prepend=False, append=False)).reshape(-1, 2)
    return listed((_stretch(dates[start], dates[stop - 1]) for start, stop in edges), 2)


def _stretch(first: Any, last: Any) -> str:
    return " to ".join(dict.fromkeys(rough_date(end, (last - first) / 2) for end in (first, last)))
