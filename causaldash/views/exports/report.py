"""One self-contained HTML report, for a reader who has a minute and has never heard of the method."""

import datetime
from dataclasses import replace
from functools import cache
from importlib.metadata import version
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from causaldash.core.phrases import listed
from causaldash.evidence.chance import ChanceCheck
from causaldash.methods.base import Method
from causaldash.prices.tables import spell_date
from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.comparison import comparison, comparison_plots
from causaldash.views.exports.pair import pair_plots
from causaldash.views.exports.plots import PLOTS
from causaldash.views.exports.spillover import spillover_plots, spillover_sentences
from causaldash.views.findings import findings, title_of_findings
from causaldash.views.graph.colouring import COLOURING_LABELS, Colouring, spell_share
from causaldash.views.pair.parts import TITLES
from causaldash.views.words import account
from causaldash.views.words.groups import group_accounts, main_dates, usual_length
from causaldash.views.words.notices import notices
from causaldash.views.words.python_code import python_code
from causaldash.views.words.settings import settings_in_words
from causaldash.views.words.spells import SPELL_HEADINGS, SPELLS_GUIDE, spell_rows
from causaldash.views.words.terms import link_name, spell_number, spell_p
from causaldash.views.words.verdicts import BADGES, TONE_LABELS, whole_sample_words

if TYPE_CHECKING:
    from jinja2 import Environment
    from jinja2.runtime import Context

_MOST_ROWS = 12
_COLOURING_GUIDES = {
    "cluster": "One colour is one family of patterns that differ by small steps.",
    "regime": "One colour is one group of patterns that swap links and keep their total.",
    "pathway": "Colour marks repeated routes along which links keep being gained (rising) or lost (falling).",
    "community": "One colour is one group of patterns that often turn into one another.",
    "era": "One colour is the patterns of one era: a stretch of dates in which the leads did not change.",
    "self-loop": "Colour shows how likely a pattern is to last one more window.",
    "direction": "Colour shows whether a pattern tends to gain or to lose links next.",
}


class _Table(NamedTuple):
    headings: list[str]
    rows: list[list[str]]
    note: str = ""


@cache
def templates() -> "Environment":
    from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context

    loader = PackageLoader("causaldash.views.exports")
    return Environment(
        loader=loader,
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        finalize=pass_context(_for_people),
    )


def _for_people(context: "Context", value: Any) -> Any:
    """Of all that a template prints. ``Markup``, such as code, stays as it is."""
    return context["labels"].text(value) if type(value) is str else value


def report_file(bundle: Bundle) -> bytes:
    from plotly.io.json import to_json_plotly
    from plotly.offline import get_plotlyjs

    bundle = replace(bundle, lit=None) if bundle.lit else bundle
    result, check, source = bundle.result, bundle.check, bundle.settings.source
    plots = (
        {name: plot(bundle) for name, plot in PLOTS.items()}
        | spillover_plots(bundle)
        | pair_plots(bundle)
        | comparison_plots(bundle)
    )
    colourings = {}
    for colouring in get_args(Colouring):
        recoloured = replace(bundle, colouring=colouring, drawing=bundle.graph)
        colourings[colouring] = {name: PLOTS[name](recoloured).figure for name in ("graph", "timeline")}
    figures = {
        "fixed": {name: plot.figure for name, plot in plots.items() if name not in ("graph", "timeline")},
        "colourings": colourings,
    }
    found = findings(result, check)
    page = templates().get_template("report.html")
    return page.render(
        bundle=bundle,
        labels=bundle.labels,
        comparison=comparison(bundle),
        method=result.settings.method,
        window=result.measurement.window,
        answer=title_of_findings(result, check),
        scope=account.scope(result),
        series=escape(listed(result.returns.columns.tolist(), 8)),
        tones=TONE_LABELS,
        findings=found,
        how_sure=account.how_sure(result, check),
        figure_guide=f"{account.figure_guide(check)} {account.ungreen_guide(check)}" if check else "",
        range_heading=account.range_heading(check),
        notices=[account.notice_text(notice) for notice in notices(result)],
        headlines=account.headline_figures(result, check),
        gauges=_gauges(check) if check else {},
        plots=plots,
        spillover=spillover_sentences(bundle),
        pair_link=link_name((bundle.study.source, bundle.study.target)),
        pair_titles=TITLES,
        colourings={name: (label, _COLOURING_GUIDES[name]) for name, label in COLOURING_LABELS.items()},
        spells=_spells(bundle),
        clusters=_clusters(bundle),
        episodes=_episodes(check) if check and not bundle.leads else None,
        whole_sample=_whole_sample(result.settings.method, bundle.whole_sample),
        settings=settings_in_words(result, check),
        handling=[*account.data_handling(result), *account.doubts(result)],
        code=python_code(bundle.settings) if source.example or source.files else None,
        made=f"Made with causaldash {version('causaldash')} on {datetime.date.today()}",
        # Plotly's encoder writes < and > as escapes, so no name can close the script.
        figures=Markup(to_json_plotly(bundle.labels.within(figures))),
        plotly=Markup(get_plotlyjs()),
    ).encode()


