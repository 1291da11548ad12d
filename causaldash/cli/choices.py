"""From the command line to settings: a file's or an example's own, then a preset, then the flags."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from causaldash.cli.flags import Flag, flags_of
from causaldash.cli.read import READING_FLAGS
from causaldash.cli.terminal import flag
from causaldash.core.errors import InputError
from causaldash.methods import available_methods, method_named
from causaldash.models.spillover.options import SpilloverOptions
from causaldash.network.focus import Focus
from causaldash.network.thresholds import Thresholds
from causaldash.pipeline.chance_options import ChanceOptions
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.source_options import Source, SourceFile
from causaldash.pipeline.spillover import check_groups
from causaldash.pipeline.starting import example_settings, with_steady_links
from causaldash.pipeline.study_file import is_study, open_study
from causaldash.presets import with_preset
from causaldash.prices.examples import EXAMPLES
from causaldash.prices.preparation import Preparation
from causaldash.prices.reading import ReadOptions

Given = dict[str, dict[str, Any]]
_LARGEST_SETTINGS = 5_000_000
_FOCUS_NEEDS = {"series": ("into", "out-of"), "count": ("active",), "links": ("picked",)}


def _method_flags(taken: set[str]) -> list[Flag]:
    """Methods that share an option share its flag. One that is named like a general option gets a prefix."""
    helps: dict[str, dict[str, list[str]]] = {}
    flags: dict[str, Flag] = {}
    for name, method in available_methods().items():
        for one in flags_of("method", method):
            flags.setdefault(one.field, one)
            helps.setdefault(one.field, {}).setdefault(one.help, []).append(name)
    return [
        replace(
            one,
            option=f"--method-{one.option[2:]}" if one.option in taken else one.option,
            help=" ".join(f"({', '.join(names)}) {text}" for text, names in helps[field].items()),
        )
        for field, one in flags.items()
    ]


_GENERAL_FLAGS = [
    *flags_of("settings", Settings, "window", "step", "smoothing"),
    *flags_of("source", Source, "coupling"),
    *flags_of("preparation", Preparation),
    *flags_of("focus", Focus),
    *flags_of("thresholds", Thresholds),
    *flags_of("chance", ChanceOptions),
    *flags_of("spillover", SpilloverOptions),
    *READING_FLAGS,
]
FLAGS = _GENERAL_FLAGS + _method_flags({one.option for one in _GENERAL_FLAGS})


def starting_settings(sources: list[str], saved: Path | None, given: Given) -> Settings:
    """The settings that the flags then change, with the source settled."""
    stored = _stored(saved) if saved else None
    examples = [name for name in sources if name in EXAMPLES and not Path(name).is_file()]
    if examples and len(sources) > 1:
        raise InputError(f'"{examples[0]}" is an example, and cannot be mixed with others. Name it alone.')
    if examples:
        own = example_settings(examples[0])
        settings = stored or own
        source = settings.source if settings.source.example == examples[0] else own.source
    else:
        of_study = open_study(sources[0]).settings if sources and is_study(sources[0]) else None
        settings = stored or of_study or with_steady_links(Settings())
        source = _named_files(sources, settings.source) if sources else settings.source
    if not (source.example or source.files):
        raise InputError(
            f"{'These settings name no data. ' * bool(saved)}Name price files, or one of the examples: "
            f"{', '.join(EXAMPLES)}."
        )
    if given["source"] and source.example != "rossler":
        raise InputError('--coupling applies only to the example "rossler". Leave it out.')
    if given["reading"] and source.example:
        raise InputError(
            f"{flag(next(iter(given['reading'])))} applies to files, not to an example. Leave it out."
        )
    if given["reading"] and len(source.files) == 1 and is_study(source.files[0].path):
        raise InputError(
            f"{flag(next(iter(given['reading'])))} applies to newer files, not to a study. Leave it out."
        )
    files = [{"path": file.path, "reading": _reading(file, given["reading"])} for file in source.files]
    return settings.changed(
        {"source": {**source.model_dump(), **given["source"], "files": files, "upload": None}}
    )


def with_method(
    settings: Settings, name: str | None, preset: str | None, saved: bool, given: Given
) -> Settings:
    if preset:
        settings = with_preset(settings, preset)
    method = method_named(name) if name else type(settings.method)
    for one in FLAGS:
        if one.group == "method" and one.field in given["method"] and one.field not in method.model_fields:
            owners = [name for name, other in available_methods().items() if one.field in other.model_fields]
            raise InputError(
                f"{one.option} is an option of {' and '.join(owners)}, not of {method.name}. "
                f"Leave it out, or add --method {owners[0]}."
            )
    # An example's or a paper's window was chosen for its own method; a saved one was the user's choice.
    if method.name != settings.method.name and (preset or not saved):
        settings = settings.changed({"window": None})
    steady = getattr(settings.method, "steady", False)
    settings = with_steady_links(settings.changed({"method": {"name": method.name}}), steady)
    groups = {group: given[group] for group in ("thresholds", "chance")}
    return settings.changed(
        {"method": {"name": method.name, **given["method"]}, **given["settings"], **groups}
    )


def with_series(settings: Settings, names: Sequence[str], given: Given) -> Settings:
    """The flags that name series, which only the data's own ``names`` can split safely."""
    preparation, focus = dict(given["preparation"]), dict(given["focus"])
    if "series" in preparation:
        preparation["series"] = [name for text in preparation["series"] for name in _split_names(text, names)]
    if "links" in focus:
        focus["links"] = [_split_link(text, names) for text in focus["links"]]
    spillover = dict(given["spillover"])
    if "groups" in spillover:
        spillover["groups"] = {
            group: list(_split_names(text, names)) for group, text in spillover["groups"].items()
        }
        check_groups(SpilloverOptions(groups=spillover["groups"]), names)
    settings = settings.changed({"preparation": preparation, "focus": focus, "spillover": spillover})
    for field, kinds in _FOCUS_NEEDS.items():
        if field in focus and settings.focus.on not in kinds:
            raise InputError(
                f"{flag('focus', field)} has no effect here. Add --focus {' or --focus '.join(kinds)}."
            )
    return settings


