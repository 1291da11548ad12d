"""Keeping the settings that name series in step with the series that there are."""

from typing import Any

from causaldash.core.options import Options
from causaldash.dashboard.datasets import load_dataset
from causaldash.pipeline.settings import Settings


def all_series(settings: Settings) -> list[str]:
    """The data's own series, and the derived ones whose parts are there."""
    names = load_dataset(settings.source).names
    for each in settings.preparation.derived:
        if set(each.parts) <= set(names) and each.name not in names:
            names = [*names, each.name]
    return names


def chosen_series(settings: Settings) -> list[str]:
    return list(settings.preparation.series or all_series(settings))


def with_known_series(settings: Settings) -> Settings:
    """Drop what refers to series that are gone, and do not list the series if they are all chosen."""
    names, preparation, focus = all_series(settings), settings.preparation, settings.focus
    chosen = [name for name in (names if preparation.series is None else preparation.series) if name in names]
    by_series: dict[str, Any] = {
        option: {name: value for name, value in (getattr(preparation, option) or {}).items() if name in names}
        or None
        for option in ("transforms", "shifts")
    }
    by_series["adjust_splits"] = tuple(name for name in preparation.adjust_splits if name in names)
    by_series["derived"] = tuple(each for each in preparation.derived if each.name in names)
    if isinstance(preparation.closes, dict):
        by_series["closes"] = {name: close for name, close in preparation.closes.items() if name in names}
    links = tuple(link for link in focus.links if set(link) <= set(chosen))
    on = "all" if focus.on == "picked" and not links else focus.on
    return settings.model_copy(
        update={
            "preparation": preparation.model_copy(
                update={"series": None if chosen == names else tuple(chosen), **by_series}
            ),
            "focus": focus.changed(
                {"on": on, "series": focus.series if focus.series in chosen else None, "links": links}
            ),
        }
    )


def with_renamed_series(settings: Settings, new_names: dict[str, str]) -> Settings:
    def renamed(value: Any) -> Any:
        if isinstance(value, dict):
            return {renamed(name): item for name, item in value.items()}
        return tuple(map(renamed, value)) if isinstance(value, tuple) else new_names.get(value, value)

    def group(options: Options, *names: str) -> Options:
        return options.model_copy(update={name: renamed(getattr(options, name)) for name in names})

    by_series = ["closes"] if isinstance(settings.preparation.closes, dict) else []
    preparation = group(settings.preparation, "series", "transforms", "shifts", "adjust_splits", *by_series)
    derived = tuple(group(each, "weights", "per") for each in settings.preparation.derived)
    preparation = preparation.model_copy(update={"derived": derived})
    groups = {name: renamed(members) for name, members in (settings.spillover.groups or {}).items()}
    spillover = settings.spillover.model_copy(update={"groups": groups or None})
    return settings.model_copy(
        update={
            "preparation": preparation,
            "focus": group(settings.focus, "series", "links"),
            "spillover": spillover,
        }
    )
