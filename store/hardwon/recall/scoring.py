"""A record's score for a query, as named contributions. 1.0 is the default threshold."""

from collections.abc import Mapping, Sequence
from math import log
from typing import NamedTuple

from hardwon.db.words import GROUP_WEIGHTS, Profile, WordIndex
from hardwon.model.record import Record
from hardwon.recall import typos
from hardwon.recall.query import Wanted
from hardwon.text.paths import same_file
from hardwon.text.terms import file_mark, symbol_mark, tag_mark

K1, B = 1.2, 0.75
#: Imagined extra records, so that a word is not called common for being in the only record there is.
PRIOR_RECORDS = 50
WORDS_SCALE = 1.12
TYPO_CREDIT = 0.7
TYPOS_TRIED = 4
#: What a rare file, symbol or tag earns when the prompt names it.
NAMED = {"file": 0.8, "symbol": 0.7, "tag": 0.3}
#: The most that the files and symbols at hand earn.
AT_HAND = 0.45
_GROUPS = ("words:problem", "words:details", "words:tried")


class Signals(NamedTuple):
    points: dict[str, float]
    matched: dict[str, list[str]]

    def add(self, name: str, points: float, matched: str = "") -> None:
        self.points[name] = self.points.get(name, 0.0) + points
        if matched and matched not in self.matched.setdefault(name, []):
            self.matched[name].append(matched)


class Scorer:
    """One query against the statistics of the stores that it will search."""

    def __init__(
        self, wanted: Wanted, indexes: Sequence[WordIndex], *, typing: str = "", shortest_typo: int = 5
    ) -> None:
        self.wanted, self._indexes = wanted, indexes
        totals = [index.totals() for index in indexes]
        records = sum(count for count, _ in totals)
        self.average_length = max(sum(length for _, length in totals) / max(records, 1), 1.0)
        self._records = records + PRIOR_RECORDS
        self._unit = 1.0
        self._unit = self._rarity(1)
        #: For each term or mark that some record holds, in how many it is.
        self.frequencies = self._frequencies([*wanted.words, *wanted.named, *wanted.at_hand])

        unknown = [t for t in wanted.words if t not in self.frequencies and t.isalpha() and t.isascii()]
        #: Indexed terms that stand in for a typed one, with the word that was typed.
        self.guesses = {
            guess: wanted.words[term]
            for term in [t for t in unknown if len(t) >= shortest_typo][:TYPOS_TRIED]
            for guess in typos.near_terms(indexes, term)
        }
        self.guesses |= dict.fromkeys(typos.completions(indexes, typing) if typing else (), typing)
        self.guesses = {guess: typed for guess, typed in self.guesses.items() if guess not in wanted.words}
        self.frequencies |= self._frequencies(list(self.guesses))

        asked = sum(self._rarity(self.frequencies.get(term, 0)) for term in wanted.words)
        scale = WORDS_SCALE / (asked + 4) ** 0.5
        #: What one mention of each term is worth in a record of average length.
        self.worth = {term: self._rarity(count) for term, count in self.frequencies.items()}
        for term in self.worth:
            if term[0] not in "/@#":
                self.worth[term] *= scale * (TYPO_CREDIT if term in self.guesses else 1)
        self._terms = frozenset(term for term in self.worth if term[0] not in "/@#")

    def words(self, profile: Profile) -> Signals:
        """BM25 over the weighted field groups. Each term's points are shared among the groups that hold it."""
        signals = Signals({}, {})
        groups = profile[:3]
        damping = K1 * (1 - B + B * profile.length / self.average_length)
        best_guesses: dict[str, tuple[float, str]] = {}
        for term in sorted(self._terms.intersection(groups[0] + groups[1] + groups[2])):
            counts = [weight * group.count(term) for weight, group in zip(GROUP_WEIGHTS, groups, strict=True)]
            per_mention = self.worth[term] * (K1 + 1) / (sum(counts) + damping)
            if typed := self.guesses.get(term):
                best_guesses[typed] = max(
                    best_guesses.get(typed, (0.0, "")), (per_mention * sum(counts), term)
                )
                continue
            for name, count in zip(_GROUPS, counts, strict=True):
                if count:
                    signals.add(name, per_mention * count, self.wanted.words[term])
        for typed, (points, term) in best_guesses.items():
            signals.add("fuzzy", points, f"{typed}≈{term}")
        return signals

    def cited(self, record: Record, signals: Signals) -> None:
        """Add the best file, symbol and tag that the prompt names, then those that are only at hand."""
        cites = (
            ("file", record.files, file_mark),
            ("symbol", record.symbols, symbol_mark),
            ("tag", record.tags, tag_mark),
        )
        nearby: list[tuple[float, str, str]] = []
        for name, items, mark_of in cites:
            marked = [(mark, item) for item in items if (mark := mark_of(item)) in self.worth]
            if named := self._found(name, marked, self.wanted.named):
                signals.add(name, NAMED[name] * max(named)[0], max(named)[1])
            else:
                nearby += [
                    (worth, name, item) for worth, item in self._found(name, marked, self.wanted.at_hand)
                ]
        if nearby and signals.points:  # They sharpen a match, and never make one.
            worth, name, item = max(nearby)
            signals.add(name, AT_HAND * worth, item)

    def _found(
        self, name: str, marked: list[tuple[str, str]], among: Mapping[str, str]
    ) -> list[tuple[float, str]]:
        return [
            (self.worth[mark], item)
            for mark, item in marked
            if mark in among and (name != "file" or same_file(item, among[mark]))
        ]

    def _frequencies(self, terms: list[str]) -> dict[str, int]:
        counts: dict[str, int] = {}
        for index in self._indexes if terms else ():
            for term, count in index.frequencies(terms).items():
                counts[term] = counts.get(term, 0) + count
        return counts

    def _rarity(self, records: int) -> float:
        """Inverse document frequency, with that of a term in one record as the unit."""
        return log(1 + (self._records - records + 0.5) / (records + 0.5)) / self._unit


def tie_breakers(record: Record, now: float, signals: Signals) -> None:
    signals.add("weight", 0.01 * (record.weight - 1))
    signals.add("age", 0.02 / (1 + max(now - record.updated_at, 0) // 86_400 / 30))
