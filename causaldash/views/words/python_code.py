"""The Python that reruns a set of settings."""

import causaldash
from causaldash.core.options import Options
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.source_options import Source
from causaldash.pipeline.study_file import is_study


def python_code(settings: Settings, spillover: bool = False) -> str:
    """A script with every setting that is not at its default. Users' text goes in through ``repr`` only."""
    imports = ["import causaldash as cd"]
    changed = settings.model_dump(mode="json", exclude_defaults=True, exclude={"source"})
    # These two are always named, as a reader looks for them first.
    values = {"method": None, "window": None} | changed | {"window": settings.window_length}
    arguments = []
    for name, value in values.items():
        options = getattr(settings, name)
        kind = type(options)
        if isinstance(options, Options) and getattr(causaldash, kind.__name__, None) is kind:
            arguments.append(f"{name}=cd.{_call(options)}")
        elif name == "method":
            imports.append(f"from {kind.__module__} import {kind.__name__}")
            arguments.append(f"{name}={_call(options)}")
        else:
            arguments.append(f"{name}={value!r}")
    lines = [
        *imports,
        "",
        f"prices = {_prices(settings.source)}",
        f"settings = {_on_lines('cd.Settings', arguments)}",
        "result = cd.run(prices, settings)",
        "check = cd.chance(result)",
        "print(result.summary())",
    ]
    if spillover:
        lines += [
            "spill = cd.spillover(prices, **dict(settings.spillover), **dict(settings.preparation))",
            "print(spill.table)",
        ]
    return "\n".join(lines) + "\n"


def _prices(source: Source) -> str:
    if source.example:
        coupling = "" if source.coupling is None else f", coupling={source.coupling!r}"
        return f"cd.example({source.example!r}{coupling})"
    if source.files and is_study(source.files[0].path):
        return f"cd.open_study({source.files[0].path!r}).prices"
    if any(file.reading for file in source.files):
        return _on_lines("cd.read_files", [repr((file.path, file.reading)) for file in source.files])
    return f"cd.read_prices({', '.join(repr(file.path) for file in source.files)})"


def _on_lines(function: str, arguments: list[str]) -> str:
    return "\n".join([f"{function}(", *(f"    {argument}," for argument in arguments), ")"])


def _call(options: Options) -> str:
    changed = options.model_dump(mode="json", exclude_defaults=True)
    return f"{type(options).__name__}({', '.join(f'{name}={value!r}' for name, value in changed.items())})"
