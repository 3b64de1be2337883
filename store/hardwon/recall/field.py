"""Narrows a store to the few records worth reading for a prompt."""

from collections.abc import Iterable, Sequence, Set
from typing import NamedTuple

from hardwon.db.store import Store
from hardwon.db.words import LENGTH_BITS
from hardwon.model.record import Filter
from hardwon.recall import candidates
from hardwon.recall.embeddings.query_vector import Reading
from hardwon.recall.scoring import Estimate, Scorer

_INACTIVE_JUDGED = 3
#: How many leaders, and how many of its nearest records, each sentence is held against.
_RECONSIDERED, _NEAR_A_SENTENCE = 6, 3


class Text(NamedTuple):
    """A prompt, or one passage of it, ready to score."""

    scorer: Scorer
    reading: Reading | None


class Field:
    """The contenders in one store, each with the text that it matches best."""

    def __init__(self, store: Store, where: Filter, asked: Sequence[int], limit: int, search: bool) -> None:
        self._store, self._where, self._asked, self._limit, self._search = store, where, asked, limit, search
        self._found: dict[int, tuple[Estimate, Scorer]] = {}
        self._passing: set[int] = set()

    def look_up(self, text: Text) -> None:
        """Judge the records that the indexes offer for a text."""
        limit = self._limit
        ranked = candidates.by_words(self._store, text.scorer.wording, thorough=self._search) if limit else []
        docs = self._sift(ranked, max(3 * limit, 30) if limit < 30 else limit + 60)
        self._judge(text, docs, limit and limit + 5)

    def reconsider(self, sentence: Text) -> None:
        """Judge the leaders against a part of the prompt. Its words were looked up with the whole."""
        self._judge(sentence, self._leading(self._passing, _RECONSIDERED), self._limit and _NEAR_A_SENTENCE)

    def best(self) -> dict[int, tuple[Estimate, Scorer]]:
        """The records worth reading, by document id."""
        failing = self._leading(self._found.keys() - self._passing, _INACTIVE_JUDGED)
        chosen = (*self._leading(self._passing, self._limit + 2), *failing, *self._asked)
        return {doc: self._found[doc] for doc in chosen if doc in self._found}

    def _judge(self, text: Text, given: Iterable[int], nearest: int) -> None:
        docs = {*given, *self._asked}
        closeness = text.reading.closeness(self._store, docs, nearest) if text.reading else {}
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
        passing, failing = candidates.sift(self._store, ranked, size, self._where)
        self._passing.update(passing)
        return passing if self._search else passing + failing[:_INACTIVE_JUDGED]

    def _leading(self, docs: Set[int], count: int) -> list[int]:
        return sorted(self._found.keys() & docs, key=lambda doc: (-self._found[doc][0].total, -doc))[:count]
