"""How alike two records are, by the terms that they share, and the near copies of one record."""

from collections import Counter
from collections.abc import Iterable, Iterator, Set
from functools import lru_cache
from itertools import islice

from hardwon.curation.disagreement import disagreement
from hardwon.db.store import Store
from hardwon.db.words import LENGTH_BITS
from hardwon.db.workspace import Workspace
from hardwon.model.record import RECALLABLE, Record
from hardwon.model.review import NEAR_COPY, Resemblance
from hardwon.text.terms import terms

#: The similarity from which a record is offered as a rewording of one that is being corrected.
REWORDING = 0.4
#: Titles less alike than this are never near copies, which is what lets a scan read titles alone.
LEAST_TITLE = 0.55
_TITLE_SHARE = 0.7
# These bound a look-up, so that its cost does not grow with the store.
_TERMS = 12
_POSTINGS = 2000
_SHORTLIST = 40
_COMPARED_FOR_A_PLACE = 3


def wording(found: Iterable[str]) -> frozenset[str]:
    """The terms without the numbers, so that two claims that differ in a number are still alike."""
    return frozenset([term for term in found if not term[0].isdigit()])


@lru_cache(maxsize=64)  # One record is compared with a whole shortlist.
def _wording_of(text: str) -> frozenset[str]:
    return wording(terms(text))


def overlap(one: Set[str], other: Set[str]) -> float:
    """Dice's coefficient. One shared term is chance, unless there is nothing else."""
    shared = len(one & other)
    return 2 * shared / (len(one) + len(other)) if shared > 1 or (shared and one == other) else 0.0


def similarity(one: Record, other: Record) -> float:
    """From 0 to 1. Details count only when both records have some."""
    titles = overlap(_wording_of(one.title), _wording_of(other.title))
    if LEAST_TITLE <= titles < NEAR_COPY:  # An identifier gives several terms, but is one word to a reader.
        titles = max(titles, overlap(_words(one.title), _words(other.title)))
    if titles < LEAST_TITLE or (ours := one.prose()) == one.title or (theirs := other.prose()) == other.title:
        return titles
    whole = overlap(_wording_of(ours), _wording_of(theirs))
    return max(whole, _TITLE_SHARE * titles + (1 - _TITLE_SHARE) * whole)


@lru_cache(maxsize=64)
def _words(text: str) -> Set[str]:
    return {" ".join(sorted(wording(terms(word)))) for word in text.split()} - {""}


def resemblance(record: Record, other: Record, alike: float) -> Resemblance:
    """`other` as a copy of `record`."""
    difference = disagreement(record, other)
    return Resemblance(other, "conflict" if difference else "duplicate", round(alike, 2), difference)


def near_copy(record: Record, other: Record, alike: float) -> Resemblance | None:
    """None if they are too unlike, or if they differ and are about different errors, such as two rules of a linter."""
    if alike < NEAR_COPY:
        return None
    found = resemblance(record, other, alike)
    ours, theirs = ([each.needle() for each in one.triggers if each.error] for one in (record, other))
    apart = ours and theirs and not any(a in b or b in a for a in ours for b in theirs)
    return None if found.difference and apart else found


def resembling(workspace: Workspace, record: Record, limit: int) -> list[Resemblance]:
    """Live records, most alike first."""
    scored = (
        (similarity(record, other), other) for other in sharing_words(workspace, record, NEAR_COPY * 0.8)
    )
    near = islice((pair for pair in scored if pair[0] >= NEAR_COPY), _COMPARED_FOR_A_PLACE * limit)
    best = sorted(near, key=lambda pair: -pair[0])
    return list(islice(filter(None, (near_copy(record, other, alike) for alike, other in best)), limit))


def sharing_words(workspace: Workspace, record: Record, least: float) -> Iterator[Record]:
    """Other live records whose title overlaps this one's by at least `least`, the most alike first."""
    title = _wording_of(record.title)
    alike = [
        (overlap(title, wording(profile.problem)), store, row >> LENGTH_BITS)
        for store in workspace.stores
        for row, profile in store.words.profiles_of(_shortlist(store, title)).items()
    ]
    for _, store, doc in sorted((one for one in alike if one[0] >= least), key=lambda one: -one[0]):
        yield from (other for other in store.numbered([doc]).values() if other.id != record.id)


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
