import threading
import time

import pytest

from causaldash.core.errors import InputError
from causaldash.runtime.execution import run_tasks, running, worker_count


@pytest.mark.parametrize("threads", [1, 3])
def test_answers_come_in_order_with_progress(threads):
    def slow_first(number):
        time.sleep(0.02 if number == 0 else 0)
        return number**2

    heard = []
    with running(threads=threads, progress=lambda *news: heard.append(news)):
        assert list(run_tasks(slow_first, range(10), "Squaring")) == [number**2 for number in range(10)]
    assert heard == [("Squaring", done, 10) for done in range(1, 11)]


def test_tasks_run_at_the_same_time():
    meeting = threading.Barrier(3, timeout=20)
    with running(threads=3):
        assert sorted(run_tasks(lambda _: meeting.wait(), range(3), "Meeting")) == [0, 1, 2]


def test_progress_that_raises_cancels_the_rest():
    def cancel(*_):
        raise KeyboardInterrupt

    started = []
    with pytest.raises(KeyboardInterrupt), running(threads=2, progress=cancel):
        list(run_tasks(started.append, range(1000), "Counting"))
    assert len(started) <= 5


def test_tasks_of_a_task_stay_on_its_thread_and_are_silent():
    def outer(_):
        inner = set(run_tasks(lambda _: threading.get_ident(), range(4), "Inner"))
        return worker_count(), inner == {threading.get_ident()}

    labels = set()
    with running(threads=2, progress=lambda label, *_: labels.add(label)):
        assert list(run_tasks(outer, range(4), "Outer")) == [(1, True)] * 4
    assert labels == {"Outer"}


def test_an_inner_block_keeps_what_it_does_not_name():
    heard, default = [], worker_count()
    with running(threads=7), running(progress=lambda *news: heard.append(news)):
        assert worker_count() == 7
        with running(threads=1):
            list(run_tasks(abs, [1], "One"))
    assert (heard, worker_count()) == ([("One", 1, 1)], default)


@pytest.mark.parametrize("choice", [{"threads": 0}, {"threads": 2, "scheduler": "unused"}])
def test_a_choice_that_makes_no_sense_is_refused(choice):
    with pytest.raises(InputError, match="either"), running(**choice):
        pass
