import shutil
import stat
import subprocess
import sys
import threading
import tracemalloc
from concurrent.futures import ThreadPoolExecutor
from dataclasses import make_dataclass

import numpy as np
import pandas as pd
import pytest

from causaldash.core.options import Options
from causaldash.runtime.cache import Cache, fingerprint, in_family, shared_cache
from tests.server.faults import full_disk


class Inner(Options):
    level: int = 1


class Twin(Inner):
    pass


class Outer(Options):
    inner: Inner = Inner()


def frame():
    return pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, np.nan]}, pd.date_range("2020-01-01", periods=2))


def test_different_inputs_have_different_fingerprints():
    table = frame()
    inputs = [
        *[(), (None,), ("None",), (1,), (1.0,), ("1",), (True,), ("ab", "c"), ("a", "bc"), (("a",), "b")],
        *[(("a", "b"),), ({"a": "b"},), (Inner(),), (Twin(),), (Inner(level=2),), (Outer(),)],
        *[(Outer(inner=Twin()),), (table,), (table + 1e-12,), (table[["b", "a"]],), (table[:1],)],
        *[(table.rename(columns={"a": "c"}),), (table.shift(freq="D"),), (table.tz_localize("UTC"),)],
        *[(table.tz_localize("Asia/Tokyo"),), (table.reset_index(drop=True),), (table.rename_axis("day"),)],
    ]
    assert len({fingerprint(*parts) for parts in inputs}) == len(inputs)


def test_dataclasses_are_told_apart_by_kind_and_content():
    one, other = make_dataclass("One", ["value"]), make_dataclass("Other", ["value"])
    values = [one(1), one(2), other(1), one(other(1)), one({"a": [one(1)]})]
    assert len({fingerprint(value) for value in values}) == len(values)
    assert fingerprint(one(frame())) == fingerprint(one(frame()))


def test_equal_inputs_have_one_fingerprint_whatever_their_memory_layout():
    table = frame()
    by_row = pd.DataFrame(np.ascontiguousarray(table), table.index, table.columns, copy=False)
    assert fingerprint(table, np.int64(3), Outer()) == fingerprint(by_row, 3, Outer())


def test_another_process_finds_the_value_and_needs_no_dash():
    shared_cache().remember(fingerprint("x"), lambda: 42)
    code = "import sys; from causaldash.runtime.cache import *; "
    code += "print(shared_cache().get(fingerprint('x')), 'dash' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["42", "False"]


@pytest.mark.parametrize("on_disk", [False, True])
def test_only_successes_are_kept(tmp_path, on_disk):
    cache = Cache(tmp_path if on_disk else None)
    with pytest.raises(ZeroDivisionError):
        cache.remember("key", lambda: 1 / 0)
    assert "key" not in cache
    assert cache.remember("key", lambda: None) is None
    assert cache.remember("key", lambda: 1 / 0) is None
    cache.clear()
    assert "key" not in cache


def test_tables_come_back_from_a_private_folder(tmp_path):
    table = pd.DataFrame(np.random.default_rng(0).random((20_000, 3)), columns=list("abc"))
    Cache(tmp_path / "cache").remember("key", lambda: table)
    pd.testing.assert_frame_equal(Cache(tmp_path / "cache").get("key"), table)
    assert stat.S_IMODE((tmp_path / "cache").stat().st_mode) == 0o700


def test_memory_drops_the_least_recently_used():
    cache = Cache(None, memory_bytes=2500)
    for key in "abac":
        cache.remember(key, lambda: bytes(1000))
    assert [key in cache for key in "abc"] == [True, False, True]


def test_memory_holds_one_huge_value_beside_small_ones():
    cache = Cache(None, memory_bytes=2500)
    for key, size in {"huge": 9000, "small": 100, "huger": 9999}.items():
        cache.remember(key, lambda size=size: bytes(size))
    assert [key in cache for key in ("huge", "small", "huger")] == [False, True, True]


def test_the_disk_drops_the_oldest(tmp_path):
    cache = Cache(tmp_path, memory_bytes=0, disk_bytes=3_500_000)
    for key in "abcde":
        cache.remember(key, lambda: bytes(1_000_000))
    assert [key for key in "abcde" if key in cache] == ["c", "d", "e"]
    assert len(list((tmp_path / "values").iterdir())) == 3


