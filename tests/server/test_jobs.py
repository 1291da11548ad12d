import os
import resource
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import psutil
import pytest
from dash import Dash

from causaldash.runtime.cache import shared_cache
from causaldash.server.jobs import register_jobs
from tests.server.faults import ends, job_process
from tests.support.servers import serving, until
from tests.support.toy import TOY, TOY_UNDER_GUNICORN, Tab


def start_long_job(url, tmp_path, key=None, seconds=30):
    pid_file = tmp_path / os.urandom(4).hex()
    tab = Tab(url).ask({"seconds": 120, "pid_file": str(pid_file)}, key, seconds)
    return tab, job_process(pid_file)


def test_a_job_gives_its_value_from_a_process_of_low_priority(server):
    waited_for = Tab(server.url).ask({"echo": "é"}, seconds=1).outcome()["value"]
    longer = Tab(server.url).ask({}, seconds=4000).outcome()["value"]
    assert waited_for["echo"] == "é"
    assert server.process.nice() < waited_for["nice"] < longer["nice"]


def test_bad_input_gives_its_message_and_remedies(server):
    assert Tab(server.url).ask({"refuse": "Too long."}).outcome() == {
        "error": "Too long.",
        "remedies": [{"label": "Shorten it", "changes": {"window": 5}, "dialog": None}],
    }


def test_a_bug_shows_the_page_nothing_of_itself(server):
    outcome = Tab(server.url).ask({"crash": "secret"}).outcome()
    assert "failed unexpectedly" in outcome["error"]
    assert "secret" not in str(outcome)


def test_waiting_jobs_see_their_place_and_move_up(server, tmp_path):
    first, process = start_long_job(server.url, tmp_path)
    second, third = Tab(server.url).ask({"seconds": 120}), Tab(server.url).ask({"echo": 3})
    assert (second.place(), third.place()) == (1, 2)
    assert 0 < until(lambda: first.news()["progress"].get("fraction")) < 1
    first.ask(None)
    assert ends(process)
    until(lambda: second.label() == "Sleeping")
    assert third.place() == 1
    second.ask(None)
    assert third.outcome()["value"]["echo"] == 3


def test_shorter_work_passes_longer_work(server, tmp_path):
    longer = [start_long_job(server.url, tmp_path, seconds=seconds)[0] for seconds in (20_000, 1000)]
    waiting = Tab(server.url).ask({}, seconds=20_000)
    for seconds in (1, 10, 100):
        assert "value" in Tab(server.url).ask({}, seconds=seconds).outcome()
    assert waiting.place() == 1
    for tab in longer:
        tab.ask(None)
    assert "value" in waiting.outcome()


def test_a_job_that_outruns_its_estimate_holds_up_no_short_one(server, tmp_path):
    slow, process = start_long_job(server.url, tmp_path, seconds=1)
    assert "value" in Tab(server.url).ask({}, seconds=1).outcome()
    assert process.is_running()
    slow.ask(None)


def test_tabs_take_turns(server, tmp_path):
    greedy, _ = start_long_job(server.url, tmp_path)
    greedy.join({}).join({})
    other = Tab(server.url).ask({})
    assert other.place() == 1
    greedy.ask(None)


def test_one_tab_s_jobs_neither_end_nor_repeat_each_other(server, tmp_path):
    tab, process = start_long_job(server.url, tmp_path, "long")
    first = tab.join({"echo": 1}, "first", seconds=1).outcome()
    assert tab.join({"echo": 2}, seconds=1).outcome()["value"]["echo"] == 2
    assert tab.outcome("first") == first
    assert "progress" in tab.news("long")
    del tab.jobs["long"]
    tab.send()
    assert ends(process)


def test_tabs_share_a_job_until_the_last_withdraws(server, tmp_path):
    first, process = start_long_job(server.url, tmp_path, "shared")
    second = Tab(server.url)
    assert second.tell("glance", offered=["shared", "other"]).json()["begun"] == ["shared"]
    second.ask({"crash": "A twin ran."}, "shared")
    first.ask(None)
    assert "value" in Tab(server.url).ask({}, seconds=1).outcome()
    until(lambda: second.label() == "Sleeping")
    assert process.status() != psutil.STATUS_ZOMBIE
    second.ask(None)
    assert ends(process)


