"""Checks a tool call against the tool's schema. dsh and `hardwon call` pass on whatever the model wrote."""

from __future__ import annotations

import json
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from hardwon.agents.tools.definition import Json, Tool
from hardwon.errors import HardwonError

if TYPE_CHECKING:
    from jsonschema import ValidationError

MOST_FAULTS_NAMED = 5
#: No list that a tool takes comes near this, and checking a far longer one would take seconds.
_MOST_ITEMS = 5000


def checked(tool: Tool, arguments: object) -> Json:
    """The arguments without nulls and empty choices, with defaults filled in; or a refusal that says why."""
    from jsonschema import Draft202012Validator

    faults: list[str] = []
    given: Json = _tidied(tool.parameters, {} if arguments is None else arguments, "", faults)
    for error in islice(Draft202012Validator(tool.parameters).iter_errors(given), MOST_FAULTS_NAMED):
        faults.extend(_advice(error))
    if faults:
        named = list(dict.fromkeys(faults))[:MOST_FAULTS_NAMED]
        raise HardwonError(f"{tool.name} was not run: {'; '.join(named)}.")
    return given


def _tidied(schema: Json, value: Any, place: str, faults: list[str]) -> Any:
    """Undo the habits of models that have only one reading, and note unknown names in `faults`."""
    kind = schema.get("type")
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if kind == "array" and isinstance(value, list):
        if len(value) > _MOST_ITEMS:
            raise HardwonError(f"`{place}` has {len(value):,} items, and the limit is {_MOST_ITEMS:,}.")
        return [_tidied(schema["items"], item, f"{place}[{n}]", faults) for n, item in enumerate(value)]
    if kind == "object" and place and isinstance(value, str) and len(schema.get("required", ())) == 1:
        value = {schema["required"][0]: value}
    if kind != "object" or not isinstance(value, dict) or "properties" not in schema:
        return value
    known = schema["properties"]
    tidy = {name: part["default"] for name, part in known.items() if "default" in part}
    for name, item in value.items():
        if name not in known:
            valid = ", ".join(known) or "no parameters"
            faults.append(f"unknown parameter `{_inside(place, str(name)[:60])}` (it takes {valid})")
        elif item is None:
            tidy |= {name: None} if "null" in known[name]["type"] else {}
        elif item != "" or "enum" not in known[name] or name in schema.get("required", ()):
            tidy[name] = _tidied(known[name], item, _inside(place, name), faults)
    return tidy


def _advice(error: ValidationError) -> Iterator[str]:
    """Our own wording, because the library's repeats the whole value, however long or secret."""
    place = error.json_path.removeprefix("$").removeprefix(".")
    name = f"`{place}`" if place else "the arguments"
    rule: Any = error.validator_value
    schema: Any = error.schema
    match error.validator:
        case "required":
            given: Any = error.instance
            yield from (f"add `{_inside(place, field)}`" for field in rule if field not in given)
        case "enum":
            yield f"{name} must be one of {', '.join(map(str, rule))}"
        case "minimum" | "maximum":
            yield f"{name} must be at {'least' if error.validator == 'minimum' else 'most'} {rule}"
        case "minItems" | "maxItems":
            yield f"{name} takes at {'least' if error.validator == 'minItems' else 'most'} {rule} item(s)"
        case "type":
            yield f"{name} must be a JSON {_example(schema)}"
        case _:
            yield f"{name} must satisfy {error.validator} {json.dumps(rule)}"


def _example(schema: Json) -> str:
    if schema["type"] == "array":
        return f"array, each item a JSON {_example(schema['items'])}"
    if schema.get("properties"):
        return f"object with {', '.join(schema['properties'])}"
    return schema["type"] if isinstance(schema["type"], str) else " or ".join(schema["type"])


def _inside(place: str, name: str) -> str:
    return f"{place}.{name}" if place else name
