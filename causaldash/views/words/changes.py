"""What a refresh brought and what that changed, in words."""

from typing import Any

from causaldash.core.errors import Remedy
from causaldash.core.phrases import counted, listed
from causaldash.evidence.backing import Backing
from causaldash.evidence.changes import Changes, LeadChange
from causaldash.models.verdict import Verdict
from causaldash.pipeline.result import Result
from causaldash.pipeline.study import Refresh
from causaldash.prices.preparation import Preparation
from causaldash.prices.tables import spell_date
from causaldash.views.words.finding import Finding
from causaldash.views.words.names import group_names
from causaldash.views.words.terms import link_name
from causaldash.views.words.units import SizeUnits, how_soon, rough_date, step_name

_MOST_LEADS = 6
REVISION_HEADINGS = ("Date", "Series", "Was", "Now")


def what_came(refresh: Refresh) -> str:
    dates, revised = refresh.dates, len(refresh.revisions)
    span = " to ".join(dict.fromkeys(spell_date(date) for date in (*dates[:1], *dates[-1:])))
    added = f"added prices on {counted(len(dates), 'date')} ({span})" if len(dates) else "added no dates"
    values = counted(revised, "value") if revised else "no value"
    return f"{listed(refresh.files, 3)} {added}, and revised {values}."


def revision_rows(refresh: Refresh, most: int) -> list[tuple[str, str, str, str]]:
    """The largest revisions, in date order."""
    table = refresh.revisions
    size = (table["new"] - table["old"]).abs() / table["old"].abs()
    rows = table.loc[size.nlargest(most).index].sort_values("date")
    return [
        (spell_date(date), name, f"{old:.10g}", f"{new:.10g}")
        for date, name, old, new in zip(rows["date"], rows["series"], rows["old"], rows["new"], strict=True)
    ]


def cautions(refresh: Refresh, preparation: Preparation, names: list[str]) -> list[Finding]:
    """Why newer prices may count for less than they seem to. ``names`` are all the study's series."""
    found = []
    waiting = [
        name for name in names if name in (preparation.series or names) and name not in refresh.extended
    ]
    if len(refresh.dates) and waiting:
        text = f"No new prices came for {listed(waiting)}. Only dates that all series have are tested."
        found.append(Finding(text, "undecided"))
    if len(refresh.dates) and preparation.end and refresh.dates[-1].date() > preparation.end:
        remedy = Remedy("Use them", {"preparation": {"end": None}})
        found.append(
            Finding(f"The settings leave out dates after {preparation.end}.", "undecided", (remedy,))
        )
    if refresh.gap:
        text = f"There are no prices between {' and '.join(map(spell_date, refresh.gap))}."
        found.append(Finding(f"{text} Bring a file that covers those dates.", "undecided"))
    if refresh.left_out:
        found.append(
            Finding(f"Not part of this study, and left out: {listed(refresh.left_out)}.", "undecided")
        )
    return found


def title_of_changes(changes: Changes) -> str:
    if changes.firm:
        return f"{counted(len(changes.firm), 'lead')} changed"
    return f"{'No lead' if changes.moved else 'Nothing'} changed beyond flicker"


def change_findings(changes: Changes, result: Result) -> list[Finding]:
    """``result`` is the one after the refresh."""
    found = [_lead(change, result) for change in changes.firm[:_MOST_LEADS]]
    if rest := [link_name(change.pair) for change in changes.firm[_MOST_LEADS:]]:
        found.append(Finding(f"Also changed: {listed(rest)}.", "undecided"))
    if unsure := [link_name(change.pair) for change in changes.firm if _may_be_the_clock(change)]:
        text = f"Closing times that are not known could explain {listed(unsure, 3)}."
        found.append(Finding(text, "undecided"))
    if edge := [link_name(change.pair) for change in changes.leads if change.kind == "flicker"]:
        text = f"Near the line, and too close to call a change: {listed(edge)}."
        found.append(Finding(text, "within-chance"))
    if redated := [_redated(change) for change in changes.leads if change.long_ago]:
        text = f"The older prices now read a little differently, which is no news: {listed(redated, 3)}."
        found.append(Finding(text, "within-chance"))
    since = spell_date(changes.last_dates[0])
    if changes.clusters:
        names = group_names(Backing(result, result.leads), "cluster")
        then, now = (f'the cluster "{names[at]}"' if at >= 0 else "no cluster" for at in changes.clusters)
        text = f"in {now}, as on {since}" if then == now else f"in {now}; on {since} it was in {then}"
        found.append(Finding(f"The latest pattern is {text}.", "within-chance"))
    if changes.spillover:
        old, new = changes.spillover
        text = f"The spillover total is {new.total:.1f}%; on {spell_date(old.date)} it was {old.total:.1f}%."
        found.append(Finding(text, "within-chance"))
    return found


def _lead(change: LeadChange, result: Result) -> Finding:
    link, units = link_name(change.pair), SizeUnits.of(result.prepared, *change.pair)
    old, new = change.before, change.after
    soon = how_soon((new or old).delay, step_name(result.returns.index))

    def size(spell: Any) -> str:
        return f"{units.amount(spell.size)} ({units.range(spell.low, spell.high)}) {soon} for {units.move}"

    match change.kind:
        case "began" if change.in_part:
            text = f"{link} took on another delay around {_when(new, 'from')}: {size(new)}."
        case "ended" if change.in_part:
            text = f"{link} lost one of its delays around {_when(new, 'to')}. That was {size(new)}."
        case "began":
            text = f"{link} began around {_when(new, 'from')}: {size(new)}."
        case "ended":
            text = f"{link} ended around {_when(new, 'to')}. It was {size(new)}."
        case "resized":
            sizes = f"from {units.amount(old.size)} to {size(new)}"
            text = f"{link} changed size around {_when(new, 'from')}, {sizes}."
        case "appeared":
            text = f"{link} now beats chance, with no sign that it is new: {size(new)}."
        case _:
            text = f"{link} no longer beats chance."
    return Finding(text, "undecided" if _may_be_the_clock(change) else "beats-chance")


def _redated(change: LeadChange) -> str:
    verb = {"began": "begun", "ended": "ended", "resized": "changed size"}[change.kind]
    when = _when(change.after, "to" if change.kind == "ended" else "from")
    return f"{link_name(change.pair)} seems to have {'changed' if change.in_part else verb} around {when}"


def _may_be_the_clock(change: LeadChange) -> bool:
    return (change.after or change.before).verdict == Verdict.LEAD_OR_CLOCK


def _when(spell: Any, edge: str) -> str:
    date, earliest, latest = (getattr(spell, f"{edge}_{part}") for part in ("date", "earliest", "latest"))
    return rough_date(date, latest - earliest)


def headline(result: Result, title: str) -> str:
    """For a list of studies: the leads that are running, or else the ``title`` of the findings."""
    if not result.settings.judged_by_leads:
        return title
    spells = result.leads.undoubted_spells
    running = spells[~spells["ended"]]
    for verdict, doubt in ((Verdict.LEAD, ""), (Verdict.LEAD_OR_CLOCK, "Lead or clock: ")):
        own = running[running["verdict"] == verdict]
        if links := dict.fromkeys(map(link_name, zip(own["source"], own["target"], strict=True))):
            return doubt + listed(links, 2)
    return title
