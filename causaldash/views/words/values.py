"""What was done to the values on the way to the tests, each with the way to undo or mend it."""

from collections.abc import Collection

from causaldash.core.errors import Notice, Remedy
from causaldash.core.phrases import counted, listed
from causaldash.prices.derived import spreads_of
from causaldash.prices.jumps import Jump, describe_jump
from causaldash.prices.preparation import Preparation, Prepared
from causaldash.prices.tables import spell_date

_AUTOMATIC = {
    "none": "tested as given, being returns already",
    "difference": "tested in differences, being too near zero for returns",
}


def value_notices(prepared: Prepared, options: Preparation) -> list[Notice]:
    found = (_jumps(prepared, options), _nights(prepared, options), _automatic_choices(prepared, options))
    return [notice for notice in found if notice]


def standing_choices(prepared: Prepared, options: Preparation) -> list[Notice]:
    """The repairs and exceptions that the user asked for."""
    found = []
    if prepared.adjusted:
        repairs = [
            f"{jump.series} before {spell_date(jump.date)} × {jump.ratio:g}" for jump in prepared.adjusted
        ]
        found.append(Notice(f"Adjusted: {listed(repairs)}.", (_setting("Undo", adjust_splits=[]),)))
    if prepared.nights and options.keep_overnight:
        remedy = _setting("Leave them out", keep_overnight=False)
        found.append(Notice(f"The tests include {counted(prepared.nights, 'overnight return')}.", (remedy,)))
    return found


def tamed_moves(prepared: Prepared, options: Preparation, names: Collection[str]) -> str:
    """For a result that others may try to reproduce: which moves of ``names`` did not count in full."""
    wild = [
        f"{jump.series} on {spell_date(jump.date)}"
        for jump in prepared.jumps
        if jump.excess and jump.series in names
    ]
    if options.keep_wild or not wild:
        return ""
    return f"Extreme moves count as ones of the usual size: {listed(wild, 3)}."


def _setting(label: str, **changes: object) -> Remedy:
    return Remedy(label, {"preparation": changes})


def _jumps(prepared: Prepared, options: Preparation) -> Notice | None:
    if not prepared.jumps:
        return None
    wild = sorted((jump for jump in prepared.jumps if jump.excess), key=lambda jump: jump.ratio is None)
    splits = [jump for jump in (*wild, *prepared.jumps) if jump.ratio]
    sentences, remedies = [], []
    if wild:
        effect = (
            "One such move can decide every window that it is in."
            if options.keep_wild
            else "The tests count such a move as one of the usual size."
        )
        sentences += [_first_of(wild), effect]
    if small := [jump for jump in prepared.jumps if not jump.excess]:
        sentences += [_first_of(small), "It may be a real fall, so the tests count it in full."]
    if names := list(dict.fromkeys(jump.series for jump in splits)):
        label = f"Adjust the earlier prices of {listed(names, 3)}"
        remedies.append(_setting(label, adjust_splits=[*options.adjust_splits, *names]))
    if wild:
        label = "Count such moves as usual ones" if options.keep_wild else "Count such moves in full"
        remedies.append(_setting(label, keep_wild=not options.keep_wild))
    return Notice(" ".join(sentences), tuple(remedies))


def _first_of(jumps: list[Jump]) -> str:
    more = f" There {'is' if len(jumps) == 2 else 'are'} {counted(len(jumps) - 1, 'more such jump')}."
    return f"{describe_jump(jumps[0])}.{more if len(jumps) > 1 else ''}"


def _nights(prepared: Prepared, options: Preparation) -> Notice | None:
    if not prepared.nights or options.keep_overnight:
        return None
    return Notice(
        f"Left out {counted(prepared.nights, 'overnight return')}: a night's move would drown those of "
        "the day's bars.",
        (_setting("Keep them", keep_overnight=True),),
    )


def _automatic_choices(prepared: Prepared, options: Preparation) -> Notice | None:
    sentences, spreads = [], spreads_of(options.derived)
    for transform, reason in _AUTOMATIC.items():
        names = [
            name
            for name, chosen in prepared.transforms.items()
            if chosen == transform
            and name not in spreads
            and (options.transforms or {}).get(name, options.transform) == "auto"
        ]
        if names:
            sentences.append(f"{listed(names)} {'is' if len(names) == 1 else 'are'} {reason}.")
    return Notice(" ".join(sentences)) if sentences else None
