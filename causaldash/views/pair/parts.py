"""Each part of a pair's study: an answer in words, a picture and its tables."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial

from causaldash.core.errors import InputError, Remedy
from causaldash.evidence.pair import PairStudy, ties
from causaldash.models.recursive import RecursiveTest
from causaldash.views.figures import pair as figures
from causaldash.views.figures.style import Figure
from causaldash.views.pair import tables
from causaldash.views.pair.tables import Table
from causaldash.views.words.pair import PairWords
from causaldash.views.words.recursive import grid_words, methods_paragraph, recursive_words
from causaldash.views.words.ties import gap_scale, tie_equation, tie_words

TITLES = {
    "response": "The response to a move",
    "size": "Size over time",
    "tie": "Long-run tie",
    "forecast": "Would it have helped?",
    "recursive": "Recursive tests",
    "tables": "Tables for a paper",
}


@dataclass(frozen=True)
class Part:
    answer: str
    guide: str = ""
    figure: Figure | None = None
    height: int = 260
    tables: list[Table] = field(default_factory=list)
    long_tables: list[Table] = field(default_factory=list)
    """What the picture shows, and other tables that only the workbook has room for."""
    remedies: tuple[Remedy, ...] = ()


def attempted(make: Callable[[], Part]) -> Part:
    """A part that these data cannot give says why, and costs no other."""
    try:
        return make()
    except InputError as error:
        return Part(error.message, remedies=error.remedies)


def all_parts(study: PairStudy, test: RecursiveTest | None) -> dict[str, Part]:
    recursive = {"recursive": recursive_part(study, test)} if test else {}
    return {"response": attempted(lambda: response_part(study)), **desk_parts(study), **recursive}


def desk_parts(study: PairStudy) -> dict[str, Part]:
    makers = {"size": _size, "tie": _tie, "forecast": _forecast}
    return {name: attempted(partial(make, study)) for name, make in makers.items()}


def response_part(study: PairStudy, dates: tuple[str, str] | None = None) -> Part:
    words, response = PairWords(study), study.response(*dates or ())
    guide = (
        f"How far {study.target} had moved after {words.units.move} in {study.source}. Extreme moves count "
        "for less. The range is for this pair alone; the verdict on a lead allows for all pairs."
    )
    drawn = figures.response_figure(response, words.step, _tick_suffix(words.units.suffix))
    return Part(words.response(response), guide, drawn, 230, long_tables=[tables.response_table(response)])


def _tick_suffix(suffix: str) -> str:
    return "%" if suffix.startswith("%") else ""


def _size(study: PairStudy) -> Part:
    words, periods = PairWords(study), study.size_over_time
    titles = {part: words.parts[part].capitalize() for part in ("at once", "delayed")}
    unit, events = _tick_suffix(words.units.suffix), study.result.settings.events
    return Part(
        words.size(),
        f"What {study.target} took of {words.units.move} in {study.source}, measured afresh in each period, "
        "with its 95% range.",
        figures.size_figure(periods, titles, unit, events) if len(periods) else None,
        340,
        [table for table in tables.size_tables(study) if len(table.frame)],
        [tables.periods_table(study)],
    )


def _tie(study: PairStudy) -> Part:
    tie, found = study.tie, ties(study.result)
    answer, all_pairs = tie_words(tie, found), [tables.ties_table(found)]
    if tie.verdict not in ("tied", "no evidence"):
        return Part(answer, long_tables=all_pairs)
    scale, suffix = gap_scale(tie)
    guide = f"How far {tie.second} stood from the line that fits best: {tie_equation(tie)}."
    if tie.verdict != "tied":
        guide += " Without a tie, this gap need not close."
    drawn = figures.gap_figure(scale * tie.gap, _tick_suffix(suffix), study.result.settings.events)
    speeds = [tables.speeds_table(tie)] if tie.verdict == "tied" else []
    return Part(answer, guide, drawn, tables=speeds, long_tables=all_pairs)


def _forecast(study: PairStudy) -> Part:
    guide = (
        f"Each forecast uses only earlier dates. The line rises while {study.source}’s past beats "
        f"{study.target}’s own past alone. Trading costs are not counted."
    )
    drawn = figures.gain_figure(study.forecast.saved, study.result.settings.events)
    return Part(PairWords(study).forecast(), guide, drawn, 220)


def recursive_part(study: PairStudy, test: RecursiveTest) -> Part:
    """``test`` is the study's own, or one whose bootstrap has run elsewhere."""
    guide = (
        f"At each date, forward tests all values so far, rolling the last {test.window:,}, and recursive the "
        "strongest stretch that ends there. Shaded dates are above the line."
    )
    return Part(
        recursive_words(test, study.series),
        guide,
        figures.recursive_figure(test, study.result.settings.events),
        440,
        [table for table in tables.recursive_tables(test) if len(table.frame)],
        [tables.sequences_table(test)],
    )


def tables_part(study: PairStudy) -> Part:
    guide = methods_paragraph(study.recursive, study.series, study.result.settings.preparation)
    return Part(grid_words(study.tables["grid"]), guide, tables=tables.referee_tables(study))
