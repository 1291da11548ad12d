"""Answering the page's question about closing times."""

from causaldash.dashboard.state import State
from tests.support.panels import as_prices
from tests.support.worlds import quarter_days

PRICES = as_prices(quarter_days(0, 400) / 100)


def closes(visitor):
    return State.from_link(visitor.reply["link"]).settings.preparation.closes


def test_a_link_that_may_be_the_clock_offers_both_answers(visitor):
    findings = visitor.upload(PRICES, jobs=True).text("findings")
    assert "They close together" in findings
    assert '"data-argument": "closes"' in findings


def test_setting_one_series_leaves_the_others_as_they_were(visitor):
    visitor.upload(PRICES).send({"preparation": {"closes": "together"}})
    visitor.send({"set_close": {"series": "S1", "hour": "9:30", "zone": "Asia/Dubai"}}, dialog="closes")
    assert closes(visitor) == {"S0": "together", "S1": "09:30 Asia/Dubai", "S2": "together", "S3": "together"}
    assert "09:30 Dubai" in visitor.text("dialog")
    assert "cannot be set against" in visitor.text("dialog")


def test_a_bad_hour_is_refused_in_the_dialog(visitor):
    visitor.upload(PRICES).send({"set_close": {"series": "", "hour": "late", "zone": "UTC"}}, dialog="closes")
    assert "is not a closing time" in visitor.text("dialog")
    assert closes(visitor) == {}


def test_times_are_said_to_differ_only_if_they_do(visitor):
    assert "They differ" not in visitor.upload(PRICES).send(dialog="closes").text("dialog")
    visitor.send({"set_close": {"series": "S1", "hour": "9:30", "zone": "UTC"}}, dialog="closes")
    assert "They differ" in visitor.text("dialog")


def test_a_pinned_finding_offers_no_answer_that_would_change_the_current_result(visitor):
    pin = State.from_link(visitor.upload(PRICES).reply["link"]).pin
    visitor.send({"window": 40}, {"view": {"pinned": pin, "tab": "compare"}}, jobs=True)
    assert visitor.text("view").count("priced later") == 2
    assert visitor.text("view").count("They close together") == 1
