import numpy as np
import pytest

import causaldash as cd
from causaldash.dashboard import uploading
from causaldash.dashboard.background import run_job
from causaldash.dashboard.state import Tab, View
from causaldash.methods import available_methods
from causaldash.runtime.locations import private_folder
from causaldash.views.graph.colouring import COLOURING_LABELS
from tests.support.panels import as_prices, garch_returns, with_lead
from tests.support.worlds import noisy_quote

PRICES = as_prices(garch_returns(3, 400, seed=0))
FEW_DRAWS = {"chance": {"draws": 19}}
AWKWARD = {
    "one window": PRICES.iloc[:31],
    "two windows": PRICES.iloc[:32],
    "no dates": PRICES.reset_index(drop=True),
    "intraday": PRICES.set_axis(PRICES.index[0] + (PRICES.index - PRICES.index[0]) / 96),
    "a peg": PRICES.assign(S1=2.0),
    "nothing moves": PRICES * 0 + 1,
    "wide": as_prices(garch_returns(13, 150, seed=1)),
}


def look_at_everything(visitor):
    views = [{"tab": tab} for tab in Tab.__args__]
    views += [{"tab": "tables", "table": table} for table in View.model_fields["table"].annotation.__args__]
    views += [{"tab": "network", "colouring": colouring, "folded": True} for colouring in COLOURING_LABELS]
    for kind in ("node", "date", "period", "edge", "pathway", "cluster", "regime", "community", "rising"):
        views += [
            {"selection": {"kind": kind, "ids": ids}, "neighbours": True}
            for ids in ([0], [0, 1], [10**6], [])
        ]
    visitor.send({"pin": True})
    for view in views:
        outdated = visitor.send({"view": view}, jobs=True).reply["outdated"]
        # The Spillover view puts the windowed test off.
        assert outdated == (view.get("tab") == "spillover"), visitor.text("status")


@pytest.mark.parametrize("name", available_methods())
def test_every_view_answers_for_every_method(visitor, name):
    look_at_everything(visitor.upload(PRICES).send({"method": {"name": name}, "window": 120, **FEW_DRAWS}))
    assert "helped predict" not in visitor.text("findings") or name != "pattern"


@pytest.mark.parametrize("kind", AWKWARD)
def test_every_view_answers_for_awkward_data(visitor, kind):
    look_at_everything(visitor.upload(AWKWARD[kind]).send({"focus": {"on": "all"}, **FEW_DRAWS}))
    assert visitor.panels["graph"]["elements"]


def test_only_the_panels_that_differ_are_sent(visitor):
    assert visitor.send().updated == {}
    assert "graph" not in visitor.send({"thresholds": {"noise_max_alpha": 1}}).updated
    assert set(visitor.send({"view": {"selection": {"kind": "node", "ids": [0]}}}).updated) == {
        "highlight",
        "timeline",
        "legend",
        "story",
    }


def test_a_verdict_never_outlives_its_settings(visitor):
    visitor.send({"open": {"example": "planted"}}).send({"method": {"name": "entropy"}, "window": 120})
    assert "beats-chance" in visitor.send({"chance": {"draws": 59}}, jobs=True).text("findings")
    for change in (
        {"window": 121},
        {"thresholds": {"path_min_len": 3}},
        {"chance": {"seed": 1}},
        {"window": 2},
    ):
        assert "beats-chance" not in visitor.send(change).text("findings")


def test_a_selection_ends_with_the_network_that_numbered_it(visitor):
    visitor.send({"view": {"selection": {"kind": "node", "ids": [3]}}})
    assert visitor.send({"thresholds": {"noise_max_alpha": 1}}).reply["values"]["view"]["selection"]
    assert visitor.send({"window": 50}).reply["values"]["view"]["selection"] is None


def test_the_leads_come_with_the_first_picture_and_hold_still(visitor):
    before = visitor.send({"open": {"example": "planted"}}).text("findings")
    assert "a 1% move in Alpha was followed the next day" in before
    visitor.send({"window": 90})
    assert "findings" not in [update[0] for update in visitor.reply["updates"]]
    assert visitor.send({"preparation": {"end": "2001-12-31"}}).text("findings") != before


def test_long_unasked_work_waits_behind_a_button_with_an_estimate(visitor):
    visitor.send({"method": {"name": "entropy"}}, {"chance": {"draws": 99_999}}, jobs=True)
    assert len(visitor.reply["offers"]) == 1
    assert "Check against chance (about" in visitor.text("findings")
    key = visitor.panels["findings"][1]["props"]["data-argument"]
    assert key in visitor.send(approved=[key]).reply["jobs"]


def test_removing_a_series_drops_the_settings_that_name_it(visitor):
    visitor.send(
        {"focus": {"on": "into", "series": "Gasoline"}}, {"preparation": {"series": ["WTI oil", "Propane"]}}
    )
    assert not visitor.reply["outdated"]


def test_a_file_path_from_the_browser_is_never_opened(visitor, tmp_path):
    PRICES.to_csv(tmp_path / "private.csv")
    visitor.send({"source": {"example": None, "files": [{"path": str(tmp_path / "private.csv")}]}})
    assert visitor.reply["values"]["preparation"]["series"] == []


def test_neither_a_pin_nor_saved_settings_carry_an_upload_s_key(visitor):
    key = visitor.upload(PRICES).reply["values"]["source"]["upload"]
    assert visitor.send({"pin": True}, dialog="python").reply["link"].count(key) == 1
    assert key not in visitor.text("dialog")
    assert key not in visitor.upload(PRICES).reply["link"]


