"""The graph's names, colours and places, and its tie to the evidence."""

from functools import cache

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.evidence.backing import Backing
from causaldash.evidence.firmness import Nearby, nearby_networks
from causaldash.network.profiles import longest_first
from causaldash.views.figures.links import pair_figure
from causaldash.views.figures.style import GREY
from causaldash.views.figures.timeline import timeline_figure
from causaldash.views.graph.colouring import COLOURING_LABELS, paint
from causaldash.views.graph.drawing import arrow_colours, draw
from causaldash.views.graph.palette import group_colours
from causaldash.views.graph.placement import place_nodes
from causaldash.views.words.groups import group_accounts, spell_length
from causaldash.views.words.names import era_name, group_names
from tests.support.panels import garch_returns, with_lead

STEADY = cd.Granger(steady=True)
PLANTED = ["Gamma leads Delta", "Beta leads Gamma", "Alpha leads Beta"]


@cache
def planted(window=60, rows=None):
    return cd.analyze(cd.example("planted").iloc[:rows], STEADY, window)


@cache
def flickering():
    return cd.analyze(cd.example("markets"), window=60, closes=None)


def backed(result):
    return Backing(result, result.leads, nearby=nearby_networks(result))


def largest_accounts(backing, count):
    return sorted(group_accounts(backing, "cluster"), key=lambda account: -account.share)[:count]


def test_the_large_clusters_are_the_planted_links_and_only_those_lead():
    backing = backed(planted())
    largest = {account.name: account for account in largest_accounts(backing, 4)}
    assert set(largest) == {"No links", *PLANTED}
    assert {(largest[name].trust.label, largest[name].firmness) for name in PLANTED} == {("Lead", "firm")}
    assert largest["No links"].trust is None
    clauses = {clause for name in group_names(backing, "cluster") for clause in name.split("; ")}
    assert {clause for clause in clauses if "lead" in clause} == set(PLANTED)
    assert [name for era in backing.eras if "leads" in (name := era_name(backing.result, era))] == [
        PLANTED[i] for i in (2, 0, 1)
    ]


def test_nothing_is_claimed_before_the_evidence_is_in():
    backing = Backing(planted())
    assert {account.name for account in largest_accounts(backing, 4)} == {
        "No links",
        *(name.replace("leads", "→") for name in PLANTED),
    }
    assert not backing.doubtful.any()
    assert {(each.trust, each.firmness) for each in group_accounts(backing, "cluster")} == {(None, None)}


@pytest.mark.parametrize(("closes", "label"), [("together", "Lead"), (None, "Lead or clock")])
def test_only_a_lead_is_called_one(closes, label):
    returns = with_lead(garch_returns(2, 900, 0, correlation=0.8), "S0", "S1", 0.5)
    result = cd.analyze(returns, STEADY, 120, "none", closes=closes)
    (account,) = largest_accounts(backed(result), 1)
    assert (account.name, account.trust.label) == ("S0 leads S1" if closes else "S0 → S1", label)


def test_a_spell_backs_a_link_only_on_its_own_dates():
    result = cd.analyze(cd.example("planted"), window=60)
    backing, spells = Backing(result, result.leads), result.leads.spells.set_index(["source", "target"])
    expected = {}
    for node in range(result.network.node_count):
        windows = np.flatnonzero(result.network.sequence == node)
        for pair, _ in result.stated(node):
            if pair in spells.index:
                spell = spells.loc[pair]
                inside = [
                    result.returns.index[w] <= spell.to_date and result.dates[w] >= spell.from_date
                    for w in windows
                ]
                expected[node, result.pairs.index(pair)] = np.mean(inside) > 0.5
    assert not all(expected.values())
    found = {(node, place) for node, places in backing.node_verdicts.items() for place in places}
    assert found == {key for key, inside in expected.items() if inside}
    assert set(np.flatnonzero(backing.doubtful)) == set(np.flatnonzero(result.network.totals)) - set(
        backing.node_verdicts
    )


def test_noise_has_no_leading_cluster():
    backing = backed(cd.analyze(garch_returns(4, 1500, 0), STEADY, 60, "none", closes="together"))
    accounts = largest_accounts(backing, 20)
    assert accounts[0].name == "No links"
    assert {account.trust.label for account in accounts[1:]} == {"Could be chance"}


