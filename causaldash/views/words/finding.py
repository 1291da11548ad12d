"""A finding: a sentence or two, how it is marked, and what a reader can do about it."""

from dataclasses import dataclass

from causaldash.core.errors import Remedy
from causaldash.core.phrases import listed
from causaldash.views.words.closes import CLOSING_REMEDIES
from causaldash.views.words.terms import Pair, link_name
from causaldash.views.words.verdicts import Tone

_OFTEN_AVERAGED = ("week", "month", "quarter", "year")


@dataclass(frozen=True)
class Finding:
    text: str
    tone: Tone
    remedies: tuple[Remedy, ...] = ()
    gist: str = ""
    """What ``text`` opens with, if more follow."""


def closing_time_question(claim: str, links: list[Pair], step: str) -> Finding:
    """For links that are a lead or the clock. ``claim`` is a sentence on the first."""
    (source, target), others = links[0], [link_name(pair) for pair in links[1:]]
    averaged = f", or is {target} an average over each {step}" if step in _OFTEN_AVERAGED else ""
    gist = f"{claim} Is {source} priced later than {target}{averaged}? If so, that may be only the clock."
    text = f"{gist} The same goes for {listed(others, 2)}." if others else gist
    return Finding(text, "undecided", CLOSING_REMEDIES, gist)
