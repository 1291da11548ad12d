"""The settings of the three source papers."""

from dataclasses import dataclass
from typing import Any

from causaldash.core.errors import InputError
from causaldash.pipeline.settings import Settings


@dataclass(frozen=True)
class Preset:
    title: str
    description: str
    changes: dict[str, Any]


PRESETS = {
    "usic": Preset(
        "As in the USIC paper",
        "Oil, 2021: Granger with best-fit lags and the F test, window 30.",
        {
            "method": {"name": "granger", "lag": "bic", "test": "f"},
            "window": 30,
            "thresholds": {
                "noise_max_alpha": 2,
                "regime_min_freq": 1,
                "path_min_freq": 2,
                "path_min_len": 4,
                "path_ends": "all",
            },
        },
    ),
    "gold-dollar": Preset(
        "As in the gold and dollar paper",
        "2022: pattern causality, window 600, checked against shuffles.",
        {
            "method": {"name": "pattern", "dimension": 3, "delay": 1},
            "window": 600,
            "chance": {"null": "shuffle"},
        },
    ),
    "predictability": Preset(
        "As in the predictability paper",
        "2017: for the Rössler example. Its answer is the whole-sample one.",
        {"method": {"name": "predictability", "search": "smooth"}, "window": 250},
    ),
}


def with_preset(settings: Settings, name: str) -> Settings:
    """The paper's analysis of the same data: all else goes back to its default."""
    if name not in PRESETS:
        raise InputError(f'There is no preset "{name}". Choose from: {", ".join(PRESETS)}.')
    kept = Settings(
        source=settings.source,
        preparation=settings.preparation,
        events=settings.events,
        spillover=settings.spillover,
    )
    return kept.changed(PRESETS[name].changes)


def without_preset(settings: Settings) -> Settings:
    """If the method is a paper's: with what that preset set beside method and window back at its default."""
    defaults = Settings()
    for name, preset in PRESETS.items():
        if with_preset(settings, name).method != settings.method:
            continue
        for group in preset.changes.keys() - {"method", "window"}:
            own, usual = getattr(settings, group), getattr(defaults, group)
            untouched = [key for key, value in preset.changes[group].items() if getattr(own, key) == value]
            settings = settings.changed({group: {key: getattr(usual, key) for key in untouched}})
    return settings


def has_a_papers_method(settings: Settings) -> bool:
    return any(with_preset(settings, name).method == settings.method for name in PRESETS)
