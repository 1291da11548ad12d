"""Each operation on lanes against numpy, bit for bit."""

import numba
import numpy as np
import pytest

from causaldash.methods import lanes
from causaldash.methods.lanes import WIDTH, bits, load, store, where

AWKWARD = [0.0, -0.0, 1.0, -1.5, 0.1, 5e-324, 1.7e308, np.inf, -np.inf, np.nan, 3.0, 1 / 3]
LEFT, RIGHT = (grid.ravel() for grid in np.meshgrid(AWKWARD, AWKWARD))


def across(operation, left=LEFT, right=RIGHT):
    operation = numba.njit(inline="always")(operation)

    @numba.njit
    def apply(left, right, answers):
        for start in range(0, len(left), WIDTH):
            store(answers, start, operation(load(left, start), load(right, start)))

    answers = np.empty_like(left)
    apply(left, right, answers)
    return answers


OPERATIONS = {
    "add": (lambda a, b: a + b, np.add),
    "subtract": (lambda a, b: a - b, np.subtract),
    "multiply": (lambda a, b: a * b, np.multiply),
    "divide": (lambda a, b: a / b, np.divide),
    "plain numbers, unfused": (lambda a, b: 2 - a * 0.1 + b, lambda a, b: 2 - a * 0.1 + b),
    "spread": (lambda a, b: lanes.spread(3), lambda a, b: np.full(len(a), 3.0)),
    "root": (lambda a, b: lanes.root(a), lambda a, b: np.sqrt(a)),
    "magnitude": (lambda a, b: lanes.magnitude(a), lambda a, b: np.abs(a)),
    # The kernels rely on which side a NaN gives.
    "smaller": (lambda a, b: lanes.smaller(a, b), lambda a, b: np.where(a < b, a, b)),
    "larger": (lambda a, b: lanes.larger(a, b), lambda a, b: np.where(a > b, a, b)),
    "at most": (lambda a, b: where(a <= b, a, 7.0), lambda a, b: np.where(a <= b, a, 7.0)),
    "either": (
        lambda a, b: where((a < b) | (a == 1), 1.0, b),
        lambda a, b: np.where((a < b) | (a == 1), 1.0, b),
    ),
    "both": (
        lambda a, b: where((a == b) & (a < 1), 1.0, 2.0),
        lambda a, b: np.where((a == b) & (a < 1), 1.0, 2.0),
    ),
}


@pytest.mark.parametrize("name", OPERATIONS)
def test_each_lane_is_what_a_lone_float_would_be(name):
    in_lanes, in_numpy = OPERATIONS[name]
    with np.errstate(all="ignore"):
        expected = in_numpy(LEFT, RIGHT)
    assert list(map(repr, across(in_lanes))) == list(map(repr, expected))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_arithmetic_keeps_the_precision_of_its_array(dtype):
    left, right = np.random.default_rng(0).uniform(size=(2, 4 * WIDTH)).astype(dtype)
    np.testing.assert_array_equal(across(lambda a, b: a * 0.1 - b, left, right), left * 0.1 - right)
    fused = across(lambda a, b: lanes.multiply_add(a, 0.1, b), left, right)
    np.testing.assert_allclose(fused, left * 0.1 + right, rtol=2 * np.finfo(dtype).eps)


@pytest.mark.parametrize("decay", [lambda a, b: lanes.decay(a), lambda a, b: lanes.root_decay(a * a)])
def test_decay_is_the_exponential_to_its_stated_error(decay):
    shares = np.linspace(0, 1, 1000 * WIDTH)
    assert np.abs(across(decay, shares, shares) - np.exp(-shares)).max() < 2e-14


def test_bit_i_is_lane_i():
    positive = numba.njit(lambda values: bits(lanes.spread(0) < load(values, 0)))
    assert [positive(row) for row in np.eye(WIDTH)] == [1 << lane for lane in range(WIDTH)]
    assert positive(np.ones(WIDTH)) == 2**WIDTH - 1


def test_bits_are_counted_and_found():
    describe = numba.njit(lambda w: (lanes.count_bits(w), lanes.lowest_bit(w), lanes.highest_bit(w)))
    for word in (1, 0b101100, 2**WIDTH - 1, 2**62):
        assert describe(word) == (word.bit_count(), (word & -word).bit_length() - 1, word.bit_length() - 1)
    assert describe(-1) == (64, 0, 63)


def test_loads_and_stores_touch_only_their_place_at_any_alignment():
    source, target = np.arange(240.0).reshape(2, 3, 40), np.zeros((3, 40))
    numba.njit(lambda source, target: store(target, 1, load(source, (1, 2, 3))))(source, target)
    expected = np.zeros((3, 40))
    expected[1, :WIDTH] = source[1, 2, 3 : 3 + WIDTH]
    np.testing.assert_array_equal(target, expected)


@pytest.mark.parametrize("values", [np.zeros(WIDTH, np.int64), np.zeros(2 * WIDTH)[::2]])
def test_other_arrays_are_refused(values):
    with pytest.raises(TypeError, match="C-ordered array of floats"):
        numba.njit(lambda values: bits(load(values, 0) < 1))(values)
