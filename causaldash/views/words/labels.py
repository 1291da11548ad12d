"""Names of series as people read them: long ones short, and right-to-left ones in their place.

Sentences, tables and figures are made with the names as they are, and programs get them so. Whatever shows
them to people (the page, pictures, the report, a notebook, the terminal) passes them through ``Labels`` last.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import Any, Self

from causaldash.core.short_names import short_names
from causaldash.pipeline.result import Result
from causaldash.views.figures.style import plain

# An arrow between two Hebrew or Arabic names counts as part of their text, which runs from the right.
# A mark on both sides of each name ends that text. Unicode's isolates would too, but terminals show them.
LEFT_TO_RIGHT_MARK = "\u200e"
_OUR_WORDING = re.compile(r"→|(?<![<&/])\b[A-Za-z]{2}")
# A series is often named after its file, whose name must stay as it is on the user's disk.
_FILE_ENDING = r"(?: \(\d+\))?\.[A-Za-z]{2,8}\b"
# In figures, components and the scripts' data. All else there is an identifier or a setting.
_READ_BY_PEOPLE = {
    "children", "label", "title", "name", "text", "ticktext", "hovertext", "hovertemplate", "tips",
    "headerName",
}  # fmt: skip


class Labels:
    """
    Args:
        series: The names that a result has.
        others: More names that may be shown. They never change the short forms of ``series``.
        shorten: Whether long names are shortened, or only kept in their direction.
    """

    def __init__(self, series: Iterable[str], others: Iterable[str] = (), shorten: bool = True) -> None:
        series = tuple(series)
        names = tuple(dict.fromkeys([*series, *others]))
        short = short_names(names) | short_names(series) if shorten else {}
        self._forms: dict[str, str] = {}
        for name in (*names, *short.values()):
            form = short.get(name, name)
            if any(unicodedata.bidirectional(letter) in ("R", "AL") for letter in form):
                form = f"{LEFT_TO_RIGHT_MARK}{form}{LEFT_TO_RIGHT_MARK}"
            if form != name:
                self._forms |= {plain(name): plain(form), name: form}
        self._long = {*short, *map(plain, short)}
        any_name = "|".join(map(re.escape, sorted(self._forms, key=len, reverse=True)))
        self._names = re.compile(f"(?:{any_name})(?:{_FILE_ENDING})?")

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(result.returns.columns, result.settings.spillover.groups or ())

    def __bool__(self) -> bool:
        """Whether any name changes."""
        return bool(self._forms)

    def text(self, text: str) -> str:
        if not self:
            return text
        # Marks would break up a user's own right-to-left sentence, such as an event's label.
        ours = text in self._forms or _OUR_WORDING.search(text)
        return self._names.sub(
            lambda name: self._forms.get(name[0], name[0]) if ours or name[0] in self._long else name[0], text
        )

    def within(self, content: Any, read: bool = True) -> Any:
        """A copy of a figure, or of a component as plain data, with its texts for people changed."""
        if not self:
            return content
        if isinstance(content, str):
            return self.text(content) if read else content
        if isinstance(content, list | tuple):
            return [self.within(part, read) for part in content]
        if not isinstance(content, dict) or content.get("type") == "Pre":
            return content
        is_row = "change" in content  # Of a grid: each of its own texts is a cell.
        return {
            key: part
            if key in ("id", "meta", "change", "row")
            else self.within(part, is_row or key in _READ_BY_PEOPLE)
            for key, part in content.items()
        }
