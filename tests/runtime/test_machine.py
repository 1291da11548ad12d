"""Limits and habits of other machines, each with a stand-in."""

import os
import resource
from types import SimpleNamespace

import psutil
import pytest

import causaldash as cd
from causaldash.runtime import machine
from causaldash.runtime.cache import _engine_digest
from causaldash.runtime.execution import worker_count
from causaldash.runtime.limits import memory_allowance
from tests.support.panels import garch_returns

GIB = 2**30


@pytest.fixture
def control_groups(tmp_path, monkeypatch):
    """On a host with 64 cores and 64 GiB."""

    def forget():
        machine._group_memory.cache_clear()
        machine._group_cores.cache_clear()

    def lay_out(own, files):
        for name, text in {"own": own, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(f"{text}\n")
        forget()

    monkeypatch.setattr(machine, "_OWN_GROUPS", tmp_path / "own")
    monkeypatch.setattr(machine, "_ALL_GROUPS", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=64 * GIB))
    yield lay_out
    forget()


@pytest.mark.parametrize(
    ("own", "files", "gib", "cores"),
    [
        ("0::/", {"memory.max": "max", "cpu.max": "max 100000"}, 64, 64),
        ("0::/", {"memory.max": 2 * GIB, "cpu.max": "150000 100000"}, 2, 2),
        ("0::/a/b", {"a/memory.max": GIB, "a/b/memory.max": "max", "a/b/cpu.max": "10000 100000"}, 1, 1),
        (
            "4:memory:/docker/x\n2:cpu,cpuacct:/docker/x\n1:cpuset:/\n0::/",
            {
                "memory/memory.limit_in_bytes": 4 * GIB,
                "cpu,cpuacct/cpu.cfs_quota_us": 300_000,
                "cpu,cpuacct/cpu.cfs_period_us": 100_000,
            },
            4,
            3,
        ),
        ("1:cpu:/", {"cpu/cpu.cfs_quota_us": -1, "cpu/cpu.cfs_period_us": 100_000}, 64, 64),
    ],
)
def test_a_container_s_limits_count(control_groups, own, files, gib, cores):
    control_groups(own, files)
    assert (memory_allowance(), worker_count()) == (gib * GIB / 2, cores)


def test_a_run_that_ulimit_would_end_is_refused():
    returns, limits = garch_returns(100, 5000, seed=0), resource.getrlimit(resource.RLIMIT_AS)
    analyze, method = cd.analyze, cd.Granger()
    resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + GIB, limits[1]))
    try:
        with pytest.raises(cd.InputError, match=r"limits here are 0\.[0-5] GiB"):
            analyze(returns, method, transform="none")
    finally:
        resource.setrlimit(resource.RLIMIT_AS, limits)


def test_the_engine_s_digest_ignores_line_endings_and_nothing_else(tmp_path):
    def digest(source):
        (tmp_path / "module.py").write_bytes(source)
        return _engine_digest(tmp_path)

    assert digest(b"a = 1\r\nb = 2\r\n") == digest(b"a = 1\nb = 2\n") != digest(b"a = 1\nb = 3\n")
