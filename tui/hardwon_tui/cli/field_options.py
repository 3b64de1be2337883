"""An option for each of a record's fields, made from their declaration."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from inspect import Parameter, signature
from pathlib import Path
from typing import Annotated, Any, TypeVar

import typer

from hardwon.errors import HardwonError
from hardwon.model.fields import Field

Command = TypeVar("Command", bound=Callable[..., None])
_STDIN_BYTES = 1 << 20


def with_options(fields: Mapping[str, Field]) -> Callable[[Command], Command]:
    """Replace a command's `**options` by an option for each field, which arrives under its key."""

    def decorate(command: Any) -> Any:
        own = [p for p in signature(command).parameters.values() if p.kind is not Parameter.VAR_KEYWORD]
        added = [
            Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=_option(name, field))
            for name, field in fields.items()
        ]
        command.__signature__ = signature(command).replace(parameters=[*own, *added])
        command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *added)}
        return command

    return decorate


def given(fields: Mapping[str, Field], options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were typed, as the values that `Memory` takes."""
    typed = ((name, fields[name], value) for name, value in options.items() if value is not None)
    return {
        name: [_entry(field, text) for text in value] if field.many else text_or_stdin(value)
        for name, field, value in typed
    }


def text_or_stdin(value: Any) -> Any:
    if value != "-":
        return value
    try:
        return sys.stdin.buffer.read(_STDIN_BYTES).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise HardwonError(f"Standard input is not UTF-8 ({error.reason}). Convert it first.") from error


def _option(name: str, field: Field) -> Any:
    kind: Any = list[str] if field.many else type(field.choices[0]) if field.choices else str
    flag = f"--{field.singular or name}".replace("_", "-")
    flags = [f"{flag}/--no-{flag[2:]}" if kind is bool else flag, *filter(None, [field.short_option])]
    panel = f"Fields of a {field.only or 'note or a finding'}"
    return Annotated[kind | None, typer.Option(*flags, help=_help(field), rich_help_panel=panel)]


def _help(field: Field) -> str:
    if field.parts:
        parts = [f'"{part.name}": {"|".join(part.choices) or "TEXT"}' for part in field.parts]
        said = (
            f"{field.hint}: {', '.join(f'“{part.name}: TEXT”' for part in field.parts)}"
            if field.one_part
            else f"{field.parts[0].hint}, or JSON: {{{', '.join(parts)}}}"
        )
    elif field.choices and not isinstance(field.choices[0], bool):
        said = ": ".join(filter(None, [field.hint, f"one of {', '.join(map(str, field.choices))}"]))
    else:
        said = field.hint.removeprefix("yes: ")
    return f"{said[0].upper()}{said[1:]}.{' Repeatable.' if field.many else ''}"


def _entry(field: Field, text: str) -> Any:
    if field.name == "files":  # A path typed in a subfolder is meant from there, if it exists there.
        return str(Path(text).absolute()) if text and os.path.exists(text) else text
    if (
        not text.lstrip("{ \t\r\n\"'").startswith(tuple(part.name for part in field.parts))
        or "{" not in text[:3]
    ):
        return text
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise HardwonError(f"--{field.singular} is not valid JSON: {error}.") from error
