"""Erase: a record's text leaves every file of ours.

One commit deletes the record and notes a job for the rest. A file that cannot be cleaned stays on the job's
list and does not hold up the others, so an erase that was interrupted or blocked can be finished later.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from hardwon.db import backups, registry, spool
from hardwon.db.history import HistoryFile
from hardwon.db.store import Store
from hardwon.db.tables import Table
from hardwon.db.trail import Trail
from hardwon.db.words import all_text
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.record import Filter, Record
from hardwon.project import faults
from hardwon.project.home import delete, refusing_os_errors
from hardwon.records import erased_history, traces
from hardwon.records.adding import bury
from hardwon.records.revising import require_person
from hardwon.records.scrubbing import Scrubber, hashed
from hardwon.records.writer import Writer

Document = Mapping[str, Any]
_ENTRIES_A_COMMIT = 500
#: Most of the time goes to SQLite, which lets other threads run.
_FILES_AT_ONCE = 2
#: How long a later attempt, which is made whenever the memory is opened, waits for a lock.
_RETRY_WAIT = 1.0


def erase(writer: Writer, ids: Sequence[str]) -> int:
    """Erase records for good, and return how many. `unfinished` says whether any file is still to be cleaned."""
    require_person(writer, "erase a record; an agent can forget one")
    if writer.busy:
        raise HardwonError("Cannot erase inside a batch, because an erase cannot be undone.")
    with writer.action("erased", undoable=False):
        records = {record.id: record for record in map(writer.get, ids)}
        remove(writer, list(records.values()))
    finish(writer.workspace, first=True)
    writer.workspace.log("record-erased", list(records), detail={"verb": "erased", "count": len(records)})
    return len(records)


def remove(writer: Writer, records: Sequence[Record], wordings: Sequence[Record] = ()) -> None:
    """Delete records and note the job that `finish` does, inside an action.

    `wordings` are earlier revisions of records that stay, whose text is to go as well.
    """
    workspace = writer.workspace
    histories = [workspace.history(record) for record in records]
    revisions = [*wordings, *(revision for history in histories for revision in history)]
    # One that was moved has been in other projects, which only the global store's job reaches.
    moved = {"global" for revision in revisions if revision.change.verb == "moved"}
    stores = [writer.store(scope) for scope in {revision.scope for revision in revisions} | moved]
    for history in histories:
        bury(writer.store(history[-1].scope), history)
        for store in stores:
            store.remove(history[-1].id)
    job = hashed(traces.of(workspace, revisions), (record.id for record in records))
    for store in stores:
        store.table(registry.ERASURES).insert(job)
        store.table(registry.ERASED_TRACES).insert(job | {"ids": [], "time": workspace.clock()})


def quoting(workspace: Workspace, ids: Sequence[str]) -> list[Record]:
    """Other records whose present text has a passage or a secret of these, and would keep it after an erase."""
    records = [workspace.get(record_id) for record_id in ids]
    found = traces.of(workspace, [past for record in records for past in workspace.history(record)])
    scrubber = Scrubber(hashed(found, (record.id for record in records)))
    others = {
        other.id: other
        for phrase in sorted(found.passages | found.secrets)
        for other in traces.holders(workspace, phrase)
    }
    others |= {other.id: other for other in _pending(workspace.local) if not other.guessed}
    return [
        other
        for other in others.values()
        if other.id not in scrubber.ids and scrubber.quotes(_all_text(other))
    ]


def pending(workspace: Workspace) -> bool:
    """Whether an erase is unfinished. It reads both stores, so it raises if either does not open."""
    return sum(len(store.table(registry.ERASURES)) for store in workspace.stores) > 0


def unfinished(workspace: Workspace) -> str:
    """What keeps an erase from being finished, as a sentence, or ""."""
    jobs = [job for store in workspace.stores for job in store.table(registry.ERASURES)]
    if causes := dict.fromkeys(cause for job in jobs for cause in job.get("left", {}).values()):
        return f"An erase is unfinished, so its text may still be on disk: {' '.join(causes)}"
    return (
        "An erase was interrupted, so its text may still be on disk. Run `hardwon doctor --repair`."
        * bool(jobs)
    )


def files_left(workspace: Workspace) -> list[Path]:
    """The files that an erase has tried and failed to clean."""
    jobs = (job for store in workspace.stores for job in store.table(registry.ERASURES))
    return sorted({workspace.home / name for job in jobs for name in job.get("left", ())})


def finish(workspace: Workspace, *, first: bool = False) -> None:
    """Clean up after every erase that has been committed, as far as can be. A failure is noted as a fault."""
    for store in workspace.stores:
        try:
            for job in store.table(registry.ERASURES).all():
                with refusing_os_errors("finish erasing"):
                    _finish(workspace, store, job.doc_id, _upgraded(job), first=first)
        except HardwonError as error:
            faults.note("finishing an erase", error, workspace.home)


def _upgraded(job: Document) -> Document:
    """Format 1 kept a job's traces as text."""
    if "salt" in job:
        return job
    return hashed(traces.Traces(set(job["passages"]), set(job["tokens"]), set(job["words"])), job["ids"])


