"""What a group of patterns stands for: the links that define it, and when it was in force."""

from dataclasses import dataclass

import numpy as np

from causaldash.core.arrays import Floats, Ints
from causaldash.core.ranking import largest
from causaldash.network.groups import Groups
from causaldash.network.transitions import Network

_MOST_ALTERNATIVES = 2


@dataclass(frozen=True, eq=False)
class Profile:
    nodes: Ints
    main_node: int
    """The most visited."""
    share: float
    """Of all windows."""
    link_shares: Floats
    """For each place in a pattern: the share of the group's windows with that link on."""
    defining: tuple[int, ...]
    """The places that are on most of the time. None are if the group mostly has no link."""
    alternating: bool
    """Some link is mostly on, but no single one is. ``defining`` then holds the commonest."""
    starts: Ints
    """The first window of each stay."""
    lengths: Ints
    """The windows in each stay."""

    @property
    def last_window(self) -> int:
        return int(self.starts[-1] + self.lengths[-1] - 1)


def group_profiles(network: Network, groups: Groups) -> list[Profile]:
    """One for each group, by its number."""
    in_time = groups.of_node[network.sequence]
    starts = np.flatnonzero(np.diff(in_time, prepend=in_time[0] - 1))
    lengths = np.diff(starts, append=len(in_time))
    by_group = np.argsort(in_time[starts], kind="stable")
    stays = np.split(by_group, np.searchsorted(in_time[starts][by_group], np.arange(len(groups.sizes))))[1:]
    return [
        _profile(network, nodes, starts[own], lengths[own])
        for nodes, own in zip(groups.members(), stays, strict=True)
    ]


def _profile(network: Network, nodes: Ints, starts: Ints, lengths: Ints) -> Profile:
    visits = network.visits[nodes]
    link_shares = visits @ network.links_of(nodes) / visits.sum()
    defining = np.flatnonzero(link_shares > 0.5)
    alternating = not len(defining) and 2 * visits[network.totals[nodes] > 0].sum() > visits.sum()
    if alternating:
        defining = np.sort(largest(link_shares, _MOST_ALTERNATIVES))
    return Profile(
        nodes,
        int(nodes[visits.argmax()]),
        visits.sum() / len(network.sequence),
        link_shares,
        tuple(defining.tolist()),
        bool(alternating),
        starts,
        lengths,
    )


def longest_first(profiles: list[Profile]) -> list[int]:
    """The groups' numbers, by the time that each was in force."""
    return sorted(range(len(profiles)), key=lambda number: -profiles[number].share)
