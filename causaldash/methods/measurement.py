"""The windowed stage: slide a method along the series."""

import itertools
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from causaldash.core.arrays import Codes, Flags, Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.core.errors import InputError
from causaldash.methods.as_of import measure_as_seen
from causaldash.methods.base import Block, Method, SignificanceTest, ordered_pairs
from causaldash.methods.limits import check_size, check_window, workload
from causaldash.prices.clock import Clock
from causaldash.prices.tables import as_numbers
from causaldash.runtime.execution import run_tasks, worker_count

# Long enough to hide a task's overhead, short enough for progress and Cancel to feel live.
_SECONDS_PER_TASK = 0.25
_CELLS_PER_TASK = 2_000_000
# Kernels work on several windows at once.
_FEWEST_WINDOWS = 16


@dataclass(frozen=True, eq=False)
class Measurement:
    """What a method says of every ordered pair in every window."""

    method: Method
    window: int
    step: int
    dates: pd.Index
    """The last date of each window."""
    pairs: pd.MultiIndex
    block: Block

    @property
    def codes(self) -> Codes:
        """(windows, pairs) positions in the method's alphabet."""
        return self.block.symbols

    @cached_property
    def links(self) -> Flags:
        """(windows, pairs): whether the link is on."""
        return links_on(self.method, self.codes)

    @cached_property
    def windows_on(self) -> Ints:
        """For each pair: in how many windows the link is on."""
        return self.links.sum(axis=0)

    @property
    def p_values(self) -> pd.DataFrame | None:
        """Window end × (source, target); NaN where untestable, and None if the method is no test."""
        return None if self.block.p_values is None else self._frame(self.block.p_values)

    @property
    def symbols(self) -> pd.DataFrame:
        """Window end × (source, target), as the names of the method's symbols."""
        return self._frame(np.array([symbol.name for symbol in self.method.alphabet], object)[self.codes])

    @property
    def details(self) -> dict[str, pd.DataFrame]:
        """The method's own figures, each shaped like ``p_values``."""
        return {name: self._frame(values) for name, values in self.block.details.items()}

    def _frame(self, values: NDArray[Any]) -> pd.DataFrame:
        values = values.view()
        values.flags.writeable = False  # Cached stages share these arrays.
        return pd.DataFrame(values, self.dates, self.pairs, dtype=values.dtype, copy=False)


def links_on(method: Method, codes: Codes) -> Flags:
    return np.array([symbol.level > 0 for symbol in method.alphabet])[codes]


def measure(
    returns: pd.DataFrame,
    method: Method,
    window: int | None = None,
    step: int = 1,
    clock: Clock | None = None,
) -> Measurement:
    """Run a method on every window, with no transform and no network.

    Args:
        returns: Dates × series, used as they are.
        method: How links are judged.
        window: Values in each test. By default the method's own.
        step: Values from one window to the next.
        clock: When these returns' prices were struck, as in ``result.prepared.clock``. By default unknown.

    Returns:
        Its ``p_values`` and ``symbols`` are window end × (source, target).
    """
    window = method.default_window if window is None else window
    values = _finite_values(returns)
    check_window(method, window, step, *values.shape)
    check_size(method, window, step, *values.shape)
    method.check(returns)
    dates = returns.index[window - 1 :: step]
    block = measure_values(values, method, window, step, clock)
    return Measurement(method, window, step, dates, ordered_pairs(returns.columns), block)


def measure_values(
    values: Floats, method: Method, window: int, step: int, clock: Clock | None = None
) -> Block:
    """``measure`` for checked ``values`` (series, time), spread over the workers in runs of windows.

    A ``clock`` is that of these very values.
    """
    windows, cells, seconds = workload(method, window, step, *values.shape)
    rounds = np.ceil(max(seconds / _SECONDS_PER_TASK, cells / _CELLS_PER_TASK) / worker_count())
    edges = np.linspace(
        0, windows, min(int(rounds) * worker_count(), -(-windows // _FEWEST_WINDOWS)) + 1
    ).astype(int)
    runs = list(itertools.pairwise(edges))
    spans = [(first * step, (stop - 1) * step + window) for first, stop in runs]
    # A method that is no test says only what moves together, so it has no lead to be wrong about.
    if clock and clock.quotes and isinstance(method, SignificanceTest):
        blocks = run_tasks(partial(_measure_span, method, clock, window, step), spans, "Testing windows")
    else:
        pieces = [values[:, first:stop] for first, stop in spans]
        blocks = run_tasks(partial(_measure_piece, method, window, step), pieces, "Testing windows")
    if len(runs) == 1:
        return method.settle(next(blocks))
    joined: dict[str, NDArray[Any]] = {}
    for (first, stop), block in zip(runs, blocks, strict=True):
        for name, rows in {"symbols": block.symbols, "p_values": block.p_values, **block.details}.items():
            if rows is None:
                continue
            if name not in joined:
                joined[name] = np.empty((windows, rows.shape[1]), rows.dtype)
            joined[name][first:stop] = rows
    return method.settle(Block(joined.pop("symbols"), joined.pop("p_values", None), joined))


def _measure_piece(method: Method, window: int, step: int, values: Floats) -> Block:
    # A fresh copy has one array type whatever it came from, so each kernel compiles once.
    return method.measure_block(np.array(values, order="C"), window, step)


def _measure_span(
    test: SignificanceTest, clock: Clock, window: int, step: int, span: tuple[int, int]
) -> Block:
    return measure_as_seen(test, clock.between(*span), window, step)


def _finite_values(returns: pd.DataFrame) -> Floats:
    values = as_numbers(returns).T
    if not np.isfinite(values).all():
        series, row = np.argwhere(~np.isfinite(values))[0]
        raise InputError(
            f'"{returns.columns[series]}" has no finite value at {returns.index[row]}. '
            "Drop incomplete dates first, or use analyze, which does."
        )
    return values
