"""The spells and eras as rows of words, for the page and the report."""

from typing import Any, NamedTuple

from causaldash.core.phrases import listed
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
ERA_HEADINGS = ("From", "To", "Links")


class SpellRow(NamedTuple):
    pair: Pair
    dates: tuple[str, str] | None
    verdict: str
    cells: tuple[str, ...]
    """Under ``SPELL_HEADINGS``."""


def spell_rows(leads: Leads, prepared: Prepared) -> list[SpellRow]:
    step, rows = step_name(leads.dates), []
    spell: Any
    for spell in leads.spells.itertuples():
        pair = spell.source, spell.target
        units = SizeUnits.of(prepared, *pair)
        cells = (
            how_soon(spell.delay, step).capitalize(),
            f"{units.amount(spell.size)} ({units.range(spell.low, spell.high)}) for {units.move}",
            _change(spell.from_date, spell.from_earliest, spell.from_latest)
            if spell.began
            else "From the start",
            _change(spell.to_date, spell.to_earliest, spell.to_latest) if spell.ended else "No sign of it",
            spell_p(leads.links["p"][pair]),
        )
        dates = (spell_date(spell.from_date), spell_date(spell.to_date))
        rows.append(
            SpellRow(
                pair, dates if step != "row" and (spell.began or spell.ended) else None, spell.verdict, cells
            )
        )
    return rows


def era_rows(leads: Leads) -> list[tuple[str, str, str]]:
    eras: list[Any] = list(leads.eras.itertuples())
    return [
        (spell_date(era.from_date), spell_date(era.to_date), listed(map(link_name, era.links), 6))
        for era in eras
    ]


def _change(date: Any, earliest: Any, latest: Any) -> str:
    return f"{spell_date(date)} ({spell_date(earliest)} to {spell_date(latest)})"
