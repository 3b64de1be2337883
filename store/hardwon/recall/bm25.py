"""How well a record's words match a prompt's: BM25 over field groups, with typos and synonyms."""

from collections import Counter
from collections.abc import Sequence
from math import log
from operator import itemgetter
from typing import NamedTuple

from hardwon.db.words import GROUP_WEIGHTS, Profile, WordIndex
from hardwon.recall import typos
from hardwon.recall.everyday import EVERYDAY
from hardwon.recall.query import ParsedQuery
from hardwon.text.terms import stem

K1, B = 1.2, 0.6
#: Imagined extra records, so that a word is not called common for being in the only record there is.
_PRIOR_RECORDS = 30
#: The highest IDF of an everyday word. A word that one record holds has 1.
_EVERYDAY_IDF = 0.4
#: BM25 grows with a prompt's length, so it is divided by (summed IDF + prior) ** power.
_DILUTION_PRIOR, _DILUTION_POWER = 5, 0.75
_TITLE_SHARE = 0.7
_TYPO_CREDIT = 0.7
_TYPOS_TRIED = 4
#: With more terms than this, a prompt has enough words that are spelled right.
_TYPOS_MATTER = 16
_GROUPS = ("words:problem", "words:details", "words:tried")


class Overlap(NamedTuple):
    """The terms that a record shares with a prompt."""

    #: The BM25 of each.
    points: dict[str, float]
    total: float
    #: The total, diluted by the prompt's length, plus a part for how much of the title the prompt repeats.
    strength: float


class BM25:
    """BM25 for one prompt, with the term statistics of the stores that it will search."""

    def __init__(
        self, parsed: ParsedQuery, indexes: Sequence[WordIndex], *, typing: str, shortest_typo: int | None
    ) -> None:
        """`typing` is a last word that may be unfinished. No word under `shortest_typo` letters is mended."""
        self.parsed, self._indexes = parsed, indexes
        totals = [index.totals() for index in indexes]
        self.records = sum(count for count, _ in totals)
        self.average_length = max(sum(length for _, length in totals) / max(self.records, 1), 1.0)
        #: For each term or mark that some record holds, in how many it is.
        self.frequencies = self._frequencies(
            [*parsed.words, *parsed.synonyms, *parsed.named, *parsed.at_hand]
        )
        #: Indexed terms that stand in for a typed one, with the word that was typed.
        self._guesses = self._guess(typing, shortest_typo)
        self.frequencies |= self._frequencies(list(self._guesses))

        #: The inverse document frequency of each known term or mark, on a scale up to 1.
        self.idf = {}
        imagined = self.records + _PRIOR_RECORDS + 1
        unit = log(imagined / 1.5)
        for term, count in self.frequencies.items():
            idf = log(imagined / (count + 0.5)) / unit
            self.idf[term] = min(idf, _EVERYDAY_IDF) if term.removeprefix("#") in EVERYDAY else idf
        for term in self._guesses:
            self.idf[term] *= _TYPO_CREDIT
        #: The summed IDF of the prompt's words, including those that no record holds.
        self.query_idf = sum(self.idf.get(term) or _idf_of_unknown(term) for term in parsed.words)
        self._dilution = (self.query_idf + _DILUTION_PRIOR) ** _DILUTION_POWER
        self.terms = frozenset(term for term in self.idf if term[0] not in "/@#")

    def overlap(self, profile: Profile) -> Overlap:
        shared, idf = self.terms.__contains__, self.idf
        title = list(filter(shared, profile.problem))
        counts = Counter(title * GROUP_WEIGHTS[0] + list(filter(shared, profile.details + profile.tried)))
        damping = K1 * (1 - B + B * profile.length / self.average_length)
        points = {term: idf[term] * (K1 + 1) * n / (n + damping) for term, n in counts.items()}
        if self._guesses:
            self._keep_best_guesses(points)
        repeated = sum([idf[term] for term in points if term in title]) if title else 0.0
        total, title_share = sum(points.values()), repeated / (len(set(profile.problem)) + 1)
        return Overlap(points, total, total / self._dilution + _TITLE_SHARE * title_share)

    def share_of(self, phrase: Sequence[str]) -> float:
        """How much of a phrase's terms the prompt repeats, by IDF, from 0 to under 1."""
        distinct = set(phrase)
        return sum(self.idf[term] for term in distinct & self.terms) / (len(distinct) + 1)

    def explain(self, overlap: Overlap, profile: Profile) -> list[tuple[str, float, str]]:
        """Signal, BM25 and typed word of each match, best first. Groups share a term by its mentions."""
        parts = []
        shared = overlap.points.__contains__
        groups = [
            (name, weight, list(filter(shared, group)))
            for name, weight, group in zip(_GROUPS, GROUP_WEIGHTS, profile, strict=False)
        ]
        for term, points in sorted(overlap.points.items(), key=itemgetter(1), reverse=True):
            if term in self._guesses:
                parts.append(("fuzzy", points, f"{self._guesses[term]}≈{term}"))
                continue
            typed = self.parsed.words.get(term) or self.parsed.synonyms[term]
            held = [(name, weight * group.count(term)) for name, weight, group in groups if term in group]
            mentions = sum([count for _, count in held])
            parts += [(name, points * count / mentions, typed) for name, count in held]
        return parts

    def _guess(self, typing: str, shortest_typo: int | None) -> dict[str, str]:
        words = self.parsed.words
        guesses: dict[str, str] = {}
        if shortest_typo and len(words) <= _TYPOS_MATTER:
            unknown = [t for t in words if t not in self.frequencies and t not in EVERYDAY and t.isalpha()]
            # A part of an identifier or a path stands for itself.
            spelled = {t: words[t].lower() if stem(words[t].lower()) == t else t for t in unknown}
            for term in [t for t in unknown if len(spelled[t]) >= shortest_typo][:_TYPOS_TRIED]:
                near = typos.near_terms(self._indexes, term, spelled[term], shortest_typo)
                guesses |= dict.fromkeys(near, words[term])
        if typing:
            guesses |= dict.fromkeys(typos.completions(self._indexes, typing), typing)
        return {guess: typed for guess, typed in guesses.items() if guess not in self.frequencies}

    def _keep_best_guesses(self, points: dict[str, float]) -> None:
        """A typed word meant one thing, however many of its guesses a record holds."""
        settled = set()
        for term in sorted(points.keys() & self._guesses, key=lambda term: (-points[term], term)):
            if self._guesses[term] in settled:
                del points[term]
            settled.add(self._guesses[term])

    def _frequencies(self, terms: list[str]) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for index in self._indexes if terms else ():
            counts.update(index.frequencies(terms))
        return dict(counts)


def _idf_of_unknown(term: str) -> float:
    """An unknown number is seldom the point of a prompt, and half of all CJK bigrams straddle two words."""
    return 1.0 if len(term) > 2 and term.isalpha() and term not in EVERYDAY else _EVERYDAY_IDF