def _finish(workspace: Workspace, store: Store, number: int, job: Document, *, first: bool) -> None:
    from concurrent.futures import ThreadPoolExecutor  # It loads logging, which would slow every command.

    home, scrubber, jobs = workspace.home, Scrubber(job), store.table(registry.ERASURES)
    wait = workspace.wait if first else min(workspace.wait, _RETRY_WAIT)

    def clean(path: Path) -> str:
        """Why the file could not be cleaned, or ""."""
        # A project's record was never in the global store, which is rewritten only if it quotes one.
        lazily = first and path == workspace.global_store.database.path
        try:
            with refusing_os_errors(f"clean {path}"):
                _clean_file(path, scrubber, wait, lazily=lazily)
        except HardwonError as error:
            return str(error)
        return ""

    begun = "left" in job
    if not begun:
        jobs.put(job, number)  # In its hashed form, before the file is rewritten.
        _clean_store(store, scrubber)
        if any(scrubber.text(fault.cause, words="rare") != fault.cause for fault in faults.recent(home)):
            faults.clear(home)
    paths = [home / name for name in job["left"]] if begun else _other_files(workspace, store)
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        causes = pool.map(clean, paths)
        if not begun:
            _purge(store)
    left = {
        path.relative_to(home).as_posix(): cause for path, cause in zip(paths, causes, strict=True) if cause
    }
    if not left:
        jobs.remove(doc_ids=[known.doc_id for known in jobs.numbered([number])])
    elif left != job.get("left"):
        jobs.put({**job, "left": left}, number)


def _other_files(workspace: Workspace, store: Store) -> list[Path]:
    logs = (registry.TRAIL_FILE, registry.HISTORY_FILE)
    if store.scope == "project":
        return [*(workspace.project.folder / name for name in logs), workspace.global_store.database.path]
    folders = sorted(folder for folder in (workspace.home / "projects").glob("[!.]*") if folder.is_dir())
    return [folder / name for folder in folders for name in (registry.STORE_FILE, *logs)]


def _clean_file(path: Path, scrubber: Scrubber, wait: float, *, lazily: bool) -> None:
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
                erased_history.clean(past, lambda entry: erased_history.scrubbed(entry, scrubber))
    elif path.parent.is_dir():
        store = Store(path, "", wait)
        with closing(store.database):
            if _clean_store(store, scrubber) or not lazily:
                _purge(store)


def _clean_store(store: Store, scrubber: Scrubber) -> bool:
    """Whether anything changed."""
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
            spared = {digest for *_, digest in scrubber.quotes(_all_text(present))} if present else set()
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
    for record in _pending(store):
        old = record.to_document()
        if record.guessed and (new := scrubber.document(old, words="rare")) != old:
            (doc,) = store.doc_ids([record.id])
            store.vectors.remove(doc)
            store.index(store.records.put(new, doc), store.read(new), new=False)
            changed = True
    return changed


def _pending(store: Store) -> list[Record]:
    listed = store.catalog.ordered(Filter(statuses=("pending",)), "created", False, -1)
    return store.get_many(record_id for _, record_id in listed)


def _all_text(record: Record) -> str:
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


def _purge(store: Store) -> None:
    """Leave no deleted byte in a store's file or in its copies."""
    with store.transaction():
        store.words.compact()
    backups.renew(store)
    store.database.scrub()
