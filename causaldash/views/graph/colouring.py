"""The ways to colour the graph, each with its legend. The stripes in time follow the same paint."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from causaldash.core.arrays import Flags, Floats, Ints
from causaldash.core.cached import cached_property
from causaldash.core.phrases import counted
from causaldash.evidence.backing import Backing, Era
from causaldash.network.profiles import longest_first
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import BLUE, GREY, RED, VIOLET
from causaldash.views.graph.palette import SHAPES, group_looks, links_key, looks_of
from causaldash.views.graph.selection import GROUP_KINDS, Selection
from causaldash.views.words.names import era_name, group_names

Colouring = Literal["cluster", "regime", "pathway", "community", "era", "self-loop", "direction"]
COLOURING_LABELS = {
    "cluster": "Noise cluster",
    "regime": "Regime",
    "pathway": "Pathway",
    "community": "Community",
    "era": "Era",
    "self-loop": "Self-loop chance",
    "direction": "Direction",
}
PALE = 0.4
PALE_MEANS = "Pale: its links could be chance"
# About two rows under the graph, counting each entry's swatch as so many letters.
_LEGEND_LETTERS, _LETTERS_PER_ENTRY, _FEWEST_LISTED = 160, 7, 3
_LONGEST_NAME, _LONGEST_SHORT_NAME = 44, 34
_OF_ONE_ERA = 2 / 3
_SCALES = {
    "self-loop": (
        [0.2, 0.4, 0.6, 0.8],
        {
            "under 20%": "#f2d544",
            "20–40%": "#6cc463",
            "40–60%": "#21a585",
            "60–80%": "#2d7ba0",
            "80% or more": "#56489c",
        },
    ),
    "direction": (
        [-0.6, -0.2, 0.2, 0.6],
        {
            "loses links": RED,
            "tends to lose": "#f0ab72",
            "either way": "#e3d9a8",
            "tends to gain": "#7dbbe3",
            "gains links": BLUE,
        },
    ),
}


@dataclass(frozen=True)
class LegendEntry:
    label: str
    colour: str
    shape: str = SHAPES[0]
    note: str = ""
    selection: Selection | None = None
    short_label: str = ""
    """Where there is little room, if it differs."""


@dataclass(frozen=True, eq=False)
class Paint:
    entries: list[LegendEntry]
    """In the legend's order. The last is grey."""
    of_node: Ints
    """Positions in ``entries``."""
    of_edge: Ints
    doubtful: Flags
    """The nodes to draw pale, as their links could be chance."""

    @cached_property
    def looks(self) -> list[LegendEntry]:
        """One for each node."""
        return [self.entries[place] for place in self.of_node.tolist()]

    @cached_property
    def _listed(self) -> int:
        letters = np.cumsum(
            [len(entry.label + entry.note) + _LETTERS_PER_ENTRY for entry in self.entries[:-1]]
        )
        fitting = max(_FEWEST_LISTED, int(np.sum(letters <= _LEGEND_LETTERS)))
        return len(letters) if fitting >= len(letters) - 1 else fitting

    @property
    def legend(self) -> list[LegendEntry]:
        """As many entries as fit, and the grey one if any node has it."""
        return self.entries[: self._listed] + (self.entries[-1:] if (self.of_node < 0).any() else [])

    @property
    def unlisted(self) -> str:
        """Says how many entries the legend leaves out, if any."""
        count = len(self.entries) - 1 - self._listed
        return f"and {count:,} more" if count else ""


def paint(result: Result, colouring: Colouring, backing: Backing | None = None) -> Paint:
    backing, structure = backing or Backing(result), result.structure
    if colouring in GROUP_KINDS:
        return _by_group(backing, colouring)
    if colouring == "pathway":
        return _by_pathway(backing)
    if colouring == "era":
        return _by_era(backing)
    values = structure.self_loop if colouring == "self-loop" else structure.direction
    return _by_value(backing, values, colouring)


