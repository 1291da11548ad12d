"""Two chaotic oscillators, of which X drives Y: the test case of Krakovská (2017)."""

from numbers import Real

import numpy as np
import pandas as pd

from causaldash.core.arrays import Floats
from causaldash.core.errors import InputError
from causaldash.runtime.compiled import inlined, kernel

STRONGEST_COUPLING = 1.5
_SAMPLES, _TRANSIENT = 20_000, 1000
# Integrating at the sampling interval itself blows up.
_INTERVAL, _STEPS_PER_SAMPLE = 0.3, 30


def rossler(coupling: float = 0.5) -> pd.DataFrame:
    """20,000 samples of X and Y. At a ``coupling`` of 0 they are independent; from 0.8 Y follows X fully."""
    if not isinstance(coupling, Real) or not 0 <= float(coupling) <= STRONGEST_COUPLING:
        raise InputError(
            f"The coupling cannot be {coupling!r}. Give a number from 0 to {STRONGEST_COUPLING}."
        )
    return pd.DataFrame(integrate(float(coupling), _TRANSIENT + _SAMPLES)[_TRANSIENT:], columns=["X", "Y"])


@inlined
def _slope(state: Floats, coupling: float, slope: Floats) -> None:
    x1, x2, x3, y1, y2, y3 = state[0], state[1], state[2], state[3], state[4], state[5]
    slope[0] = -0.5 * x2 - x3
    slope[1] = 0.5 * x1 + 0.15 * x2
    slope[2] = 0.2 + x3 * (x1 - 10)
    slope[3] = -2.515 * y2 - y3 + coupling * (x1 - y1)
    slope[4] = 2.515 * y1 + 0.72 * y2
    slope[5] = 0.2 + y3 * (y1 - 10)


@kernel
def integrate(coupling: float, samples: int) -> Floats:
    """(samples, 2): each oscillator's first coordinate from the start, by fourth-order Runge-Kutta."""
    step = _INTERVAL / _STEPS_PER_SAMPLE
    observed = np.empty((samples, 2))
    state, slope, trial, change = np.zeros(6), np.zeros(6), np.zeros(6), np.zeros(6)
    state[2] = state[5] = 0.4
    for sample in range(samples):
        observed[sample, 0], observed[sample, 1] = state[0], state[3]
        for _ in range(_STEPS_PER_SAMPLE):
            for ahead, weight in ((0.0, 1.0), (0.5, 2.0), (0.5, 2.0), (1.0, 1.0)):
                for axis in range(6):
                    trial[axis] = state[axis] + ahead * step * slope[axis]
                _slope(trial, coupling, slope)
                for axis in range(6):
                    change[axis] += weight * slope[axis]
            for axis in range(6):
                state[axis] += step / 6 * change[axis]
                change[axis] = 0.0
    return observed
