"""A result in a notebook: its summary, and its figures."""

import plotly.graph_objects as go

from causaldash.core.phrases import listed
from causaldash.pipeline.result import Result
from causaldash.views.exports.bundle import Bundle
from causaldash.views.exports.plots import PLOTS
from causaldash.views.exports.report import templates
from causaldash.views.figures.style import plain
from causaldash.views.findings import findings
from causaldash.views.words import account
from causaldash.views.words.labels import Labels
from causaldash.views.words.notices import notices


def summary_html(result: Result) -> str:
    page = templates().get_template("notebook.html")
    return page.render(
        labels=Labels.of(result),
        scope=account.scope(result),
        series=listed(result.returns.columns.tolist(), 8),
        findings=findings(result, None),
        notices=[account.notice_text(notice) for notice in notices(result)],
        headlines=account.headline_figures(result, None).values(),
    )


def result_figures(result: Result) -> dict[str, go.Figure]:
    bundle, figures = Bundle(result, None, title="", sources=""), {}
    for name, build in PLOTS.items():
        plot = build(bundle).for_people(bundle.labels)
        figures[name] = go.Figure(plot.figure).update_layout(
            title={"text": plain(plot.title), "x": 0, "xref": "paper"}, height=plot.height + 50, margin_t=70
        )
    return figures
