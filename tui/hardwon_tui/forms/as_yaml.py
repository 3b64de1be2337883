"""A record's fields as a YAML file, and back."""

import json
from io import StringIO
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.scalarstring import LiteralScalarString
from ruamel.yaml.tokens import BlockEntryToken, ScalarToken, ValueToken

from hardwon.errors import HardwonError
from hardwon.model.fields import SHOWN, Field, spelt
from hardwon.model.record import Record
from hardwon_tui.forms.drafts import Values, values_of

_TRUTH = {"true": True, "false": False}


def dump(title: str, values: Values, reason: str | None) -> str:
    """The fields that its kind has, each under a comment. A `reason` of None is left out."""
    text = f"# {title}\n# Save and close to see the changes. Quote text that holds ': ' or ' #'.\n"
    for field in SHOWN:
        if field.applies_to(values["kind"]):
            text += f"\n# {field.section}\n" if field.section else "\n"
            text += f"# {_help(field)}\n{_entry(field.name, values[field.name], field)}"
    return text if reason is None else f"{text}\n# why it changes\n{_entry('reason', reason)}"


def load(text: str) -> tuple[dict[str, Any], str]:
    """Every field, and the reason. A field that was deleted is empty. The store judges the values."""
    try:
        # The base loader reads everything as text, so that `no`, `1.10` and `null` stay as typed.
        typed = YAML(typ="base", pure=True).load(text)
        _refuse_cut_text(text)
    except MarkedYAMLError as error:
        line = (error.context_mark or error.problem_mark).line + 1
        raise HardwonError(f"That is not YAML, from line {line}: {error.problem}.") from None
    except (YAMLError, RecursionError) as error:
        raise HardwonError(f"That is not YAML: {error}") from None
    if not isinstance(typed, dict):
        raise HardwonError("The file should hold one `name: value` for each field.")
    reason, values = typed.pop("reason", ""), values_of(Record())
    values.update({name: value for name, value in typed.items() if value != ""})
    for field in SHOWN:
        if field.choices and isinstance(value := values[field.name], str):
            spellings = {spelt(choice): choice for choice in field.choices}
            values[field.name] = (spellings | _TRUTH).get(value.lower(), value)
    return values, reason


def _help(field: Field) -> str:
    if field.parts:
        lead = "each has one of " if field.one_part else "each has "
        return lead + "; ".join(f"{p.name}: {' | '.join(p.choices) or p.hint}" for p in field.parts)
    return (
        " | ".join(map(spelt, field.choices)) + (f" ({field.hint})" if field.hint else "")
        if field.choices
        else field.hint
    )


def _entry(name: str, value: Any, field: Field | None = None) -> str:
    if field and field.choices:
        return f"{name}: {spelt(value)}\n"
    if not value:
        return f"{name}:\n"
    yaml, written = YAML(pure=True), StringIO()
    yaml.width = 1 << 20
    yaml.indent(mapping=2, sequence=4, offset=2)
    yaml.dump({name: _with_blocks(value)}, written)
    if YAML(typ="base", pure=True).load(written.getvalue()) == {name: value}:
        return written.getvalue()
    # A few line separators and odd indents do not survive YAML's friendly styles. JSON is YAML too.
    escaped = "".join(
        c if c.isprintable() else f"\\U{ord(c):08x}" for c in json.dumps(value, ensure_ascii=False)
    )
    return f"{name}: {escaped}\n"


def _with_blocks(value: Any) -> Any:
    if isinstance(value, list):
        return [_with_blocks(item) for item in value]
    if isinstance(value, dict):
        return {name: _with_blocks(part) for name, part in value.items()}
    readable = "\n" in value and value.replace("\n", "").replace("\t", "").isprintable()
    return LiteralScalarString(value) if readable else value


def _refuse_cut_text(text: str) -> None:
    """YAML would silently drop the end of `see issue #12`."""
    for token in YAML(typ="base", pure=True).scan(text):
        bare = isinstance(token, BlockEntryToken | ValueToken) or (
            isinstance(token, ScalarToken) and token.plain
        )
        if bare and text[token.end_mark.index :].lstrip(" \t").startswith("#"):
            raise HardwonError(
                f"Line {token.end_mark.line + 1} has a #, which YAML takes for a comment. Put the text in quotes."
            )
