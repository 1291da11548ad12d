import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

import causaldash as cd
from causaldash.evidence.sensitivity import scan_windows
from causaldash.views.figures import chance as chance_figures
from causaldash.views.figures import data as data_figures
from causaldash.views.figures import links as link_figures
from causaldash.views.figures import sensitivity as sensitivity_figures
from causaldash.views.figures import structure as structure_figures
from causaldash.views.figures.comparison import agreement_figure, agreement_table, differing_settings, overlap
from causaldash.views.figures.time_axis import TimeAxis
from causaldash.views.figures.timeline import timeline_figure
from causaldash.views.graph.drawing import draw
from causaldash.views.graph.figure import graph_figure
from causaldash.views.graph.placement import place_nodes
from causaldash.views.words.notices import notices
from tests.support.panels import as_prices, garch_returns

MARKETS = cd.analyze(cd.example("markets"), window=60)


@pytest.mark.parametrize("method", [cd.Granger(), cd.PatternCausality()])
def test_every_figure_is_valid_plotly(method):
    result = cd.analyze(cd.example("planted").iloc[:600], method, 100)
    check, scan, pair = (
        cd.chance(result, draws=19),
        scan_windows(result, [50, 100], draws=1),
        ("Alpha", "Beta"),
    )
    figures = [
        graph_figure(result),
        timeline_figure(result, "regime", check, result.network.sequence == 0),
        link_figures.links_by_date(result, check),
        link_figures.link_matrix(result),
        link_figures.link_totals(result, check),
        link_figures.pair_figure(result, pair, check),
        chance_figures.pair_shares(check),
        chance_figures.episode_figure(result, check),
        sensitivity_figures.window_by_date(scan, pair),
        sensitivity_figures.window_ratios(result, scan),
        structure_figures.hub_figure(result),
        structure_figures.flow_figure(result),
        data_figures.series_figure(result.returns),
        data_figures.correlation_figure(result.prepared),
        data_figures.lead_lag_figure(result.returns, pair),
        agreement_figure(overlap(result, result)),
    ]
    assert all(go.Figure(figure).data for figure in figures)


@given(st.integers(0, 999_998))
def test_thinning_hides_no_single_window(position):
    time, on = TimeAxis(pd.RangeIndex(1_000_000)), np.arange(1_000_000) == position
    (start,), (end,) = time.spans(on)
    assert start <= position < end
    line = time.line(on.astype(float), "", "")
    assert len(line["x"]) < 10_000
    assert line["x"][line["y"].argmax()] == position
    assert np.count_nonzero(time.binned(on[:, None])[1]) == 1


def test_dots_do_not_overlap_and_clusters_sit_apart():
    placement = place_nodes(MARKETS.network)
    distances = cdist(placement.positions, placement.positions) + np.diag(
        np.full(len(placement.nodes), np.inf)
    )
    radii = draw(MARKETS, placement).radii
    assert (distances > radii + radii[:, None]).all()
    clusters = MARKETS.structure.clusters.of_node
    nearest = clusters[distances.argmin(axis=1)]
    assert np.mean((nearest == clusters)[clusters >= 0]) > 0.9


def test_folding_keeps_every_window_and_every_step_between_clusters():
    clusters = MARKETS.structure.clusters.of_node
    drawing = draw(MARKETS, place_nodes(MARKETS.network), folded="cluster")
    in_time = np.where(clusters < 0, -1 - np.arange(len(clusters)), clusters)[MARKETS.network.sequence]
    assert drawing.visits.sum() == len(in_time)
    assert drawing.frequency.sum() == np.count_nonzero(np.diff(in_time))


def test_two_results_are_compared_on_their_common_dates():
    later = cd.analyze(cd.example("markets"), window=60, start="2005-01-01", series=["Gold", "WTI oil"])
    assert agreement_table(MARKETS, later)["agreement"].tolist() == [1, 1]
    assert differing_settings(MARKETS, later)["From"] == ("Not set", "2005-01-01")


def test_notices_speak_only_when_there_is_something_to_say():
    def said(returns, **options):
        return " ".join(
            notice.message for notice in notices(cd.analyze(as_prices(returns), window=60, **options))
        )

    noise = garch_returns(3, 900, seed=0, correlation=0)
    assert said(noise) == ""
    assert "Links of S2 cannot be tested" in said(noise.assign(S2=0.0))
    assert "hardly repeat" in said(garch_returns(12, 900, seed=0))


def test_a_lone_date_is_its_axis_only_tick():
    assert TimeAxis(pd.to_datetime(["2008-12-31"])).axis()["tickvals"] == ["2008-12-31"]
