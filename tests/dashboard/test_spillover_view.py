import io
import json

import openpyxl
import pytest

import causaldash as cd
from causaldash.dashboard.state import State
from causaldash.pipeline import analysis
from causaldash.runtime.cache import shared_cache
from tests.support.panels import as_prices, garch_returns

PRICES = as_prices(garch_returns(4, 600, seed=0))
OPEN = {"view": {"tab": "spillover"}}


def test_the_view_says_what_python_gives(visitor):
    visitor.upload(PRICES).send(OPEN, {"spillover": {"window": 150}})
    found = cd.spillover(PRICES, window=150)
    assert f"spillover is {found.latest.total:.0f}% on {found.latest.date:%Y-%m-%d}" in visitor.text(
        "spillover-answer"
    )
    network = visitor.panels["spillover-graph"]
    assert network["net"][-1] == pytest.approx(found.net.iloc[-1].tolist(), abs=0.051)
    last, strongest = found.table_at(found.dates[-1]), network["strengths"][-1]
    place = strongest.index(max(strongest))
    source, target = network["sources"][-1][place], network["targets"][-1][place]
    assert last.iloc[target, source] > last.iloc[source, target]
    assert visitor.reply["values"]["spillover"] == {**found.design._asdict(), "groups": None}


def test_it_neither_runs_nor_needs_the_windowed_test(visitor, monkeypatch):
    monkeypatch.setattr(analysis, "measure", lambda *_: pytest.fail("The windows were tested."))
    visitor.send(OPEN).upload(PRICES).send({"window": 100_000})
    assert visitor.reply["jobs"] == {}
    assert visitor.panels["spillover-status"] == []
    assert "S0" in visitor.text("spillover-graph")


def test_a_refusal_offers_a_window_and_the_rest_of_the_page_works(visitor):
    visitor.send(OPEN, {"spillover": {"window": 10}})
    assert "Use a window of" in visitor.text("spillover-status")
    assert not visitor.send({"view": {"tab": "network"}}).reply["outdated"]


def test_groups_are_kept_in_the_link_and_through_a_preset(visitor):
    visitor.upload(PRICES).send(OPEN, {"add_group": {"group": " <b>Banks "}}, {"add_group": {"group": "Oil"}})
    visitor.send(
        {"spillover": {"groups": {"<b>Banks": ["S0", "S2"]}}}, {"remove_group": "Oil"}, {"preset": "usic"}
    )
    settings = State.from_link(visitor.reply["link"]).settings
    assert settings.spillover.groups == {"<b>Banks": ("S0", "S2")}
    assert cd.Settings.from_json(settings.to_json()).spillover == settings.spillover
    assert "&lt;b&gt;Banks" in visitor.text("spillover-details")
    assert visitor.send({"add_group": {"group": "<b>Banks"}}).reply["refused"]


def test_the_report_and_workbook_have_it(visitor):
    def exported(name):
        visitor.send({"chance": {"draws": 19}}, jobs=True, export=name)
        return shared_cache().get(visitor.reply["download"]["key"]).content

    visitor.upload(PRICES).send(OPEN, {"spillover": {"lag": 1, "groups": {"=A": ["S0", "S1"]}}})
    found = cd.spillover(PRICES, lag=1)
    book = openpyxl.load_workbook(io.BytesIO(exported("workbook.xlsx")))
    assert book["Spillover table"]["C4"].value == pytest.approx(found.table.iloc[0, 1])
    assert book["Spillover"]["B4"].value == pytest.approx(found.total.iloc[0])
    assert book["Spillover groups"]["A4"].data_type == "s"
    report = exported("report.html").decode()
    assert f"spillover is {found.latest.total:.0f}%" in report
    assert json.dumps("spillover-groups") in report


def test_the_view_says_which_move_did_not_count_in_full(visitor):
    prices = PRICES.copy()
    prices.iloc[300:, 1] *= 12.3
    named = f"usual size: S1 on {prices.index[300]:%Y-%m-%d}"
    assert named in visitor.upload(prices).send(OPEN).text("spillover-scope")
    assert named not in visitor.send({"preparation": {"keep_wild": True}}).text("spillover-scope")
