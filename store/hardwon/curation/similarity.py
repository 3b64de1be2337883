"""How alike two records are, by the terms that they share."""

from collections.abc import Iterable, Set

from hardwon.curation.disagreement import disagreement
from hardwon.model.record import Record
from hardwon.model.review import Resemblance
from hardwon.text.terms import terms

#: The similarity from which two records are near copies.
NEAR_COPY = 0.65
#: The looser one from which a record is offered as a rewording of one that is being corrected.
REWORDING = 0.4
#: Titles less alike than this are never near copies, which is what lets a scan read titles alone.
LEAST_TITLE = 0.55
_TITLE_SHARE = 0.7


def wording(found: Iterable[str]) -> frozenset[str]:
    """The terms without the numbers, so that two claims that differ in a number are still alike."""
    return frozenset([term for term in found if not term[0].isdigit()])


def overlap(one: Set[str], other: Set[str]) -> float:
    """Dice's coefficient. One shared term is chance, unless there is nothing else."""
    shared = len(one & other)
    return 2 * shared / (len(one) + len(other)) if shared > 1 or (shared and one == other) else 0.0


def similarity(one: Record, other: Record) -> float:
    """From 0 to 1. Details count only when both records have some."""
    titles = overlap(wording(terms(one.title)), wording(terms(other.title)))
    if LEAST_TITLE <= titles < NEAR_COPY:  # An identifier gives several terms, but is one word to a reader.
        titles = max(titles, overlap(_words(one.title), _words(other.title)))
    ours, theirs = one.prose(), other.prose()
    if titles < LEAST_TITLE or ours == one.title or theirs == other.title:
        return titles
    whole = overlap(wording(terms(ours)), wording(terms(theirs)))
    return max(whole, _TITLE_SHARE * titles + (1 - _TITLE_SHARE) * whole)


def _words(text: str) -> set[str]:
    return {" ".join(sorted(wording(terms(word)))) for word in text.split()} - {""}


def resemblance(record: Record, other: Record, alike: float) -> Resemblance:
    """`other` as a copy of `record`."""
    difference = disagreement(record, other)
    return Resemblance(other, "conflict" if difference else "duplicate", round(alike, 2), difference)
