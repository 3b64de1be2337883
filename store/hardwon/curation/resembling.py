"""The near copies of one record, found through the word index at a cost that does not grow with the store."""

from collections import Counter
from collections.abc import Iterator

from hardwon.curation.similarity import NEAR_COPY, overlap, resemblance, similarity, wording
from hardwon.db.store import Store
from hardwon.db.words import LENGTH_BITS
from hardwon.db.workspace import Workspace
from hardwon.model.record import RECALLABLE, Record
from hardwon.model.review import Resemblance
from hardwon.text.terms import terms

_TERMS = 12
_POSTINGS = 2000
_SHORTLIST = 40


def resembling(workspace: Workspace, record: Record, limit: int) -> list[Resemblance]:
    """Live records, most alike first."""
    scored = [
        (similarity(record, other), other) for other in sharing_words(workspace, record, NEAR_COPY * 0.8)
    ]
    best = sorted((pair for pair in scored if pair[0] >= NEAR_COPY), key=lambda pair: -pair[0])[:limit]
    return [resemblance(record, other, alike) for alike, other in best]


def sharing_words(workspace: Workspace, record: Record, least: float) -> Iterator[Record]:
    """Other live records whose title overlaps this one's by at least `least`."""
    title = wording(terms(record.title))
    for store in workspace.stores:
        profiles = store.words.profiles_of(_shortlist(store, title))
        docs = [
            row >> LENGTH_BITS for row, p in profiles.items() if overlap(title, wording(p.problem)) >= least
        ]
        yield from (other for other in store.numbered(docs).values() if other.id != record.id)


def _shortlist(store: Store, title: frozenset[str]) -> list[int]:
    counts = store.words.frequencies(title)
    rarest = sorted(counts, key=lambda term: (counts[term], term))[:_TERMS]
    votes: Counter[int] = Counter()
    room = _POSTINGS
    for place, term in enumerate(rarest):
        # A term too common to read alone is read together with the next ones.
        rows = store.words.postings(
            [term] if counts[term] <= room else rarest[place : place + 3], max(room, 100)
        )
        votes.update(rows)
        room -= len(rows)
        if room < -_POSTINGS // 10:
            break
    likely = [row >> LENGTH_BITS for row, _ in votes.most_common(5 * _SHORTLIST)]
    live = store.catalog.passing(likely, RECALLABLE)
    return [doc for doc in likely if doc in live][:_SHORTLIST]
