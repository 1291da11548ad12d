"""Everything that decides a result, as one validated object with a versioned JSON form."""

import datetime
import json
from typing import Any, Self

from pydantic import Field, field_serializer, field_validator

from causaldash.core.errors import InputError
from causaldash.core.options import Options
from causaldash.methods import method_named
from causaldash.methods.base import Method
from causaldash.methods.granger import Granger
from causaldash.network.focus import Focus
from causaldash.network.thresholds import Thresholds
from causaldash.pipeline.chance_options import ChanceOptions
from causaldash.prices.preparation import Preparation

FORMAT_VERSION = 1


class SourceFile(Options):
    path: str
    reading: dict[str, Any] = Field(default_factory=dict)
    """The keyword arguments of ``read_prices`` for this file."""


class Source(Options):
    """Where the prices come from: an example, files, or an upload held by the dashboard."""

    example: str | None = None
    coupling: float | None = Field(
        None, ge=0, le=1.5, title="Coupling", description="How strongly X drives Y in the Rössler example."
    )
    files: tuple[SourceFile, ...] = ()
    upload: str | None = None


class Event(Options):
    """A label on the time axis."""

    date: datetime.date = Field(title="Date")
    label: str = Field(min_length=1, max_length=80, title="Label")


class Settings(Options):
    source: Source = Source()
    preparation: Preparation = Preparation()
    method: Method = Granger()
    window: int | None = Field(
        None, ge=1, title="Window", description="Values in each test. Longer is surer; shorter reacts sooner."
    )
    step: int = Field(
        1,
        ge=1,
        le=10**7,
        title="Window step",
        description="A larger step is faster on long series. Windows then overlap less, so self-loop "
        "chance falls.",
    )
    focus: Focus = Focus()
    thresholds: Thresholds = Thresholds()
    smoothing: int = Field(
        50, ge=1, le=10**7, title="Smoothing", description="Windows in the rolling mean of self-loop chance."
    )
    chance: ChanceOptions = ChanceOptions()
    events: tuple[Event, ...] = Field((), max_length=50, title="Events")

    @field_validator("method", mode="before")
    @classmethod
    def _method_by_name(cls, method: Any) -> Any:
        if not isinstance(method, dict):
            return method
        options = dict(method)
        return method_named(str(options.pop("name", Granger.name)))(**options)

    @field_serializer("method")
    def _method_with_name(self, method: Method) -> dict[str, Any]:
        return {"name": method.name, **method.model_dump(mode="json")}

    @property
    def window_length(self) -> int:
        return self.window or self.method.default_window

    def to_json(self) -> str:
        """Every value is written out, so that a later change of defaults cannot change the result."""
        values = {"version": FORMAT_VERSION, **self.model_dump(mode="json"), "window": self.window_length}
        return json.dumps(values, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            values = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"These settings are not valid JSON ({error}). Save them again.") from None
        return cls.from_stored(values)

    @classmethod
    def from_stored(cls, values: Any) -> Self:
        """From the contents of a settings file or a link."""
        if not isinstance(values, dict):
            raise InputError("These are not causaldash settings. Use a file saved by causaldash.")
        version = values.get("version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise InputError(
                f"These settings have format version {version!r:.20}, and this causaldash reads version "
                f"{FORMAT_VERSION}. Upgrade causaldash."
            )
        return cls(**{name: value for name, value in values.items() if name != "version"})
