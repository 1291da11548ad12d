import io
import json
import shutil
from contextlib import contextmanager
from pathlib import Path

import flask
import pandas as pd
import pytest

import causaldash as cd
from causaldash.dashboard import uploading
from causaldash.dashboard.saving import as_study
from causaldash.dashboard.state import State
from causaldash.dashboard.work import Work
from causaldash.pipeline.study_file import pack_study
from causaldash.runtime.locations import private_folder
from causaldash.storage.uploads import UploadStore
from tests.support.panels import as_prices, garch_returns, with_lead

PRICES = as_prices(with_lead(garch_returns(3, 300, seed=0), "S0", "S1", 0.7)).rename_axis("date")
LAYOUTS = Path(__file__).parents[1] / "prices" / "layouts"
TUNED = {
    "window": 50,
    "preparation": {"shifts": {"S2": 1}, "transforms": {"S0": "difference"}, "closes": "together"},
    "chance": {"draws": 19},
    "note": "Mine",
    "view": {"pair": ["S0", "S1"]},
}


def drop(visitor, content, name="prices.csv", use="", **more):
    content = content.to_csv().encode() if isinstance(content, pd.DataFrame) else content
    return visitor.send({"uploaded": {"key": uploading.store([(name, content)]).key, "use": use}}, **more)


def state_of(visitor):
    return State.from_link(visitor.reply["link"])


def key_of(visitor):
    return state_of(visitor).settings.source.upload


def rename(visitor, **names):
    return visitor.send({"reading": {"0": {"names": names}}})


def stored():
    return {path: path.read_bytes() for path in private_folder("uploads").glob("*/*")}


@contextmanager
def another_browser(visitor):
    mine, flask.g.visitor = flask.g.visitor, "0" * 32
    yield type(visitor)()
    flask.g.visitor = mine


def test_switching_data_and_back_finds_everything_as_it_was(visitor):
    visitor.send({"open": {"example": "planted"}}, {"window": 77})
    link = drop(visitor, PRICES).send(TUNED, {"pin": True}, jobs=True).reply["link"]
    key = key_of(visitor)
    assert visitor.send({"open": {"example": "planted"}}).reply["values"]["window"] == 77
    assert "To 2001-02-23 · S0 → S1" in visitor.text("data-menu")
    assert type(visitor)().send({"open": {"upload": key}}).reply["link"] == link


def test_a_guest_changes_nothing_and_can_keep_a_copy(visitor):
    link = drop(visitor, PRICES).send(TUNED).reply["link"]
    before = stored()
    with another_browser(visitor) as guest:
        assert guest.send({"window": 90}, link=link).reply["values"]["window"] == 90
        for change in ({"study": {"keep": True}}, {"rename": "x"}, {"reading": {"0": None}}):
            assert guest.send(change).reply["refused"]
        assert drop(guest, PRICES * 2, use="refresh").reply["refused"]
        assert stored() == before
        copy = guest.send({"study": {"copy": True}}).reply
        assert (copy["title"], copy["values"]["window"]) == ("prices (copy)", 90)
        assert not rename(guest, S2="Tin").reply["refused"]
        assert guest.reply["values"]["preparation"]["shifts"] == {"Tin": 1}


def test_an_owner_who_follows_a_link_keeps_the_study_until_they_say_so(visitor):
    link = drop(visitor, PRICES).send(TUNED).reply["link"]
    key, tab = key_of(visitor), type(visitor)()
    tab.send({"step": 2}, link=link.replace("window=50", "window=90"))
    assert "are not saved" in tab.text("study-notice")
    assert "window=50" in UploadStore().get(key).link
    assert tab.send({"study": {"keep": True}}).send({"step": 3}).panels["study-notice"] == []
    assert "window=90&step=3" in UploadStore().get(key).link


def test_back_is_saved_too(visitor):
    link = drop(visitor, PRICES).send(TUNED).reply["link"]
    visitor.send({"window": 90}).send(link=link)
    assert "window=50" in UploadStore().get(key_of(visitor)).link


def test_1500_days_and_500_more_equal_2000_and_open_the_same_from_the_file(visitor, monkeypatch, tmp_path):
    prices = as_prices(with_lead(garch_returns(3, 2000, seed=1), "S0", "S1", 0.3))

    def outcome(visitor):
        result = Work(state_of(visitor)).result
        return result.summary(), result.leads.summary(), result.timeline.to_csv()

    whole = outcome(drop(visitor, prices).send(TUNED))
    earlier = outcome(drop(visitor, prices[:1500], use="new").send(TUNED))
    assert outcome(drop(visitor, prices[1500:], "monday.csv", jobs=True)) == whole != earlier
    assert "monday.csv added prices on 500 dates" in visitor.text("view")
    assert "changed beyond flicker" in visitor.text("view")
    assert len(UploadStore().everyones()) == len(list(private_folder("uploads").glob("*/"))) == 2
    content, view = pack_study(as_study(state_of(visitor))), state_of(visitor).view

    assert outcome(visitor.send({"study": {"undo": 1}})) == earlier
    assert visitor.send({"study": {"undo": 1}}).reply["refused"]

    monkeypatch.setenv("CAUSALDASH_HOME", str(tmp_path / "empty"))
    elsewhere = drop(type(visitor)().send(), content, "study.causaldash")
    assert (outcome(elsewhere), state_of(elsewhere).view) == (whole, view)


