"""The figures that reports, pictures and notebooks show, each with a title and how to read it."""

from collections.abc import Callable
from typing import NamedTuple

from causaldash.evidence.doubts import check_as_shown
from causaldash.views.exports.bundle import Bundle
from causaldash.views.figures.chance import pair_shares
from causaldash.views.figures.links import (
    MOST_ROWS,
    busiest_pair,
    link_matrix,
    links_by_date,
    pair_figure,
    rows_guide,
    rows_height,
)
from causaldash.views.figures.style import Figure
from causaldash.views.figures.timeline import timeline_figure
from causaldash.views.graph.colouring import paint
from causaldash.views.graph.figure import graph_figure
from causaldash.views.words.labels import Labels
from causaldash.views.words.terms import has_short_states

# The graph's dots are sized for a plot of this width.
WIDTH = 840
_ROW_HEIGHT, _MOST_ROWS_HEIGHT = 22, 470


class Plot(NamedTuple):
    title: str
    guide: str
    figure: Figure
    height: int

    def for_people(self, labels: Labels) -> "Plot":
        return Plot(labels.text(self.title), labels.text(self.guide), labels.within(self.figure), self.height)


def _graph(bundle: Bundle) -> Plot:
    result, drawing = bundle.result, bundle.graph
    guide = (
        "Each dot is one pattern: a mix of links that were on together. A larger dot held for longer, and a "
        "line joins patterns that followed one another. A name says “leads” only where the evidence backs it."
    )
    if has_short_states(result):
        guide += (
            " A name has two letters for each direction: P (with), N (against) or D (neither), then how "
            "strongly, from a (most) to e."
        )
    if (drawn := (drawing.dot_of_node >= 0).sum()) < result.network.node_count:
        guide += (
            f" Drawn here are {drawn:,} of {result.network.node_count:,} patterns, which cover "
            f"{drawing.visits.sum() / len(result.dates):.0%} of the time."
        )
    figure = graph_figure(result, drawing, paint(result, bundle.colouring, bundle.backing), lit=bundle.lit)
    return Plot("The map of patterns", guide, figure, 450)


def _timeline(bundle: Bundle) -> Plot:
    guide = (
        "Above: which family of patterns held on each date. Below: how likely the pattern was to last one "
        "more window. High means settled; a dip means that the links were changing."
    )
    guide += " The grey band is what the reruns give." if bundle.check else ""
    if bundle.backing.eras:
        guide = f"At the top: the eras, between which the leads changed. {guide.replace('Above', 'Then')}"
    figure = timeline_figure(bundle.result, bundle.colouring, bundle.check, bundle.shaded, bundle.backing)
    return Plot("How the patterns changed over time", guide, figure, 330)


def _links_by_date(bundle: Bundle) -> Plot:
    result, leads = bundle.result, bundle.leads
    guide = rows_guide(result, leads)
    if bundle.check and not leads:
        guide += " Green marks a run that lasted longer than chance gives."
    title = "Who led whom, and when" if leads else "When each link was on"
    return Plot(
        title,
        guide,
        links_by_date(result, bundle.check, bundle.shaded, leads),
        rows_height(result, leads) + 30,
    )


def _shares(bundle: Bundle) -> Plot:
    title = "How often each link was on"
    if bundle.check:
        figure = pair_shares(check_as_shown(bundle.check, bundle.leads))
        guide = "A green link beats chance, by passing the dashed line or by one long run."
        if bundle.leads:
            guide = "The colour is the link's verdict, from all dates at once. A weak lead has few windows."
        return Plot(title, guide + _of_all_links(bundle), figure, _rows_height(bundle) + 20)
    guide = "Read from a row to a column: the share of windows in which that link was on."
    height = min(120 + 40 * bundle.result.returns.shape[1], 540)
    return Plot(title, guide, link_matrix(bundle.result), height)


def _pair(bundle: Bundle) -> Plot:
    pair = bundle.pair or busiest_pair(bundle.result, bundle.leads)
    guide = f"One plot for each direction. {bundle.result.settings.method.reading}"
    return Plot(
        f"{pair[0]} and {pair[1]}, up close",
        guide,
        pair_figure(bundle.result, pair, bundle.check, bundle.shaded),
        470,
    )


def _rows_height(bundle: Bundle) -> int:
    return 90 + min(_ROW_HEIGHT * len(bundle.result.measurement.pairs), _MOST_ROWS_HEIGHT)


def _of_all_links(bundle: Bundle) -> str:
    count = len(bundle.result.measurement.pairs)
    return f" These are the {MOST_ROWS} most active of {count:,} links." * (count > MOST_ROWS)


PLOTS: dict[str, Callable[[Bundle], Plot]] = {
    "graph": _graph,
    "timeline": _timeline,
    "links-by-date": _links_by_date,
    "link-shares": _shares,
    "pair": _pair,
}
