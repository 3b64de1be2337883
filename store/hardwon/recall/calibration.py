"""Lets a prompt's candidates compete, so that a score stands for the probability that a record bears on it.

A logistic model weighs each record's evidence against that of its rivals. What it changes of the record's points
shows as two signals: `when`, for the words of a cue, and `rivals`, for the rest.
"""

from collections.abc import Iterable, Mapping, Sequence
from math import exp, log
from typing import NamedTuple

from hardwon.model.recall import Candidate, Scored
from hardwon.recall import fitted
from hardwon.recall.ranking import JUDGED, Ranker, Ranking, best_first
from hardwon.recall.scales import SURE, WORDS_BESIDE_MEANING
from hardwon.recall.scoring import Evidence

#: With fewer points than this a match is no better than chance, however far it leads. Without a vector, 1.
FLOOR = 0.95
#: The most that standing out can add. In a store of a few records, any match stands out.
MOST_LIFT = 0.6
#: With less than this share of the best record's points, a match is sure or nothing.
_KEEPS_UP = 0.6


class Features(NamedTuple):
    """Those that end in `alone` take the place of their namesakes for a record that is judged by words alone."""

    bias: float
    no_vector: float
    closeness: float
    words: float
    words_alone: float
    coverage: float
    cue_words: float
    cited: float
    size: float
    length: float
    small_talk: float
    passage: float
    #: How far it is behind the best record.
    behind: float
    behind_alone: float
    #: How well the records after the best match: in all, and by words.
    crowd: float
    crowd_words: float
    crowd_alone: float


class Rivals:
    """The live records that match a prompt best."""

    def __init__(self, evidence: Iterable[Evidence]) -> None:
        leading = sorted(evidence, key=lambda one: -one.points)[:JUDGED]
        self._best = max(map(_pooled, leading), default=0.0)
        self._best_points = leading[0].points if leading else 0.0
        self._best_words = max((one.words for one in leading), default=0.0)
        self._crowd = _mean_of_the_rest([_pooled(one) for one in leading])
        self._crowd_words = _mean_of_the_rest([one.words for one in leading])

    def keeps_up(self, evidence: Evidence) -> float:
        """Under 1 for a record that is too far behind the best to be a likely match."""
        return evidence.points / (_KEEPS_UP * self._best_points) if self._best_points else 0.0

    def features(self, evidence: Evidence) -> Features:
        alone, given = float(evidence.closeness is None), evidence.given
        return Features(
            bias=1.0,
            no_vector=alone,
            closeness=max(evidence.closeness or 0.0, 0.0),
            words=evidence.words * (1 - alone),
            words_alone=evidence.words * alone,
            coverage=evidence.coverage,
            cue_words=evidence.cue_words,
            cited=evidence.cited,
            size=given.size,
            length=given.length,
            small_talk=given.small_talk,
            passage=given.passage,
            behind=max(self._best - _pooled(evidence), 0.0) * (1 - alone),
            behind_alone=max(self._best_words - evidence.words, 0.0) * alone,
            crowd=self._crowd * (1 - alone),
            crowd_words=self._crowd_words * (1 - alone),
            crowd_alone=self._crowd_words * alone,
        )


def stage(ranker: Ranker, ranking: Ranking, live: bool) -> Ranking:
    rivals = Rivals(ranker.evidence[record.id] for record, _ in ranking.scored if record.live)
    weights = ranker.settings.weights
    scored = [
        Scored(record, _calibrated(candidate, ranker.evidence[record.id], rivals, weights))
        for record, candidate in ranking.scored
    ]
    return ranking._replace(scored=best_first(scored))


def floor(evidence: Evidence) -> float:
    return 1.0 if evidence.closeness is None else FLOOR


def _calibrated(
    candidate: Candidate, evidence: Evidence, rivals: Rivals, weights: Mapping[str, float]
) -> Candidate:
    if evidence.points <= 0:
        return candidate
    features = rivals.features(evidence)
    odds = sum([fitted.WEIGHTS[name] * value for name, value in zip(Features._fields, features, strict=True)])
    score, by_cue = _score(odds, evidence, rivals), fitted.WEIGHTS["cue_words"] * evidence.cue_words
    # The cue is credited with what would be lost without it, or with its part of a lift that met the limit.
    lift = min(score - evidence.points, by_cue * _points_per_odds())
    cue = max(score - _score(odds - by_cue, evidence, rivals), lift) if by_cue else 0.0
    if round(cue, 2):
        candidate = candidate.with_signal("when", cue * weights.get("when", 1), evidence.cue)
    change = score - cue - evidence.points
    if features.behind + features.behind_alone:
        told = "few others match" if change > 0 else "another matches better"
    else:
        told = "it stands out" if change > 0 else "such a match is common"
    # Under other weights a record may have fewer points to lose.
    change = max(change * weights.get("rivals", 1), -candidate.relevance)
    return candidate.with_signal("rivals", change, told) if round(change, 2) else candidate


def _score(odds: float, evidence: Evidence, rivals: Rivals) -> float:
    """Linear in the log-odds from a likely match upward, and falling towards 0 below one."""
    above = (odds - _log_odds(fitted.LIKELY)) * _points_per_odds()
    score = 1 + above if above > 0 else exp(above)
    score = min(score, evidence.points + (MOST_LIFT if evidence.points >= floor(evidence) else 0.0))
    return score if score >= SURE or rivals.keeps_up(evidence) >= 1 else min(score, rivals.keeps_up(evidence))


def _points_per_odds() -> float:
    return (SURE - 1) / (_log_odds(fitted.SURE) - _log_odds(fitted.LIKELY))


def _log_odds(probability: float) -> float:
    return log(probability / (1 - probability))


def _pooled(evidence: Evidence) -> float:
    return max(evidence.closeness or 0.0, 0.0) + WORDS_BESIDE_MEANING * evidence.words


def _mean_of_the_rest(values: Sequence[float]) -> float:
    return (sum(values) - max(values, default=0.0)) / JUDGED
