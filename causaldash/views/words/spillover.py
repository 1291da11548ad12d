"""Spillover in words. It counts same-day correlation, so series "move together" and "send"; none "leads"."""

import numpy as np
import pandas as pd

from causaldash.core.errors import Notice, Remedy
from causaldash.core.phrases import counted, listed
from causaldash.models.spillover.design import ample_window
from causaldash.models.spillover.result import Spillover
from causaldash.prices.tables import spell_date
from causaldash.prices.transforms import TRANSFORM_LABELS
from causaldash.views.words.closes import CLOSING_REMEDIES
from causaldash.views.words.finding import Finding
from causaldash.views.words.terms import spell_number
from causaldash.views.words.units import step_name

MEANING = "The total is the share of the average series’ surprises that comes from the other series."
_MOSTLY_NOISE = 40
_NEARLY_ALL, _MOST = 0.9, 0.5
_UNUSUAL, _NOTABLE_POINTS = 0.25, 3
_FEW_WINDOWS = 0.01


def spillover_scope(found: Spillover) -> str:
    lag, horizon, window = found.design
    kinds = dict.fromkeys(TRANSFORM_LABELS[found.prepared.transforms[name]].lower() for name in found.series)
    blank = f" {_explosive_windows(found)}" if _few_explosive(found) else ""
    return (
        f"{len(found.series)} series, {listed(kinds)}; lag {lag}, horizon {horizon}, "
        f"windows of {window:,} values.{blank}"
    )


def spillover_findings(found: Spillover) -> list[Finding]:
    """Where the total stands; and, unless it is only noise, its peak, who sends, and its same-day part."""
    now = f"{found.latest.total:.0f}% {_on(found.latest.date)}"
    noise = f"unrelated series give {found.unrelated.low:.0f} to {found.unrelated.high:.0f}%"
    if not (found.related_now or found.related_in_history):
        text = f"These series move together no more than chance gives: spillover is {now}, and {noise}."
        return [Finding(text, "within-chance")]
    if found.related_now:
        first = Finding(f"These series move together{_standing(found)}: spillover is {now}.", "beats-chance")
    else:
        first = Finding(
            f"These series have moved together, but it does not show now: spillover is {now}.",
            "within-chance",
        )
    return [
        first,
        Finding(f"{_history(found)}{noise.capitalize()}. {_senders(found)}", "description"),
        Finding(_same_day(found), "description"),
    ]


def _on(date: object) -> str:
    return f"on {spell_date(date)}" if isinstance(date, pd.Timestamp) else f"at {spell_date(date)}"


def _has_history(found: Spillover) -> bool:
    return len(found.dates) >= found.design.window


def _standing(found: Spillover) -> str:
    if not _has_history(found):
        return ""
    below = (found.total.dropna() < found.latest.total).mean()
    if _UNUSUAL <= below <= 1 - _UNUSUAL or abs(found.latest.total - found.total.median()) < _NOTABLE_POINTS:
        return " about as much as usual"
    return " more than usual" if below > 0.5 else " less than usual"


def _history(found: Spillover) -> str:
    if len(found.dates) == 1:
        return ""
    peak = found.peak
    when = f"in the window to {spell_date(peak.date)}"
    return f"It peaked at {peak.total:.0f}% {when}; its median is {found.total.median():.0f}%. "


def _senders(found: Spillover) -> str:
    net = found.ranking["net"]
    sender = f"{net.index[0]} sends most ({spell_number(net.iloc[0], '+.1f')} points)"
    receiver = f"{net.index[-1]} receives most ({spell_number(net.iloc[-1], '+.1f')})"
    if not found.has_steady_sender:
        return f"Over all dates and on net, {sender}, but too unsteadily to rule out chance."
    return f"Over all dates and on net, {sender} and {receiver}."


def _same_day(found: Spillover) -> str:
    caution = "“Sends” does not mean “moves first”."
    if found.design.horizon == 1:
        return f"At horizon 1 all of it is {same_step(found)} correlation. {caution}"
    total = found.total.mean()
    same_day = min(found.same_day.mean(), total)  # Scaling the rows can put it a little above.
    part = "Nearly all" if same_day > _NEARLY_ALL * total else "Most" if same_day > _MOST * total else "Part"
    size = f"{same_day:.1f} of its average {total:.1f} points"
    return f"{part} of it is {same_step(found)} correlation: {size}. {caution}"


