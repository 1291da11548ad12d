"""The words for each verdict, the same in the page, the report, the workbook and the terminal."""

from typing import Literal, NamedTuple

import pandas as pd

from causaldash.evidence.verdicts import FigureVerdict, WholeSampleVerdict
from causaldash.methods.base import Method
from causaldash.models.verdict import Verdict
from causaldash.views.words.terms import spell_number, spell_p

Tone = Literal["beats-chance", "undecided", "within-chance", "description"]
BEYOND_CHANCE = "Beyond chance"
TONE_LABELS: dict[Tone, str] = {
    "beats-chance": BEYOND_CHANCE,
    "undecided": "Undecided",
    "within-chance": "No evidence",
    "description": "Note",
}


class Badge(NamedTuple):
    label: str
    tone: Tone
    why: str = ""


BADGES: dict[str, Badge] = {
    Verdict.LEAD: Badge("Lead", "beats-chance", "It beats chance, allowing for all that was tried."),
    Verdict.LEAD_OR_CLOCK: Badge(
        "Lead or clock", "undecided", "It beats chance, but a later closing time would look the same."
    ),
    Verdict.LEAD_OR_NOISE: Badge(
        "Lead or noise", "undecided", "It beats chance, but noise in the target's quotes would look the same."
    ),
    Verdict.CLOCK: Badge("Clock", "description", "It shows only where the two returns overlap in time."),
    Verdict.RELATED: Badge(BEYOND_CHANCE, "beats-chance", "Related, which does not say who moves first."),
    Verdict.NO_EVIDENCE: Badge("No evidence", "within-chance", "Chance gives as much."),
    FigureVerdict.ABOVE: Badge(
        "Higher: the mix changes", "beats-chance", "Links that never change do not give so high a value."
    ),
    FigureVerdict.BELOW: Badge(
        "Lower: the mix changes", "beats-chance", "Links that never change do not give so low a value."
    ),
    FigureVerdict.UNUSUAL: Badge(
        "Unusual, not proven",
        "within-chance",
        "Outside the range, but among this many figures one often strays by luck.",
    ),
    FigureVerdict.NO_LINK: Badge(
        "Unusual, but no link",
        "within-chance",
        "Outside the range, but with no link beyond chance that cannot show that links change.",
    ),
    FigureVerdict.ORDINARY: Badge(
        "Within range", "within-chance", "Links that never change, or none at all, give as much."
    ),
    FigureVerdict.NONE: Badge(
        "No verdict",
        "description",
        "The reruns lose some of each series' own rhythm, which alone can put a figure outside its range.",
    ),
}
_WHOLE_SAMPLE = {
    WholeSampleVerdict.AGREES: "Shows here too",
    WholeSampleVerdict.UNCONFIRMED: "Does not count by itself",
    WholeSampleVerdict.MISSED: "Does not show in this one test",
    WholeSampleVerdict.UNCHECKED: "Stands out among all links, not yet checked",
    WholeSampleVerdict.NO_EVIDENCE: "No evidence",
}


def whole_sample_words(method: Method, answer: pd.Series) -> str:
    """One row of ``judge_whole_sample``."""
    if answer.isna().all() or answer.get("verdict") == WholeSampleVerdict.UNTESTABLE:
        return "Cannot be tested"
    if "verdict" in answer:
        return f"{_WHOLE_SAMPLE[answer['verdict']]} (uncorrected p {spell_p(answer['p_value'])})"
    said = [(method.quantity(str(name)), value) for name, value in answer.items()]
    return ", ".join(f"{about.label.lower()} {spell_number(value, about.form)}" for about, value in said)
