"""From evidence to scores: 1 is a likely match and `SURE` a sure one, in a store of any size.

The more records there are, or the more a prompt says, the better the best record matches it by chance, so the
bars rise with both. `make bench-recall` measures these constants.
"""

from math import log
from typing import NamedTuple

from hardwon.recall.bm25 import Overlap

SURE = 1.8
#: Past this size the bars stay put, or a plain match could no longer clear them.
_CROWDED = 3000
#: The same for the worth of a prompt's words.
_WORDY = 40
#: Each passage of a paste is one more chance of a false match, so it is judged as in a store this much larger.
_PASSAGE_ODDS = 10


class Bars(NamedTuple):
    """The evidence that makes a match likely, and how much more makes it sure."""

    likely: float
    gap: float

    def score(self, evidence: float) -> float:
        if evidence <= self.likely:
            return evidence / self.likely
        return 1 + (SURE - 1) * (evidence - self.likely) / self.gap


class Scale:
    """The scores for one text.

    `query_idf` is the summed IDF of its words, and `said` that of the prompt if the text is one sentence of it.
    `small_talk` is its cosine to generic requests.
    """

    def __init__(
        self, records: int, query_idf: float, said: float, small_talk: float, *, passage: bool
    ) -> None:
        log_size = log(min(max(records, 1), _CROWDED) * (_PASSAGE_ODDS if passage else 1))
        length = log(1 + min(max(query_idf, said), _WORDY))
        self._dilution = (query_idf + 5) ** 0.75
        self._by_words = Bars(max(0.39 + 0.025 * log_size, 0.2 + 0.13 * length), 0.15 + 0.05 * log_size)
        self._with_meaning = Bars(max(0.075 + 0.07 * log_size + 0.4 * small_talk, 0.17 * length, 0.2), 0.39)

    def scores(self, overlap: Overlap, closeness: float | None) -> tuple[float, float]:
        """The points for words and for meaning. `closeness` is None where the model has no say."""
        words = overlap.total / self._dilution + 0.7 * overlap.title_share
        alone = self._by_words.score(words)
        if closeness is None:
            return alone, 0.0
        words, meaning = 0.3 * words, max(closeness, 0.0)
        if not (evidence := words + meaning):
            return 0.0, 0.0
        # The model knows no error code or identifier, so it cannot veto a strong match of words.
        score = max(self._with_meaning.score(evidence), alone - 0.65)
        return score * words / evidence, score * meaning / evidence
