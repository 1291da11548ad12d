"""Verdicts as people are shown them: a lead that noise in a quote would explain is not called one."""

from dataclasses import replace

import pandas as pd

from causaldash.evidence.chance import ChanceCheck
from causaldash.models.leads import Leads
from causaldash.models.verdict import Verdict

_LINK = ["source", "target"]


def as_shown(table: pd.DataFrame, leads: Leads | None) -> pd.DataFrame:
    """``table`` has a ``verdict`` in each row, and the link as its index or in two columns."""
    if not leads or (doubted := leads.links.index[leads.links["doubt"].to_numpy() != ""]).empty:
        return table
    links = pd.MultiIndex.from_frame(table[_LINK]) if "source" in table else table.index
    in_doubt = links.isin(doubted) & (table["verdict"].to_numpy() == Verdict.LEAD.value)
    return table.assign(verdict=table["verdict"].mask(in_doubt, Verdict.LEAD_OR_NOISE.value))


def check_as_shown(check: ChanceCheck, leads: Leads | None) -> ChanceCheck:
    return replace(check, pairs=as_shown(check.pairs, leads), episodes=as_shown(check.episodes, leads))
