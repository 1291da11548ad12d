"""The spells and eras as rows of words, for the page and the report."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

from causaldash.core.phrases import listed
from causaldash.evidence.doubts import as_shown
from causaldash.models.leads import Leads
from causaldash.prices.preparation import Prepared
from causaldash.prices.tables import spell_date
from causaldash.views.words.terms import Pair, link_name, spell_p
from causaldash.views.words.units import SizeUnits, how_soon, step_name

SPELL_HEADINGS = ("How soon", "Size", "Began", "Ended", "p")
SPELLS_GUIDE = (
    "The size is what followed, beyond what the target's own past foretold. Brackets hold 95% ranges. A "
    "date is given only where the link differs from a constant one."
)
ERA_HEADINGS = ("From", "To", "What changed", "Links")


class SpellRow(NamedTuple):
    pair: Pair
    dates: tuple[str, str] | None
    verdict: str
    cells: tuple[str, ...]
    """Under ``SPELL_HEADINGS``."""


def spell_rows(leads: Leads, prepared: Prepared) -> list[SpellRow]:
    step, rows = step_name(leads.dates), []
    spell: Any
    for spell in as_shown(leads.spells, leads).itertuples():
        pair = spell.source, spell.target
        units = SizeUnits.of(prepared, *pair)
        cells = (
            how_soon(spell.delay, step).capitalize(),
            f"{units.amount(spell.size)} ({units.range(spell.low, spell.high)}) for {units.move}",
            _change(spell.from_date, spell.from_earliest, spell.from_latest)
            if spell.began
            else "From the start",
            _change(spell.to_date, spell.to_earliest, spell.to_latest) if spell.ended else "No end found",
            spell_p(leads.links["p"][pair]),
        )
        dates = (spell_date(spell.from_date), spell_date(spell.to_date))
        rows.append(
            SpellRow(
                pair, dates if step != "row" and (spell.began or spell.ended) else None, spell.verdict, cells
            )
        )
    return rows


def era_rows(leads: Leads) -> list[tuple[str, ...]]:
    """Under ``ERA_HEADINGS``."""
    eras: list[Any] = list(leads.eras.itertuples())
    changes = ["–", *(_turnover(before.links, era.links) for before, era in pairwise(eras))]
    return [
        (spell_date(era.from_date), spell_date(era.to_date), change, listed(map(link_name, era.links), 4))
        for era, change in zip(eras, changes, strict=False)
    ]


def _turnover(before: Sequence[Pair], after: Sequence[Pair]) -> str:
    turned = {
        "began": [link_name(pair) for pair in after if pair not in before],
        "ended": [link_name(pair) for pair in before if pair not in after],
    }
    said = "; ".join(f"{listed(links, 3)} {verb}" for verb, links in turned.items() if links)
    return said or "Only a size or a delay"


def _change(date: Any, earliest: Any, latest: Any) -> str:
    return f"{spell_date(date)} ({spell_date(earliest)} to {spell_date(latest)})"
