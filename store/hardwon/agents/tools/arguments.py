"""Checks a tool call against the tool's schema. dsh and `hardwon call` pass on whatever the model wrote."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import TYPE_CHECKING, Any

from hardwon.agents.tools.definition import Json, Names, OneOf, Tool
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
    given: Json = _tidied(tool.parameters, {} if arguments is None else arguments, "", faults, tool.clearable)
    errors = Draft202012Validator(tool.parameters).iter_errors(given)
    refused = (error for error in errors if error.instance is not None or not _clears(tool, error))
    for error in islice(refused, MOST_FAULTS_NAMED):
        faults.extend(_advice(error))
    if faults:
        named = list(dict.fromkeys(faults))[:MOST_FAULTS_NAMED]
        raise HardwonError(f"{tool.name} was not run: {'; '.join(named)}.")
    return given


def _clears(tool: Tool, error: ValidationError) -> bool:
    return bool(error.path) and error.path[0] in tool.clearable


def _tidied(schema: Json, value: Any, place: str, faults: list[str], clearable: tuple[str, ...]) -> Any:
    """Undo the habits of models that have only one reading, and note unknown names in `faults`."""
    kind = schema.get("type")
    value = _decoded(schema, value, place, faults)
    if kind == "integer" and isinstance(value, float) and value.is_integer():
        return int(value)
    if "enum" in schema and isinstance(value, str):
        return next((one for one in schema["enum"] if one.lower() == value.strip().lower()), value)
    if kind == "string" and isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    if isinstance(schema, Names) and isinstance(value, str):
        value = [name.strip() for name in re.split(r",(?![^(]*\))", value) if name.strip()]
    if kind == "array" and isinstance(value, str | dict):
        value = [value] if value else None
    if kind == "array" and isinstance(value, list):
        if len(value) > _MOST_ITEMS:
            raise HardwonError(f"`{place}` has {len(value):,} items, and the limit is {_MOST_ITEMS:,}.")
        return [_tidied(schema["items"], item, f"{place}[{n}]", faults, ()) for n, item in enumerate(value)]
    if kind != "object" or "properties" not in schema:
        return value
    known, required = schema["properties"], schema.get("required", ())
    if isinstance(value, str) and isinstance(schema, OneOf):
        name, _, text = value.partition(":")
        value = {name: text.strip()} if name in known else value
    elif place and isinstance(value, str) and len(required) < 2:
        value = {next(iter(required or known)): value}
    if not isinstance(value, dict):
        return value
    tidy = {name: part["default"] for name, part in known.items() if "default" in part}
    for typed, given in value.items():
        name = typed if typed in known else _meant(str(typed), (one for one in known if one not in value))
        if name not in known:
            valid = ", ".join(known) or "no parameters"
            faults.append(f"unknown parameter `{_inside(place, str(name)[:60])}` (it takes {valid})")
            continue
        inner = tuple(known[name].get("properties", ())) if name in clearable else ()
        item = _tidied(known[name], given, _inside(place, name), faults, inner)
        if item is None:
            tidy |= {name: None} if name in clearable else {}
        elif item != "" or "enum" not in known[name] or name in required:
            tidy[name] = item
    return tidy


def _meant(typed: str, names: Iterable[str]) -> str:
    """The first parameter that differs from this name only in case, number or a usual prefix; else the name."""

    def bare(name: str) -> str:
        return re.sub(r"^(related|record|new)|s$", "", name.replace("_", "").lower())

    close = [name for name in names if bare(name) == bare(typed)]
    return close[0] if close else typed


def _decoded(schema: Json, value: Any, place: str, faults: list[str]) -> Any:
    """The value that a client sent as JSON in a string. Where the schema wants a string, it stays one."""
    if not isinstance(value, str) or schema.get("type") == "string":
        return value
    # Where a text may stand for an object, only an object, a list of them or null is taken for JSON.
    may_be_text = bool(place) and schema.get("type") == "object"
    try:
        decoded = json.loads(value, strict=False)
        if isinstance(decoded, str) and decoded.lstrip().startswith(("[", "{")):
            decoded = json.loads(decoded, strict=False)
    except (ValueError, RecursionError):
        opening = re.match(r"""\s*\[?\s*\{\s*\\?["']?(\w+)\\?["']?\s*:""", value)
        if may_be_text and opening and opening[1] in schema.get("properties", ()):
            faults.append(f"`{place}` holds an object in a string, and that is not valid JSON")
        return {"True": True, "False": False}.get(value, value) if schema.get("type") == "boolean" else value
    if may_be_text and isinstance(decoded, list):
        return decoded if decoded and all(isinstance(item, dict) for item in decoded) else value
    return value if may_be_text and not isinstance(decoded, dict | None) else decoded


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
    return str(schema["type"])


def _inside(place: str, name: str) -> str:
    return f"{place}.{name}" if place else name
