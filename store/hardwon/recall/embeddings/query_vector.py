"""What a prompt means to the model, and how close records lie to it. The model loads only if it has a say."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from hardwon.db import vectors
from hardwon.db.store import Store
from hardwon.db.vectors import Space
from hardwon.errors import HardwonError
from hardwon.recall.embeddings import models

#: How many records are compared in full, of those whose sign bits lie closest.
_COMPARED = 200


class Reading(NamedTuple):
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
        cosines = store.vectors.cosines(self.vector, {*near, *docs})
        return {doc: self._beyond_chance(cosine) for doc, cosine in cosines.items()}

    def _beyond_chance(self, cosine: float) -> float:
        return (cosine - self.space.chance) / (1 - self.space.chance)


class Reader:
    """The model for one query. `notes` tells the audit trail whether it took part, and if not, why."""

    def __init__(self, model: str, stores: Sequence[Store], *, wanted: bool = True) -> None:
        self.notes: dict[str, Any] = {}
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

    def recollect(self, text: str, notes: Mapping[str, Any]) -> None:
        """Take a text's vector from the notes of a logged recall, if the same model made it."""
        if self._space and notes.get("vector") and notes.get("space") == self._space.model:
            self._known[text] = vectors.from_text(notes["vector"])

    def read(self, text: str) -> Reading | None:
        """None where the model has no say. The first text read is the one that `notes` speaks of."""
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
        logged = vectors.to_text(vector)
        self.notes = self.notes or {"meaning": self._files.name, "space": self._space.model, "vector": logged}
        return Reading(vector, self._space)

    def _decline(self, reason: str) -> None:
        self.notes = self.notes or {"words_only": reason}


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