def era_colours(backing: Backing) -> list[str]:
    """Eras with the same links share a colour."""
    keys = [links_key(era.links) for era in backing.eras]
    distinct = list(dict.fromkeys(keys))
    colours = dict(zip(distinct, (look.colour for look in looks_of(distinct)), strict=True))
    return [colours[key] for key in keys]


def spell_share(share: float) -> str:
    return f"{share:.0%}" if share >= 0.005 else "<1%"


def _with_inner_edges(backing: Backing, entries: list[LegendEntry], of_node: Ints) -> Paint:
    at_source, at_target = of_node[backing.result.network.source], of_node[backing.result.network.target]
    return Paint(entries, of_node, np.where(at_source == at_target, at_source, -1), backing.doubtful)


def _by_group(backing: Backing, kind: str) -> Paint:
    structure = backing.result.structure
    profiles, looks = structure.profiles(kind), group_looks(backing.result, kind)
    names, short_names = (group_names(backing, kind, most) for most in (_LONGEST_NAME, _LONGEST_SHORT_NAME))
    order = longest_first(profiles)
    entries = [
        LegendEntry(
            names[number],
            *looks[number],
            spell_share(profiles[number].share),
            Selection(kind=kind, ids=(number,)),
            short_names[number],
        )
        for number in order
    ]
    of_node = np.append(np.argsort(order), -1).astype(int)[structure.groups(kind).of_node]
    return _with_inner_edges(backing, [*entries, LegendEntry("In none", GREY)], of_node)


def _by_era(backing: Backing) -> Paint:
    """A pattern belongs to an era if it was mostly seen then. Eras with the same links count as one."""
    network, entries = backing.result.network, []
    of_node = np.full(network.node_count, -1)
    alike: dict[str, list[Era]] = {}
    for era in backing.eras:
        alike.setdefault(links_key(era.links), []).append(era)
    for number, ((era, *others), look) in enumerate(zip(alike.values(), looks_of(list(alike)), strict=True)):
        windows = np.any([each.centred for each in (era, *others)], axis=0)
        visits = np.bincount(network.sequence[windows], minlength=network.node_count)
        of_node[visits >= _OF_ONE_ERA * network.visits] = number
        period = Selection(kind="period", ids=np.flatnonzero(era.windows)[[0, -1]].tolist())
        years = "–".join(dict.fromkeys(str(getattr(date, "year", date)) for date in (era.first, era.last)))
        name, short_name = (
            era_name(backing.result, era, most) for most in (_LONGEST_NAME, _LONGEST_SHORT_NAME)
        )
        note, selection = (counted(len(others) + 1, "era"), None) if others else (years, period)
        entries.append(LegendEntry(name, *look, note, selection, short_name))
    waiting = "Not yet known" if backing.result.settings.judged_by_leads else "Only Granger has eras"
    outside = LegendEntry("In several eras" if entries else waiting, GREY)
    return _with_inner_edges(backing, [*entries, outside], of_node)


def _by_pathway(backing: Backing) -> Paint:
    rising, falling = backing.result.structure.rising, backing.result.structure.falling
    entries = [
        LegendEntry(
            "Rising", BLUE, note=counted(rising.count, "pathway"), selection=Selection(kind="rising")
        ),
        LegendEntry(
            "Falling", RED, note=counted(falling.count, "pathway"), selection=Selection(kind="falling")
        ),
        LegendEntry("On both", VIOLET),
        LegendEntry("On none", GREY),
    ]
    of_node, of_edge = rising.on_node + 2 * falling.on_node - 1, rising.on_edge + 2 * falling.on_edge - 1
    return Paint(entries, of_node, of_edge, backing.doubtful)


def _by_value(backing: Backing, values: Floats, scale: str) -> Paint:
    cuts, colours = _SCALES[scale]
    entries = [LegendEntry(label, colour) for label, colour in {**colours, "not yet known": GREY}.items()]
    of_node = np.where(np.isnan(values), -1, np.digitize(values, cuts))
    return Paint(entries, of_node, np.full(len(backing.result.network.source), -1), backing.doubtful)
