"""The base of every group of options: validated, immutable, and declared once.

A field's ``title``, ``description`` and bounds become its control, its command-line option and its line in
the class's docstring.
"""

import inspect
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from causaldash.core.errors import InputError


class Options(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def __init__(self, /, **values: Any) -> None:
        try:
            super().__init__(**values)
        except ValidationError as error:
            raise self._explain(error) from None

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        lines = [
            f"    {name}: {'. '.join(filter(None, [field.title, field.description]))}"
            for name, field in cls.model_fields.items()
        ]
        cls.__doc__ = "\n".join([inspect.cleandoc(cls.__doc__ or ""), "", "Args:", *lines]).lstrip()

    def changed(self, changes: dict[str, Any]) -> Self:
        """A validated copy with ``changes`` merged in; nested dictionaries change nested options."""
        values = self.model_dump()
        for key, change in changes.items():
            # A group under another name (another method, say) shares no options with the old one.
            name = getattr(getattr(self, key, None), "name", None)
            if name and isinstance(change, dict) and change.get("name", name) != name:
                values.pop(key, None)
        return type(self)(**_merge(values, changes))

    @classmethod
    def _explain(cls, error: ValidationError) -> InputError:
        problems = error.errors()
        cause = problems[0].get("ctx", {}).get("error")
        if isinstance(cause, InputError):
            return cause
        name = str(problems[0]["loc"][0]) if problems[0]["loc"] else ""
        field = cls.model_fields.get(name)
        if field is None:
            return InputError(f'There is no option "{name}". Choose from: {", ".join(cls.model_fields)}.')
        label = f"{field.title} ({name})" if field.title else name
        if problems[0]["type"] == "missing":
            return InputError(f"{label} is missing. Give it a value.")
        # A union reports one problem for each of its members.
        rules = dict.fromkeys(
            problem["msg"].removeprefix("Input ") for problem in problems if problem["loc"][:1] == (name,)
        )
        return InputError(f"{label} cannot be {problems[0]['input']!r:.60}: it {', or '.join(rules)}.")


def _merge(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for key, change in changes.items():
        old = merged.get(key)
        merged[key] = _merge(old, change) if isinstance(old, dict) and isinstance(change, dict) else change
    return merged
