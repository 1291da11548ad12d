"""A group's colour follows from its links, so it lasts when the window moves or rows are added."""

import hashlib
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from causaldash.network.profiles import longest_first
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import GREY, GROUP_COLOURS
from causaldash.views.words.terms import Pair, has_short_states, pattern_name

SHAPES = ("circle", "square", "diamond")
NO_LINKS_COLOUR = "#d8c9a0"


class Look(NamedTuple):
    colour: str
    shape: str = SHAPES[0]


def group_looks(result: Result, kind: str) -> list[Look]:
    """By number."""
    profiles = result.structure.profiles(kind)
    order = longest_first(profiles)
    keys = [
        pattern_name(result, profile.main_node)
        if has_short_states(result) and profile.defining
        else links_key(result.pairs[place] for place in profile.defining)
        for profile in (profiles[number] for number in order)
    ]
    looks = dict(zip(order, looks_of(keys), strict=True))
    return [looks[number] for number in range(len(profiles))]


def group_colours(result: Result, kind: str) -> list[str]:
    """By number, and then grey, so that group -1 finds it."""
    return [*(look.colour for look in group_looks(result, kind)), GREY]


def links_key(pairs: Iterable[Pair]) -> str:
    return "\n".join(sorted("\t".join(pair) for pair in pairs))


def looks_of(keys: Sequence[str]) -> list[Look]:
    """Rendezvous hashing: each key ranks the colours in its own way, and takes its best that is free.

    Earlier keys choose first. Once all colours are taken they repeat, on another shape.
    """
    uses: Counter[str] = Counter()
    looks = []
    for key in keys:
        if not key and not uses[NO_LINKS_COLOUR]:
            colour = NO_LINKS_COLOUR
        else:
            colour = min(GROUP_COLOURS, key=lambda each: (uses[each], _digest(f"{key}{each}")))
        looks.append(Look(colour, SHAPES[uses[colour] % len(SHAPES)]))
        uses[colour] += 1
    return looks


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()
