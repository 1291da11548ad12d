"""All that the page shows, as settings and a view, and the link that holds them."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlencode

from pydantic import Field

from causaldash.core.errors import InputError
from causaldash.core.options import Options
from causaldash.pipeline.formats import current_version, entries, upgraded
from causaldash.pipeline.settings import Settings
from causaldash.pipeline.source_options import Source
from causaldash.pipeline.starting import example_settings
from causaldash.views.graph.colouring import COLOURING_LABELS, Colouring
from causaldash.views.graph.selection import Selection, grouping_of

Tab = Literal["network", "links", "spillover", "checks", "compare", "tables", "data"]
OPENING_EXAMPLE = "energy"
_LONGEST_LINK = 200_000


class View(Options):
    """How a result is looked at. Nothing here changes a number."""

    tab: Tab = "network"
    colouring: Colouring = Field(
        "cluster", title="Colour by", json_schema_extra={"labels": dict(COLOURING_LABELS)}
    )
    selection: Selection | None = None
    pictures: bool = Field(False, title="Show patterns as pictures", description="Zoom in to read them.")
    min_visits: int = Field(
        1, ge=1, title="Hide rare patterns", description="Show those seen in at least this many windows."
    )
    neighbours: bool = Field(
        False, title="Only the selection", description="For a pattern: it and its neighbours."
    )
    folded: bool = Field(
        False, title="Fold clusters", description="One dot for each; click a dot to open it."
    )
    opened: tuple[int, ...] = ()
    pair: tuple[str, str] | None = Field(None, title="Pair")
    one_pair: bool = False
    """Whether the Links view shows the pair, rather than all links."""
    pair_part: Literal["size", "tie", "forecast", "windows", "recursive", "tables"] | None = None
    """The part of the pair's page that is unfolded."""
    pair_dates: tuple[str, str] | None = None
    """The first and last date of the pair's response; by default all."""
    spillover_date: str | int | None = None
    """Where a shared link opens the Spillover view's date slider; by default at the end."""
    check_part: Literal["chance", "sensitivity"] = "chance"
    """Which of its two pages the Checks view shows."""
    table: Literal["patterns", "transitions", "clusters", "regimes", "pathways", "communities", "links"] = (
        "patterns"
    )
    pinned: str | None = None
    """The link of the settings to compare with, without a source: one link opens one data set.

    It keeps its own format version, and is upgraded when it is opened.
    """
    presenting: bool = False
    theme: Literal["light", "dark"] | None = None
    """By default, the one that the browser last had."""
    method_windows: dict[str, int] = {}  # noqa: RUF012
    """The window that each method had when another was chosen."""

    @property
    def grouping(self) -> str:
        return grouping_of(self.colouring)


@dataclass(frozen=True)
class State:
    settings: Settings
    view: View
    remark: str = field(default="", compare=False)
    """What the change that led here has to say of itself, once. No link holds it."""

    @classmethod
    def of_example(cls, name: str) -> Self:
        return cls(example_settings(name), View())

    @classmethod
    def from_link(cls, link: str) -> Self:
        """From a query string such as ``v=1&source.example=markets&window=60``."""
        if len(link) > _LONGEST_LINK:
            raise InputError("This link is too long to be one of causaldash's. Copy it again.")
        values: dict[str, Any] = {}
        for name, text in parse_qsl(link.removeprefix("?")):
            group, _, option = name.partition(".")
            if not option:
                values[group] = _from_text(text)
            elif isinstance(values.setdefault(group, {}), dict):
                values[group][option] = _from_text(text)
        if "v" not in values:
            return cls.of_example(OPENING_EXAMPLE)
        # Mail and chat programs add parameters of their own to links.
        ours = entries(values["v"])
        if not isinstance(values.get("view"), dict):
            values["view"] = {}
        document = upgraded({name: value for name, value in values.items() if name in ours}, values["v"])
        return cls(Settings.from_document(document), View(**document["view"]))

    @property
    def pin(self) -> str:
        """These settings as ``View.pinned`` holds them."""
        source = Source(**self.settings.source.model_dump(include={"coupling", "refreshes"}))
        bare = {"source": source, "events": (), "title": "", "note": ""}
        return State(self.settings.model_copy(update=bare), View()).link

    @property
    def link(self) -> str:
        """Only what differs from the defaults of this format version."""
        values = self.settings.model_dump(mode="json", exclude_defaults=True)
        method = self.settings.method
        values["method"] = {"name": method.name, **method.model_dump(mode="json", exclude_defaults=True)}
        values["view"] = self.view.model_dump(mode="json", exclude_defaults=True)
        flat = {"v": current_version()}
        for name, value in values.items():
            flat |= (
                {f"{name}.{option}": item for option, item in value.items()}
                if isinstance(value, dict)
                else {name: value}
            )
        return urlencode({name: _to_text(value) for name, value in flat.items()}, safe=",:")


def _to_text(value: Any) -> str:
    """JSON, without the quotes where they are not needed."""
    if isinstance(value, str) and value and _from_text(value) == value:
        return value
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def _from_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
