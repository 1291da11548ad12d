"""What was done to the values on the way to the tests, each with the way to undo or mend it."""

from causaldash.core.errors import Notice, Remedy
from causaldash.core.phrases import counted, listed
from causaldash.prices.jumps import describe_jump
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


def _setting(label: str, **changes: object) -> Remedy:
    return Remedy(label, {"preparation": changes})


def _jumps(prepared: Prepared, options: Preparation) -> Notice | None:
    if not prepared.jumps:
        return None
    jumps = sorted(prepared.jumps, key=lambda jump: (not jump.excess, jump.ratio is None))
    more = f" There {'is' if len(jumps) == 2 else 'are'} {counted(len(jumps) - 1, 'more such jump')}."
    named = f"{describe_jump(jumps[0])}.{more if len(jumps) > 1 else ''}"
    remedies = []
    if split := list(dict.fromkeys(jump.series for jump in jumps if jump.ratio)):
        label = f"Adjust the earlier prices of {listed(split, 3)}"
        remedies.append(_setting(label, adjust_splits=[*options.adjust_splits, *split]))
    if not jumps[0].excess:
        return Notice(f"{named} It may be a real fall, so the tests count it in full.", tuple(remedies))
    if options.keep_wild:
        remedies.append(_setting("Count such moves as usual ones", keep_wild=False))
        return Notice(f"{named} One such move can decide every window that it is in.", tuple(remedies))
    remedies.append(_setting("Count such moves in full", keep_wild=True))
    return Notice(f"{named} The tests count such a move as one of the usual size.", tuple(remedies))


def _nights(prepared: Prepared, options: Preparation) -> Notice | None:
    if not prepared.nights or options.keep_overnight:
        return None
    return Notice(
        f"Left out {counted(prepared.nights, 'overnight return')}: a night's move would drown those of "
        "the day's bars.",
        (_setting("Keep them", keep_overnight=True),),
    )


def _automatic_choices(prepared: Prepared, options: Preparation) -> Notice | None:
    sentences, spreads = [], {each.name for each in options.derived if each.is_spread}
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
