"""Every place where settings name a series, and the one way in which those names follow their series."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal

from causaldash.pipeline.settings import Settings

Renames = Mapping[str, str | None]
"""From an old name to the new one, or to None for a series that is gone. Other names stay."""
Shape = Literal["name", "names", "keys", "pair", "pairs", "groups", "derived"]

IN_SETTINGS: dict[tuple[str, ...], Shape] = {
    ("preparation", "derived"): "derived",
    ("preparation", "series"): "names",
    ("preparation", "transforms"): "keys",
    ("preparation", "shifts"): "keys",
    ("preparation", "closes"): "keys",
    ("preparation", "adjust_splits"): "names",
    ("focus", "series"): "name",
    ("focus", "links"): "pairs",
    ("spillover", "groups"): "groups",
}
"""A test fails for an option that holds text, and is neither here nor known to name no series."""
IN_VIEW: dict[tuple[str, ...], Shape] = {("pair",): "pair"}


def renames_between(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str | None]:
    """What became of each name. Both give each series' ``series_id`` by its name."""
    names = {identity: name for name, identity in new.items()}
    known = set(old.values())
    added = {name: identity for name, identity in new.items() if identity not in known}
    gone = {name: identity for name, identity in old.items() if identity not in names}
    # A series that takes over from a namesake, as when its file is replaced, takes over its settings.
    heirs = {name: name for name in gone if name in added}
    garbled, mended = (_not_ascii_by_file(series) for series in (gone, added))
    for file, olds in garbled.items():
        if len(olds) == len(mended[file]):  # Another encoding spells the same columns differently.
            heirs |= zip(olds, mended[file], strict=True)
    return {name: names.get(identity) or heirs.get(name) for name, identity in old.items()}


def _not_ascii_by_file(series: Mapping[str, str]) -> dict[str, list[str]]:
    by_file = defaultdict(list)
    for name, identity in series.items():
        *table, column, ticker = json.loads(identity)
        if not (column + ticker).isascii():
            by_file[str(table)].append(name)
    return by_file


def with_renamed_series(settings: Settings, renames: Renames) -> Settings:
    renames = with_lost_derived(settings, renames)
    values = renamed(settings.model_dump(), IN_SETTINGS, renames)
    if settings.preparation.series and not values["preparation"]["series"]:
        values["preparation"]["series"] = None
    if values["focus"]["on"] == "picked" and settings.focus.links and not values["focus"]["links"]:
        values["focus"]["on"] = "all"
    return Settings(**values)


def with_lost_derived(settings: Settings, renames: Renames) -> Renames:
    """A derived series goes when one of its parts does."""
    renames = dict(renames)
    for each in settings.preparation.derived:
        if any(renames.get(part, part) is None for part in each.parts):
            renames[each.name] = None
    return renames


def named_series(settings: Settings) -> set[str]:
    """The names that the settings expect to find in the data."""
    asked: set[str] = set()

    class Noting(dict):
        def get(self, name: str, default: Any = None) -> Any:
            asked.add(name)
            return default

    renamed(settings.model_dump(), IN_SETTINGS, Noting())
    return asked - {each.name for each in settings.preparation.derived}


def renamed(
    values: dict[str, Any], places: Mapping[tuple[str, ...], Shape], renames: Renames
) -> dict[str, Any]:
    """Changes dumped options in place, and returns them."""
    for (*groups, option), shape in places.items():
        group = values
        for name in groups:
            group = group[name]
        if group[option]:
            group[option] = _renamed(group[option], shape, renames)
    return values


def _renamed(value: Any, shape: Shape, renames: Renames) -> Any:
    def new(name: str) -> str | None:
        return renames.get(name, name)

    match shape:
        case "name":
            return new(value)
        case "names":
            return tuple(filter(None, map(new, value)))
        case "keys" if isinstance(value, dict):
            return {new(name): item for name, item in value.items() if new(name)}
        case "pair":
            return tuple(map(new, value)) if all(map(new, value)) else None
        case "pairs":
            return tuple(filter(None, (_renamed(pair, "pair", renames) for pair in value)))
        case "groups":
            return {group: _renamed(members, "names", renames) for group, members in value.items()}
        case "derived":
            return [
                {
                    **each,
                    "name": new(each["name"]),
                    "weights": _renamed(each["weights"], "keys", renames),
                    "per": each["per"] and new(each["per"]),
                }
                for each in value
                if new(each["name"])
            ]
    return value
