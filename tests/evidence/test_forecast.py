from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.evidence.forecast import forecast_skill, now_and_next
from tests.support.panels import garch_returns


@pytest.fixture(scope="module")
def result():
    return cd.analyze(cd.example("planted"), window=60)


def test_the_outlook_is_the_latest_stay_and_what_followed_before(result):
    outlook, nodes = now_and_next(result), result.timeline["node"]
    assert nodes[outlook.since :].tolist() == [outlook.node] * outlook.windows
    assert nodes.iloc[-outlook.windows - 1] != outlook.node
    followers = Counter(nodes.iloc[1:][nodes.to_numpy()[:-1] == outlook.node])
    assert outlook.successors.set_index("node")["count"].to_dict() == followers
    assert outlook.successors["count"].is_monotonic_decreasing
    assert outlook.successors["share"].sum() == pytest.approx(1)


def test_scores_equal_a_walk_that_sees_only_the_past(result):
    nodes, totals = result.timeline["node"].tolist(), result.timeline["total"].tolist()
    seen, errors = defaultdict(lambda: np.zeros(3)), []
    for today in range(len(nodes) - 1):
        outcome = np.eye(3)[np.sign(totals[today + 1] - totals[today]) + 1]
        base = (seen["all"] + 1) / (seen["all"].sum() + 3)
        known = [("node", nodes[today]), ("total", totals[today])]
        odds = [(seen[key] + 3 * base) / (seen[key].sum() + 3) for key in known]
        errors.append([((forecast - outcome) ** 2).sum() for forecast in (*odds, base)])
        for key in (*known, "all"):
            seen[key] += outcome
    assert forecast_skill(result)["brier"].tolist() == pytest.approx(np.mean(errors[250:], axis=0))


@pytest.mark.filterwarnings("error")
def test_one_window_has_no_successors_and_no_score():
    result = cd.analyze(garch_returns(2, 30, 0), transform="none")
    outlook = now_and_next(result)
    assert (outlook.windows, len(outlook.successors)) == (1, 0)
    assert forecast_skill(result)["brier"].isna().all()


def test_on_crude_oil_the_pattern_adds_nothing_to_the_total(reference):
    prices = pd.read_csv(reference / "crude4_2001_2011.csv", index_col=0, parse_dates=True)
    scores = forecast_skill(cd.analyze(prices))["brier"].round(3).to_dict()
    assert scores == {"pattern": 0.432, "total only": 0.424, "base rate": 0.463}
