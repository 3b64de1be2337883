"""A draft as the form and the editor hold it, and what they are opened for."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any, NamedTuple

from hardwon.model.fields import SHOWN
from hardwon.model.record import Record

Values = Mapping[str, Any]


class Task(NamedTuple):
    """What a form or an editor is opened for."""

    title: str
    start: Record
    #: Takes the values and the reason. False means that the person went back, and a refusal keeps the draft.
    save: Callable[[Values, str], Awaitable[bool]]
    #: The hint for the reason. Without one, none is asked for.
    why: str = ""


class Unsaved(NamedTuple):
    """A draft to go on with."""

    values: Values
    reason: str


def values_of(record: Record) -> dict[str, Any]:
    """Every field, as JSON values."""
    document = record.to_document(full=True)
    return {field.name: document[field.name] for field in SHOWN}


def differences(start: Record, values: Values) -> dict[str, object]:
    """The values that are not as they were."""
    before = values_of(start)
    return {name: value for name, value in values.items() if before.get(name) != value}
