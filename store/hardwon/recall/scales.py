"""From evidence to scores: 1 is a likely match and `SURE` a sure one, in a store of any size.

The more records there are, the better the best of them matches by chance, so the bars rise with the store.
`make bench-recall` measures these constants.
"""

from math import log
from typing import NamedTuple

from hardwon.recall.wording import Overlap

SURE = 1.8
#: Past this size the bars stay put, or a plain match could no longer clear them.
_CROWDED = 3000
#: Each passage of a paste is one more chance of a false match, so it is judged as in a store this much larger.
_PASSAGE_ODDS = 10


class Bars(NamedTuple):
    """The evidence that makes a match likely, and sure."""

    likely: float
    sure: float

    def score(self, evidence: float) -> float:
        if evidence <= self.likely:
            return evidence / self.likely
        return 1 + (SURE - 1) * (evidence - self.likely) / (self.sure - self.likely)


class Scale:
    """The scores for one text: `asked` is the worth of its words, `small_talk` its closeness to that."""

    def __init__(self, records: int, asked: float, small_talk: float, *, passage: bool) -> None:
        crowd = log(min(max(records, 1), _CROWDED) * (_PASSAGE_ODDS if passage else 1))
        self._length = (asked + 3) ** 0.75
        likely = 0.45 + 0.035 * crowd
        self._by_words = Bars(likely, likely + 0.1 + 0.05 * crowd)
        # Long texts, like empty ones, resemble everything a little.
        likely = max(0.045 + 0.075 * crowd + 0.25 * small_talk + 0.025 * log(1 + asked), 0.25)
        self._with_meaning = Bars(likely, 1.3 * likely + 0.21)

    def scores(self, overlap: Overlap, closeness: float | None) -> tuple[float, float]:
        """The points for words and for meaning. `closeness` is None where the model has no say."""
        words = overlap.total / self._length + 0.4 * overlap.title_share
        alone = self._by_words.score(words)
        if closeness is None:
            return alone, 0.0
        words, meaning = 0.35 * words, max(closeness, 0.0)
        if not (evidence := words + meaning):
            return 0.0, 0.0
        # The model knows no error code or identifier, so it cannot veto a strong match of words.
        score = max(self._with_meaning.score(evidence), alone - 0.5)
        return score * words / evidence, score * meaning / evidence
