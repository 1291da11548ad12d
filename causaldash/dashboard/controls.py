"""Controls made from the options' declarations. Each knows the path of the value that it sets."""

import json
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from causaldash.core.options import Options
from causaldash.dashboard.widgets import box

Path = Sequence[str]


def binding(path: Path, kind: str = "value") -> dict[str, str]:
    """A control's id. A "coded" control holds its value as JSON text, because menus hold only text."""
    return {"path": coded(list(path)), "kind": kind}


def coded(value: Any) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


@cache
def declared(options: type[Options], name: str) -> dict[str, Any]:
    """A field's JSON schema, with the members of a union merged."""
    schema = options.model_json_schema()["properties"][name]
    merged = {
        key: value
        for member in schema.get("anyOf", ())
        if member.get("type") != "null"
        for key, value in member.items()
    }
    return merged | schema


def labelled(options: type[Options], name: str) -> dict[str, Any]:
    schema = declared(options, name)
    return {"label": schema["title"], "description": schema.get("description")}


def control(options: type[Options], path: Path, value: Any, **more: Any) -> Component:
    """A switch, a menu or a number box, as the field's type asks."""
    schema, texts = declared(options, path[-1]), labelled(options, path[-1]) | more
    if schema["type"] == "boolean":
        return dmc.Switch(id={"switch": coded(list(path))}, checked=value, size="xs", **texts)
    if "enum" in schema:
        choices = {
            choice: schema.get("labels", {}).get(choice, choice.capitalize()) for choice in schema["enum"]
        }
        if schema["type"] == "integer":
            numbers = range(schema["minimum"], schema["maximum"] + 1)
            choices |= {number: f"Always {number}" for number in numbers}
        return menu(path, value, choices, **texts)
    return number(path, value, schema, **texts)


def menu(path: Path, value: Any, choices: Mapping[Any, str], role: str = "", **more: Any) -> Component:
    """``role`` tells apart two menus of one path. A value that is not among the choices leaves it empty."""
    data = [{"value": coded(choice), "label": label} for choice, label in choices.items()]
    return dmc.Select(
        id=binding(path, f"coded{role}"),
        value=coded(value) if any(choice["value"] == coded(value) for choice in data) else None,
        data=data,
        allowDeselect=False,
        size="xs",
        **more,
    )


def chips(path: Path, values: Sequence[Any], choices: Mapping[Any, str], **more: Any) -> Component:
    data = [{"value": coded(choice), "label": label} for choice, label in choices.items()]
    look = {
        "searchable": True,
        "clearable": True,
        "clearButtonProps": {"aria-label": "Clear all"},
        "hidePickedOptions": True,
        "limit": 200,
        "size": "xs",
        "className": "chips",
    }
    return dmc.MultiSelect(
        id=binding(path, "coded"), value=list(map(coded, values)), data=data, **look, **more
    )


def number(path: Path, value: Any, schema: Mapping[str, Any], **more: Any) -> Component:
    """Bounds are the server's to enforce: it says what is wrong, where a box would silently clamp."""
    whole = schema["type"] == "integer"
    return dmc.NumberInput(
        id=binding(path, "number"),
        value=value,
        allowDecimal=not whole,
        step=1 if whole else 0.01,
        size="xs",
        **more,
    )


def slider(
    options: type[Options], path: Path, value: float, lowest: float, highest: float, step: float = 1
) -> Component:
    """A slider for the usual range, beside a box that takes any value."""
    schema = declared(options, path[-1])
    symbol = html.Span(f" ({schema['symbol']})", className="symbol") if "symbol" in schema else None
    typed = number(path, value, schema, hideControls=True, w=48, **{"aria-label": f"{schema['title']} value"})
    dragged = dmc.Slider(
        id=binding(path),
        value=value,
        min=lowest,
        max=highest,
        step=step,
        updatemode="drag",
        size="sm",
        label=None,
        thumbLabel=schema["title"],
    )
    return box(
        "slider",
        box("label", schema["title"], symbol),
        box("slider-row", dragged, typed),
        html.P(schema["description"], className="help"),
        title=schema["description"],
    )
