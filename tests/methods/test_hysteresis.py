import numpy as np
import pytest
from statsmodels.stats.multitest import fdrcorrection

import causaldash as cd
from causaldash.evidence.reruns import Rerun
from causaldash.methods import measurement
from tests.support.panels import garch_returns, with_lead

RETURNS = with_lead(garch_returns(3, 900, 0), "S0", "S1", 0.5)
RETURNS.iloc[400:520, 0] = 0


def naive_links(p_values, on_below, off_past, false_discovery):
    def passing(row, level):
        passed, tested = np.zeros(len(row), bool), ~np.isnan(row)
        passed[tested] = fdrcorrection(row[tested], level)[0] if false_discovery else row[tested] < level
        return passed

    state, links = np.zeros(p_values.shape[1], bool), []
    for row in p_values:
        state = np.where(state, passing(row, off_past), passing(row, on_below))
        links.append(state)
    return np.array(links)


@pytest.mark.parametrize(
    ("method", "window", "levels"),
    [
        (cd.Granger(steady=True), 60, (0.01, 0.2)),
        (cd.Granger(steady=True, significance=0.1), 60, (0.02, 0.4)),
        (cd.Granger(steady=True, significance=0.5), 60, (0.1, 0.8)),
        (cd.Granger(steady=True, false_discovery=True), 90, (0.01, 0.2)),
        (cd.TransferEntropy(steady=True), 110, (0.01, 0.2)),
    ],
)
def test_a_link_comes_on_strictly_and_holds_until_it_fades_or_is_untestable(method, window, levels):
    measured = cd.measure(RETURNS, method, window)
    p_values = measured.p_values.to_numpy()
    np.testing.assert_array_equal(measured.links, naive_links(p_values, *levels, method.false_discovery))
    np.testing.assert_array_equal(measured.symbols == "untestable", np.isnan(p_values))
    assert np.isnan(p_values).any()
    assert (p_values[measured.links] > levels[0]).any()


def test_steady_links_use_only_the_past_however_the_work_is_split(monkeypatch):
    method = cd.Granger(steady=True)
    whole = cd.measure(RETURNS, method, 60).codes
    np.testing.assert_array_equal(cd.measure(RETURNS[:300], method, 60).codes, whole[:241])
    monkeypatch.setattr(measurement, "_CELLS_PER_TASK", 100)
    np.testing.assert_array_equal(cd.measure(RETURNS, method, 60).codes, whole)


def test_surrogates_are_judged_by_the_same_rule():
    result = cd.analyze(RETURNS, cd.Granger(steady=True), 60, "none")
    block = Rerun.of(result, result.settings.chance).measure(0)
    np.testing.assert_array_equal(block.symbols == 1, naive_links(block.p_values, 0.01, 0.2, False))
