"""The stored formats of settings files and links, and the steps that bring an old one up to date.

A stored document is the JSON form of the settings, with two more entries: ``view``, and ``default_window``,
which is what a ``window`` of None meant. Links and hand-written files leave defaults out, so a document is
first filled with the defaults of its own format, and then taken through each later step.

To add, rename or remove an option, or to change a default, append a ``Step`` to ``STEPS``, or extend the last
one if no release has it yet. What a release had, format 1's defaults included, never changes.
"""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any, TypeVar

from causaldash.core.errors import InputError

AnyStep = TypeVar("AnyStep")
Stored = dict[str, Any]
Edit = Callable[[Stored], None]
"""Changes a document in place."""


@dataclass(frozen=True)
class Step:
    """From one format to the next."""

    upgrade: Edit
    """Rewrites a whole document of the format before, so that it means what it meant."""
    new_defaults: Edit | None = None
    """Sets the defaults that are not simply the old ones upgraded."""


def _to_format_2(document: Stored) -> None:
    document["view"] |= {"one_pair": False, "pair_part": None, "pair_dates": None, "spillover_date": None}
    document["view"] |= {"check_part": "chance", "theme": None, "method_windows": {}}
    if document["view"]["tab"] in ("chance", "sensitivity"):
        document["view"] |= {"tab": "checks", "check_part": document["view"]["tab"]}
    if document["method"]["name"] in ("entropy", "granger", "predictability"):
        document["method"].setdefault("steady", False)
    # Unknown closing times keep the patterns. So do those of the simulated examples, unless they are shifted.
    simulated = (
        document["source"]["example"] in ("planted", "rossler") and not document["preparation"]["shifts"]
    )
    document["preparation"].setdefault("closes", {} if simulated else None)
    document["preparation"] = {"keep_overnight": True, "keep_wild": True, "adjust_splits": []} | document[
        "preparation"
    ]
    document["source"] = {"naming": None, "refreshes": None, **document["source"]}
    document |= {name: document.get(name, "") for name in ("title", "note")}
    for file in document["source"]["files"]:
        file["reading"] = {"former_names": True, **file.get("reading", {})}
    document.setdefault("spillover", {"lag": None, "horizon": 10, "window": None, "groups": None})
    document["preparation"].setdefault("derived", [])
    document.setdefault("recursive", {
        "lag": 2, "extra_lags": 0, "window": None, "levels": False, "trend": False, "controls": True,
        "robust": False, "hold": None, "draws": 199, "seed": 0,
    })  # fmt: skip


def _defaults_of_format_2(document: Stored) -> None:
    document["preparation"] |= {"closes": {}, "keep_overnight": False, "keep_wild": False}


STEPS: list[Step] = [Step(_to_format_2, _defaults_of_format_2)]

_FIRST_DEFAULTS: Stored = {
    "source": {"example": None, "coupling": None, "files": [], "upload": None},
    "preparation": {
        "series": None, "start": None, "end": None, "transform": "auto", "transforms": None, "shifts": None,
        "sampling": "as-is", "skip_dates": [], "skip_non_positive": False,
    },
    "window": None,
    "step": 1,
    "focus": {"on": "all", "series": None, "count": 8, "links": []},
    "thresholds": {
        "noise_max_alpha": None, "regime_min_freq": 1, "path_min_freq": 2, "path_min_len": 4,
        "path_ends": "kept",
    },
    "smoothing": 50,
    "chance": {"draws": 199, "null": "no-lead", "seed": 0},
    "events": [],
    "view": {
        "tab": "network", "colouring": "cluster", "selection": None, "pictures": False, "min_visits": 1,
        "neighbours": False, "folded": False, "opened": [], "pair": None, "table": "patterns", "pinned": None,
        "presenting": False,
    },
}  # fmt: skip
_FIRST_METHOD = "granger"
_FIRST_METHODS: dict[str, tuple[int, Stored]] = {
    "entropy": (250, {"significance": 0.05, "false_discovery": False}),
    "granger": (30, {
        "significance": 0.05, "false_discovery": False, "lag": "own", "max_lag": 3, "test": "robust",
        "conditional": False, "extra_lags": 0,
    }),
    "pattern": (600, {"dimension": 3, "delay": 1}),
    "predictability": (250, {
        "significance": 0.05, "false_discovery": False, "history": 1, "delay": 1, "search": "returns",
    }),
}  # fmt: skip
"""Each method's default window and options."""


def current_version() -> int:
    return len(STEPS) + 1


def steps_after(version: Any, steps: Sequence[AnyStep], subject: str) -> Sequence[AnyStep]:
    """Which of ``steps`` a document of format ``version`` lacks. ``subject`` names it in a refusal."""
    if version not in range(1, len(steps) + 2):
        raise InputError(
            f"The format of {subject} is version {version!r:.20}, which needs a newer causaldash: this one "
            f"reads up to version {len(steps) + 1}. Upgrade causaldash."
        )
    return steps[int(version) - 1 :]


def defaults(version: int, method: str) -> Stored:
    """The whole document that an empty one of format ``version`` stands for, given its method's name."""
    window, options = _FIRST_METHODS.get(method, (None, {}))
    document = deepcopy({**_FIRST_DEFAULTS, "method": {"name": method, **options}, "default_window": window})
    for step in STEPS[: version - 1]:
        step.upgrade(document)
        if step.new_defaults:
            step.new_defaults(document)
    return document


def entries(version: Any) -> set[str]:
    """The names at the top of a document that was stored in format ``version``."""
    had = current_version() - len(steps_after(version, STEPS, "these settings"))
    return set(defaults(had, _FIRST_METHOD)) - {"default_window"}


def upgraded(stored: Stored, version: Any) -> Stored:
    """``stored``, of format ``version``, as a whole document of today's format, yet to be validated."""
    steps = steps_after(version, STEPS, "these settings")
    method = _group(stored, "method").get("name", _FIRST_METHOD)
    document = defaults(int(version), str(method))
    groups = {name for name, default in document.items() if isinstance(default, dict)}
    document |= deepcopy(stored | {name: document[name] | _group(stored, name) for name in groups})
    try:
        for step in steps:
            step.upgrade(document)
    except (TypeError, KeyError, AttributeError) as error:
        raise InputError("These settings hold a value of the wrong kind. Save them again.") from error
    return document


def _group(stored: Stored, name: str) -> Stored:
    group = stored.get(name, {})
    if not isinstance(group, dict):
        raise InputError(f"{name} cannot be {group!r:.60}: it should be a group of options.")
    return group
