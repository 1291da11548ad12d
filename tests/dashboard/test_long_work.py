"""What the page asks of the jobs."""

import os
from unittest.mock import Mock

import pytest

from causaldash.dashboard import parsing, uploading
from causaldash.dashboard.background import run_job
from causaldash.runtime.cache import shared_cache
from causaldash.server.board import Host, Order, shared_board
from tests.support.panels import as_prices, garch_returns

LONG_CHECK = {"method": {"name": "entropy"}, "chance": {"draws": 99_999}}
PRICES = as_prices(garch_returns(3, 400, seed=0))


def test_a_long_check_that_another_tab_began_is_joined(visitor, monkeypatch):
    monkeypatch.setattr(Host, "is_alive", lambda _: True)
    (key,) = visitor.upload(PRICES).send(LONG_CHECK, jobs=True).reply["offers"]
    assert "Not checked yet" in visitor.text("findings")
    shared_board().submit("another tab", 1, {key: Order("", {}, 600)}, Host(os.getpid(), ""))
    assert key in visitor.send().reply["jobs"]
    assert "Not checked yet" not in visitor.text("findings")


def test_a_check_that_would_be_refused_is_not_offered(visitor, monkeypatch):
    monkeypatch.setattr("causaldash.evidence.chance.run_seconds", lambda _: 60)
    assert visitor.upload(PRICES).send(LONG_CHECK, jobs=True).reply["offers"] == []
    said = visitor.text("findings")
    assert "the limit is 6 hours" in said
    assert "Use 39 reruns" in said
    assert '"start"' not in said


def test_all_that_a_page_needs_is_asked_for_at_once(visitor, monkeypatch):
    monkeypatch.setattr("causaldash.dashboard.page.QUICK_SECONDS", 1e-9)
    jobs = visitor.upload(PRICES).send({"view": {"tab": "data"}}).reply["jobs"].values()
    assert [job["lane"] for job in jobs].count("extra") >= 2


def test_an_export_s_job_says_where_its_file_is(visitor):
    jobs = visitor.send(export="prices.csv").reply["jobs"].values()
    (receipt,) = (run_job(job) for job in jobs if job["lane"] == "export")
    assert shared_cache().get(receipt["key"]).name == "prices.csv"


@pytest.mark.parametrize(
    ("content", "apart"),
    [(PRICES.to_csv().encode(), False), (PRICES.to_parquet(), True), (PRICES.to_csv().encode() * 20, True)],
    ids=["small text", "packed", "large text"],
)
def test_only_small_plain_text_is_parsed_in_the_request(visitor, monkeypatch, content, apart):
    spy = Mock(wraps=parsing.remember_apart)
    monkeypatch.setattr(parsing, "remember_apart", spy)
    key = uploading.store([("prices", content)]).key
    assert visitor.send({"open": {"upload": key}}).reply["series"] == ["S0", "S1", "S2"]
    assert spy.call_count == apart
