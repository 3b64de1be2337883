"""What a source holds besides records: task state, and the other tables of an export."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from hardwon.db import registry
from hardwon.errors import HardwonError
from hardwon.model.expectations import Expectation
from hardwon.model.recall import Candidate
from hardwon.model.record import SCOPES
from hardwon.recall import expectations
from hardwon.recall.query import make_query
from hardwon.records import adding, state
from hardwon.records.validation import admit, is_id, plain_values, shaped
from hardwon.records.writer import Writer

Json = Mapping[str, Any]
_NUMBER = int | float
#: Every write hashes its text once for each.
_MOST_SALTS = 100


class Restorer:
    """For one source and one project, inside an action. Only the tables that the registry restores are written."""

    def __init__(self, writer: Writer, *, dry_run: bool) -> None:
        self._writer, self._workspace, self._dry_run = writer, writer.workspace, dry_run
        #: The source has text that was erased here, and its audit trail may quote that anywhere.
        self.holds_erased_text = False
        self._logged: set[tuple[float, str]] | None = None
        #: By their names in an export. The importer reads records and their history itself.
        self._restored = {
            spec.exported_as or spec.name: spec
            for spec in registry.TABLES.values()
            if spec.restore != "skip" and spec.name not in (registry.RECORDS, registry.HISTORY)
        }

    def prepare(self, table: str) -> None:
        """Do the slow reading that a row of this table needs, before the lock is taken."""
        if self._logged is None and (spec := self._restored.get(table)) and spec.name == registry.ENTRIES:
            self._logged = {(entry["time"], entry["action"]) for entry in self._workspace.trail.entries}

    def restore(self, table: str, document: Json) -> bool:
        """False if it is here already, or is about a record that is not."""
        spec = self._restored.get(table)
        if spec is None:
            raise HardwonError("an export has no such table")
        if not isinstance(spec.restore, str):
            return self._row(spec, spec.restore, document)
        restorers = {
            registry.STATE_REVISIONS: self._state,
            registry.EXPECTATIONS: self._expectation,
            registry.PROPOSALS: self._proposal,
            registry.TOMBSTONES: self._tombstone,
            registry.ENTRIES: self._audit_entry,
        }
        return restorers[spec.name](document)

    def _row(self, spec: registry.TableSpec, shape: Mapping[str, Any], document: Json) -> bool:
        checked = _checked(document, **shape)
        row = {name: checked[name] for name in shape}
        if "record_id" in row:
            if wanted := self._wanted(spec.name, row["key"], row):
                self._writer.put(spec.name, row["key"], row)
            return wanted
        # Such a row is no part of the undo log, and may quote anything.
        return not self.holds_erased_text and bool(
            self._writer.store("project").table(spec.name).merge([row])
        )

    def _state(self, document: Json) -> bool:
        task = document.get("task")
        archived = "rev" not in document and isinstance(task, dict) and task.get("status") == "archived"
        return state.adopt(self._writer, document, history_only=archived)

    def _expectation(self, document: Json) -> bool:
        row = _checked(
            document, record_id=str, recalled=bool, prompt=str, files=list, symbols=list, time=_NUMBER
        )
        query = make_query(row["prompt"], row["files"], row["symbols"], self._workspace.worktree)
        if not self._wanted(registry.EXPECTATIONS, expectations.key_of(query, row["record_id"]), row):
            return False
        expectation = Expectation("", row["record_id"], row["recalled"], query, row["time"])
        expectations.keep(self._workspace, self._writer.put, expectation)
        return True

    def _proposal(self, document: Json) -> bool:
        # `admit` redacts the record, and leaves the values that a person kept on purpose.
        row = _checked({**document, "record": {}}, record_id=str, revision=int, record=dict)
        if not isinstance(document.get("record"), dict):
            raise HardwonError("it needs a record, as Hardwon writes it")
        if not self._wanted(registry.PROPOSALS, row["record_id"], row):
            return False
        proposed = admit(document["record"], self._workspace.worktree)
        here = self._workspace.get(row["record_id"])
        if proposed.id != here.id or row["revision"] > here.revision:
            return False
        adding.same_text(self._writer, proposed)
        proposal = {"record_id": here.id, "revision": row["revision"], "record": proposed.to_document()}
        self._writer.put(registry.PROPOSALS, here.id, proposal)
        return True

    def _tombstone(self, document: Json) -> bool:
        """Outside the undo log, as an erase is. A backup's salt joins ours, or its hashes would match nothing."""
        key, scope, salt = str(document.get("key")), str(document.get("scope")), document.get("value")
        if not (_is_hash(salt if key == "salt" else key) or is_id(key)) or scope not in SCOPES:
            raise HardwonError("it is not a tombstone")
        table = self._writer.store(scope).table(registry.TOMBSTONES)
        here = table.find(key)
        if key == "salt" and all(known["value"] != salt for known in here):
            if len(here) >= _MOST_SALTS:
                raise HardwonError(f"this store already holds the erasures of {_MOST_SALTS} others")
            table.insert({"key": key, "value": salt})
        elif not here and not self._workspace.find(key):
            table.insert({"key": key})
            return is_id(key)
        return False

    def _audit_entry(self, document: Json) -> bool:
        row = _checked(document, action=str, time=_NUMBER, actor=str, session=str, records=list)
        if not _all(str, row["records"]) or not (_is_recall(row) if "candidates" in row else _is_event(row)):
            raise HardwonError("it is not an entry of the audit trail")
        if self.holds_erased_text or (row["time"], row["action"]) in (self._logged or ()):
            return False
        if not self._dry_run:
            self._workspace.trail.add(row, self._workspace.settings.audit_limit)
        return True

    def _wanted(self, table: str, key: str, row: Json) -> bool:
        known = self._workspace.local.table(table).latest(key)
        return not known and self._workspace.find(row["record_id"]) is not None


def _checked(document: Json, /, **types: Any) -> Json:
    if not shaped(document, **types):
        raise HardwonError(f"it needs {', '.join(types)}, as Hardwon writes them")
    checked: Json = plain_values("it", document)
    return checked


def _is_hash(value: Any) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"[0-9a-f]{32}", value))


def _is_event(row: Json) -> bool:
    return shaped({"detail": {}, **row}, text=str, detail=dict)


def _is_recall(row: Json) -> bool:
    limits = dict.fromkeys(("threshold", "sure_threshold", "max_records", "total_chars"), _NUMBER)
    return (
        shaped(row, prompt=str, files=list, symbols=list, candidates=list, parts=list, notes=dict)
        and shaped(row, milliseconds=_NUMBER)
        and shaped(row.get("settings"), **limits)
        and _all(str, [*row["files"], *row["symbols"]])
        and all(isinstance(part, list) and len(part) == 2 and _all(str, part) for part in row["parts"])
        and all(map(_is_candidate, row["candidates"]))
    )


def _is_candidate(candidate: Any) -> bool:
    return (
        shaped(candidate, id=str, revision=int, title=str, status=str, verdict=str)
        and shaped(candidate, score=_NUMBER, signals=dict, matched=dict)
        and candidate.keys() <= set(Candidate._fields)
        and _all(_NUMBER, candidate["signals"].values())
        and all(isinstance(words, list) and _all(str, words) for words in candidate["matched"].values())
    )


def _all(kind: Any, values: Iterable[Any]) -> bool:
    return all(isinstance(value, kind) for value in values)
