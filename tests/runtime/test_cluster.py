import socket
import sys

import pandas as pd
import pytest

import causaldash as cd
from causaldash.core.errors import Remedy
from causaldash.runtime.execution import run_tasks, worker_count
from tests.server.tasks import mark, nap, refuse
from tests.support.cluster import loopback_cluster
from tests.support.panels import garch_returns, with_lead
from tests.support.servers import serving
from tests.support.toy import TOY, Tab


@pytest.fixture(scope="module")
def cluster():
    with loopback_cluster() as processes:
        yield processes


def test_tasks_run_on_both_workers_in_order_with_progress(cluster):
    heard = []
    with cd.running(scheduler=cluster.address), cd.running(progress=lambda *news: heard.append(news)):
        assert worker_count() == 2
        numbers, processes = zip(*run_tasks(nap, range(12), "Napping"), strict=True)
    assert numbers == tuple(range(12))
    assert set(processes) == {worker.pid for worker in cluster.workers}
    assert heard == [("Napping", done, 12) for done in range(1, 13)]


def test_the_answer_is_that_of_one_machine(cluster):
    def study():
        returns = with_lead(garch_returns(3, 400, seed=1), "S0", "S1", 0.8, slice(200))
        result = cd.analyze(returns, cd.Granger(), window=30, transform="none")
        check = cd.chance(result, draws=39, seed=2)
        return result.p_values, check.pairs, check.metrics, cd.leads(result).spells

    with cd.running(scheduler=cluster.address):
        there = study()
    for remote, local in zip(there, study(), strict=True):
        pd.testing.assert_frame_equal(remote, local, check_exact=True)


def test_bad_input_keeps_its_remedies(cluster):
    with pytest.raises(cd.InputError, match="No 1") as refusal, cd.running(scheduler=cluster.address):
        list(run_tasks(refuse, [1, 2], "Refusing"))
    assert refusal.value.remedies == (Remedy("Mend it", {"window": 1}),)


def test_cancelling_drops_the_remaining_tasks(cluster, tmp_path):
    def cancel(*_):
        raise KeyboardInterrupt

    with cd.running(scheduler=cluster.address):
        with pytest.raises(KeyboardInterrupt), cd.running(progress=cancel):
            list(run_tasks(mark, [tmp_path / f"{number}.mark" for number in range(100)], "Marking"))
        list(run_tasks(nap, range(8), "Napping"))
    assert 1 <= len(list(tmp_path.glob("*.mark"))) <= 5


def test_a_worker_with_other_code_is_refused(cluster, monkeypatch):
    monkeypatch.setattr("causaldash.runtime.cache._SALT", b"another version")
    with pytest.raises(cd.InputError, match="another version"), cd.running(scheduler=cluster.address):
        list(run_tasks(abs, [1, 2], "Anything"))


def test_the_dashboards_jobs_use_the_cluster(cluster, tmp_path):
    with serving(tmp_path, TOY, CAUSALDASH_SCHEDULER=cluster.address) as server:
        outcome = Tab(server.url).ask({"spread": 12}).outcome()
    assert "error" not in outcome
    assert set(outcome["value"]["task_pids"]) == {worker.pid for worker in cluster.workers}


def test_a_scheduler_that_does_not_answer(monkeypatch):
    monkeypatch.setattr("causaldash.runtime.cluster._SECONDS_TO_CONNECT", 0.2)
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{not_listening.getsockname()[1]}"
        for wrong in (address, address.replace("tcp", "nonsense")):
            with pytest.raises(cd.InputError, match="No Dask scheduler answers"), cd.running(scheduler=wrong):
                pass


def test_without_dask_the_message_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(cd.InputError, match="pip install distributed"), cd.running(scheduler="unused"):
        pass


def test_losing_one_worker_then_the_other_then_the_scheduler(cluster, monkeypatch):
    """Last in this module, because it destroys the cluster."""

    def run_and_kill(victim):
        with cd.running(progress=lambda _, done, total: done == 3 and victim.kill()):
            return [number for number, _ in run_tasks(nap, range(20), "Napping")]

    monkeypatch.setattr("causaldash.runtime.cluster._SECONDS_WITHOUT_WORKERS", 0.5)
    with cd.running(scheduler=cluster.address):
        assert run_and_kill(cluster.workers[0]) == list(range(20))
        with pytest.raises(cd.InputError, match="no workers"):
            run_and_kill(cluster.workers[1])
        cluster.scheduler.kill()
        with pytest.raises(cd.InputError, match="went away"):
            list(run_tasks(nap, range(20), "Napping"))
