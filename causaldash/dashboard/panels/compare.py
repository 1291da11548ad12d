"""The Compare view: a pinned result beside the current one."""

from dataclasses import replace

from dash.development.base_component import Component

from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.tasks import CHANCE, AnalysisJob
from causaldash.dashboard.widgets import (
    awaiting,
    box,
    button,
    card,
    finding_list,
    icon,
    plot,
    problem,
    sends,
    table,
)
from causaldash.dashboard.work import Work
from causaldash.pipeline.result import Result
from causaldash.views.figures.comparison import (
    AGREEMENT_GUIDE,
    agreement_figure,
    agreement_table,
    differing_settings,
    figure_rows,
    overlap,
)
from causaldash.views.findings import findings
from causaldash.views.graph.drawing import draw
from causaldash.views.graph.figure import graph_figure
from causaldash.views.words.terms import link_name, spell_number

_PINNED = AnalysisJob("pinned", lambda work: work.pinned)


def render(page: Page) -> list[Component]:
    title = "Compare two results"
    if not page.view.pinned:
        steps = (
            "Pin this result, then change the window, the method or the dates. The two appear side "
            "by side here."
        )
        return [
            card(
                title,
                steps,
                button([icon("pin"), "Pin this result"], sends({"pin": True}), "primary"),
                wide=True,
            )
        ]
    tools = box(
        "inline editing",
        button("Pin the current one", sends({"pin": True}), "small"),
        button("Unpin", sends({"pin": False}), "small quiet"),
    )
    pinned, current = page.analysed(_PINNED), page.result
    if not isinstance(pinned, Result):
        return [
            card(
                title,
                "",
                awaiting(pinned) if isinstance(pinned, Pending) else problem(pinned),
                wide=True,
                tools=tools,
            )
        ]

    sides = {"Pinned": page.asked.pinned, "Current": page.work}
    differences = differing_settings(pinned, current)
    help_text = (
        "What differs in the settings."
        if differences
        else "Pinned. Now change a setting: so far nothing that is compared here differs."
    )
    return [
        card(
            title,
            help_text,
            table(["Setting", "Pinned", "Current"], [(name, *values) for name, values in differences.items()])
            if differences
            else None,
            wide=True,
            tools=tools,
        ),
        *(_found(page, name, work) for name, work in sides.items()),
        *_when_they_agree(pinned, current),
        card(
            "Their links",
            "The share of windows with each link on. Overlap: of the common dates with it on in "
            "either, those with it on in both.",
            _shares(pinned, current),
        ),
        card(
            "Their figures",
            "Cluster numbers belong to each result alone; colours and places follow the links.",
            table(["Figure", "Pinned", "Current"], figure_rows(pinned, current)),
        ),
        *(
            card(
                f"{name} network",
                "Coloured by noise cluster.",
                plot(name, graph_figure(work.result, draw(work.result, work.placement), small=True), 300),
            )
            for name, work in sides.items()
        ),
    ]


def _found(page: Page, name: str, work: Work) -> Component:
    check = None if page.outdated else page.need(CHANCE, work)
    said = findings(work.result, None if isinstance(check, Pending) else check)
    if work.state.settings != page.settings:  # A remedy would change the current result, not this one.
        said = [replace(finding, remedies=()) for finding in said]
    return card(f"{name} findings", "", box("findings", finding_list(said[:3])))


def _when_they_agree(pinned: Result, current: Result) -> list[Component]:
    shared = overlap(pinned, current)
    if not shared.pinned.size:
        return []
    return [
        card(
            "Where the links agree",
            AGREEMENT_GUIDE,
            plot("agreement", agreement_figure(shared), shared.height),
            wide=True,
        )
    ]


def _shares(pinned: Result, current: Result) -> Component:
    shares = agreement_table(pinned, current).head(12)
    rows = [
        (link_name(pair), *(spell_number(share, ".0%") for share in row))
        for pair, row in zip(shares.index, shares.to_numpy(), strict=True)
    ]
    return table(["Link", "Pinned", "Current", "Overlap"], rows)
