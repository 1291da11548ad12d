import itertools

import numpy as np
import pytest

import causaldash as cd
from causaldash.evidence.episodes import episode_table, runs
from tests.support.panels import garch_returns, with_lead


def naive_reach(on, patience):
    """How many of the windows ``on``, going outwards from a run, belong with it."""
    balance = np.cumsum([0, *np.where(on, 1, -1)])
    hopeless = np.flatnonzero(np.maximum.accumulate(balance) - balance > patience)
    return balance[: hopeless[0] if len(hopeless) else None].argmax()


@pytest.mark.parametrize("share", [0, 0.5, 1])
def test_runs_are_the_unbroken_stretches(share):
    links = np.random.default_rng(0).random((50, 3)) < share
    expected = []
    for pair in range(3):
        for on, stretch in itertools.groupby(range(50), lambda window, pair=pair: links[window, pair]):
            windows = list(stretch)
            expected += [[pair, windows[0], len(windows)]] * int(on)
    assert sorted(runs(links).tolist()) == expected


@pytest.mark.parametrize("step", [1, 4])
def test_dates_reach_across_gaps_and_allow_for_the_lag(step):
    returns = with_lead(garch_returns(3, 1500, 0), "S0", "S1", 0.5).reset_index(drop=True)
    result = cd.analyze(returns, window=40, transform="none", step=step)
    links = result.measurement.links
    every_run = runs(links)
    table = episode_table(result, every_run)
    assert table.duplicated(["source", "target", "from_date"]).any()
    for (pair, first, length), episode in zip(every_run, table.itertuples(), strict=True):
        opening = first - naive_reach(links[:first, pair][::-1], 40 // step)
        closing = first + length - 1 + naive_reach(links[first + length :, pair], 40 // step)
        assert episode.from_date == (opening * step + 20 if opening else 0)
        assert episode.to_date == (closing * step + 20 if closing < len(links) - 1 else 1499)