def test_compare_spans_a_refresh(visitor):
    drop(drop(visitor, PRICES[:250]), PRICES)
    before = State(state_of(visitor).settings.changed({"source": {"refreshes": 0}}), state_of(visitor).view)
    assert json.dumps(json.dumps(before.pin))[3:-3] in visitor.text("view")
    work = Work(state_of(visitor.send({"view": {"pinned": before.pin, "tab": "compare"}}, jobs=True)))
    assert (work.pinned.result.dates[-1], work.result.dates[-1]) == tuple(PRICES.index[[249, -1]])
    assert "As before refresh 1" in visitor.text("view")


def test_other_prices_under_the_same_names_are_a_new_study(visitor):
    key = key_of(drop(visitor, PRICES))
    assert "nothing new" in drop(visitor, PRICES).text("refusal")
    assert key_of(drop(visitor, as_prices(garch_returns(3, 300, seed=9)))) != key
    assert len(UploadStore().get(key).files) == 1


def test_a_file_that_nearly_continues_the_study_says_why_it_is_a_new_one(visitor):
    drop(visitor, PRICES[:200])
    assert (
        "has no series Extra"
        in drop(visitor, PRICES.assign(Extra=PRICES["S0"][::-1].to_numpy())).reply["remark"]
    )
    assert visitor.send().reply["remark"] == ""
    assert drop(visitor, as_prices(garch_returns(2, 99, seed=5)).add_prefix("Other ")).reply["remark"] == ""


def test_a_newer_file_dropped_on_an_example_points_to_its_study_and_leaves_it(visitor):
    key = key_of(drop(visitor, PRICES[:200], "week 1.csv"))
    visitor.send({"open": {"example": "planted"}})
    assert 'To bring "week 1" up to date' in drop(visitor, PRICES, "week 2.csv").reply["remark"]
    assert len(UploadStore().get(key).files) == 1


def test_a_column_that_is_added_keeps_names_and_settings_and_gets_the_newer_rows(visitor):
    lines = (LAYOUTS / "yahoo_null.csv").read_bytes().splitlines(keepends=True)
    drop(visitor, b"".join(lines[:-5]), "AAPL.csv")
    rename(visitor, AAPL="Apple").send({"preparation": {"shifts": {"Apple": 1}}})
    drop(visitor, b"".join([lines[0], *lines[-5:]]), "AAPL (1).csv")
    values = visitor.send({"reading": {"0": {"columns": ["Adj Close", "Open"]}}}).reply["values"]
    assert (set(visitor.reply["series"]), values["preparation"]["shifts"]) == (
        {"Apple", "Open"},
        {"Apple": 1},
    )
    assert Work(state_of(visitor)).dataset.prices.iloc[-1].notna().all()


def test_settings_links_and_the_pin_follow_their_series_through_every_renaming(visitor):
    links = [drop(visitor, PRICES).send(TUNED, {"pin": True}).reply["link"]]
    for names in ({"S0": "A"}, {"S0": "B"}, {"S2": "A"}, {"S0": "S2", "S2": "S0"}):
        links.append(rename(visitor, **names).reply["link"])
    for link in links:
        state = state_of(visitor.send(link=link))
        assert state.view.pair == ("S2", "S1")
        for preparation in (state.settings.preparation, Work(state).pinned.state.settings.preparation):
            assert (preparation.transforms, preparation.shifts) == ({"S2": "difference"}, {"S0": 1})


def test_a_link_of_format_1_follows_later_renamings(visitor, monkeypatch):
    shutil.copytree(
        LAYOUTS.parents[1] / "released/format-1/uploads", private_folder("uploads"), dirs_exist_ok=True
    )
    flask.g.visitor = "analyst"
    links = [f'v=1&source.upload="{"2" * 32}"&preparation.shifts={{"{name}":1}}' for name in ("Leader", "A")]
    rename(rename(visitor.send(link=links[0]), A="Once"), A="Twice", B="Leader")
    for link in links:
        assert visitor.send(link=link).reply["values"]["preparation"]["shifts"] == {"Twice": 1}


