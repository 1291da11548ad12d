"""Many users sending jobs to one server on loopback."""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from tests.support.servers import until
from tests.support.toy import Tab

_SECONDS_UNTIL_HUNG = 60


class Trial(NamedTuple):
    verdict: str
    """One of right, hung, lost and mixed up."""
    seconds: float


def run_load(url: str, users: int, jobs: int, most_seconds: float = 300) -> list[Trial]:
    """Half the requests are the same for everyone, and one in five follows another that it supersedes."""
    deadline = time.monotonic() + most_seconds
    processes: set[int] = set()

    def trial(tab: Tab, echo: str) -> str:
        tab.ask({"echo": echo})
        try:
            news = until(lambda: "outcome" in (news := tab.news()) and news, _SECONDS_UNTIL_HUNG)
        except TimeoutError:
            return "hung"
        value = news["outcome"].get("value")
        if value is None:
            return "lost"
        own = news["number"] == tab.number and value["echo"] == echo and value["pid"] not in processes
        processes.add(value["pid"])
        return "right" if own else "mixed up"

    def user(number: int) -> list[Trial]:
        chance, tabs, trials = random.Random(number), [Tab(url), Tab(url), Tab(url, "extra")], []
        while len(trials) < jobs // users and time.monotonic() < deadline:
            tab = chance.choice(tabs)
            if chance.random() < 0.2:
                tab.ask({"echo": "superseded", "seconds": 600})
                time.sleep(chance.random() / 20)
            started = time.perf_counter()
            verdict = trial(tab, chance.choice(["same", f"{number}/{len(trials)}"]))
            trials.append(Trial(verdict, time.perf_counter() - started))
        return trials

    with ThreadPoolExecutor(users) as pool:
        return [trial for trials in pool.map(user, range(users)) for trial in trials]
