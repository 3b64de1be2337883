"""A correction reaches everyone: the claim's other wordings, and the sessions that were given it."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from hardwon.curation.similarity import REWORDING, resemblance, sharing_words, similarity
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.record import RECALLABLE, Record
from hardwon.model.review import Delivery, Resemblance
from hardwon.records import revising
from hardwon.records.writer import Writer

T = TypeVar("T")
_MOST_COPIES = 20
#: The cosine from which the embedding model takes two records to say the same.
_SAME_MEANING = 0.72
_ENTRIES_READ = 1000


def copies(workspace: Workspace, record: Record) -> tuple[Resemblance, ...]:
    """Live records that may make the same claim. The net is wide, because a person picks from it."""
    found = {
        other.id: (similarity(record, other), other) for other in sharing_words(workspace, record, REWORDING)
    }
    for cosine, other in _same_meaning(workspace, record):
        found[other.id] = max(cosine, similarity(record, other)), other
    best = sorted(found.values(), key=lambda pair: -pair[0])[:_MOST_COPIES]
    return tuple(resemblance(record, other, alike) for alike, other in best if alike >= REWORDING)


def deliveries(workspace: Workspace, record: Record) -> tuple[Delivery, ...]:
    """The sessions that were sent a record, had its line in their index or opened it. Most recent first."""
    latest: dict[str, Delivery] = {}
    for entry in workspace.trail.read(workspace.trail.numbers(record=record.id, limit=_ENTRIES_READ)):
        if entry.recall:
            given = (*entry.records, *entry.recall.listed)
        else:
            given = entry.records if entry.action == "explicit-read" else ()
        if entry.session and record.id in given:
            latest.setdefault(entry.session, Delivery(entry.session, entry.time, entry.id))
    return tuple(latest.values())


def with_copies(
    writer: Writer, record_id: str, copy_ids: Sequence[str], change: Callable[[], T], verb: str
) -> T:
    with writer.action(verb):
        result = change()
        record = writer.get(record_id)
        if copy_ids and record.live:
            raise HardwonError(f"{record.id} is still {record.status}, so its copies are not retired.")
        reason = f"a copy of {record.id}" + (f": {record.change.reason}" if record.change.reason else "")
        for copy in {copy.id: copy for copy in map(writer.get, copy_ids)}.values():
            if copy.id in (record.id, record.superseded_by):
                continue
            if record.status == "forgotten":
                revising.forget(writer, copy.id, reason)
            else:
                revising.correct(writer, copy, record.status, reason, record.superseded_by)
        return result


def _same_meaning(workspace: Workspace, record: Record) -> list[tuple[float, Record]]:
    own = workspace.store_for(record.scope)
    vector = b"".join(own.vectors.get(doc) for doc in own.doc_ids([record.id]))
    found = []
    for store in workspace.stores if vector else ():
        if store.vectors.space() == own.vectors.space():
            near = store.catalog.passing(store.vectors.nearest(vector, 5 * _MOST_COPIES), RECALLABLE)
            cosines = store.vectors.cosines(vector, near)
            close = store.numbered(doc for doc, cosine in cosines.items() if cosine >= _SAME_MEANING)
            found += [(cosines[doc], other) for doc, other in close.items() if other.id != record.id]
    return found
