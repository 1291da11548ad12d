"""What the page asks of the jobs."""

import os
import pickle
import threading
from concurrent.futures import ThreadPoolExecutor
from functools import reduce
from unittest.mock import Mock

import pytest

import causaldash as cd
from causaldash.dashboard import large_prices, uploading
from causaldash.dashboard.background import run_job
from causaldash.dashboard.panels.sensitivity import _WINDOW_SCAN
from causaldash.dashboard.state import State
from causaldash.dashboard.tasks import CHANCE
from causaldash.dashboard.work import Work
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
    spy = Mock(wraps=large_prices.remember_apart)
    monkeypatch.setattr(large_prices, "remember_apart", spy)
    key = uploading.store([("prices", content)]).key
    assert visitor.send({"open": {"upload": key}}).reply["series"] == ["S0", "S1", "S2"]
    assert spy.call_count == apart


def test_many_prices_are_joined_and_prepared_by_jobs_and_a_refusal_is_kept(visitor, monkeypatch):
    monkeypatch.setattr(large_prices, "_FEW_VALUES", PRICES.size - 1)
    labels, in_a_job = [], large_prices.remember_apart

    def apart(key, compute, label, seconds):
        labels.extend([] if key in shared_cache() else [label])
        return in_a_job(key, pickle.loads(pickle.dumps(compute)), label, seconds)

    monkeypatch.setattr(large_prices, "remember_apart", apart)
    assert not visitor.upload(2 * PRICES).reply["outdated"]
    assert labels == ["Joining the prices", "Preparing the series"]
    assert visitor.send({"preparation": {"start": "2090-01-01"}}).send().reply["outdated"]
    assert "message error" in visitor.text("status")
    assert len(labels) == 3


@pytest.mark.parametrize("null", ["no-lead", "shuffle"])
def test_a_long_check_serves_other_thresholds_too(visitor, monkeypatch, null):
    monkeypatch.setattr("causaldash.dashboard.tasks.chance_seconds", lambda *_: 600)
    few = {"method": {"name": "entropy"}, "chance": {"draws": 19, "null": null}}
    (key,) = visitor.upload(PRICES).send(few, jobs=True).reply["offers"]
    begun = visitor.send(approved=[key]).reply["jobs"][key]
    other = {"thresholds": {"path_min_len": 2, "noise_max_alpha": 2}, "smoothing": 7}
    assert key in visitor.send(other, approved=[key]).reply["jobs"]
    run_job(begun)
    with monkeypatch.context() as patch:
        patch.delattr("causaldash.evidence.chance.tally_draws")
        work = Work(State.from_link(visitor.send(jobs=True).reply["link"]))
    assert shared_cache().get(CHANCE.key(work)).summary() == cd.chance(work.result).summary()


def test_adopting_a_window_keeps_the_scan(visitor):
    def key(change):
        return _WINDOW_SCAN.key(Work(State.from_link(visitor.send(change).reply["link"])))

    visitor.upload(PRICES)
    assert key({"window": 77}) == key({"window": 90}) != key({"step": 2})


@pytest.mark.parametrize(
    "path", ["window", "step", "smoothing", "chance.seed", "thresholds.path_min_len", "view.min_visits"]
)
def test_a_vast_number_is_refused_and_the_largest_is_no_fault(visitor, path):
    def change(number):
        return reduce(lambda inner, name: {name: inner}, reversed(path.split(".")), number)

    assert visitor.upload(PRICES).send(change(10**30)).reply["refused"]
    assert "at most" in visitor.text("refusal")
    visitor.send({"chance": {"draws": 19}}, change(10**15), jobs=True)


def test_a_job_keeps_nothing_of_an_upload_that_is_deleted_meanwhile(visitor, monkeypatch):
    reply = visitor.upload(PRICES).send({"method": {"name": "entropy"}}).reply
    (job,) = (job for job in reply["jobs"].values() if job["task"] == CHANCE.name)
    delete = {"delete": reply["values"]["source"]["upload"]}
    monkeypatch.setattr("causaldash.dashboard.tasks.chance", lambda _: visitor.send(delete) and "A check")
    run_job(job)
    assert job["key"] not in shared_cache()


def test_the_figures_offer_a_long_check_where_its_ranges_would_stand(visitor, monkeypatch):
    monkeypatch.setattr("causaldash.dashboard.tasks.chance_seconds", lambda *_: 600)
    (key,) = visitor.upload(PRICES).send({"chance": {"seed": 77}}, jobs=True).reply["offers"]
    assert key in visitor.text("headlines")
    assert key not in visitor.send(approved=[key]).text("headlines")


def test_one_users_slow_data_do_not_hold_up_anothers(monkeypatch):
    both_loading = threading.Barrier(2, timeout=60)
    monkeypatch.setattr("causaldash.dashboard.work.load_dataset", lambda _: both_loading.wait())
    with ThreadPoolExecutor(2) as users:
        assert sorted(
            users.map(lambda name: Work(State.of_example(name)).dataset, ["energy", "planted"])
        ) == [0, 1]
