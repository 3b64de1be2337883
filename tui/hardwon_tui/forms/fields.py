"""A record as the values that the form and the editor hold."""

from collections.abc import Mapping
from typing import Any

from hardwon.model.fields import SHOWN
from hardwon.model.record import Record

Values = Mapping[str, Any]


def values_of(record: Record) -> dict[str, Any]:
    """Every field, as JSON values."""
    document = record.to_document(full=True)
    return {field.name: document[field.name] for field in SHOWN}
