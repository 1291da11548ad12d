"""What a reader should know before trusting a result, each with its remedies."""

from causaldash.core.errors import Notice, Remedy
from causaldash.pipeline.result import Result
from causaldash.views.words.values import value_notices

_RARELY_REPEATING = 0.2
_OFTEN_UNTESTABLE = 0.2


def notices(result: Result) -> list[Notice]:
    found = (result.prepared.by_period, result.prepared.shortened, _no_repeats(result), _untestable(result))
    # An example's jumps are history, which the Data view tells.
    values = (
        [] if result.settings.source.example else value_notices(result.prepared, result.settings.preparation)
    )
    return [*values, *(notice for notice in found if notice)]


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


def _untestable(result: Result) -> Notice | None:
    shares = result.links["untestable"]
    if shares.max() < _OFTEN_UNTESTABLE:
        return None
    blame = shares.groupby(level="source").mean() + shares.groupby(level="target").mean()
    # Both ends of a link share its blame, so of equals take the one that moves least, and then the later.
    still = (result.returns.diff() == 0).mean()
    worst = max(reversed(result.returns.columns), key=lambda name: (round(blame[name], 6), still[name]))
    cause = (
        "stands still" if still[worst] >= _OFTEN_UNTESTABLE / 2 else "stands still or copies another series"
    )
    others = [name for name in result.returns.columns if name != worst]
    return Notice(
        f"Links of {worst} cannot be tested in up to {shares.max():.0%} of windows, because it "
        f'{cause} there. That is not the same as "no link".',
        (Remedy(f"Leave out {worst}", {"preparation": {"series": others}}),) if len(others) > 1 else (),
    )
