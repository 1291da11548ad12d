"""What a reader should know before trusting a result, each with its remedies."""

import pandas as pd

from causaldash.core.errors import Notice, Remedy
from causaldash.core.phrases import listed
from causaldash.pipeline.result import Result
from causaldash.views.words.terms import link_name

_NEARLY_ALWAYS, _OFTEN = 0.6, 0.25
_MOVING_TOGETHER = 0.3
_RARELY_REPEATING = 0.2
_OFTEN_UNTESTABLE = 0.2


def notices(result: Result) -> list[Notice]:
    found = (result.prepared.shortened, _no_repeats(result), _closing_times(result), _untestable(result))
    return [notice for notice in found if notice]


def _no_repeats(result: Result) -> Notice | None:
    patterns, windows = result.network.node_count, len(result.dates)
    if len(result.focus) <= 12 or patterns < _RARELY_REPEATING * windows:
        return None
    shares = result.links["share"]
    follower, leader = (shares.groupby(level=side).mean().idxmax() for side in ("target", "source"))
    remedies = [Remedy("The 8 most active links", {"focus": {"on": "active", "count": 8}})]
    if result.settings.focus.on == "all":
        remedies += [
            Remedy(f"Links into {follower}", {"focus": {"on": "into", "series": follower}}),
            Remedy(f"Links out of {leader}", {"focus": {"on": "out-of", "series": leader}}),
        ]
    return Notice(
        f"Patterns of {len(result.focus):,} links hardly repeat ({patterns:,} in {windows:,} windows), "
        "so the graph says little. Build them from fewer links:",
        tuple(remedies),
    )


def _closing_times(result: Result) -> Notice | None:
    dates, shares = result.returns.index, result.links["share"]
    if (
        not result.settings.method.directed
        or not isinstance(dates, pd.DatetimeIndex)
        or not dates.is_normalized
    ):
        return None
    if pd.Series(dates[1:] - dates[:-1]).median() != pd.Timedelta(days=1):
        return None
    weeks = max(
        result.measurement.window // 5, 30, result.settings.method.shortest_window(result.returns.shape[1])
    )
    weekly = Remedy(
        "Use weekly values", {"preparation": {"sampling": "weekly", "shifts": None}, "window": weeks}
    )
    shifts = {
        name: (result.settings.preparation.shifts or {}).get(name, 0) for name in result.returns.columns
    }
    if len(set(shifts.values())) > 1:
        later = listed([name for name, shift in shifts.items() if shift > min(shifts.values())], 3)
        return Notice(
            f"With {later} counted later, same-day moves show as links into {later}: ignore those. A link "
            f"out of {later} that survives the shift is more than the clock.",
            (weekly, Remedy("Undo the shift", {"preparation": {"shifts": None}})),
        )
    source, target = shares.index[int(shares.argmax())]
    # An example's description says it already. Elsewhere, a shared day's news makes a rarer link suspect too.
    together = abs(result.returns[target].corr(result.returns[source])) > _MOVING_TOGETHER
    if shares.max() < (_OFTEN if together and not result.settings.source.example else _NEARLY_ALWAYS):
        return None
    ahead = [abs(result.returns[target].corr(result.returns[source].shift(lag))) for lag in (1, 2, 3)]
    if max(ahead) > ahead[0]:
        return None
    return Notice(
        f"{link_name((source, target))} is on in {shares.max():.0%} of windows, one day ahead. If {source} "
        f"closes later in the day than {target}, much of that is the clock.",
        (weekly, Remedy(f"Count {source} a day later", {"preparation": {"shifts": {source: 1}}})),
    )


def _untestable(result: Result) -> Notice | None:
    shares = result.links["untestable"]
    if shares.max() < _OFTEN_UNTESTABLE:
        return None
    worst = (shares.groupby(level="source").mean() + shares.groupby(level="target").mean()).idxmax()
    others = [name for name in result.returns.columns if name != worst]
    return Notice(
        f"Links of {worst} cannot be tested in up to {shares.max():.0%} of windows, because it stands "
        'still or copies another series there. That is not the same as "no link".',
        (Remedy(f"Leave out {worst}", {"preparation": {"series": others}}),) if len(others) > 1 else (),
    )
