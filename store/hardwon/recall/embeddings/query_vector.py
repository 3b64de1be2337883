"""A query's embedding, and its cosine to the records'. The model is loaded only if the query will use it."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from hardwon.db import vectors
from hardwon.db.store import Store
from hardwon.db.vectors import Space
from hardwon.errors import HardwonError
from hardwon.model.recall import Notes
from hardwon.recall.embeddings import models

#: How many records are compared in full, of those whose sign bits lie closest.
_COMPARED = 200


class QueryVector(NamedTuple):
    """A text as a vector."""

    vector: bytes
    space: Space

    @property
    def small_talk(self) -> float:
        return self._beyond_chance(vectors.cosines(self.vector, [self.space.small_talk])[0])

    def closeness(self, store: Store, docs: Iterable[int], nearest: int) -> dict[int, float]:
        """By document id, for `docs` and at least the `nearest` records: 0 by chance, 1 for the same text."""
        if store.vectors.space() != self.space:
            return {}
        near = store.vectors.nearest(self.vector, max(_COMPARED, 2 * nearest)) if nearest else []
        cosines = store.vectors.cosines(self.vector, {*near, *docs}, cues=True)
        return {doc: self._beyond_chance(cosine) for doc, cosine in cosines.items()}

    def _beyond_chance(self, cosine: float) -> float:
        return (cosine - self.space.chance) / (1 - self.space.chance)


class QueryEncoder:
    """Embeds the passages of one query. `notes` say whether the model took part, and if not, why."""

    def __init__(self, model: str, stores: Sequence[Store], notes: Notes, *, wanted: bool) -> None:
        self.notes = notes._replace(meaning="", space="", vector="", words_only="")
        self._known: dict[str, bytes] = {}
        self._files = models.locate(model) if wanted and models.switched_on() else None
        spaces = [store.vectors.space() for store in stores] if self._files else []
        self._space = next((s for s in spaces if s and self._files and s.model == self._files.stamp), None)
        if not wanted:
            self._decline("the model was not asked")
        elif not self._files:
            self._decline(models.obstacle(model))
        elif not self._space:
            self._decline("the records have no vectors yet")

    def reuse(self, text: str, notes: Notes) -> None:
        """Take a text's vector from the notes of a logged recall, if the same model made it."""
        if self._space and notes.vector and notes.space == self._space.model:
            self._known[text] = vectors.from_text(notes.vector)

    def encode(self, text: str) -> QueryVector | None:
        """None if the model cannot be used for it. `notes` describe the first text."""
        if not self._files or not self._space:
            return None
        if not (self._space.multilingual or is_english_script(text)):
            self._decline("the model reads only English")
            return None
        try:
            vector = self._known.get(text) or _embed_prompt(self._files, text)
        except HardwonError as error:
            self._files = None
            self._decline(str(error))
            return None
        self._note(meaning=self._files.name, space=self._space.model, vector=vectors.to_text(vector))
        return QueryVector(vector, self._space)

    def _decline(self, reason: str) -> None:
        self._note(words_only=reason)

    def _note(self, **values: Any) -> None:
        if not (self.notes.meaning or self.notes.words_only):
            self.notes = self.notes._replace(**values)


def is_english_script(text: str) -> bool:
    """Whether a text is in Latin letters, but for a stray name or label.

    To an English model, all texts in another script look alike.
    """
    if text.isascii():
        return True
    letters = [letter for letter in text[:2000] if letter.isalpha()]
    foreign = sum(letter >= "\u0370" and not "\u1e00" <= letter <= "\u1eff" for letter in letters)
    return foreign < max(2, len(letters) / 30)


def embed(files: models.ModelFiles, text: str) -> bytes:
    from hardwon.recall.embeddings import encoder

    return vectors.pack(encoder.load(files).encode(text))


# Replaying the trail meets the same passages again, whose vectors are not logged.
_embed_prompt = lru_cache(maxsize=2048)(embed)
