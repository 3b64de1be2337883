"""Records and audit entries as the JSON that an agent reads."""

from typing import Any

from hardwon.agents.tools.definition import Json
from hardwon.model.audit import AuditEntry
from hardwon.model.fields import LIFE_CYCLE, SHOWN
from hardwon.model.history import HistoryHit
from hardwon.model.record import FINDING, Record
from hardwon.model.state import iso
from hardwon.text.redaction import map_strings
from hardwon.text.safe import as_data, shorten

#: Each field's name in a record, and in an answer.
_NAMES = {"id": "id", "revision": "revision"} | {
    field.name: field.alias or field.name for field in (*SHOWN, *LIFE_CYCLE) if field.name != "weight"
}
_LISTED_CHARS, _LISTED_ITEMS = 400, 6


def record_json(record: Record, *, whole: bool) -> Json:
    """The fields that are set, under the names that the tools take. In a list, long ones are shortened."""
    document = record.to_document()
    view = {shown: _filled(inert(document[name])) for name, shown in _NAMES.items() if document.get(name)}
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
    if entry.action.startswith("state-"):
        details |= entry.detail
    view.update(_shortened(_filled(inert(details)), items=50))
    return view


def history_json(hit: HistoryHit) -> Json:
    entry = hit.entry
    view = {"kind": entry.kind, "source": entry.source, "time": iso(entry.time), "text": hit.excerpt}
    details = {
        "failed": entry.failed,
        "errors": list(entry.errors[:3]),
        "sessions": hit.sessions > 1 and hit.sessions,
    }
    shown: Json = _shortened(inert(view | {name: value for name, value in details.items() if value}))
    return shown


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
