"""Erase: a record's text leaves every file of ours.

One commit deletes the record and notes what is still to be cleaned, so an interrupted erase can be finished.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from hardwon.db import backups, states
from hardwon.db.store import FILE as STORE_FILE
from hardwon.db.store import Store
from hardwon.db.trail import FILE as TRAIL_FILE
from hardwon.db.trail import Trail
from hardwon.db.words import profile
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.project import faults
from hardwon.project.home import refusing_os_errors
from hardwon.records.adding import bury
from hardwon.records.revising import require_person
from hardwon.records.scrubbing import Scrubber
from hardwon.records.writer import Writer
from hardwon.text.terms import LONGEST_TERM, normalised, terms

#: A shorter field is too common a string to count as a quotation.
_QUOTE_CHARS = 12
_OWN_TABLES = ("records", "history", "actions", "tombstones", "erasures")


def erase(writer: Writer, ids: Sequence[str]) -> int:
    """Erase records for good, and return how many."""
    require_person(writer, "erase a record; an agent can forget one")
    if writer.busy:
        raise HardwonError("Cannot erase inside a batch, because an erase cannot be undone.")
    workspace = writer.workspace
    with writer.action("erased", undoable=False):
        records = {record.id: record for record in map(writer.get, ids)}
        histories = [workspace.history(record) for record in records.values()]
        revisions = [revision for history in histories for revision in history]
        scopes = {revision.scope for revision in revisions}
        for history in histories:
            bury(writer.store(history[-1].scope), history)
            for scope in scopes:
                writer.store(scope).remove(history[-1].id)
        words = {term for r in revisions for term in (*profile(r).distinct(), *terms(r.change.reason))}
        for store in workspace.stores:
            words -= store.words.frequencies(words).keys()
        for scope in scopes:
            job = {
                "ids": list(records),
                "words": sorted(words),
                "passages": sorted(_passages(revisions)),
                "tokens": sorted(_tokens(revisions)),
            }
            writer.store(scope).table("erasures").insert(job)
    finish(workspace)
    workspace.log("record-erased", list(records), detail={"verb": "erased", "count": len(records)})
    return len(records)


def quoting(workspace: Workspace, ids: Sequence[str]) -> list[Record]:
    """Other records that repeat a passage of these, and would keep it after an erase."""
    records = [workspace.get(record_id) for record_id in ids]
    found: dict[str, Record] = {}
    revisions = [past for record in records for past in workspace.history(record)]
    for phrase in _passages(revisions) | _tokens(revisions):
        wanted, quotation = list(dict.fromkeys(terms(phrase)))[:12], normalised(phrase)
        for store in workspace.stores:
            for other in store.holding(wanted, 200):
                if quotation in normalised(other.prose()):
                    found[other.id] = other
    erased = {record.id for record in records}
    return [other for other in found.values() if other.id not in erased]


def finish(workspace: Workspace) -> None:
    """Clean up after every erase that has been committed."""
    for store in workspace.stores:
        jobs = store.table("erasures").all()
        if not jobs:
            continue
        scrubber = Scrubber(jobs)
        with refusing_os_errors("finish erasing"):
            everywhere = sorted((workspace.home / "projects").glob("[!.]*"))
            for folder in everywhere if store.scope == "global" else [store.folder]:
                project, trail = Store(folder / STORE_FILE, "project"), Trail(folder / TRAIL_FILE)
                try:
                    _clean_project(project, trail, scrubber, own=folder == store.folder)
                finally:
                    project.database.close()
                    trail.database.close()
            with store.transaction():
                store.words.compact()
                store.table("erasures").update(_emptied, doc_ids=[job.doc_id for job in jobs])
            _purge(store)
            faults.clear(workspace.home)
        store.table("erasures").remove(doc_ids=[job.doc_id for job in jobs])


def _emptied(job: Any) -> None:
    job.update(words=[], passages=[], tokens=[])


def _clean_project(project: Store, trail: Trail, scrubber: Scrubber, *, own: bool) -> None:
    with project.transaction():
        changed = _clean_actions(project, scrubber) | scrubber.clean_state(project.table(states.REVISIONS))
        for name in project.documents.tables().difference(_OWN_TABLES):
            changed |= scrubber.clean_table(project.table(name))
    if changed and not own:
        _purge(project)
    # Twice, because a recall that began before the delete may be logged during the first pass.
    seen = scrubber.clean_trail(trail, after=0)
    scrubber.clean_trail(trail, after=seen)
    trail.database.scrub()


def _clean_actions(project: Store, scrubber: Scrubber) -> bool:
    """Take the record out of the undo log. An action with nothing left is gone."""
    actions, changed = project.table("actions"), False
    for action in actions:
        kept: Mapping[str, Any] = {
            **action,
            "records": [step for step in action["records"] if step[0] not in scrubber.ids],
            "documents": [
                [*step[:2], *(side and scrubber.clean_document(side) for side in step[2:])]
                for step in action["documents"]
                if not any(side and side.get("record_id") in scrubber.ids for side in step[2:])
            ],
        }
        if kept != action:
            changed = True
            if kept["records"] or kept["documents"]:
                actions.put(kept, action.doc_id)
            else:
                actions.remove(doc_ids=[action.doc_id])
    return changed


def _purge(store: Store) -> None:
    store.database.scrub()
    backups.renew(store)


def _passages(revisions: Sequence[Record]) -> set[str]:
    parts = {part for revision in revisions for group in revision.field_groups() for part in group}
    return {part for part in parts if len(part) >= _QUOTE_CHARS}


def _tokens(revisions: Sequence[Record]) -> set[str]:
    """Long or numbered words are not single terms, so the index cannot say whose they were."""
    words = {word.strip(".,;:()") for revision in revisions for word in revision.prose().split()}
    return {w for w in words if len(w) > LONGEST_TERM or (len(w) >= 8 and any(map(str.isdigit, w)))}
