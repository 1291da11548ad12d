"""Whether a group of patterns comes back on the same dates when the window is a little longer or shorter.

The measure is Hennig's (2007) cluster-wise Jaccard index, with his bounds.
"""

from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from causaldash.core.arrays import Floats
from causaldash.core.errors import InputError
from causaldash.evidence.reruns import run_seconds
from causaldash.methods.measurement import measure
from causaldash.network.structure import Structure
from causaldash.network.transitions import Network
from causaldash.pipeline.analysis import focused_network
from causaldash.pipeline.result import Result
from causaldash.runtime.execution import worker_count

_NEARBY = 0.05


class Firmness(StrEnum):
    FIRM = "firm"
    FAIR = "fairly firm"
    SHAKY = "shaky"

    @classmethod
    def of(cls, overlap: float) -> "Firmness":
        return cls.FIRM if overlap >= 0.75 else cls.FAIR if overlap > 0.5 else cls.SHAKY


@dataclass(frozen=True, eq=False)
class Nearby:
    networks: dict[int, Network]
    """By window size. A size that the data or the method rule out is missing."""


def nearby_networks(result: Result) -> Nearby:
    settings, window, networks = result.settings, result.measurement.window, {}
    change = max(1, round(_NEARBY * window))
    for size in (window - change, window + change):
        with suppress(InputError):
            measured = measure(result.returns, settings.method, size, settings.step, result.prepared.clock)
            networks[size] = focused_network(measured.codes, measured.pairs, settings)[1]
    return Nearby(networks)


def nearby_seconds(result: Result) -> float:
    return 2 * run_seconds(result) / worker_count()


def group_overlaps(result: Result, nearby: Nearby, kind: str) -> Floats:
    """For each group: the dates it shares with its likest group at a nearby window, of those in either."""
    groups, step = result.structure.groups(kind), result.settings.step
    in_time, count = groups.of_node[result.network.sequence], len(groups.sizes)
    overlaps = np.zeros(count)
    for size, network in nearby.networks.items():
        others = Structure(network, result.settings.thresholds).groups(kind).of_node[network.sequence]
        nearest = np.arange(len(in_time)) + round((result.measurement.window - size) / step)
        # Group -1, "in none", becomes 0.
        ours, theirs = in_time + 1, others[nearest.clip(0, len(others) - 1)] + 1
        both, shared = np.unique(ours * (theirs.max() + 1) + theirs, return_counts=True)
        one, other = np.divmod(both, theirs.max() + 1)
        either = np.bincount(ours)[one] + np.bincount(theirs)[other] - shared
        best = np.zeros(count + 1)
        np.maximum.at(best, one, np.where(other > 0, shared / either, 0))
        overlaps += best[1:] / len(nearby.networks)
    return overlaps