def test_a_job_outlives_its_tab_and_the_next_gets_its_value(server, tmp_path):
    tab = Tab(server.url).ask({"seconds": 1, "pid_file": str(tmp_path / "pid")}, "reloaded")
    process = job_process(tmp_path / "pid")
    tab.tell("leave")
    assert Tab(server.url).ask({}, "reloaded").outcome()["value"]["pid"] == process.pid


def test_a_request_can_wait_for_a_job_which_shows_progress_and_is_cancelled(server, tmp_path):
    tab, request = Tab(server.url), {"seconds": 120, "pid_file": str(tmp_path / "pid")}
    assert tab.wait("quick", {"echo": 1})["pid"] != server.process.pid
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(tab.wait, "slow", request)
        process = job_process(tmp_path / "pid")
        assert 0 < until(lambda: tab.tell("glance").json()["awaited"].get("fraction")) < 1
        tab.tell("give-up")
        assert "Toying did not finish. It was cancelled" in answer.result()["error"]
    assert ends(process)
    assert "cancelled" in tab.wait("slow", {})["error"]
    assert "pid" in Tab(server.url).wait("slow", {})


def test_a_job_is_stopped_at_its_memory_cap(server):
    request = {"hold": 500 * 2**20, "seconds": 60, "cap": 400 * 2**20}
    assert "more than the limit of 400 MB" in Tab(server.url).wait("vast", request)["error"]


def test_a_new_request_ends_the_old_job(server, tmp_path):
    tab, process = start_long_job(server.url, tmp_path)
    old_handles = tab.handles
    assert tab.ask({"echo": "new"}).outcome()["value"]["echo"] == "new"
    assert ends(process)
    tab.handles = old_handles
    assert "jobs" not in tab.all_news()


def test_a_request_that_arrives_late_does_not_replace_a_newer_one(server):
    tab = Tab(server.url)
    tab.number = 1
    tab.ask({"echo": "newer", "seconds": 0.2})
    tab.post({"tab": tab.id, "number": 1, "jobs": {}}, {})
    assert tab.outcome()["value"]["echo"] == "newer"


def test_handles_that_the_server_did_not_issue_do_nothing(server, tmp_path):
    tab, process = start_long_job(server.url, tmp_path)
    for handle in (str(process.pid), f"{tab.id}.1"):
        reply = Tab(server.url).post(None, {"cacheKey": handle, "job": handle, "oldJob": handle})
        assert reply.status_code == 204
    assert until(lambda: tab.label() == "Sleeping")
    tab.ask(None)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"tab": "../x"}, "did not understand"),
        ({"number": "1"}, "did not understand"),
        ({"jobs": {"a b": {"asked": 1, "seconds": 1, "request": {}}}}, "did not understand"),
        ({"jobs": {"a": {"asked": 1, "seconds": 1, "request": {"echo": "x" * 1_000_000}}}}, "limit of 1 MB"),
    ],
)
def test_a_malformed_ticket_is_refused(server, changes, words):
    tab = Tab(server.url)
    tab.handles = tab.post({"tab": tab.id, "number": 1} | changes, {}).json()
    assert words in tab.outcome()["error"]


def test_a_killed_job_gives_a_message(server, tmp_path):
    tab, process = start_long_job(server.url, tmp_path)
    process.kill()
    assert "stopped from outside" in tab.outcome()["error"]
    assert "value" in tab.ask({}).outcome()


def test_a_killed_supervisor_takes_its_jobs_along_and_is_replaced(server, tmp_path):
    tab, process = start_long_job(server.url, tmp_path)
    family = process.parent().children()
    process.parent().kill()
    assert "restarted" in tab.outcome()["error"]
    assert all(map(ends, family))
    assert "value" in tab.ask({}).outcome()


