"""``--pair``: one pair in depth, with its recursive tests."""

import textwrap

from causaldash.evidence.pair import pair
from causaldash.models.recursive import RecursiveTest
from causaldash.pipeline.result import Result
from causaldash.views.exports import Bundle
from causaldash.views.words.terms import link_name

_WIDTH = 100


def recursive_tests(result: Result, names: tuple[str, str] | None) -> RecursiveTest | None:
    return pair(result, *names).recursive.completed() if names else None


def pair_overview(bundle: Bundle) -> list[str]:
    if not bundle.pair:
        return []
    answers = (f"* {bundle.labels.text(part.answer)}" for part in bundle.pair_parts.values())
    return [
        "",
        bundle.labels.text(link_name(bundle.pair)),
        *(textwrap.fill(text, _WIDTH, subsequent_indent="  ") for text in answers),
    ]
