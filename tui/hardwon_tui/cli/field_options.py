"""An option for each of a record's fields, made from their declaration."""

import json
import os
import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeVar

import click

from hardwon.errors import HardwonError
from hardwon.model.fields import Field
from hardwon_tui.cli.parsing import SectionOption

Command = TypeVar("Command", bound=Callable[..., None])
_STDIN_BYTES = 1 << 20


def with_options(fields: Mapping[str, Field]) -> Callable[[Command], Command]:
    """Give a command an option for each field, which arrives in its `**options` under the field's key."""

    def decorate(command: Command) -> Command:
        for name, field in reversed(list(fields.items())):
            command = _option(name, field)(command)
        return command

    return decorate


def given(fields: Mapping[str, Field], options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that were typed, as the values that `Memory` takes."""
    typed = ((name, fields[name], value) for name, value in options.items() if value not in (None, ()))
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


def _option(name: str, field: Field) -> Callable[[Command], Command]:
    kind = type(field.choices[0]) if field.choices and not field.many else str
    flag = f"--{field.singular or name}".replace("_", "-")
    return click.option(
        f"{flag}/--no-{flag[2:]}" if kind is bool else flag,
        *filter(None, [field.short_option]),
        name,
        cls=SectionOption,
        section=f"Fields of a {field.only or 'note or a finding'}",
        type=kind,
        multiple=field.many,
        default=None,
        help=_help(field),
    )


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
