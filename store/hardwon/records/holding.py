"""Accepts or rejects a write that waits for a person: a `pending` record, or a proposed change to one."""

from hardwon.db.registry import PROPOSALS
from hardwon.errors import HardwonError
from hardwon.model.record import Record
from hardwon.records.revising import require_person
from hardwon.records.writer import Writer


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
                    proposed = Record.from_document(proposal["record"])
                    writer.save(
                        writer.get(member.id, proposal["revision"]), proposed, verb, proposed.change.reason
                    )
                writer.put(PROPOSALS, member.id, None)
        return writer.get(record.id)
