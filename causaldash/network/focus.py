"""Which links make up a pattern. Past about six series, patterns of all links never repeat."""

from collections.abc import Callable
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field

from causaldash.core.arrays import Flags, Ints
from causaldash.core.errors import InputError, Remedy
from causaldash.core.options import Options
from causaldash.core.ranking import largest

_SHOW_ALL = (Remedy("Use all links", {"focus": {"on": "all"}}),)


class Focus(Options):
    """The tests still run on the whole panel."""

    on: Literal["all", "into", "out-of", "active", "beyond-chance", "picked"] = Field(
        "all",
        title="Build patterns from",
        description="With many series, fewer links give patterns that repeat.",
        json_schema_extra={
            "labels": {
                "all": "All links",
                "into": "Links into one series",
                "out-of": "Links out of one series",
                "active": "The most active links",
                "beyond-chance": "Links that beat chance",
                "picked": "Hand-picked links",
            }
        },
    )
    series: str | None = Field(
        None, title="Series in focus", description="The first series, unless you choose."
    )
    count: int = Field(8, ge=1, title="How many links", description="Those that are on most often.")
    links: tuple[tuple[str, str], ...] = Field(
        (), title="Links", description="Each is a source and a target."
    )
    """With "beyond-chance", the analysis fills these in."""

    @property
    def by_activity(self) -> bool:
        """Whether the most active links are taken, as they also are when none is known to beat chance."""
        return self.on == "active" or (self.on == "beyond-chance" and not self.links)

    def select(self, pairs: pd.MultiIndex, links_on: Callable[[], Flags]) -> Ints:
        """Positions in ``pairs``, ascending. ``links_on`` gives (windows, pairs)."""
        if self.on == "all":
            return np.arange(len(pairs))
        if self.by_activity:
            return np.sort(largest(links_on().sum(axis=0), self.count))
        names = pairs.levels[0]
        listed = self.on in ("picked", "beyond-chance")
        wanted = [name for link in self.links for name in link] if listed else [self.series]
        for name in wanted:
            if name is not None and name not in names:
                raise InputError(
                    f'The focus names "{name}", which is not among the chosen series. Choose another.',
                    _SHOW_ALL,
                )
        if not listed:
            side = pairs.get_level_values("target" if self.on == "into" else "source")
            return np.flatnonzero(side == (self.series or names[0]))
        picked = np.flatnonzero(pairs.isin(self.links)) if self.links else np.empty(0, int)
        if not len(picked):
            raise InputError("No links are picked. Pick at least one, between two series.", _SHOW_ALL)
        return picked
