"""From evidence to points: 1 is better than chance and `SURE` far better, in a store of any size.

The more records there are, or the more a prompt says, the better the best record matches it by chance, so the
bars rise with both.
"""

from collections.abc import Mapping
from math import log
from typing import NamedTuple

from hardwon.recall import fitted

SURE = 1.8
#: What the overlap of words counts for beside closeness in meaning.
WORDS_BESIDE_MEANING = 0.3
#: Past this size the bars stay put, or a plain match could no longer clear them.
_CROWDED = 3000
#: The same for the summed IDF of a prompt's words.
_WORDY = 40
#: Each passage of a paste is one more chance of a false match, so it is judged as in a store this much larger.
_PASSAGE_ODDS = 10


class Circumstances(NamedTuple):
    """What sets the bars for one passage of a prompt."""

    #: The logarithms of the number of records, and of the summed IDF of the passage's words.
    size: float
    length: float
    #: The passage's cosine to generic requests, beyond chance.
    small_talk: float
    #: Whether it is only a part of the prompt.
    passage: bool

    @classmethod
    def of(cls, records: int, query_idf: float, small_talk: float, *, passage: bool) -> "Circumstances":
        return cls(log(min(max(records, 1), _CROWDED)), log(1 + min(query_idf, _WORDY)), small_talk, passage)


class _Bar(NamedTuple):
    """The evidence that scores 1, and how much more scores `SURE`."""

    likely: float
    gap: float

    def score(self, evidence: float) -> float:
        if evidence <= self.likely:
            return evidence / self.likely
        return 1 + (SURE - 1) * (evidence - self.likely) / self.gap


class Scale:
    def __init__(self, given: Circumstances, bars: Mapping[str, float] = fitted.BARS) -> None:
        size = given.size + (log(_PASSAGE_ODDS) if given.passage else 0.0)
        self._by_words = _Bar(
            max(
                bars["words_base"] + bars["words_per_size"] * size,
                bars["words_long_base"] + bars["words_per_length"] * given.length,
            ),
            bars["words_gap_base"] + bars["words_gap_per_size"] * size,
        )
        usual = bars["meaning_base"] + bars["meaning_per_size"] * size
        self._with_meaning = _Bar(
            max(
                usual + bars["meaning_per_small_talk"] * given.small_talk,
                bars["meaning_per_length"] * given.length,
                bars["meaning_least"],
            ),
            bars["meaning_gap"],
        )
        self._veto_margin = bars["words_veto_margin"]

    def scores(self, words: float, closeness: float | None) -> tuple[float, float]:
        """The points for words and for meaning. `closeness` is None where there is no vector to compare."""
        alone = self._by_words.score(words)
        if closeness is None:
            return alone, 0.0
        words, meaning = WORDS_BESIDE_MEANING * words, max(closeness, 0.0)
        if not (evidence := words + meaning):
            return 0.0, 0.0
        # The model knows no error code or identifier, so it cannot veto a strong match of words.
        score = max(self._with_meaning.score(evidence), alone - self._veto_margin)
        return score * words / evidence, score * meaning / evidence
