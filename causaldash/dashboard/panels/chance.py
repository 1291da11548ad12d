"""Checks, against chance: every result beside what the same analysis finds in data with nothing to find."""

from typing import Any

import pandas as pd
from dash import html
from dash.development.base_component import Component

from causaldash.dashboard.controls import control
from causaldash.dashboard.page import Page, Pending
from causaldash.dashboard.tasks import Task
from causaldash.dashboard.widgets import awaiting, box, button, card, plot, sends, table, verdict
from causaldash.evidence.chance import ChanceCheck, surrogate_result
from causaldash.evidence.doubts import check_as_shown
from causaldash.evidence.reruns import run_seconds
from causaldash.pipeline.chance_options import ChanceOptions
from causaldash.prices.tables import spell_date
from causaldash.views.figures.chance import episode_figure, pair_shares
from causaldash.views.figures.links import MOST_ROWS
from causaldash.views.findings import title_of_findings
from causaldash.views.graph.drawing import draw
from causaldash.views.graph.figure import graph_figure
from causaldash.views.words.account import figure_guide, how_sure, range_heading, ungreen_guide
from causaldash.views.words.terms import (
    HEADLINES,
    link_name,
    pattern_brief,
    spell_number,
    spell_p,
    spell_range,
)

_LISTED = 10

_SURROGATE = Task(
    "Drawing a network from chance data",
    lambda work: (work.analysis.result_key, work.state.settings.chance),
    lambda work: 2 * run_seconds(work.result),
    lambda work: graph_figure(surrogate_result(work.result, work.state.settings.chance), small=True),
)


def render(page: Page) -> list[Component]:
    options = [
        control(ChanceOptions, ["chance", name], value) for name, value in page.values["chance"].items()
    ]
    check = page.check
    rival = (
        "The network faces a harder rival: your own links, held constant."
        if page.settings.chance.null == "no-lead"
        else "The network is set beside the same shuffles, and gets no verdict."
    )
    introduction = card(
        "Is it real?",
        "The analysis is rerun on made-up data that resemble yours. A link counts only if data with nothing "
        f"to find show one as strong at most one time in twenty. {rival}",
        html.P(f"{title_of_findings(page.result, check).text}.", className="answer") if check else None,
        html.P(how_sure(page.result, check)) if check else None,
        html.Details([html.Summary("Options of the check"), box("form", *options)], className="editing"),
        awaiting(page.checking) if isinstance(page.checking, Pending) else None,
        wide=True,
    )
    return [introduction, *(_results(page, check_as_shown(check, page.leads)) if check else [])]


def _results(page: Page, check: ChanceCheck) -> list[Component]:
    result, surrogate = page.result, page.need(_SURROGATE)
    height = 90 + 22 * max(4, min(len(check.pairs), MOST_ROWS))
    shares, episodes, yours, by_chance, figures, *rest = [
        card(
            "How often each link was on",
            "The grey area is what chance reaches. The colours are the verdicts of the search for leads."
            if result.settings.judged_by_leads
            else "A link counts if its bar passes the grey area, or if one of its runs is long enough.",
            plot("pair-shares", pair_shares(check), height),
        ),
        card(
            "When a link held for long",
            "Each bar is an unbroken run of windows.",
            plot("episodes", episode_figure(result, check), height),
        ),
        card(
            "Your network",
            "Coloured by noise cluster.",
            plot("real", graph_figure(result, draw(result, page.work.placement), small=True), 300),
        ),
        card(
            "A network from chance data",
            "One of the reruns. If the two look alike, the clusters by themselves prove nothing.",
            awaiting(surrogate) if isinstance(surrogate, Pending) else plot("surrogate", surrogate, 300),
        ),
        card(
            "The network's figures",
            f"{figure_guide(check)} {ungreen_guide(check)}",
            _figures(check),
        ),
        card(
            "The longest episodes",
            "The dates are those of the first and last window.",
            _episodes(page, check),
        ),
        card(
            "The commonest patterns (motifs)",
            "These face the same reruns as the figures. A Hurst exponent above its range means that the "
            "pattern comes back in bursts; it gets no verdict.",
            _motifs(page, check),
            wide=True,
        ),
    ]
    more = html.Details(
        [html.Summary("Episodes and motifs"), box("cards", episodes, *rest)], className="wide more"
    )
    return [shares, figures, yours, by_chance, more]


def _verdict(row: pd.Series) -> list[Any]:
    return [spell_p(row["family_p"]), verdict(row["verdict"])]


def _figures(check: ChanceCheck) -> Component:
    rows = [
        (
            html.Span(headline.label, title=headline.meaning),
            spell_number(row["observed"], headline.form),
            spell_range(row["low"], row["high"], headline.form),
            *_verdict(row),
        )
        for name, row in check.metrics.iterrows()
        if (headline := HEADLINES.get(str(name)))
    ]
    return table(["Figure", "Found", range_heading(check), "p", ""], rows)


def _episodes(page: Page, check: ChanceCheck) -> Component:
    def show(row: pd.Series) -> Component:
        ends = page.result.dates.get_indexer(pd.Index([row["start"], row["end"]])).tolist()
        view = {
            "tab": "links",
            "pair": [row["source"], row["target"]],
            "selection": {"kind": "period", "ids": ends},
        }
        return button(link_name((row["source"], row["target"])), sends({"view": view}), "link")

    listed = check.episodes.head(max(_LISTED - 1, check.episodes["significant"].sum())).head(50)
    rows = [
        (show(row), spell_date(row["start"]), spell_date(row["end"]), _verdict(row)[1])
        for _, row in listed.iterrows()
    ]
    return table(["Link", "From", "To", ""], rows)


def _motifs(page: Page, check: ChanceCheck) -> Component:
    motifs = check.motifs.head(_LISTED)
    rows = [
        (
            button(
                pattern_brief(page.result, node),
                sends({"view": {"tab": "network", "selection": {"kind": "node", "ids": [node]}}}),
                "link",
            ),
            spell_number(row["windows"]),
            spell_range(row["low"], row["high"]),
            *_verdict(row),
            spell_number(row["hurst"], ".2f"),
            spell_range(row["hurst_low"], row["hurst_high"], ".2f"),
        )
        for node, (_, row) in zip(motifs.index.tolist(), motifs.iterrows(), strict=True)
    ]
    reruns = range_heading(check)
    return table(["Pattern", "Windows", reruns, "p", "", "Hurst exponent", reruns], rows)
