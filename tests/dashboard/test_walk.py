"""Nothing raises, and the panels sent step by step equal a fresh render, whatever a user does.

``CAUSALDASH_WALKS=50`` takes more walks.
"""

import os
from dataclasses import replace
from typing import get_args

import pytest

from causaldash.dashboard import changes, respond, uploading
from causaldash.dashboard.panels import PANELS
from causaldash.dashboard.state import Tab
from tests.dashboard.walker import FEW_DRAWS, PRICES, STOPS, Walker

STEPS = 150


@pytest.fixture(autouse=True)
def no_price_service(monkeypatch):
    def stand_in(*symbols, service):
        return PRICES.iloc[:, : len(symbols)].set_axis(symbols[: PRICES.shape[1]], axis=1)

    monkeypatch.setattr(uploading, "fetch_prices", stand_in)


@pytest.mark.parametrize("seed", range(int(os.environ.get("CAUSALDASH_WALKS", "2"))))
def test_a_random_walk_meets_no_fault_and_no_stale_panel(visitor, seed):
    walker = Walker((visitor.upload(PRICES) if seed % 2 else visitor).send(FEW_DRAWS), seed)
    walker.walk(STEPS)
    while unsent := changes._COMMANDS.keys() - walker.commands_sent():
        assert len(walker.trail) < 10 * STEPS, f"Nothing that the walk finds on the page sends {unsent}"
        walker.step()
    assert walker.taken.keys() >= {f"tab {tab}" for tab in get_args(Tab)}
    assert {kind.split()[0] for kind in walker.taken} >= {*STOPS, "job", "dialog", "export", "upload"}


def test_the_walk_finds_a_key_that_leaves_something_out(visitor, monkeypatch):
    forgetful = [replace(each, key=lambda _: None) if each.id == "headlines" else each for each in PANELS]
    monkeypatch.setattr(respond, "PANELS", forgetful)
    walker = Walker(visitor, seed=0)
    with pytest.raises(AssertionError, match="'headlines' is stale"):
        walker.walk(STEPS)
