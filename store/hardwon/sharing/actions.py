"""What a person does about sharing: choose records, see where each stands, and erase one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from hardwon.db.registry import PROPOSALS, SHARES
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.exchange import SharedRecord
from hardwon.model.record import Record
from hardwon.project.home import delete, refusing_os_errors
from hardwon.records.revising import require_person
from hardwon.records.validation import content_digest
from hardwon.records.writer import Writer
from hardwon.sharing import folder, shared_files, sync
from hardwon.sharing.reconciler import Reconciler
from hardwon.sharing.share import Share, digest_once_accepted


def share(writer: Writer, ids: Sequence[str]) -> list[SharedRecord]:
    """Write each record's file, or none if any record is refused."""
    require_person(writer, "share a record")
    workspace = writer.workspace
    reconciler = Reconciler(writer)
    records = {record.id: record for record in map(workspace.get, ids)}
    causes = reconciler.reconcile_each(list(records))  # So as not to overwrite what has just arrived.
    with writer.action("shared", undoable=False):
        records = {record_id: writer.get(record_id) for record_id in records}
        for record in records.values():
            _refuse_unshareable(workspace, record, causes[record.id])
        for record in records.values():
            written = [(v.digest, v.anchors or []) for v in shared_files.read(workspace.worktree, record.id)]
            if written != [(content_digest(record), shared_files.anchors_of(record))]:
                reconciler.write(Share.load(workspace, record.id), record)
    workspace.log("record-shared", list(records)[:200], detail={"verb": "shared", "count": len(records)})
    return [SharedRecord(r.id, folder.name_of(r.id), "shared", r.title) for r in records.values()]


def stop(writer: Writer, ids: Sequence[str]) -> list[str]:
    """Delete the files and keep the records, as does whoever has already pulled them."""
    require_person(writer, "stop sharing a record")
    workspace = writer.workspace
    with writer.action("unshared", undoable=False):
        chosen = list(dict.fromkeys(writer.get(record_id).id for record_id in ids))
        if private := set(chosen).difference(sync.shared(workspace, chosen)):
            raise HardwonError(f"{min(private)} is not shared.")
        for record_id in chosen:
            with refusing_os_errors(f"delete {folder.name_of(record_id)}"):
                delete(shared_files.location(workspace.worktree, record_id))
            workspace.local.table(SHARES).discard(record_id)
            if "offer" in (workspace.local.table(PROPOSALS).latest(record_id) or {}):
                workspace.local.table(PROPOSALS).discard(record_id)
    return chosen


@contextmanager
def erasing(workspace: Workspace, ids: Sequence[str]) -> Iterator[None]:
    """Goes round an erase of shared records, and blanks their files here.

    Other worktrees blank theirs at their next look, as does this one if the process is killed.
    """
    folder.note_erasing(workspace, ids)
    try:
        yield
    finally:
        for record_id in ids:
            if not workspace.find(record_id):
                shared_files.blank(workspace.worktree, record_id)
                folder.note_blanked(workspace, record_id)


def standings(writer: Writer) -> Iterator[SharedRecord]:
    """Every shared record and every unusable file, after reading all the files again."""
    workspace = writer.workspace
    with refusing_os_errors("read the shared records"):
        sync.catch_up(writer, everything=True)
    problems = folder.problems(workspace)
    shares = {share["key"]: share for share in workspace.local.table(SHARES)}
    records = workspace.get_many(shares)
    for name in sorted({*records, *problems}):
        record = records.get(name)
        state = "unreadable" if not record or name in problems else state_of(workspace, record)
        title = record.title if record else ""
        yield SharedRecord(name, folder.name_of(name), state, title, problems.get(name, ""))


def state_of(workspace: Workspace, record: Record) -> str:
    """One of `SHARED_STATES`."""
    proposal = workspace.local.table(PROPOSALS).latest(record.id)
    if proposal or record.status == "pending":
        return "conflict" if proposal and proposal.get("conflict") else "waiting"
    versions = shared_files.read(workspace.worktree, record.id)
    if not versions:
        return "absent"
    said = versions[0].record
    retired_on_arrival = record.status == "forgotten" and record.change.actor == "sync" and not said.live
    agrees = versions[0].digest == digest_once_accepted(record._replace(status=said.status))
    statuses_agree = said.status == record.status or (said.live and record.live) or retired_on_arrival
    return "shared" if statuses_agree and (agrees or versions[0].erased) else "differs"


def _refuse_unshareable(workspace: Workspace, record: Record, cause: str) -> None:
    if record.scope == "global":
        raise HardwonError(
            f"{record.id} is global, so it is yours and not this project's. Change its scope first."
        )
    if record.status == "pending" or workspace.local.table(PROPOSALS).latest(record.id):
        raise HardwonError(f"{record.id} waits in Review. Accept or reject it first.")
    if record.status == "forgotten" and not sync.shared(workspace, [record.id]):
        raise HardwonError(f"{record.id} is forgotten. Restore it first.")
    if cause:
        name = folder.name_of(record.id)
        raise HardwonError(f"Cannot share {record.id}, because of {name}: {cause.rstrip('.')}.")