def test_a_large_array_is_not_copied(tmp_path):
    cache, array = Cache(tmp_path, memory_bytes=0), np.ones(5_000_000)
    tracemalloc.start()
    cache.remember("key", lambda: array)
    writing = tracemalloc.get_traced_memory()[1]
    assert cache.get("key").sum() == len(array)
    reading = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert writing < 0.1 * array.nbytes
    assert reading < 1.1 * array.nbytes


def value_file(folder):
    return next((folder / "values").iterdir())


def flip_a_byte(folder):
    content = bytearray(value_file(folder).read_bytes())
    content[len(content) // 2] ^= 1
    value_file(folder).write_bytes(content)


def ruin_the_database(folder):
    for name in ("cache.db", "cache.db-wal", "cache.db-shm"):
        (folder / name).unlink(missing_ok=True)
    (folder / "cache.db").write_bytes(b"not a database" * 1000)


DAMAGE = {
    "a flipped byte": flip_a_byte,
    "an entry cut short": lambda folder: value_file(folder).write_bytes(b"\x80\x05"),
    "a deleted entry": lambda folder: value_file(folder).unlink(),
    "deleted entries": lambda folder: shutil.rmtree(folder / "values"),
    "a deleted database": lambda folder: (folder / "cache.db").unlink(),
    "a ruined database": ruin_the_database,
    "a deleted folder": shutil.rmtree,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_damage_under_a_running_cache_gives_a_quiet_recompute(tmp_path, damage):
    cache = Cache(tmp_path, memory_bytes=0)
    cache.remember("key", lambda: np.zeros(50_000))
    DAMAGE[damage](tmp_path)
    assert cache.remember("key", lambda: "again") == "again"
    assert Cache(tmp_path).get("key") == "again"
    assert len(list((tmp_path / "values").iterdir())) == 1


def test_a_full_disk_keeps_nothing_half_written(tmp_path):
    cache = Cache(tmp_path, memory_bytes=0)
    cache.remember("old", lambda: 1)
    with full_disk(after_bytes=1000):
        assert cache.remember("large", lambda: bytes(100_000)) == bytes(100_000)
        assert cache.get("old") == 1
        assert cache.remember("small", lambda: 2) == 2
    assert cache.failed_writes == 2
    assert [key in cache for key in ("old", "large", "small")] == [True, False, False]
    assert not list(tmp_path.glob("*.writing"))
    assert len(list((tmp_path / "values").iterdir())) == 1


def test_threads_share_a_cache(tmp_path):
    cache = Cache(tmp_path, memory_bytes=200)
    with ThreadPoolExecutor(8) as pool:
        values = list(pool.map(lambda n: cache.remember(str(n % 50), lambda: n % 50), range(400)))
    assert values == [n % 50 for n in range(400)]
    assert cache.failed_writes == 0


def test_requests_for_one_key_share_one_computation_and_hold_up_no_other_key():
    cache, calls = Cache(None), []
    arrived, finish = threading.Barrier(7), threading.Event()

    def compute():
        calls.append(1)
        assert finish.wait(30)
        return object()

    def ask():
        arrived.wait(30)
        return cache.remember("key", compute)

    with ThreadPoolExecutor(6) as pool:
        asked = [pool.submit(ask) for _ in range(6)]
        arrived.wait(30)
        assert (cache.remember("other", lambda: 1), cache.get("key")) == (1, None)
        threading.Timer(0.1, finish.set).start()
    assert len(calls) == len({request.result() for request in asked}) == 1


def test_a_failed_computation_leaves_those_who_waited_to_try_for_themselves():
    cache, waiting = Cache(None), []

    def fail():
        waiting.append(pool.submit(cache.remember, "key", lambda: "second"))
        raise MemoryError

    with ThreadPoolExecutor(1) as pool, pytest.raises(MemoryError):
        cache.remember("key", fail)
    assert waiting[0].result() == "second"


def test_forgetting_drops_one_family_from_memory_and_disk(tmp_path):
    cache, parent = Cache(tmp_path), fingerprint("upload")
    keys = [parent, in_family(parent, "result"), fingerprint("other")]
    for key in keys:
        cache.remember(key, lambda: 1)
    cache.forget(parent)
    assert [key in cache for key in keys] == [False, False, True]
    assert len(list((tmp_path / "values").iterdir())) == 1


def test_the_file_of_a_job_killed_as_it_wrote_is_removed(tmp_path):
    with subprocess.Popen([sys.executable, "-c", ""]) as ended:
        pass
    (tmp_path / f"{ended.pid}-0.writing").write_bytes(b"half")
    Cache(tmp_path).remember("key", lambda: 1)
    assert not list(tmp_path.glob("*.writing"))
