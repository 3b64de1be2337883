"""Takes an erased record out of each kind of file that we keep."""

from collections.abc import Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from hardwon.db import backups, registry, spool
from hardwon.db.history import HistoryFile
from hardwon.db.store import Store
from hardwon.db.tables import Table
from hardwon.db.trail import Trail
from hardwon.db.words import all_text
from hardwon.model.record import Filter, Record
from hardwon.project.home import delete
from hardwon.records import erased_history
from hardwon.records.scrubbing import Scrubber

Document = Mapping[str, Any]
_ENTRIES_A_COMMIT = 500


def clean_file(path: Path, scrubber: Scrubber, wait: float, *, lazily: bool) -> None:
    """A store, a trail or a history. If `lazily`, a store that held nothing is not rewritten."""
    if path.name == registry.TRAIL_FILE:
        spool.drop(path.parent, lambda text: bool(scrubber.quotes(text)))
        for original in path.parent.glob(f"damaged/*{path.name}*"):
            delete(original)
        if path.exists():
            trail = Trail(path, wait)
            with closing(trail.database):
                _clean_trail(trail, scrubber)
    elif path.name == registry.HISTORY_FILE:
        if path.exists():
            with closing(HistoryFile(path, wait)) as past:
                past.rewrite(lambda entry: erased_history.scrubbed(entry, scrubber), scrubber.holds_trace)
    elif path.parent.is_dir():
        store = Store(path, "", wait)
        with closing(store.database):
            if clean_store(store, scrubber) or not lazily:
                purge(store)


def clean_store(store: Store, scrubber: Scrubber) -> bool:
    """Clean its tables, and return whether anything changed. `purge` must follow."""
    with store.transaction():
        changed = _clean_guesses(store, scrubber) | _clean_history(store, scrubber)
        changed |= _clean_actions(store.table(registry.ACTIONS), scrubber)
        for spec in registry.in_file(registry.STORE_FILE):
            changed |= _clean_table(store.table(spec.name), scrubber)
    return changed


def _clean_history(store: Store, scrubber: Scrubber) -> bool:
    """What a record still says stays in its earlier revisions too, or its edits could not be undone."""
    changed = False
    for old in store.history:
        if scrubber.document(old) != old:
            present = store.get(old["id"])
            spared = {digest for *_, digest in scrubber.quotes(whole_text(present))} if present else set()
            if (new := scrubber.document(old, spared=spared)) != old:
                changed = bool(store.history.put(new, old.doc_id))
    # The reason for a record's latest change is part of its history, and is in no index.
    for old in store.records.having("$.change.reason"):
        if (change := scrubber.document(old["change"])) != old["change"]:
            changed = bool(store.records.put({**old, "change": change}, old.doc_id))
    return changed


def _clean_guesses(store: Store, scrubber: Scrubber) -> bool:
    """A pattern copied these out of a prompt or a summary, so they are cleaned as those are."""
    changed = False
    for record in pending_records(store):
        old = record.to_document()
        if record.guessed and (new := scrubber.document(old, words="rare")) != old:
            (doc,) = store.doc_ids([record.id])
            store.vectors.remove(doc)
            store.index(store.records.put(new, doc), store.read(new), new=False)
            changed = True
    return changed


def pending_records(store: Store) -> list[Record]:
    listed = store.catalog.ordered(Filter(statuses=("pending",)), "created", False, -1)
    return store.get_many(record_id for _, record_id in listed)


def whole_text(record: Record) -> str:
    return "\n".join(all_text(record))


def _clean_actions(actions: Table, scrubber: Scrubber) -> bool:
    """Take the record out of the undo log. An action with nothing left is gone."""
    changed = False
    for action in actions:
        kept = {
            **action,
            "records": [step for step in action["records"] if step[0] not in scrubber.ids],
            "documents": [
                [table, key, *(side and _cleaned(table, side, scrubber) for side in sides)]
                for table, key, *sides in action["documents"]
                if not any(side and side.get("record_id") in scrubber.ids for side in sides)
            ],
        }
        if kept != action:
            changed = True
            if kept["records"] or kept["documents"]:
                actions.put(kept, action.doc_id)
            else:
                actions.remove(doc_ids=[action.doc_id])
    return changed


def _clean_table(table: Table, scrubber: Scrubber) -> bool:
    changed = False
    for old in table if registry.TABLES[table.name].erase != "custom" else ():
        if old.get("record_id") in scrubber.ids:
            changed = bool(table.remove(doc_ids=[old.doc_id]))
        elif (new := _cleaned(table.name, old, scrubber)) != old:
            changed = bool(table.put(new, old.doc_id))
    return changed


def _cleaned(table: str, document: Document, scrubber: Scrubber) -> Document:
    fate = registry.TABLES[table].erase
    return (
        document if fate == "skip" else scrubber.document(document, words="rare" if fate == "prompts" else "")
    )


def _clean_trail(trail: Trail, scrubber: Scrubber) -> None:
    for wordings in trail.wordings(_ENTRIES_A_COMMIT):
        entries = trail.entries.numbered(w.number for w in wordings if scrubber.may_change(w))
        try:
            changed = {old.doc_id: new for old in entries if (new := scrubber.entry(old)) != old}
        except (KeyError, TypeError, ValueError) as error:
            raise trail.database.damaged(f"an entry has a bad field: {error}") from error
        with trail.database.transaction():
            for number, new in changed.items():
                if trail.entries.contains(doc_id=number):
                    trail.entries.put(new, number)
    with trail.database.transaction():
        for spec in registry.in_file(registry.TRAIL_FILE):
            _clean_table(trail.table(spec.name), scrubber)
    trail.database.scrub()


def purge(store: Store) -> None:
    """Leave no deleted byte in a store's file or in its copies."""
    with store.transaction():
        store.words.compact()
    backups.renew(store)
    store.database.scrub()
