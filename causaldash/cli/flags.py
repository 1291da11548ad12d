"""Command-line options made from the fields of ``Options`` classes.

Values pass through as text: the classes convert and validate them, as they do for a settings file.
"""

import datetime
import inspect
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from types import UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import typer
from pydantic.fields import FieldInfo

from causaldash.cli.terminal import flag
from causaldash.core.errors import InputError
from causaldash.core.options import Options

_PLACEHOLDERS = {int: "N", float: "X", str: "NAME", datetime.date: "DATE", datetime.datetime: "DATE"}


@dataclass(frozen=True)
class Flag:
    group: str
    field: str
    option: str
    kind: Any
    """``bool``, ``tuple`` or ``dict``; anything else takes a single value."""
    placeholder: str
    help: str
    for_all: bool = False
    """Whether a dictionary's flag also takes one value, without a name."""

    @property
    def keyword(self) -> str:
        return f"{self.group}__{self.field}"

    def parameter(self) -> inspect.Parameter:
        taken: Any
        if self.kind is bool:
            taken = bool | None
            option = typer.Option(f"{self.option}/--no-{self.option[2:]}", help=self.help, show_default=False)
        else:
            taken = list[str] | None if self.kind in (tuple, dict) else str | None
            option = typer.Option(self.option, help=self.help, metavar=self.placeholder)
        annotation = Annotated[taken, option]
        return inspect.Parameter(
            self.keyword, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
        )

    def parse(self, given: Any) -> Any:
        if self.kind is not dict:
            return given
        if self.for_all and len(given) == 1 and "=" not in given[0]:
            return given[0]
        for item in given:
            if "=" not in item:
                raise InputError(f'{self.option} takes {self.placeholder}, not "{item}".')
        return dict(item.rsplit("=", 1) for item in given)


def flags_of(group: str, options: type[Options], *names: str) -> list[Flag]:
    """A flag for each of the named fields, or for all."""
    flags = []
    for name in names or options.model_fields:
        field = options.model_fields[name]
        members = list(_members(field.annotation))
        kind = get_origin(members[0]) or members[0]
        for_all = kind is dict and str in members
        placeholder = "[NAME=]VALUE" if for_all else _placeholder(members)
        flags.append(
            Flag(group, name, flag(group, name), kind, placeholder, _help(name, field, kind), for_all)
        )
    return flags


def with_flags(flags: Sequence[Flag]) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Typer reads a command's signature, so the flags take the place of its ``**keywords`` there."""

    def extend(command: Any) -> Any:
        signature = inspect.signature(command)
        *own, _ = signature.parameters.values()
        parameters = [*own, *(flag.parameter() for flag in flags)]
        command.__signature__ = signature.replace(parameters=parameters)
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return command

    return extend


def given_values(flags: Sequence[Flag], keywords: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """By group and field, the values of the flags that were used."""
    groups: dict[str, dict[str, Any]] = {flag.group: {} for flag in flags}
    for one in flags:
        if keywords[one.keyword] not in (None, []):
            groups[one.group][one.field] = one.parse(keywords[one.keyword])
    return groups


def _members(annotation: Any) -> Iterator[Any]:
    """The types that a field allows, apart from None."""
    if get_origin(annotation) is Annotated:
        yield from _members(get_args(annotation)[0])
    elif get_origin(annotation) in (Union, UnionType):
        for member in get_args(annotation):
            yield from _members(member)
    elif annotation is not type(None):
        yield annotation


def _placeholder(members: list[Any]) -> str:
    words: list[str] = []
    for member in members:
        origin, inner = get_origin(member), get_args(member)
        if origin is Literal:
            words += map(str, inner)
        elif origin is dict:
            words.append("NAME=VALUE")
        elif origin is tuple:
            words.append("FROM->TO" if get_origin(inner[0]) else _placeholder([inner[0]]))
        else:
            words.append(_PLACEHOLDERS.get(member, "VALUE"))
    return "|".join(words)


def _help(name: str, field: FieldInfo, kind: Any) -> str:
    # A flag of one word has said its title already.
    title = "" if (field.title or "").lower() == name else field.title
    text = ". ".join(filter(None, [title, field.description]))
    if kind in (tuple, dict):
        return f"{text} Repeat{', or use commas,' * (name == 'series')} for more."
    return text if field.default is None or field.default is False else f"{text} Default: {field.default}."
