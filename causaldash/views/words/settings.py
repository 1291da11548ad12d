"""The settings of a result in plain words."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from causaldash.core.options import Options
from causaldash.core.phrases import listed
from causaldash.evidence.chance import ChanceCheck
from causaldash.pipeline.result import Result
from causaldash.pipeline.settings import Settings
from causaldash.views.words.terms import link_name


class Setting(NamedTuple):
    label: str
    value: str
    meaning: str


def settings_in_words(result: Result, check: ChanceCheck | None) -> list[Setting]:
    settings = result.settings
    method, focus = settings.method, settings.focus
    settled: Settings = settings.changed(
        {
            "window": settings.window_length,
            "thresholds": {"noise_max_alpha": result.structure.noise_tolerance},
        }
    )
    in_focus = [] if focus.on == "all" else [link_name(pair) for pair in result.pairs]
    return [
        Setting("Method", method.title, method.description),
        *described(method),
        *described(settled, "window", "step"),
        *described(focus, "on"),
        *(
            [Setting("Links in a pattern", listed(in_focus, 12), "All pairs are still tested.")]
            if in_focus
            else []
        ),
        *described(settled.thresholds),
        *described(settled, "smoothing"),
        *(described(check.options) if check else ()),
    ]


def described(options: Options, *names: str) -> Iterator[Setting]:
    fields = type(options).model_fields
    for name in names or fields:
        field, value = fields[name], getattr(options, name)
        extra: Any = field.json_schema_extra or {}
        label = (field.title or name) + (f" ({extra['symbol']})" if "symbol" in extra else "")
        yield Setting(label, _spelled(value, extra.get("labels", {})), field.description or "")


def _spelled(value: Any, labels: dict[str, str]) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, dict):
        value = [f"{name}: {item}" for name, item in value.items() if item] or None
    if isinstance(value, tuple | list):
        return listed(map(str, value), 12)
    return "Not set" if value is None else labels.get(value, str(value))
