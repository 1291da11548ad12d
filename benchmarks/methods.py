"""Pattern causality, predictability and transfer entropy beside what a user would otherwise run per window.

Each peer runs on a sample of the windows, must give our answer there, and has its time scaled up to all.
"""

import itertools
import math
from collections.abc import Callable

import numpy as np
import pandas as pd
import pyinform
from pattern_causality import pattern_causality
from scipy.spatial.distance import cdist

import causaldash as cd
from benchmarks.timing import best_seconds, print_table
from causaldash.core.arrays import Floats
from causaldash.methods.base import Method
from causaldash.methods.embedding import suggest_embedding
from causaldash.methods.measurement import Measurement
from tests.support.panels import garch_returns


def package_shares(window: Floats) -> Floats:
    peer = pattern_causality()
    answers = [
        peer.pc_lightweight(x, y, E=3, tau=1, h=0, relative=False)
        for x, y in itertools.permutations(window, 2)
    ]
    return pd.concat(answers)["Negative Causality"].to_numpy()


def our_shares(measured: Measurement) -> Floats:
    counts = measured.block.details
    return counts["negative"] / sum(counts.values())


def cdist_gains(window: Floats) -> Floats:
    """Searches once for each series and once for both directions of a pair, and skips the test."""
    window = window.astype(np.float32).astype(float)
    window /= window.std(axis=1, keepdims=True)
    days = np.arange(window.shape[1] - 1)
    count, too_close = math.isqrt(9 * len(days)), abs(days[:, None] - days) <= 1
    errors = np.empty((len(window), len(window)))
    for left, right in itertools.combinations_with_replacement(range(len(window)), 2):
        points = window[sorted({left, right}), :-1].T
        distances = cdist(points, points)
        distances[too_close] = np.inf
        nearest = np.argpartition(distances, count - 1)[:, :count]
        near = np.take_along_axis(distances, nearest, axis=1)
        weights = np.exp(-near / near[:, -1:])
        weights /= weights.sum(axis=1, keepdims=True)
        for source, target in {(left, right), (right, left)}:
            outcomes = window[target, 1:]
            errors[source, target] = ((outcomes - (weights * outcomes[nearest]).sum(axis=1)) ** 2).sum()
    return (1 - errors / errors.diagonal())[~np.eye(len(window), dtype=bool)]


def pyinform_entropies(window: Floats) -> Floats:
    """Cuts each series once for all its pairs, and skips the test."""
    cuts = np.sort(window)[:, [math.ceil(third * window.shape[1] / 3) - 1 for third in (1, 2)]]
    thirds = (window[:, None] > cuts[:, :, None]).sum(axis=1, dtype=np.int32)
    return np.log(2) * np.array(
        [pyinform.transfer_entropy(x, y, k=1) for x, y in itertools.permutations(thirds, 2)]
    )


def compare(
    method: Method,
    returns: pd.DataFrame,
    ours: Callable[[Measurement], Floats],
    peer: Callable[[Floats], Floats],
    sample: int,
) -> list[str]:
    measured, values = cd.measure(returns, method), np.array(returns.to_numpy().T, order="C")
    starts = np.linspace(0, len(measured.dates) - 1, sample).astype(int)

    def run_peer() -> list[Floats]:
        return [peer(values[:, start : start + measured.window]) for start in starts]

    np.testing.assert_allclose(ours(measured)[starts], run_peer(), atol=1e-9)
    theirs = best_seconds(run_peer, 3) * len(measured.dates) / sample
    with cd.running(threads=1):
        alone = best_seconds(lambda: cd.measure(returns, method))
    together = best_seconds(lambda: cd.measure(returns, method))
    size = f"{len(values)} × {len(returns):,}, window {measured.window}"
    return [
        size,
        f"{theirs:.3g}",
        *(f"{seconds:.3g} ({theirs / seconds:,.0f}×)" for seconds in (alone, together)),
    ]


def main() -> None:
    pair, panel = garch_returns(2, 9248, seed=0), garch_returns(4, 2500, seed=0)
    cases = [
        (cd.PatternCausality(), "pattern-causality", pair, our_shares, package_shares, 8),
        (
            cd.Predictability(),
            "cdist and argpartition",
            panel,
            lambda m: m.block.details["gain"],
            cdist_gains,
            60,
        ),
        (
            cd.TransferEntropy(),
            "pyinform",
            panel,
            lambda m: m.block.details["entropy"],
            pyinform_entropies,
            600,
        ),
    ]
    print_table(
        "All windows and pairs, in seconds",
        ["method", "peer", "series × days", "peer's time", "one thread", "all threads"],
        ([method.title, name, *compare(method, *case)] for method, name, *case in cases),
    )
    oscillators = cd.example("rossler")
    jobs = {
        "Pattern causality, 2 × 9,248": lambda: cd.PatternCausality().whole_sample(pair),
        "Predictability, 4 × 2,500": lambda: cd.Predictability().whole_sample(panel),
        "Predictability, Rössler pair": lambda: cd.Predictability(search="smooth").whole_sample(oscillators),
        "C-C suggestion, one Rössler series": lambda: suggest_embedding(oscillators["X"]),
    }
    rows = ([name, f"{best_seconds(job, 3):.3g}"] for name, job in jobs.items())
    print_table("Whole samples", ["job", "seconds"], rows)


if __name__ == "__main__":
    main()