def spillover_notices(found: Spillover) -> list[Notice]:
    """What to know before trusting it. The preparation's own notices are not among them."""
    notices = (_left_out(found), _gaps(found), _explosive(found), _noisy(found), _closing_times(found))
    return [notice for notice in notices if notice]


def _left_out(found: Spillover) -> Notice | None:
    reasons = [f"{name} {reason}" for name, reason in found.left_out.items()]
    return Notice(f"Left out of the spillover: {listed(reasons)}.") if reasons else None


def _gaps(found: Spillover) -> Notice | None:
    gaps = [f"{name} ({counted(count, 'window')})" for name, count in found.gaps.items()]
    if not gaps:
        return None
    return Notice(
        f"Left out while flat or following exactly from the others: {listed(gaps)}. The total there is "
        "that of the remaining series."
    )


def _few_explosive(found: Spillover) -> bool:
    """Whether some are, but too few to matter, and not the latest. Those get a note and no warning."""
    dates = found.explosive
    return 0 < len(dates) <= _FEW_WINDOWS * len(found.dates) and dates[-1] != found.dates[-1]


def _explosive_windows(found: Spillover) -> str:
    dates = found.explosive
    ends = (
        listed(map(spell_date, dates))
        if len(dates) <= 4
        else f"between {spell_date(dates[0])} and {spell_date(dates[-1])}"
    )
    return (
        f"The fit is explosive in {counted(len(dates), 'window')} ({ends}), so no spillover is shown there."
    )


def _explosive(found: Spillover) -> Notice | None:
    sentences = []
    if len(found.explosive) and not _few_explosive(found):
        sentences.append(f"{_explosive_windows(found)} An extreme value or a runaway trend does this.")
    if found.whole_is_explosive:
        sentences.append("The fit to all dates is explosive, so its table and ranking cannot be trusted.")
    return Notice(" ".join(sentences)) if sentences else None


def _noisy(found: Spillover) -> Notice | None:
    if found.unrelated.mean < _MOSTLY_NOISE:
        return None
    lag, _, window = found.design
    # A window of all the dates would leave no history to draw.
    longer = min(max(2 * window, ample_window(len(found.series), lag)), 3 * len(found.values) // 4)
    remedies = [Remedy("Use a lag of 1", {"spillover": {"lag": 1}})] if lag > 1 else []
    if longer > window:
        remedies.append(Remedy(f"Use a window of {longer:,}", {"spillover": {"window": longer}}))
    return Notice(
        f"Unrelated series would already give a spillover of {found.unrelated.mean:.0f}% here, so much "
        "of the total is noise. Fewer series, fewer lags or a longer window lower that.",
        tuple(remedies),
    )


def _closing_times(found: Spillover) -> Notice | None:
    clock, names = found.prepared.clock, found.prepared.returns.columns
    used = names.isin(found.series)
    pairs = used[:, None] & used & ~np.eye(len(names), dtype=bool)
    effect = "A later close holds newer news, so it seems to send more."
    weekly = (Remedy("Use weekly values", {"preparation": {"sampling": "weekly"}}),)
    if (later := (pairs & clock.known & (clock.offset > 0)).sum(axis=1)).any():
        last = listed(names[later == later.max()], 3)
        return Notice(f"Closing times differ, with {last} the latest. {effect}", weekly)
    if (pairs & ~clock.known).any() and step_name(found.prepared.returns.index) == "day":
        return Notice(f"Closing times are not known. {effect}", CLOSING_REMEDIES)
    return None


def same_step(found: Spillover) -> str:
    """Such as "same-day" or "same-month"."""
    return f"same-{step_name(found.prepared.returns.index)}"


def spillover_summary(found: Spillover) -> dict[str, object]:
    """The headline figures, JSON-ready."""
    readings = {"latest": found.latest, "peak": found.peak}
    return {
        **found.design._asdict(),
        "overall": found.overall,
        **{name: {"date": spell_date(date), "total": total} for name, (date, total) in readings.items()},
        "unrelated": found.unrelated._asdict(),
        "series": found.ranking.reset_index().to_dict("records"),
        "left_out": found.left_out,
        "findings": [finding.text for finding in spillover_findings(found)],
    }
