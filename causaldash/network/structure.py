"""A network under its thresholds: the five analyses, each computed when first asked for."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from causaldash.core.arrays import Floats
from causaldash.core.cached import cached_property
from causaldash.network.communities import find_communities
from causaldash.network.groups import Groups
from causaldash.network.noise import NoiseClusters, find_noise_clusters
from causaldash.network.pathways import FALLING, RISING, Pathways, find_pathways
from causaldash.network.profiles import Profile, group_profiles
from causaldash.network.regimes import find_regimes
from causaldash.network.tendencies import mean_over_out_edges, moves, stays
from causaldash.network.thresholds import Thresholds
from causaldash.network.transitions import Network


@dataclass(frozen=True, eq=False)
class Structure:
    network: Network
    thresholds: Thresholds
    _profiles: dict[str, list[Profile]] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def self_loop(self) -> Floats:
        return mean_over_out_edges(self.network, stays(self.network))

    @cached_property
    def direction(self) -> Floats:
        return mean_over_out_edges(self.network, moves(self.network))

    @property
    def noise_tolerance(self) -> int:
        return self.thresholds.noise_tolerance(self.network.patterns.shape[1])

    def threshold(self, name: str) -> int:
        """A Par threshold's value in use."""
        return self.noise_tolerance if name == "noise_max_alpha" else getattr(self.thresholds, name)

    @cached_property
    def clusters(self) -> NoiseClusters:
        return find_noise_clusters(self.network, self.noise_tolerance)

    @cached_property
    def regimes(self) -> Groups:
        return find_regimes(self.network, self.thresholds.regime_min_freq)

    @cached_property
    def communities(self) -> Groups:
        return find_communities(self.network)

    def groups(self, kind: str) -> Groups:
        """``kind`` is "cluster", "regime" or "community"."""
        if kind == "community":
            return self.communities
        return self.regimes if kind == "regime" else self.clusters

    def profiles(self, kind: str) -> list[Profile]:
        if kind not in self._profiles:
            self._profiles[kind] = group_profiles(self.network, self.groups(kind))
        return self._profiles[kind]

    @cached_property
    def rising(self) -> Pathways:
        return find_pathways(self.network, RISING, self.thresholds)

    @cached_property
    def falling(self) -> Pathways:
        return find_pathways(self.network, FALLING, self.thresholds)

    def figures(self) -> dict[str, Any]:
        """The network's headline numbers, JSON-ready; None where one is undefined."""
        return {
            "windows": len(self.network.sequence),
            "nodes": self.network.node_count,
            "edges": len(self.network.source),
            "mean_self_loop": _defined_mean(self.self_loop),
            "mean_direction": _defined_mean(self.direction),
            "noise_clusters": len(self.clusters.sizes),
            "noise_cluster_sizes": self.clusters.sizes.tolist(),
            "modularity": None if np.isnan(self.clusters.modularity) else self.clusters.modularity,
            "regimes": len(self.regimes.sizes),
            "regime_sizes": self.regimes.sizes.tolist(),
            "rising_pathways": self.rising.count,
            "falling_pathways": self.falling.count,
        }


def _defined_mean(values: Floats) -> float | None:
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if len(defined) else None
