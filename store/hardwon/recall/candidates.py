"""Finds the few records worth scoring, reading a bounded number of postings whatever the store's size."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import islice
from typing import NamedTuple

from hardwon.db.store import Store
from hardwon.db.words import LENGTH_BITS, Clue
from hardwon.model.record import Filter
from hardwon.recall.bm25 import BM25, K1, B
from hardwon.recall.embeddings.query_vector import QueryVector
from hardwon.recall.scoring import Estimate, Scorer

_POSTINGS = 2500
_TERMS = 32
_INACTIVE_JUDGED = 3
#: How many leaders, and how many of its nearest records, each sentence is held against.
_RECONSIDERED, _NEAR_A_SENTENCE = 6, 3


class Passage(NamedTuple):
    """A prompt, or one passage of it, ready to score."""

    scorer: Scorer
    vector: QueryVector | None


class CandidatePool:
    """The candidates from one store, each with the passage that it matches best.

    `forced` are document ids to score whether or not the indexes offer them.
    """

    def __init__(self, store: Store, where: Filter, forced: Sequence[int], limit: int, search: bool) -> None:
        self._store, self._where, self._forced = store, where, forced
        self._limit, self._search = limit, search
        self._found: dict[int, tuple[Estimate, Scorer]] = {}
        self._passing: set[int] = set()

    def look_up(self, text: Passage) -> None:
        """Judge the records that the indexes offer for a text."""
        limit = self._limit
        size = max(3 * limit, 30) if limit < 30 else limit + 60
        # The first page is enough, unless most of it fails the filter.
        ranked = _by_words(self._store, text.scorer.bm25, 5 * size, thorough=self._search) if limit else []
        docs = self._sift(ranked, size)
        self._judge(text, docs, limit and limit + 5)

    def reconsider(self, sentence: Passage) -> None:
        """Judge the leaders against a part of the prompt. Its words were looked up with the whole."""
        self._judge(sentence, self._leading(self._passing, _RECONSIDERED), self._limit and _NEAR_A_SENTENCE)

    def best(self) -> dict[int, tuple[Estimate, Scorer]]:
        """The records worth reading, by document id."""
        failing = self._leading(self._found.keys() - self._passing, _INACTIVE_JUDGED)
        chosen = (*self._leading(self._passing, self._limit + 2), *failing, *self._forced)
        return {doc: self._found[doc] for doc in chosen if doc in self._found}

    def _judge(self, text: Passage, given: Iterable[int], nearest: int) -> None:
        docs = {*given, *self._forced}
        closeness = text.vector.closeness(self._store, docs, nearest) if text.vector else {}
        if closeness and nearest:
            docs.update(self._sift(sorted(closeness, key=closeness.__getitem__, reverse=True), nearest))
        profiles = {doc: self._found[doc][0].profile for doc in docs & self._found.keys()}
        if unread := docs - profiles.keys():
            profiles |= {
                row >> LENGTH_BITS: read for row, read in self._store.words.profiles_of(unread).items()
            }
        for doc, profile in profiles.items():
            estimate = text.scorer.estimate(profile, closeness.get(doc))
            if doc not in self._found or estimate.total > self._found[doc][0].total:
                self._found[doc] = estimate, text.scorer

    def _sift(self, ranked: Iterable[int], size: int) -> list[int]:
        passing, failing = sift(self._store, ranked, size, self._where)
        self._passing.update(passing)
        return passing if self._search else passing + failing[:_INACTIVE_JUDGED]

    def _leading(self, docs: Set[int], count: int) -> list[int]:
        return sorted(self._found.keys() & docs, key=lambda doc: (-self._found[doc][0].total, -doc))[:count]


def _by_words(store: Store, bm25: BM25, first_page: int, *, thorough: bool) -> Iterator[int]:
    """Document ids of the records that hold the prompt's rarest terms, likeliest first."""
    frequencies, idf = bm25.frequencies, bm25.idf
    postings = _POSTINGS * (4 if thorough else 1)
    rarest = sorted(frequencies, key=frequencies.__getitem__)
    whole: dict[str, float] = {}
    for term in rarest[:_TERMS]:
        if frequencies[term] > postings:
            break
        whole[term], postings = idf[term], postings - frequencies[term]
    in_part = [] if whole else [Clue([term], idf[term], postings) for term in rarest[:1]]
    # Terms too common to read alone are still rare together.
    read = len(whole) + len(in_part)
    common = [term for term in rarest[: read + 3] if term in bm25.parsed.words][-3:]
    if read < 4 and len(common) > 1 and (unread := [term for term in common if term in rarest[read:]]):
        in_part.append(Clue(common, sum(idf[term] for term in unread), 200))

    # BM25 divides a single mention by 1 + K1 * (1 - B + B * length / average).
    padding = (1 + K1 * (1 - B)) * bm25.average_length / (K1 * B)
    page = store.words.leading(whole, in_part, padding, first_page)
    yield from page
    if len(page) == first_page:
        yield from store.words.leading(whole, in_part, padding, -1)[len(page) :]


def sift(store: Store, ranked: Iterable[int], size: int, where: Filter) -> tuple[list[int], list[int]]:
    """The first `size` records that pass the filter, and those among the first `size` that do not."""
    passing: list[int] = []
    failing: list[int] = []
    rest, step = iter(ranked), size
    while len(passing) < size and (docs := list(islice(rest, step))):
        kept = store.catalog.passing(docs, where)
        passing += [doc for doc in docs if doc in kept]
        failing += [doc for doc in docs if doc not in kept and step == size]
        step *= 4
    return passing[:size], failing
