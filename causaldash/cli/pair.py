"""``--pair``: one pair in depth, with its recursive tests."""

import textwrap

from causaldash.cli.terminal import tell
from causaldash.core.phrases import spell_duration
from causaldash.evidence.pair import pair
from causaldash.models.recursive import RecursiveTest
from causaldash.pipeline.result import Result
from causaldash.runtime.limits import UNASKED_SECONDS
from causaldash.views.exports import Bundle
from causaldash.views.words.terms import link_name

_WIDTH = 100


def recursive_tests(result: Result, names: tuple[str, str] | None, wanted: bool) -> RecursiveTest | None:
    """Their time grows as the square of the dates, so long ones wait to be asked for."""
    if not names:
        return None
    tests = pair(result, *names).recursive
    if wanted or tests.seconds() <= UNASKED_SECONDS:
        return tests.completed()
    tell(f"The recursive tests would take about {spell_duration(tests.seconds())}. Add --with-recursive.")
    return None


def pair_overview(bundle: Bundle) -> list[str]:
    if not bundle.pair:
        return []
    answers = (f"* {bundle.labels.text(part.answer)}" for part in bundle.pair_parts.values())
    return [
        "",
        bundle.labels.text(link_name(bundle.pair)),
        *(textwrap.fill(text, _WIDTH, subsequent_indent="  ") for text in answers),
    ]
