"""Records and audit entries as the JSON that an agent reads."""

from typing import Any

from hardwon.agents.tools.definition import Json
from hardwon.model.audit import AuditEntry
from hardwon.model.record import FINDING, Record
from hardwon.model.state import iso
from hardwon.text.redaction import map_strings
from hardwon.text.safe import as_data, shorten

_SHOWN = (
    *("id", "kind", "status", "scope", "revision", "text", "standing", "problem", "conclusion", "symptoms"),
    *("facts", "hypotheses", "attempts", "failed_attempts", "root_cause", "changes", "verification"),
    *("constraints", "files", "symbols", "tags", "supersedes", "superseded_by"),
)
_NAMES = {"files": "related_files", "symbols": "related_symbols"}
_LISTED_CHARS, _LISTED_ITEMS = 400, 6


def record_json(record: Record, *, whole: bool) -> Json:
    """The fields that are set, under the names that the tools take. In a list, long ones are shortened."""
    document = record.to_document()
    view = {_NAMES.get(name, name): _filled(inert(document[name])) for name in _SHOWN if document.get(name)}
    view["updated_at"] = iso(record.updated_at)
    if whole:
        view |= {"created_at": iso(record.created_at), "written_by": record.origin.actor}
        return view if record.kind == FINDING else view | {"weight": record.weight}
    short: Json = _shortened(view)
    return short if short == view else short | {"shortened": "memory_read gives all of it"}


def entry_json(entry: AuditEntry) -> Json:
    """An entry names the records, and does not quote them: one may have been forgotten since."""
    view = {"id": entry.id, "time": iso(entry.time), "action": entry.action, "actor": entry.actor}
    details: Json = {"session_id": entry.session, "records": list(entry.records)}
    if recall := entry.recall:
        details["query"] = {"text": recall.prompt, "files": list(recall.query.files)}
        details["reasons"] = {found.id: f"{found.verdict} ({found.score:.2f})" for found in recall.candidates}
        details |= {"considered": len(recall.candidates), "injected_chars": len(recall.text)}
    elif entry.text:
        details["text"] = entry.text
    view.update(_shortened(_filled(inert(details)), items=50))
    return view


def inert(value: Any) -> Any:
    """A JSON value whose strings are only data."""
    return map_strings(value, lambda _, text: as_data(text))


def _filled(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: item for key, item in value.items() if item != ""}
    return [_filled(item) for item in value] if isinstance(value, list) else value


def _shortened(value: Any, items: int = _LISTED_ITEMS) -> Any:
    if isinstance(value, dict):
        return {key: _shortened(item, items) for key, item in value.items()}
    if isinstance(value, list):
        return [_shortened(item, items) for item in value[:items]]
    return shorten(value, _LISTED_CHARS) if isinstance(value, str) else value
