"""One short form for each long name of a series, chosen so that no two are alike."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, takewhile

from causaldash.core.phrases import cut

LONGEST_NAME = 24
_UNIT = re.compile(r"(?<=\S) ?[(\[][^()\[\]]*[)\]]$")


@lru_cache(maxsize=32)
def short_names(names: tuple[str, ...]) -> dict[str, str]:
    """For those of ``names`` that are long. First a unit in brackets goes, then what the name ends and starts
    with in common with others, and only then its own last words."""
    long = [name for name in dict.fromkeys(names) if len(name) > LONGEST_NAME]
    words = [_UNIT.sub("", name).split() for name in long]
    starts, ends = _shared_words(words), _shared_words([each[::-1] for each in words])
    taken, short = set(names), {}
    for name, own, start, end in zip(long, words, starts, ends, strict=True):
        # A name that lies wholly within another keeps its words.
        kept = own[: len(own) - end] or own
        core = f"…{' '.join(kept[start:])}" if start and kept[start:] else " ".join(kept)
        if sum(each == own for each in words) > 1:  # Only the unit tells them apart.
            unit = cut(name.removeprefix(_UNIT.sub("", name)).strip(), LONGEST_NAME // 2)
            forms = [f"{cut(core, LONGEST_NAME - len(unit) - 1)} {unit}".strip()]
        else:
            forms = [" ".join(own), " ".join(kept), cut(core, LONGEST_NAME)]
        form = next(each for each in forms if len(each) <= LONGEST_NAME)
        count = 1
        while form in taken or not form:
            count += 1
            form = f"{cut(core, LONGEST_NAME - len(str(count)) - 3)} ({count})"
        taken.add(form)
        short[name] = form
    return short


def _shared_words(phrases: Sequence[list[str]]) -> list[int]:
    """How many first words each has in common with any other. In sorted order, that other is a neighbour."""
    shared = [0] * len(phrases)
    for one, other in pairwise(sorted(range(len(phrases)), key=phrases.__getitem__)):
        count = sum(takewhile(bool, map(str.__eq__, phrases[one], phrases[other])))
        shared[one], shared[other] = max(shared[one], count), max(shared[other], count)
    return shared
