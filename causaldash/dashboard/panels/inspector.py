"""Beside the graph: the selection or, with none, the latest pattern and what may follow it."""

from typing import Any

from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.page import Page, Panel
from causaldash.dashboard.panels.network import in_view
from causaldash.dashboard.widgets import box, button, icon_button, sends, whole_dates
from causaldash.views.words.stories import Choice, Story, now_story, pathways_story, tell


def _story(page: Page) -> Story:
    selection, lit = page.view.selection, page.work.lit
    if selection and lit:
        return tell(page.backing, selection, lit)
    return (
        pathways_story(page.result, "rising", "falling")
        if page.view.colouring == "pathway"
        else now_story(page.backing, page.view.grouping)
    )


def _parts(page: Page) -> dict[str, Any]:
    story, selection = _story(page), page.view.selection
    clear = (
        icon_button("close", "Clear the selection", sends({"view": {"selection": None}}))
        if page.work.lit
        else None
    )
    body = [
        html.Ul([html.Li(sentence) for sentence in story.sentences], className="sentences"),
        box("", *(box("fact", name, html.Strong(value)) for name, value in story.facts.items())),
        *(
            box("choices", html.H3(title), *map(_choice, choices))
            for title, choices in story.lists.items()
            if choices
        ),
        html.P(story.footnote, className="help"),
    ]
    if page.view.folded and page.work.lit and selection and selection.kind == page.view.grouping:
        label = f"{'Fold' if selection.ids[0] in page.view.opened else 'Open'} this {selection.kind}"
        body.insert(0, button(label, sends({"unfold": selection.ids[0]}), "small"))
    patterns = page.result.network.patterns
    drawn = [
        patterns[node].tolist() if node is not None and page.result.states else None
        for node in (story.node, story.earlier)
    ]
    return {
        "heading": [
            box("", html.H2(story.title), html.P(whole_dates(story.subtitle), className="help")),
            clear,
        ],
        "body": body,
        "pattern": drawn[0],
        "earlier": drawn[1],
        "about": {"node": story.node, "window": story.window},
    }


def _choice(choice: Choice) -> Component:
    change = sends({"view": {"selection": choice.selection.model_dump()}})
    label: list[Any] = [choice.label.replace("; ", "\n")]
    if choice.badge or choice.detail:
        badge = choice.badge and html.Span(
            choice.badge.label, className=f"badge {choice.badge.tone}", title=choice.badge.why
        )
        label.append(html.Small([badge, choice.detail], className="detail"))
    marked = {"style": {"--mark": choice.colour}} if choice.colour else {}
    look = "choice marked" if choice.colour else "choice"
    return button([html.Span(label), html.Small(choice.note)], {**change, **marked}, look)


def _key(page: Page) -> object:
    view = page.view
    return (
        page.backing_key,
        page.backing.nearby is None,
        view.selection,
        view.colouring,
        view.folded,
        view.opened,
    )


PANELS = [Panel("story", _parts, _key, in_view, None)]
