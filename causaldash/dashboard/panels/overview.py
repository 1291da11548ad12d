"""The top of the page: what went wrong, what to know, the findings and the headline figures."""

from dash import html
from dash.development.base_component import Component

from causaldash.core.errors import InputError
from causaldash.core.phrases import spell_duration
from causaldash.dashboard.page import Page, Panel, Pending
from causaldash.dashboard.tasks import CHANCE, LEADS
from causaldash.dashboard.widgets import (
    awaiting,
    box,
    button,
    does,
    finding_list,
    icon,
    icon_button,
    message,
    plain_place,
    problem,
    sends,
)
from causaldash.views.findings import findings
from causaldash.views.words.account import headline_figures, range_heading
from causaldash.views.words.notices import notices
from causaldash.views.words.windows import descriptions

_SHOWN = (
    "nodes",
    "edges",
    "mean_self_loop",
    "noise_clusters",
    "regimes",
    "rising_pathways",
    "falling_pathways",
)


def frame() -> list[Component]:
    """Outside the Links view the first finding stands alone, until the others are asked for."""
    labels = [html.Span("More", className="folded"), html.Span("Less", className="unfolded")]
    effect = {**does("unfold", "findings"), "aria-label": "More findings"}
    more = button([*labels, icon("chevron")], effect, "small quiet", id="more-findings")
    return [
        box("card findings overview", plain_place("findings"), more, box("jobs", id="chance-jobs")),
        plain_place("headlines", "card"),
    ]


def _status(page: Page) -> list[Component]:
    outcome, parts = page.outcome, []
    earlier = None
    if page.shown and page.view.tab != "data":
        title = page.work.dataset.title
        whose = "" if title == page.asked.dataset.title else f' (for "{title}")'
        earlier = html.Span(f"Below is the last result that worked{whose}.", className="aside")
    told_below = page.view.tab == "data" and any(
        isinstance(each, InputError) for each in page.asked.dataset.readings
    )
    if isinstance(outcome, InputError) and not told_below:
        parts.append(problem(outcome, earlier))
    elif isinstance(outcome, Pending) and outcome.stop and not outcome.stop.error:
        again = button("Run it after all", does("start", outcome.key), "small")
        parts.append(message("Cancelled, so the picture is out of date.", more=again))
    elif isinstance(outcome, Pending) and (outcome.stop or not page.shown):
        parts.append(awaiting(outcome))
    return parts


def _refusal(page: Page) -> list[Component]:
    if not page.refusal or page.request.dialog:
        return []
    return [problem(page.refusal, button("Dismiss", sends({}), "small quiet"))]


def _notices(page: Page) -> list[Component]:
    found = [] if page.outdated else notices(page.result)
    dismiss = icon_button("close", "Dismiss", does("dismiss"), "small dismiss")
    return [message(notice.message, notice.remedies, corner=dismiss) for notice in found]


def _check_failed(page: Page) -> bool:
    pending = page.checking
    return isinstance(pending, Pending) and bool(pending.stop and pending.stop.error) and not pending.refused


def _findings(page: Page) -> list[Component]:
    awaited = page.work.state.settings.judged_by_leads and page.leads is None
    said = finding_list(descriptions(page.result) if awaited else findings(page.result, page.check))
    pending = page.checking
    if page.leads and not _check_failed(page):
        return [said]
    if not isinstance(pending, Pending) or pending.running:
        return [said]
    if pending.stop and pending.stop.error:
        return [said, awaiting(pending)]
    start = button(
        f"Not checked yet. Check against chance (about {spell_duration(pending.seconds)})",
        does("start", pending.key),
        "small primary",
    )
    return [said, start]


def _headlines(page: Page) -> Component:
    figures, rows, key = headline_figures(page.result, page.check), [], ""
    for name in _SHOWN:
        label, meaning, value, by_chance, badge = figures[name]
        beats = badge is not None and badge.tone == "beats-chance"
        key = "Green: mix changes" if beats else key
        cells = [html.Th(label), html.Td(value, className="beats" if beats else ""), html.Td(by_chance)]
        rows.append(
            html.Tr(cells, title=f"{meaning} {badge.why}" if badge else meaning, id=f"headline-{name}")
        )
    pending = page.checking
    heading: str | Component = range_heading(page.check)
    if page.leads and isinstance(pending, Pending) and not (pending.running or pending.stop):
        wait = f"Check these figures against chance (about {spell_duration(pending.seconds)})"
        heading = button("Check", does("start", pending.key), "small quiet", title=wait)
    head = html.Tr([html.Th(key, className="beats"), html.Th("Found"), html.Th(heading)])
    return html.Table([html.Thead(head), html.Tbody(rows)], className="headlines")


def _verdict_key(page: Page) -> object:
    pending = page.checking
    waiting = (pending.running, pending.stop) if isinstance(pending, Pending) else None
    return CHANCE.key(page.work), page.check is None, page.leads is None, waiting


def _findings_key(page: Page) -> object:
    """The leads hold still while the window moves."""
    return LEADS.key(page.work) if page.leads and not _check_failed(page) else _verdict_key(page)


PANELS = [
    # It stays until the user's next change, however many jobs end meanwhile.
    Panel("refusal", _refusal, when=lambda page: page.refusal or page.request.changes),
    Panel("status", _status),
    Panel("notices", _notices, lambda page: page.outdated or page.work.analysis.network_key),
    Panel("findings", _findings, _findings_key, when=lambda page: page.shown),
    Panel("headlines", _headlines, _verdict_key, when=lambda page: page.shown),
]
