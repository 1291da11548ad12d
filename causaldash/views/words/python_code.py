"""The Python that reruns a set of settings."""

from typing import Any

from causaldash.core.options import Options
from causaldash.pipeline.settings import Settings


def python_code(settings: Settings) -> str:
    """Users' text goes in through ``repr`` only, so it stays text."""
    source = settings.source
    lines = ["import causaldash as cd", ""]
    if source.example:
        coupling = "" if source.coupling is None else f", coupling={source.coupling!r}"
        lines.append(f"prices = cd.example({source.example!r}{coupling})")
    elif any(file.reading for file in source.files):
        lines += [
            "prices = cd.read_files(",
            *(f"    ({file.path!r}, {file.reading!r})," for file in source.files),
            ")",
        ]
    else:
        lines.append(f"prices = cd.read_prices({', '.join(repr(file.path) for file in source.files)})")

    keywords: dict[str, str] = {"window": repr(settings.window_length)}
    keywords |= {name: repr(value) for name, value in _changed(settings.preparation).items()}
    if settings.step != 1:
        keywords["step"] = repr(settings.step)
    for name, options in {"focus": settings.focus, "thresholds": settings.thresholds}.items():
        if _changed(options):
            keywords[name] = _call(options)
    arguments = ["prices", _call(settings.method), *(f"{name}={value}" for name, value in keywords.items())]
    chance = "".join(f", {name}={value!r}" for name, value in _changed(settings.chance).items())
    lines += ["result = cd.analyze(", *(f"    {argument}," for argument in arguments), ")"]
    return "\n".join([*lines, f"check = cd.chance(result{chance})", "print(result.summary())", ""])


def _changed(options: Options) -> dict[str, Any]:
    return options.model_dump(mode="json", exclude_defaults=True)


def _call(options: Options) -> str:
    keywords = ", ".join(f"{name}={value!r}" for name, value in _changed(options).items())
    return f"cd.{type(options).__name__}({keywords})"
