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
# Small groups often swap ranks, and would swap colours if they gave way to each other.
_KEPT_APART = 6


class Look(NamedTuple):
    colour: str
    shape: str = SHAPES[0]


def group_looks(result: Result, kind: str) -> list[Look]:
    """By number."""
    profiles = result.structure.profiles(kind)
    order = longest_first(profiles)
    keys = [_pattern_key(result, profiles[number].main_node) for number in order]
    looks = dict(zip(order, looks_of(keys, _KEPT_APART), strict=True))
    return [looks[number] for number in range(len(profiles))]


def group_colours(result: Result, kind: str) -> list[str]:
    """By number, and then grey, so that group -1 finds it."""
    return [*(look.colour for look in group_looks(result, kind)), GREY]


def links_key(pairs: Iterable[Pair]) -> str:
    return "\n".join(sorted("\t".join(pair) for pair in pairs))


def _pattern_key(result: Result, node: int) -> str:
    if has_short_states(result) and result.network.totals[node]:
        return pattern_name(result, node)
    return links_key(pair for pair, symbol in result.stated(node) if symbol.level)


def looks_of(keys: Sequence[str], kept_apart: int = len(GROUP_COLOURS)) -> list[Look]:
    """Rendezvous hashing: each key ranks the colours in its own way.

    The first ``kept_apart`` take their best that is free, and the rest their very best. A colour that
    repeats does so on another shape.
    """
    uses: Counter[str] = Counter()
    looks = []
    for rank, key in enumerate(keys):
        if not key and not uses[NO_LINKS_COLOUR]:
            colour = NO_LINKS_COLOUR
        else:
            colour = min(
                GROUP_COLOURS, key=lambda each: (rank < kept_apart and uses[each], _digest(f"{key}{each}"))
            )
        looks.append(Look(colour, SHAPES[uses[colour] % len(SHAPES)]))
        uses[colour] += 1
    return looks


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="replace")).digest()
