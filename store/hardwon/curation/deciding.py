"""A person's decisions on items in Review. Any number of them are one action."""

from collections.abc import Mapping, Sequence
from typing import Any

from hardwon.curation import merging
from hardwon.curation.disagreement import disagreement
from hardwon.curation.evidence import last_seen
from hardwon.curation.review import dismissal_key, mark, proposal_mark
from hardwon.db import registry
from hardwon.errors import Conflict, HardwonError
from hardwon.leads.ranking import Leads
from hardwon.model.leads import Lead
from hardwon.model.record import NOTHING, Record
from hardwon.model.review import DECISIONS, DONE, ReviewItem
from hardwon.records import adding, holding, revising
from hardwon.records.drafting import draft
from hardwon.records.writer import Writer

_ON_PAIRS = ("merge", "keep", "keep-other")


def decide(writer: Writer, items: Sequence[ReviewItem], decision: str, reason: str = "") -> list[ReviewItem]:
    """Returns the items acted on: not those that an earlier one of the same call had settled."""
    revising.require_person(writer, "decide in Review")
    if decision not in DECISIONS:
        raise HardwonError(f"A decision is one of {', '.join(DECISIONS)}, not {decision[:40]!r}.")
    for item in items:
        if decision not in item.decisions:
            raise HardwonError(
                f"{decision} does not apply to {item.record_id} ({item.reason}: {item.why}). "
                f"Choose from {', '.join(item.decisions)}."
            )
    leads = _leads_of(writer, items, decision)
    with writer.action(DONE[decision]):
        # A decision is about the revision that the person read.
        for item in (item for item in items if item.reason != "lead"):
            writer.get(item.record_id, item.revision)
            if item.proposal and item.proposal != _proposed(writer, item.record_id):
                raise Conflict(f"What waits on {item.record_id} changed after you read it. Read it again.")
        if decision not in ("accept", "dismiss", *_ON_PAIRS):
            # The others are about the record, whatever the reason.
            items = list({(item.record_id, item.held): item for item in reversed(items)}.values())[::-1]
        for lead in leads:
            if decision == "accept":
                accept_lead(writer, lead)
            else:
                writer.put(registry.LEADS, lead.id, {"decision": "dismissed"})
        return [item for item in items if item.reason == "lead" or _apply(writer, item, decision, reason)]


def accept_lead(writer: Writer, lead: Lead, changes: Mapping[str, Any] = NOTHING) -> Record:
    """Store its draft, with any changes, and settle it for good."""
    revising.require_person(writer, "accept a lead")
    record = draft(lead.draft, changes, writer.workspace.worktree, by_person=True)
    with writer.action("accepted"):
        record = adding.add(writer, record, source=f"a lead: {lead.why}")
        # Not as `record_id`, or erasing the record would bring the lead back.
        writer.put(registry.LEADS, lead.id, {"decision": "accepted", "record": record.id})
    return record


def _leads_of(writer: Writer, items: Sequence[ReviewItem], decision: str) -> list[Lead]:
    """They are worked out before the lock is taken."""
    leads, read = Leads(writer.workspace), {i.record_id: i.proposal for i in items if i.reason == "lead"}
    found = [leads.get(lead_id) for lead_id in read]
    for lead in found if decision == "accept" else ():
        if lead.draft.digest() != read[lead.id]:
            raise Conflict(f"The draft of {lead.id} changed after you read it. Read it again.")
    return found


def _proposed(writer: Writer, record_id: str) -> int:
    proposal = writer.workspace.local.table(registry.PROPOSALS).latest(record_id)
    return proposal_mark(proposal) if proposal else 0


def _apply(writer: Writer, item: ReviewItem, decision: str, reason: str) -> bool:
    record = writer.get(item.record_id)
    if item.held:
        if record.status != "pending" and not _proposed(writer, record.id):
            return False
        record = holding.decide(writer, record.id, accept=decision != "reject")
        if item.other_id and decision != "reject" and writer.workspace.get(item.other_id).live:
            revising.supersede(
                writer, [item.other_id], record.id, reason or f"In Review, {record.id} replaced it"
            )
            record = writer.get(record.id)
        if decision != "confirm":
            return True
    elif decision in ("accept", "dismiss"):
        _dismiss(writer, item, record)
        return True
    elif item.other_id and decision in _ON_PAIRS:
        return _unite(writer, item.record_id, item.other_id, decision, reason)
    if decision == "reject" and (seen := last_seen(writer.workspace, record)):
        revising.restore(writer, record.id, seen.revision)
    elif decision in ("reject", "forget"):
        revising.forget(writer, record.id, reason or f"In Review: {item.why}")
    else:
        revising.correct(writer, record, DONE[decision], reason or f"In Review: {item.why}")
    return True


def _dismiss(writer: Writer, item: ReviewItem, record: Record) -> None:
    other = writer.workspace.get(item.other_id).digest() if item.other_id else 0
    dismissal = {
        "record_id": record.id,
        "revision": record.revision,
        "mark": mark(item.reason, record.digest(), other, record.anchors),
    }
    writer.put(registry.REVIEWED, dismissal_key(record.id, item.reason, item.other_id), dismissal)


def _unite(writer: Writer, record_id: str, other_id: str, decision: str, reason: str) -> bool:
    one, other = _survivor(writer, record_id), _survivor(writer, other_id)
    if one.id == other.id:
        return False
    if decision == "merge":
        if disagreement(one, other):  # The survivors of two pairs were never compared.
            return False
        kept, retired = merging.better_first(other, one)
        merging.merge(writer, kept.id, retired.id, {})
    else:
        kept, retired = (one, other) if decision == "keep" else (other, one)
        revising.supersede(writer, [retired.id], kept.id, reason or f"In Review, {kept.id} was kept instead")
    return True


def _survivor(writer: Writer, record_id: str) -> Record:
    """Copies come in clusters, so a pair's record may have just given way to a third."""
    return writer.get(writer.get(record_id).current(writer.workspace.find).id)
