"""The findings in words: a few sentences that claim no more than the verdicts support."""

from typing import NamedTuple

from causaldash.evidence.chance import ChanceCheck
from causaldash.evidence.doubts import as_shown
from causaldash.models.verdict import Verdict
from causaldash.pipeline.result import Result
from causaldash.views.words.finding import Finding
from causaldash.views.words.leads import MOVING_TOGETHER, LeadWords
from causaldash.views.words.ties import tie_findings
from causaldash.views.words.verdicts import Tone
from causaldash.views.words.windows import descriptions, window_findings

_MOST_FINDINGS = 5


class Title(NamedTuple):
    text: str
    tone: Tone


def findings(result: Result, check: ChanceCheck | None) -> list[Finding]:
    """At most five, the most important first.

    Under Granger they come from the leads, whatever the window and the ``check``. The other methods need a
    ``check``, and give only descriptions without one.
    """
    settings = result.settings
    if settings.judged_by_leads:
        found = LeadWords(result.leads, result.prepared, settings.lead_options.conditional).findings()
        verdicts = sum(finding.tone != "description" for finding in found)
        place = min(verdicts, _MOST_FINDINGS - 1)
        found[place:place] = tie_findings(result)
    else:
        found = window_findings(result, check) if check else descriptions(result)
    return found[:_MOST_FINDINGS]


def title_of_findings(result: Result, check: ChanceCheck | None) -> Title:
    leads = result.leads if result.settings.judged_by_leads else None
    links = as_shown(leads.links, leads) if leads else check.pairs if check else None
    if links is None:
        return Title("What the data show, not yet checked against chance", "within-chance")
    verdicts = set(map(Verdict, links["verdict"].unique()))
    if any(verdict.is_finding for verdict in verdicts):
        return Title("There is more here than chance", "beats-chance")
    if Verdict.LEAD_OR_CLOCK in verdicts:
        return Title("A lead or the clock: it depends on the closing times", "undecided")
    if Verdict.LEAD_OR_NOISE in verdicts:
        return Title("A lead, or only noise in the quotes", "undecided")
    if Verdict.CLOCK in verdicts:
        return Title("What looks like a lead is the clock", "within-chance")
    together = (
        links["correlation"] if "correlation" in links else result.returns.corr().stack().loc[links.index]
    )
    if result.settings.method.directed and together.abs().max() > MOVING_TOGETHER:
        return Title("They move together, with no sign that one leads", "within-chance")
    return Title("No link beats chance", "within-chance")