def seen_from(folder: Path, settings: Settings) -> Settings:
    """With paths as a settings file in ``folder`` needs them, so that the two can move together."""
    files = []
    for file in settings.source.files:
        given = Path(file.path).expanduser()
        # The file itself may be a link, whose own name is what names its series.
        path = given.parent.resolve() / given.name
        with suppress(ValueError):  # On another Windows drive, the path stays absolute.
            path = Path(os.path.relpath(path, folder.resolve()))
        files.append({"path": path.as_posix(), "reading": file.reading})
    return settings.changed({"source": {"files": files}})


def _stored(path: Path) -> Settings:
    try:
        with path.open("rb") as file:
            settings = Settings.from_json(file.read(_LARGEST_SETTINGS))
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path of the settings file.") from None
    except InputError as error:
        raise InputError(f"{path}: {error.message}") from None
    files = [
        {"path": str(path.parent / Path(file.path).expanduser()), "reading": file.reading}
        for file in settings.source.files
    ]
    return settings.changed({"source": {"files": files}})


def _named_files(paths: list[str], stored: Source) -> Source:
    """Each file takes the reading options of the stored entry of its name; namesakes do so in order."""
    entries, files = list(stored.files), []
    for path in paths:
        if not Path(path).suffix and not Path(path).expanduser().exists():
            raise InputError(
                f'There is no file or example "{path}". The examples are: {", ".join(EXAMPLES)}.'
            )
        namesakes = [entry for entry in entries if Path(entry.path).name == Path(path).name]
        files.append(SourceFile(path=path, reading=namesakes[0].reading if namesakes else {}))
        if namesakes:
            entries.remove(namesakes[0])
    return Source(files=tuple(files))


def _reading(file: SourceFile, changes: dict[str, Any]) -> dict[str, Any]:
    return ReadOptions(**{**file.reading, **changes}).model_dump(mode="json", exclude_defaults=True)


def _split_names(text: str, names: Sequence[str]) -> Iterator[str]:
    """Split at commas, except those inside a series' name."""
    parts = text.split(",")
    while parts:
        count = next((n for n in range(len(parts), 0, -1) if ",".join(parts[:n]).strip() in names), 1)
        if name := ",".join(parts[:count]).strip():
            yield name
        parts = parts[count:]


def _split_link(text: str, names: Sequence[str]) -> tuple[str, str]:
    splits = [
        (text[: arrow.start()].strip(), text[arrow.end() :].strip()) for arrow in re.finditer("->|→", text)
    ]
    if not splits:
        raise InputError(
            f'--focus-links takes a link in quotes, such as "{names[0]}->{names[-1]}", not "{text}".'
        )
    return max(splits, key=lambda pair: sum(name in names for name in pair))
