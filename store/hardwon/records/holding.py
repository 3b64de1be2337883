"""Accepts or rejects a write that waits for a person: a `pending` record, or a proposed change to one."""

from collections.abc import Mapping
from typing import Any

from hardwon.db.registry import PROPOSALS
from hardwon.db.workspace import Workspace
from hardwon.errors import Conflict, HardwonError
from hardwon.model.record import BOOKKEEPING, Record
from hardwon.records.revising import require_person
from hardwon.records.writer import Writer


def proposed(workspace: Workspace, record: Record, proposal: Mapping[str, Any]) -> tuple[Record, list[str]]:
    """What a proposal makes of the record as it is now, and the fields in which it clashes with a later change."""
    wanted = Record.from_document(proposal["record"])
    if proposal["revision"] == record.revision:
        return wanted, []
    base = workspace.revision(record, proposal["revision"]) or record
    if "offer" in proposal:  # A shared file's version is taken whole, or it would not agree with the file.
        return wanted, [] if base.same_as(record) else ["content"]
    changes: dict[str, Any] = {
        name: new
        for name, old, new in zip(Record._fields, base, wanted, strict=True)
        if old != new and name not in BOOKKEEPING
    }
    if base.live and record.live:  # A confirmation is in nothing's way.
        base = base._replace(status=record.status)
    clashes = [
        name for name, new in changes.items() if getattr(record, name) not in (getattr(base, name), new)
    ]
    return record._replace(**changes, change=wanted.change, updated_at=wanted.updated_at), clashes


def decide(writer: Writer, record_id: str, *, accept: bool) -> Record:
    """Accept or reject what waits on a record. A correction and its replacement go together."""
    verb = "accepted" if accept else "rejected"
    require_person(writer, "accept or reject a held write")
    table = writer.workspace.local.table(PROPOSALS)
    with writer.action(verb):
        record = writer.get(record_id)
        proposal = table.latest(record.id)
        if record.status != "pending" and not proposal:
            raise HardwonError(f"Nothing is waiting on {record.id}.")
        successor = writer.workspace.find(proposal["record"].get("superseded_by", "")) if proposal else record
        group = [record.id]
        # What came through git names its own links, so accepting one such record must not accept another.
        arrived = "offer" in (proposal or ()) or (successor and successor.origin.actor == "sync")
        if successor and successor.status == "pending" and not arrived:
            group += [successor.id, *successor.supersedes]
        for member in writer.workspace.get_many(group).values():
            if member.status == "pending":
                member = writer.get(member.id)
                writer.save(member, member._replace(status="active" if accept else "forgotten"), verb)
            elif proposal := table.latest(member.id):
                if accept:
                    _accept(writer, member.id, proposal)
                writer.put(PROPOSALS, member.id, None)
        return writer.get(record.id)


def _accept(writer: Writer, record_id: str, proposal: Mapping[str, Any]) -> None:
    record = writer.get(record_id)
    new, clashes = proposed(writer.workspace, record, proposal)
    if clashes:
        raise Conflict(
            f"The {clashes[0]} of {record.id} has changed since this was proposed. Reject it, and edit the record."
        )
    writer.save(record, new, "accepted", new.change.reason)
