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
from causaldash.models.leads.search import FEWEST_DELAYS, LeadOptions
from causaldash.models.recursive.options import RecursiveOptions
from causaldash.models.spillover.options import SpilloverOptions
from causaldash.network.focus import Focus
from causaldash.network.thresholds import Thresholds
from causaldash.pipeline.chance_options import ChanceOptions
from causaldash.pipeline.formats import Stored, current_version, upgraded
from causaldash.pipeline.source_options import Source
from causaldash.prices.preparation import Preparation
from causaldash.prices.typed_dates import typed_date


class Event(Options):
    """A label on the time axis."""

    date: datetime.date = Field(title="Date")
    label: str = Field(min_length=1, max_length=80, title="Label")

    _as_typed = field_validator("date", mode="before")(lambda value: typed_date(value))


class Settings(Options):
    """Everything that decides a result. A group of options may be given as a dictionary."""

    source: Source = Field(
        default=Source(), description="Where the prices come from. ``run`` does not read it."
    )
    preparation: Preparation = Field(
        default=Preparation(),
        description="Series, dates and transforms: the keywords that ``analyze`` takes.",
    )
    method: Method = Field(default=Granger(), description="How links are judged.")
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
    focus: Focus = Field(default=Focus(), description="The links that make up a pattern.")
    thresholds: Thresholds = Field(
        default=Thresholds(), description="What counts as a noise cluster, a regime and a pathway."
    )
    smoothing: int = Field(
        50, ge=1, le=10**7, title="Smoothing", description="Windows in the rolling mean of self-loop chance."
    )
    chance: ChanceOptions = Field(
        default=ChanceOptions(), description="The ``draws``, ``null`` and ``seed`` of the chance check."
    )
    spillover: SpilloverOptions = Field(
        default=SpilloverOptions(),
        description="The ``lag``, ``horizon``, ``window`` and ``groups`` of spillover.",
    )
    recursive: RecursiveOptions = Field(
        default=RecursiveOptions(), description="The options of ``recursive_granger``, for one pair in depth."
    )
    events: tuple[Event, ...] = Field(
        (),
        max_length=50,
        title="Events",
        description="Labels on the time axis, each with a ``date`` and a ``label``.",
    )
    title: str = Field("", max_length=200, title="Title", description="Of the report. By default the data's.")
    note: str = Field("", max_length=5000, title="Note", description="Your own words on this analysis.")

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

    @property
    def judged_by_leads(self) -> bool:
        """Whether the leads are the verdict on links. They ask Granger's question, of all dates at once."""
        return isinstance(self.method, Granger)

    @property
    def lead_options(self) -> LeadOptions:
        granger = self.method if isinstance(self.method, Granger) else Granger()
        fixed = granger.lag if isinstance(granger.lag, int) and granger.lag > FEWEST_DELAYS else 0
        return LeadOptions(
            granger.conditional, fixed, min(max(self.chance.draws, 199), 999), self.chance.seed
        )

    def to_json(self) -> str:
        """Every value is written out, so that a later change of defaults cannot change the result."""
        values = {"version": current_version(), **self.model_dump(mode="json"), "window": self.window_length}
        return json.dumps(values, indent=2, ensure_ascii=False) + "\n"

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """From the ``text`` of a settings file, of this release or any earlier one."""
        try:
            values = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"These settings are not valid JSON ({error}). Save them again.") from None
        if not isinstance(values, dict):
            raise InputError("These are not causaldash settings. Use a file saved by causaldash.")
        # Format 1 let a hand-written file leave its version out.
        version = values.pop("version", 1)
        return cls.from_document(upgraded(values, version))

    @classmethod
    def from_document(cls, document: Stored) -> Self:
        """From a whole stored ``document`` of today's format, as ``formats.upgraded`` gives it."""
        values = {name: value for name, value in document.items() if name not in ("view", "default_window")}
        settings, meant = cls(**values), document["default_window"]
        if settings.window is None and meant not in (None, settings.method.default_window):
            return settings.changed({"window": meant})
        return settings
