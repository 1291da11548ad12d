from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.evidence.changes import lead_changes, what_changed
from causaldash.pipeline.analysis import Analysis
from causaldash.views.words.changes import change_findings, title_of_changes
from tests.support.panels import as_prices, garch_returns

SETTINGS = cd.Settings(preparation={"closes": "together"}, window=100)


def changes_of(then, now, seed=0, old=1500, new=500, series=3):
    """S0 leads S1 by ``then`` in the old days, and by ``now`` in the new."""
    returns = garch_returns(series, old + new, seed=seed)
    sizes = pd.Series(np.repeat([then, now], [old, new]), returns.index)
    returns["S1"] += sizes * returns["S0"].shift(fill_value=0)
    prices = as_prices(returns)
    after = Analysis(prices, SETTINGS)
    return what_changed(Analysis(prices[:old], SETTINGS), after), after.result


@pytest.mark.parametrize(
    ("then", "now", "words"),
    [(0, 0.5, "began around"), (0.5, 0, "ended around"), (0.3, 0.9, "changed size around")],
)
def test_a_lead_that_changed_is_told(then, now, words):
    changes, result = changes_of(then, now)
    assert title_of_changes(changes) == "1 lead changed"
    assert change_findings(changes, result)[0].text.startswith(f"S0 → S1 {words}")


def test_a_lead_that_was_near_the_line_is_told_once_when_it_becomes_sure():
    sure = changes_of(0, 0.5)[1].leads
    near = replace(sure, links=sure.links.assign(p=sure.links["p"].clip(lower=0.04)))
    assert [change.kind for change in lead_changes(near, sure)] == ["began"]
    assert lead_changes(sure, sure) == []


@pytest.mark.parametrize(("then", "now", "words"), [(0.5, 0, "ended around"), (0, 0.5, "begun around")])
def test_a_change_dated_far_back_is_told_but_is_no_news(then, now, words):
    changes, result = changes_of(then, now, old=600, new=1400)
    # The earlier search, had it seen nearly all these dates and still read them as it did.
    earlier = cd.leads(cd.run(result.prepared.prices[:600], SETTINGS))
    earlier = replace(earlier, dates=result.leads.dates[:-5])
    changes = replace(changes, leads=lead_changes(earlier, result.leads))
    assert title_of_changes(changes).endswith("changed beyond flicker")
    said = " ".join(finding.text for finding in change_findings(changes, result))
    assert f"no news: S0 → S1 seems to have {words}" in said


@pytest.mark.parametrize("size", [0, 0.4])
def test_more_of_the_same_is_no_change(size):
    changes, result = changes_of(size, size, new=5)
    assert title_of_changes(changes).endswith("changed beyond flicker")
    *_, cluster, spillover = (finding.text for finding in change_findings(changes, result))
    assert cluster.startswith("The latest pattern is in")
    assert f"is {cd.spillover(result.prepared.prices, closes='together').total.iloc[-1]:.1f}%" in spillover
