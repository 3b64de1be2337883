"""Erase: a record's text leaves every file of ours.

One commit deletes the record and notes a job for the rest. A file that cannot be cleaned stays on the job's
list and does not hold up the others, so an erase that was interrupted or blocked can be finished later.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hardwon.db import registry
from hardwon.db.store import Store
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.project import faults
from hardwon.project.home import delete, refusing_os_errors, run_folder
from hardwon.records import cleaning, traces
from hardwon.records.revising import require_person
from hardwon.records.scrubbing import Scrubber, hashed
from hardwon.records.tombstones import bury
from hardwon.records.writer import Writer

Document = Mapping[str, Any]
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
    others |= {other.id: other for other in cleaning.pending_records(workspace.local) if not other.guessed}
    return [
        other
        for other in others.values()
        if other.id not in scrubber.ids and scrubber.quotes(cleaning.whole_text(other))
    ]


def pending(workspace: Workspace) -> bool:
    """Whether an erase is unfinished. It reads both stores, so it raises if either does not open."""
    return sum(len(store.table(registry.ERASURES)) for store in workspace.stores) > 0


def unfinished(workspace: Workspace) -> str:
    """What keeps an erase from being finished, as a sentence, or ""."""
    jobs = [job for store in workspace.stores for job in store.table(registry.ERASURES)]
    if causes := dict.fromkeys(cause for job in jobs for cause in job.get("left", {}).values()):
        return f"An erase is unfinished, so its text may still be on disk: {' '.join(causes)}"
    if jobs:
        return "An erase was interrupted, so its text may still be on disk. Run `hardwon doctor --repair`."
    return ""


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
                cleaning.clean_file(path, scrubber, wait, lazily=lazily)
        except HardwonError as error:
            return str(error)
        return ""

    begun = "left" in job
    if not begun:
        jobs.put(job, number)  # In its hashed form, before the file is rewritten.
        cleaning.clean_store(store, scrubber)
        if any(scrubber.text(fault.cause, words="rare") != fault.cause for fault in faults.recent(home)):
            faults.clear(home)
        for task in run_folder(home).glob("task-*"):  # What a subagent was asked waits there for its start.
            delete(task)
    paths = [home / name for name in job["left"]] if begun else _other_files(workspace, store)
    with ThreadPoolExecutor(_FILES_AT_ONCE) as pool:
        causes = pool.map(clean, paths)
        if not begun:
            cleaning.purge(store)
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