@pytest.mark.parametrize(
    "change",
    [
        {"window": "x"},
        {"view": 3},
        {"preset": []},
        {"reading": {"7": {}}},
        {"delete": "../x"},
        {"open": None},
        {"other": 1},
        {"load_settings": "{"},
    ],
)
def test_a_senseless_change_is_refused_and_changes_nothing(visitor, change):
    link = visitor.reply["link"]
    assert (visitor.send(change).reply["refused"], visitor.reply["link"]) == (True, link)


def test_deleting_an_upload_leaves_nothing_of_it_in_the_cache(visitor):
    def kept():
        return set(private_folder("cache").glob("values/*"))

    before = kept()
    key = (
        visitor.upload(PRICES)
        .send(FEW_DRAWS, jobs=True, export="prices.csv")
        .reply["values"]["source"]["upload"]
    )
    assert kept() > before
    visitor.send({"delete": key})
    assert kept() == before


def test_renaming_a_series_keeps_its_settings(visitor):
    visitor.upload(PRICES).send(
        {"preparation": {"shifts": {"S0": 1}}, "focus": {"on": "into", "series": "S0"}}
    )
    shared_earlier = visitor.reply["link"]
    values = visitor.send({"reading": {"0": {"names": {"S0": "Oil"}}}}).reply["values"]
    assert visitor.send(link=shared_earlier).reply["values"] == values
    assert (values["preparation"]["shifts"], values["focus"]["series"]) == ({"Oil": 1}, "Oil")


def test_loaded_settings_say_how_the_files_are_read(visitor):
    saved = cd.Settings(source={"files": [{"path": "prices.csv", "reading": {"names": {"S0": "Oil"}}}]})
    assert visitor.upload(PRICES).send({"load_settings": saved.to_json()}).reply["series"] == [
        "Oil",
        "S1",
        "S2",
    ]


def test_an_outdated_result_is_not_exported(visitor):
    reply = visitor.send({"window": 50_000}, export="settings.json").reply
    assert (reply["download"], reply["jobs"]) == (False, {})
    assert "no result to export" in visitor.text("refusal")


def test_adding_files_keeps_the_choice_of_series(visitor):
    visitor.upload(PRICES).send({"preparation": {"series": ["S0", "S1"]}})
    key = uploading.store([("more.csv", PRICES.add_prefix("new ").iloc[:, :2].to_csv().encode())]).key
    chosen = visitor.send({"uploaded": {"key": key, "use": "add"}}).reply["values"]["preparation"]["series"]
    assert chosen == ["S0", "S1", "new S0", "new S1"]


def test_the_refusal_of_a_link_outlasts_the_jobs_that_follow(visitor):
    visitor.send(link="v=1&window=-1").send()
    assert "This link cannot be opened" in visitor.text("refusal")
    assert visitor.send({}).panels["refusal"] == []


def test_fetched_symbols_become_an_upload_or_join_one(visitor, monkeypatch):
    def stand_in(*symbols, service):
        return PRICES.iloc[:, : len(symbols)].set_axis(symbols, axis=1)

    monkeypatch.setattr(uploading, "fetch_prices", stand_in)
    visitor.send({"fetch": {"list": "Oil benchmarks, spot (FRED)"}}, dialog="symbols")
    assert (visitor.reply["series"], visitor.panels["dialog"]) == (["WTI", "Brent"], {"opened": False})
    visitor.send({"fetch": {"service": "yahoo", "symbols": "GC=F, SPY", "add": "on"}})
    assert visitor.reply["series"] == ["WTI", "Brent", "GC=F", "SPY"]


def test_the_limit_on_series_holds_across_the_files_of_an_upload(visitor):
    wide = as_prices(garch_returns(300, 40, seed=0))
    key = uploading.store([(f"{name}.csv", wide.add_prefix(name).to_csv().encode()) for name in "ab"]).key
    assert "500" in visitor.send({"open": {"upload": key}}).text("status")


def test_a_job_validates_its_request():
    with pytest.raises(cd.InputError):
        run_job({"task": "os.system", "link": ""})


def test_a_wide_upload_starts_with_a_focus(visitor):
    values = visitor.upload(as_prices(garch_returns(9, 300, seed=2))).reply["values"]
    assert (values["focus"]["on"], len(values["preparation"]["series"])) == ("beyond-chance", 9)
    assert np.ptp([element["position"]["x"] for element in visitor.panels["graph"]["elements"][:5]]) > 0


def test_a_longer_window_is_offered_only_while_short_ones_miss_a_lead(visitor):
    returns = garch_returns(2, 2600, seed=0, correlation=0)
    assert "Try" not in visitor.upload(as_prices(returns), jobs=True).text("graph-note")
    visitor.upload(as_prices(with_lead(returns, "S0", "S1", 0.25)), jobs=True)
    assert "S0 → S1 in only" in visitor.text("graph-note")
    assert "Try 250" in visitor.text("graph-note")
    assert "Try" not in visitor.send({"window": 120}, jobs=True).text("graph-note")


def test_a_lead_that_may_be_quote_noise_is_called_that_in_every_view(visitor):
    visitor.upload(as_prices(noisy_quote(0))).send({"preparation": {"closes": "together"}, "window": 250})
    for view, panel in [
        ({"tab": "network"}, "story"),
        ({"tab": "links"}, "view"),
        ({"tab": "links", "pair": ["S0", "S1"]}, "view"),
        ({"tab": "checks"}, "view"),
    ]:
        said = visitor.send({"view": view}, jobs=True).text(panel)
        assert "Lead or noise" in said
        assert "badge beats-chance" not in said
        assert "S0 leads S1" not in said


def test_the_series_are_counted_once_their_box_hides_some(visitor):
    assert visitor.panels["series-count"] == ""
    assert visitor.upload(as_prices(garch_returns(9, 99, seed=0))).panels["series-count"] == "9"
