import numpy as np
import pytest

from causaldash.evidence.family import FamilyTest, Statistic, band
from causaldash.models.verdict import LEVEL


def statistics(table, row):
    """Row ``row`` of ``table`` (runs, statistics) plays the data."""
    draws = np.delete(table, row, axis=0)
    return [Statistic(table[row, kind], draws[:, kind], two_sided=kind > 1) for kind in range(table.shape[1])]


def overall_p(table, row=0):
    kinds = statistics(table, row)
    family = FamilyTest(kinds)
    return np.nanmin([family.p(kind, kind.observed) for kind in kinds])


def awkward_statistics(runs, seed):
    random = np.random.default_rng(seed)
    sometimes_undefined = np.where(random.random(runs) < 0.2, np.nan, random.random(runs))
    columns = [random.lognormal(4, 1, runs), random.poisson(30, runs), random.poisson(0.1, runs)]
    return np.column_stack([*columns, random.pareto(0.5, runs), np.zeros(runs), sometimes_undefined])


@pytest.mark.parametrize("runs", [20, 40, 100])
@pytest.mark.parametrize("seed", range(3))
def test_at_most_one_run_in_twenty_would_pass_as_the_data(runs, seed):
    table = awkward_statistics(runs, seed)
    passing = sum(overall_p(table, row) <= LEVEL for row in range(runs))
    assert passing <= runs * LEVEL


@pytest.mark.parametrize("runs", [20, 40, 60, 200])
def test_a_strong_effect_passes_however_many_kinds_share_the_smallest_p(runs):
    table = np.random.default_rng(0).poisson(50, (runs, 12)).astype(float)
    table[0, 0] = 200
    assert overall_p(table) == 1 / runs


def test_a_huge_effect_does_not_hide_a_clear_one():
    table = np.random.default_rng(0).poisson(50, (40, 12)).astype(float)
    table[0, 0] = 1e6
    sticks = statistics(table, 0)
    assert FamilyTest(sticks).p(sticks[0], 120) <= LEVEL


def test_a_count_at_its_bound_passes_however_widely_the_draws_spread():
    table = np.random.default_rng(0).integers(0, 380, (200, 2)).astype(float)
    table[0] = 380
    assert overall_p(table) == 1 / 200


@pytest.mark.parametrize("seed", range(3))
def test_more_evidence_never_gives_a_larger_p(seed):
    table, found = awkward_statistics(60, seed), []
    for table[0, 0] in np.geomspace(1, 1e5, 60):
        found.append(overall_p(table))
    assert found == sorted(found, reverse=True)
    assert found[-1] == 1 / 60


def test_p_counts_ties_against_the_data():
    draws = np.arange(1.0, 20)
    assert Statistic(0, draws).p([19, 20, 0]).tolist() == [0.1, 0.05, 1]
    assert Statistic(0, draws, two_sided=True).p([0, 10, 20]).tolist() == [0.1, 1, 0.1]


def test_the_band_leaves_out_the_values_that_would_be_remarkable():
    assert band(np.arange(1.0, 200)) == (5, 195)
    assert np.isnan(band(np.array([1.0, *[np.nan] * 50]))).all()