def test_sheets_are_named_after_themselves_and_removed_one_by_one(visitor):
    book = io.BytesIO()
    with pd.ExcelWriter(book) as writer:
        for name, sheet in zip(PRICES, ("Gold", "Tin", "Zinc"), strict=True):
            PRICES[[name]].set_axis(["Close"], axis=1).to_excel(writer, sheet_name=sheet)
    drop(visitor, book.getvalue(), "metals.xlsx").send(
        {"reading": {"0": {"sheets": ["Gold", "Tin", "Zinc"]}}}
    )
    assert visitor.reply["series"] == ["Gold", "Tin", "Zinc"]
    assert visitor.send({"remove_file": 1}).reply["series"] == ["Gold", "Zinc"]
    assert visitor.send({"remove_file": 1}).reply["refused"]


def test_any_of_many_series_can_be_renamed(visitor):
    drop(visitor, as_prices(garch_returns(45, 40, seed=0))).send({"view": {"tab": "data"}})
    assert "New name" in visitor.text("view")
    assert (
        visitor.send({"reading": {"file": "0", "found": "S44", "name": "Last"}}).reply["series"][-1] == "Last"
    )


def test_settings_for_other_data_are_applied_only_when_asked_twice(visitor):
    text = cd.Settings(
        source={"files": [{"path": "oil.csv"}]}, window=44, preparation={"shifts": {"X": 1}}
    ).to_json()
    assert "made for oil.csv" in drop(visitor, PRICES).send({"load_settings": text}).text("refusal")
    assert visitor.reply["values"]["window"] != 44
    values = visitor.send({"load_settings": {"anyway": text}}).reply["values"]
    assert (values["window"], values["preparation"]["shifts"] or None) == (44, None)


def test_a_wrong_reading_option_in_settings_is_refused_and_not_stored(visitor):
    wrong = cd.Settings(source={"files": [{"path": "prices.csv", "reading": {"names": ["A"]}}]}).to_json()
    assert drop(visitor, PRICES).send({"load_settings": wrong}).reply["refused"]
    assert visitor.send().reply["series"] == list(PRICES)


def test_an_unreadable_file_is_not_kept(visitor):
    link = visitor.reply["link"]
    assert "No prices" in drop(visitor, b"no prices here").text("refusal")
    assert (visitor.reply["link"], stored()) == (link, {})


def test_a_guest_on_a_lone_series_can_upload(visitor):
    link = drop(visitor, PRICES[["S0"]]).reply["link"]
    with another_browser(visitor) as guest:
        assert drop(guest.send(link=link), PRICES[["S1", "S2"]]).reply["series"] == ["S1", "S2"]
    assert drop(visitor, PRICES[["S1"]], "more.csv").reply["series"] == ["S0", "S1"]


def test_a_wrong_mark_or_order_leaves_the_way_back(visitor):
    drop(visitor, PRICES.to_csv(sep=";", decimal=",", date_format="%d.%m.%Y").encode())
    assert "Decimal mark" in visitor.send({"reading": {"0": {"decimal": "."}}}).text("view")
    assert visitor.reply["series"] == []
    visitor.send({"reading": {"0": {"decimal": None, "date_order": "month-first"}}})
    status = visitor.text("view")
    assert 0 < status.find("day-first") < f"{status}text_as_missing".find("text_as_missing")


@pytest.fixture
def service(monkeypatch):
    """What the stand-in has to give."""
    offered = [PRICES[:290]]

    def stand_in(*symbols, service):
        if isinstance(offered[-1], Exception):
            raise offered[-1]
        return offered[-1].iloc[:, : len(symbols)].set_axis(symbols, axis=1)

    monkeypatch.setattr(uploading, "fetch_prices", stand_in)
    return offered


def test_update_fetches_again_and_a_second_click_makes_no_second_study(visitor, service):
    service[0] = service[0].mask(service[0] == service[0].iloc[100, 0], -37)
    fetch = {"fetch": {"list": "Oil benchmarks, spot (FRED)"}}
    assert not visitor.send(fetch, fetch, jobs=True).reply["outdated"]
    assert len(UploadStore().everyones()) == 1
    service.append(PRICES)
    rename(visitor, WTI="Crude").send({"study": {"update": True}})
    assert "added prices on 10 dates" in visitor.text("view")
    assert "revised 1 value" in visitor.text("view")


def test_a_failed_fetch_keeps_its_message_while_jobs_end(visitor, service):
    service.append(cd.InputError("It is down."))
    visitor.send({"fetch": {"service": "yahoo", "symbols": "SPY"}}, dialog="symbols", drawn_dialog="symbols")
    assert "It is down." in visitor.send(dialog="symbols", drawn_dialog="symbols").text("dialog")
