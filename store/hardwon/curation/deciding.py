"""A person's decisions on items in Review. Any number of them are one action."""

from collections.abc import Sequence

from hardwon.curation import merging
from hardwon.curation.disagreement import disagreement
from hardwon.curation.evidence import last_seen
from hardwon.curation.review import dismissal_key, mark, proposal_mark
from hardwon.db import registry
from hardwon.errors import Conflict, HardwonError
from hardwon.model.record import Record
from hardwon.model.review import DECISIONS, DONE, ReviewItem
from hardwon.records import holding, revising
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
    with writer.action(DONE[decision]):
        for item in items:  # A decision is about the revision that the person read.
            writer.get(item.record_id, item.revision)
            if item.proposal and item.proposal != _proposed(writer, item.record_id):
                raise Conflict(f"What waits on {item.record_id} changed after you read it. Read it again.")
        if decision not in ("accept", "dismiss", *_ON_PAIRS):
            # The others are about the record, whatever the reason.
            items = list({(item.record_id, item.held): item for item in reversed(items)}.values())[::-1]
        return [item for item in items if _apply(writer, item, decision, reason)]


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