def _gauges(check: ChanceCheck) -> dict[str, list[float]]:
    """For each figure, where chance's range starts and ends and where the result lies, from 0 to 100."""
    gauges = {}
    for name, points in zip(
        check.metrics.index, check.metrics[["low", "high", "observed"]].to_numpy(), strict=True
    ):
        if np.isfinite(points).all():
            middle = points[:2].mean()
            reach = max(points[1] - points[0], 1.1 * abs(points[2] - middle)) or 1
            gauges[name] = (50 + 50 * (points - middle) / reach).round(1).tolist()
    return gauges


def _spells(bundle: Bundle) -> _Table | None:
    found = spell_rows(bundle.leads, bundle.result.prepared) if bundle.leads else []
    rows = [[link_name(row.pair), *row.cells, BADGES[row.verdict].label] for row in found[: 2 * _MOST_ROWS]]
    note = f" These are the first {len(rows)} of {len(found):,}." if len(found) > len(rows) else ""
    return _Table(["Link", *SPELL_HEADINGS, "Verdict"], rows, SPELLS_GUIDE + note) if rows else None


def _clusters(bundle: Bundle) -> _Table:
    result, accounts = bundle.result, group_accounts(bundle.full_backing, "cluster")
    rows = [
        [
            each.name,
            spell_share(each.share),
            main_dates(result, each.profile),
            usual_length(result, each.profile),
            each.trust.label if each.trust else "–",
            each.firmness or "–",
        ]
        for each in sorted(accounts, key=lambda each: -each.share)[:_MOST_ROWS]
    ]
    note = f"The {len(rows)} largest of {len(accounts):,}." if len(accounts) > len(rows) else ""
    return _Table(
        ["Cluster", "Time", "Mostly seen", "Usual stay", "Evidence", "At nearby windows"], rows, note
    )


def _episodes(check: ChanceCheck) -> _Table:
    passed: Any = check.episodes[check.episodes["significant"]]
    rows = [
        [
            link_name((run.source, run.target)),
            spell_date(run.start),
            spell_date(run.end),
            spell_number(run.windows),
            spell_p(run.family_p),
        ]
        for run in passed.head(_MOST_ROWS).itertuples()
    ]
    note = f"The {_MOST_ROWS} longest of {len(passed):,}." * (len(passed) > _MOST_ROWS)
    return _Table(["Link", "First window ends", "Last window ends", "Windows", "p-value"], rows, note)


def _whole_sample(method: Method, answers: pd.DataFrame | str) -> _Table:
    if isinstance(answers, str):
        return _Table([], [], answers)
    first = answers.get("p_value", -answers.iloc[:, 0])
    best = answers.loc[first.dropna().nsmallest(_MOST_ROWS).index]
    rows = [
        [link_name(pair), whole_sample_words(method, answer)]
        for pair, (_, answer) in zip(best.index, best.iterrows(), strict=True)
    ]
    if not rows:
        return _Table([], [], "No link could be tested.")
    note = f"The {len(rows)} strongest of {len(answers):,} links." if len(answers) > len(rows) else ""
    return _Table(["Link", "Answer"], rows, note)