@pytest.mark.parametrize("other", [(61, None), (66, None), (60, 1900)])
def test_colours_and_places_last_at_another_window_or_with_fewer_rows(other):
    def looks(result):
        profiles, spots = result.structure.profiles("cluster"), place_nodes(result.network).positions
        names, colours = group_names(Backing(result), "cluster"), group_colours(result, "cluster")
        return {
            names[number]: (colours[number], spots[profiles[number].main_node], np.ptp(spots[:, 0]))
            for number in longest_first(profiles)[:4]
        }

    before, after = looks(planted()), looks(planted(*other))
    assert before.keys() == after.keys()
    for name, (colour, spot, width) in before.items():
        assert after[name][0] == colour
        assert np.hypot(*(after[name][1] - spot)) < 0.2 * width


def test_firmness_is_the_best_jaccard_overlap_of_dates():
    result, other = planted(), planted(57)
    overlaps = Backing(result, nearby=Nearby({57: other.network})).overlaps("cluster")
    ours = result.timeline["noise_cluster"]
    theirs = other.timeline["noise_cluster"][ours.index]
    expected = [
        max(
            ((ours == one) & (theirs == two)).sum() / ((ours == one) | (theirs == two)).sum()
            for two in other.clusters.index
        )
        for one in result.clusters.index
    ]
    np.testing.assert_allclose(overlaps, expected)


def test_a_regime_that_swaps_links_is_not_called_no_links():
    result = flickering()
    for kind in ("cluster", "regime", "community"):
        names = group_names(Backing(result), kind)
        assert len(set(names)) == len(names)
        for name, profile in zip(names, result.structure.profiles(kind), strict=True):
            nodes = result.nodes.loc[profile.nodes]
            assert name.startswith("No links") == (
                nodes.query("total == 0")["windows"].sum() * 2 >= nodes["windows"].sum()
            )


@pytest.mark.parametrize("colouring", COLOURING_LABELS)
def test_stripes_have_the_colours_of_the_dots_and_the_legend_counts_what_it_leaves_out(colouring):
    result = flickering()
    backing = Backing(result, result.leads)
    colours, figure = paint(result, colouring, backing), timeline_figure(result, colouring, backing=backing)
    stripes = {trace["line"]["color"] for trace in figure["data"] if trace["yaxis"] == "y2"}
    assert stripes == {look.colour for look in colours.looks}
    left_out = len(set(colours.entries[:-1]) - set(colours.legend))
    assert colours.unlisted == (f"and {left_out} more" if left_out else "")


def test_a_folded_arrow_that_carries_a_pathway_is_coloured():
    result = flickering()
    drawing = draw(result, place_nodes(result.network), folded="cluster")
    on_pathway = result.structure.rising.on_edge | result.structure.falling.on_edge
    coloured = np.flatnonzero(np.array(arrow_colours(result, drawing, paint(result, "pathway"))) != GREY)
    assert len(coloured)
    assert set(coloured) == set(drawing.arrow_of_edge[on_pathway]) - {-1}


def test_the_pair_plot_draws_both_levels_of_a_steady_link():
    traces = pair_figure(planted(), ("Alpha", "Beta"))["data"]
    levels = {round(10 ** -trace["y"][0], 6) for trace in traces if "(p = " in trace["name"]}
    assert levels == {0.01, 0.2}


@pytest.mark.parametrize(
    ("windows", "words"), [(1, "1 day"), (9, "9 days"), (20, "4 weeks"), (130, "6 months")]
)
def test_lengths_are_in_the_calendars_words(windows, words):
    assert spell_length(planted(), windows) == words


def test_the_focus_on_links_that_beat_chance_and_its_fallback():
    focus = cd.Focus(on="beyond-chance")
    result = cd.analyze(cd.example("planted"), STEADY, 60, focus=focus)
    assert {" leads ".join(pair) for pair in result.pairs} == set(PLANTED)
    assert all(network.patterns.shape[1] == 3 for network in nearby_networks(result).networks.values())
    noise = garch_returns(4, 600, 0)
    fallback, active = (
        cd.run(noise, result.settings.changed({"focus": {"on": on}})) for on in (focus.on, "active")
    )
    pd.testing.assert_frame_equal(fallback.nodes, active.nodes)