def test_work_must_be_importable():
    with pytest.raises(ValueError, match="top-level"):
        register_jobs(Dash(), lambda request: request)


class TestOneServerThroughManyFaults:
    @pytest.fixture(scope="class")
    @staticmethod
    def home(tmp_path_factory):
        return tmp_path_factory.mktemp("faults")

    @pytest.fixture(scope="class")
    @staticmethod
    def server(home):
        with serving(home, TOY, CAUSALDASH_ABANDON_SECONDS="3") as running:
            Tab(running.url).ask({}).outcome()
            yield running

    def test_the_job_of_a_silent_tab_ends_and_a_polled_one_goes_on(self, server, tmp_path):
        polled, _ = start_long_job(server.url, tmp_path)
        silent, process = start_long_job(server.url, tmp_path)
        until(lambda: polled.label() and not process.is_running())
        assert "lost track" in silent.outcome()["error"]
        assert polled.label() == "Sleeping"
        polled.ask(None)

    def test_results_reach_the_shared_cache(self, server, home, monkeypatch):
        Tab(server.url).ask({"keep": 3}).outcome()
        monkeypatch.setenv("CAUSALDASH_HOME", str(home))
        assert shared_cache().get("kept") == bytes(3)
        shared_cache().clear()

    def test_a_deleted_board_gives_a_message(self, server, home, tmp_path):
        tab, process = start_long_job(server.url, tmp_path)
        shutil.rmtree(home / "jobs", ignore_errors=True)
        assert "error" in tab.outcome()
        assert ends(process)
        assert "value" in tab.ask({}).outcome()

    def test_a_full_disk_gives_a_message_until_there_is_room(self, server, tmp_path):
        def limit_files(size):
            for process in [server.process, *server.process.children(recursive=True)]:
                with suppress(psutil.NoSuchProcess):
                    process.rlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))

        running, _ = start_long_job(server.url, tmp_path)
        limit_files(0)
        assert "disk is probably full" in running.outcome()["error"]
        assert "disk is probably full" in Tab(server.url).ask({}).outcome()["error"]
        limit_files(10_000_000)  # Room for the board, but not for the result.
        assert "disk is probably full" in running.ask({"keep": 20_000_000}).outcome()["error"]
        limit_files(resource.RLIM_INFINITY)
        assert "value" in running.ask({"keep": 20_000_000}).outcome()

    @pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
    def test_a_restart_leaves_no_process_and_tells_the_page(self, server, tmp_path, how):
        tab, _ = start_long_job(server.url, tmp_path)
        family = server.process.children(recursive=True)
        server.process.send_signal(how)
        assert server.process.wait(20) == (-how if how == signal.SIGKILL else 0)
        assert all(map(ends, family))
        server.start()
        assert "restarted" in tab.outcome()["error"]
        assert "value" in tab.ask({}).outcome()


@pytest.mark.parametrize("command", [TOY, TOY_UNDER_GUNICORN])
def test_eight_users_each_get_their_own_results(tmp_path, command):
    def user(number):
        tab, echoes = Tab(server.url), []
        for turn in range(8):
            tab.ask({"seconds": 600})
            echo = f"{number if turn % 2 else 'all'}_{turn}"
            echoes.append(tab.ask({"echo": echo}, echo, seconds=1).outcome()["value"]["echo"] == echo)
        return echoes

    with serving(tmp_path, command) as server, ThreadPoolExecutor(8) as pool:
        right = list(pool.map(user, range(8)))
        family = server.process.children(recursive=True)
    assert right == [[True] * 8] * 8
    assert all(map(ends, family))


def test_jobs_run_and_stop_with_the_spawn_start_method(tmp_path):
    with serving(tmp_path, TOY, CAUSALDASH_START_METHOD="spawn") as server:
        tab, process = start_long_job(server.url, tmp_path)
        assert "multiprocessing.spawn" in " ".join(process.cmdline())
        assert tab.ask({"echo": 1}).outcome()["value"]["echo"] == 1
        assert ends(process)
        family = server.process.children(recursive=True)
    assert all(map(ends, family))
