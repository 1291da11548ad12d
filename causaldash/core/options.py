"""The base of every group of options: validated, immutable, and declared once.

A field's ``title``, ``description`` and bounds become its control, its command-line option and its line in
the class's docstring.
"""

import inspect
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, ValidationInfo, field_validator

from causaldash.core.errors import InputError

# Kernels and JSON hold 64 bits. A count leaves room for arithmetic; a seed may be a reading of the clock.
_LARGEST_COUNT, _LARGEST_SEED = 10**15, 2**63 - 1
# By the type of pydantic's error, or by that type's first word.
_RULES = {
    "greater_than_equal": "should be at least {ge}",
    "greater_than": "should be above {gt}",
    "less_than_equal": "should be at most {le}",
    "less_than": "should be below {lt}",
    "string_too_long": "can have at most {max_length} characters",
    "string_too_short": "should have at least {min_length} characters",
    "too_long": "can have at most {max_length} entries",
    "too_short": "should have at least {min_length} entries",
    "value_error": "is not valid ({error})",
    "int": "should be a whole number",
    "float": "should be a number",
    "finite": "should be a finite number",
    "bool": "should be true or false",
    "date": "should be a date, such as 2008-09-15",
    "datetime": "should be a date, such as 2008-09-15",
    "tuple": "should be a list",
}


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

    @field_validator("*")
    @classmethod
    def _refuse_vast_numbers(cls, value: Any, info: ValidationInfo) -> Any:
        name = str(info.field_name)
        largest = _LARGEST_SEED if name == "seed" else _LARGEST_COUNT
        parts = value.values() if isinstance(value, dict) else value if isinstance(value, tuple) else [value]
        if any(isinstance(part, int) and abs(part) > largest for part in parts):
            label = cls.model_fields[name].title or name
            raise InputError(f"{label} is too large: it should be at most {largest:,}.")
        return value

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
        label = f"{field.title} ({name})" if (field.title or name).lower() != name else field.title or name
        if problems[0]["type"] == "missing" or problems[0]["input"] is None:
            return InputError(f"{label} is missing. Give it a value.")
        # A union reports one problem for each of its members.
        rules = dict.fromkeys(_rule(problem) for problem in problems if problem["loc"][:1] == (name,))
        if problems[0]["type"] in ("too_long", "string_too_long"):
            return InputError(f"{label} {next(iter(rules))}.")
        return InputError(f"{label} cannot be {problems[0]['input']!r:.60}: it {', or '.join(rules)}.")


def _rule(problem: Any) -> str:
    """What a value should be, as the end of a sentence."""
    kind = problem["type"]
    words = _RULES.get(kind) or _RULES.get(kind.partition("_")[0])
    return words.format(**problem.get("ctx", {})) if words else problem["msg"].removeprefix("Input ")


def _merge(values: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for key, change in changes.items():
        old = merged.get(key)
        merged[key] = _merge(old, change) if isinstance(old, dict) and isinstance(change, dict) else change
    return merged
