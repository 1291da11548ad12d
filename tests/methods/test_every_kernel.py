"""What pattern causality, predictability and transfer entropy all promise."""

import numpy as np
import pandas as pd
import pytest

import causaldash as cd
from causaldash.methods.measurement import measure_values
from tests.methods.samples import KINDS, awkward

WINDOW = 100


@pytest.fixture(
    params=[cd.PatternCausality(), cd.Predictability(), cd.TransferEntropy()], ids=lambda m: m.name
)
def method(request):
    return request.param


def figures(block):
    arrays = [block.symbols, block.p_values, *block.details.values()]
    return np.stack([array for array in arrays if array is not None], axis=-1)


@pytest.mark.parametrize("kind", KINDS)
def test_no_bit_depends_on_the_pieces_or_the_step(method, kind):
    values = awkward(kind, 230).to_numpy().T
    whole = figures(method.measure_block(np.array(values, order="C"), WINDOW, 1))
    for threads, step in [(3, 1), (7, 1), (1, 2), (2, 7), (1, 60), (3, 130), (1, 500)]:
        with cd.running(threads=threads):
            np.testing.assert_array_equal(
                figures(measure_values(values, method, WINDOW, step)), whole[::step]
            )


@pytest.mark.parametrize("scale", [2.0**-400, 2.0**400])
def test_units_change_nothing(method, scale):
    table = awkward("ticks", 160)
    scaled = cd.measure(table.assign(B=table["B"] * scale), method, WINDOW)
    np.testing.assert_array_equal(figures(scaled.block), figures(cd.measure(table, method, WINDOW).block))


def test_only_windows_without_a_move_are_untestable(method):
    table = awkward("plain", 900)
    table.iloc[20:125, 1] = 0
    untestable = cd.measure(table, method, WINDOW).symbols == "untestable"
    assert untestable.index[untestable.any(axis=1)].tolist() == table.index[119:125].tolist()
    assert untestable.sum().tolist() == [6, 0, 6, 6, 0, 6]


def test_a_constant_series_has_no_whole_sample_answer(method):
    answers = method.whole_sample(awkward("plain", 300).assign(B=0.1))
    assert answers.iloc[:, 0].isna().tolist() == [True, False, True, True, False, True]


@pytest.mark.parametrize(
    ("table", "advice"),
    [
        (awkward("plain", 300).iloc[:5], "widen the dates"),
        (awkward("plain", 300)[["A"]], "Add a series"),
        (awkward("plain", 300).shift(), "Drop incomplete dates"),
    ],
)
def test_whole_sample_refuses_unfit_tables(method, table, advice):
    with pytest.raises(cd.InputError, match=advice):
        method.whole_sample(table)


@pytest.mark.parametrize("method", [cd.PatternCausality(), cd.Predictability()], ids=lambda m: m.name)
def test_whole_sample_refuses_a_job_of_hours(method):
    with pytest.raises(cd.InputError, match="fewer series"):
        method.whole_sample(pd.DataFrame(np.zeros((20_000, 400))))


def test_every_option_is_explained(method):
    assert all(field.title and field.description for field in type(method).model_fields.values())
