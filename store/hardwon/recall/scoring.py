"""A record's score for a query, as named contributions. 1.0 is the default threshold."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from hardwon.db.words import Profile
from hardwon.model.record import Record
from hardwon.recall.bm25 import BM25, Overlap
from hardwon.recall.everyday import subjects
from hardwon.recall.scales import Circumstances, Scale
from hardwon.text.paths import same_file
from hardwon.text.terms import file_mark, symbol_mark, tag_mark, terms

#: What a rare file or symbol earns when a short prompt names it.
NAMED = {"file": 0.9, "symbol": 0.5}
#: What a rare tag earns when it is the prompt's only subject. Tags are ordinary words, so others share it.
TAGGED = 0.8
#: In a prompt whose words are worth this much, a name earns half: it is one thing among many.
_HALF_AT = 8
#: What a rare file or symbol at hand earns if the prompt points at it, or shares a word with the record.
POINTED_AT, AT_HAND = 1.25, 0.45
_SIGNS = {"/": "file", "@": "symbol", "#": "tag"}
_MATCHES_NAMED = 8


class Signals(NamedTuple):
    points: dict[str, float]
    matched: dict[str, list[str]]

    def add(self, name: str, points: float, matched: str = "") -> None:
        self.points[name] = self.points.get(name, 0.0) + points
        if matched:
            known = self.matched.setdefault(name, [])
            if len(known) < _MATCHES_NAMED and matched not in known:
                known.append(matched)


class Estimate(NamedTuple):
    """What the indexes alone say of a record: enough to choose which records to read."""

    total: float
    words: float
    meaning: float
    #: None where there is no vector to compare.
    closeness: float | None
    overlap: Overlap
    profile: Profile


class Evidence(NamedTuple):
    """What speaks for a record, in the passage of the prompt that it matches best."""

    given: Circumstances
    #: Its score before weights and rivals, and the part of it that files, symbols and tags earned.
    points: float
    cited: float
    words: float
    closeness: float | None
    #: The share of the passage's summed IDF that the record holds.
    coverage: float
    #: The cue that the passage repeats most of, and how much.
    cue: str
    cue_words: float


class Scorer:
    def __init__(self, bm25: BM25, small_talk: float, said: float, *, passage: bool) -> None:
        """`said` is the summed IDF of the whole prompt, if this is one sentence of it."""
        self.bm25 = bm25
        self._given = Circumstances.of(bm25.records, max(bm25.query_idf, said), small_talk, passage=passage)
        self._scale = Scale(self._given)
        parsed, idf = bm25.parsed, bm25.idf
        self._named = {name: most * _HALF_AT / (_HALF_AT + bm25.query_idf) for name, most in NAMED.items()}
        self._named["tag"] = TAGGED / max(subjects(parsed.words), 1)
        self._marks = {mark: self._at_hand(mark, True) for mark in idf.keys() & parsed.at_hand}
        self._marks |= {mark: self._named[_SIGNS[mark[0]]] * idf[mark] for mark in idf.keys() & parsed.named}

    def estimate(self, profile: Profile, closeness: float | None) -> Estimate:
        overlap = self.bm25.overlap(profile)
        words, meaning = self._scale.scores(overlap.strength, closeness)
        cited = sum([self._marks.get(mark, 0.0) for mark in profile.marks]) if self._marks else 0.0
        return Estimate(words + meaning + cited, words, meaning, closeness, overlap, profile)

    def signals(self, estimate: Estimate, record: Record) -> Signals:
        signals = Signals({}, {})
        for name, points, typed in self.bm25.explain(estimate.overlap, estimate.profile):
            signals.add(name, estimate.words * points / estimate.overlap.total, typed)
        if estimate.meaning:
            signals.add("meaning", estimate.meaning, f"{estimate.closeness or 0:.0%} alike")
        if not self._marks.keys().isdisjoint(estimate.profile.marks):
            self._add_cited(record, signals, bool(estimate.words))
        return signals

    def evidence(self, estimate: Estimate, record: Record, signals: Signals) -> Evidence:
        bm25, overlap, points = self.bm25, estimate.overlap, signals.points
        cues = [(bm25.share_of(terms(cue)), cue) for cue in record.when]
        cue_words, cue = max(cues, default=(0.0, ""))
        return Evidence(
            self._given,
            sum(points.values()),
            sum(points.get(name, 0.0) for name in _SIGNS.values()),
            overlap.strength,
            estimate.closeness,
            min(sum(bm25.idf[term] for term in overlap.points) / max(bm25.query_idf, 1), 1.0),
            cue,
            cue_words,
        )

    def _add_cited(self, record: Record, signals: Signals, shares_words: bool) -> None:
        """The best file, symbol and tag that the prompt names, then the best of those only at hand."""
        parsed = self.bm25.parsed
        cites = (
            ("file", record.files, file_mark),
            ("symbol", record.symbols, symbol_mark),
            ("tag", record.tags, tag_mark),
        )
        nearby: list[tuple[float, str, str]] = []
        for name, items, mark_of in cites:
            marked = [(mark, item) for item in items if (mark := mark_of(item)) in self._marks]
            if named := [(self.bm25.idf[mark], item) for mark, item in _among(marked, parsed.named)]:
                signals.add(name, self._named[name] * max(named)[0], max(named)[1])
            nearby += [
                (self._at_hand(mark, shares_words), name, item)
                for mark, item in _among(marked, parsed.at_hand)
                if not named
            ]
        points, name, item = max(nearby, default=(0.0, "", ""))
        if points and parsed.words:
            signals.add(name, points, item)

    def _at_hand(self, mark: str, shares_words: bool) -> float:
        pointed_at = mark in self.bm25.parsed.pointed_at
        most = POINTED_AT if pointed_at else AT_HAND if shares_words else 0.0
        return most * self.bm25.idf[mark]


def _among(marked: Iterable[tuple[str, str]], marks: Mapping[str, str]) -> list[tuple[str, str]]:
    """A file's mark is only its base name, so the paths have to agree too."""
    return [
        (mark, item)
        for mark, item in marked
        if mark in marks and (mark[0] != "/" or same_file(item, marks[mark]))
    ]


def tie_breakers(record: Record, now: float, signals: Signals) -> None:
    signals.add("weight", 0.01 * (record.weight - 1))
    signals.add("age", 0.02 / (1 + max(now - record.updated_at, 0) // 86_400 / 30))
