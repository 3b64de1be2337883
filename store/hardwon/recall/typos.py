"""Indexed terms that a mistyped or half-typed word may have meant."""

from collections.abc import Iterable, Sequence

from hardwon.db.words import WordIndex
from hardwon.text.terms import stem


def near_terms(indexes: Sequence[WordIndex], term: str) -> list[str]:
    slack = 1 if len(term) < 9 else 2
    lookalikes = {other for index in indexes for other in index.lookalikes(term, slack) if other[0].isalpha()}
    near = []
    if lookalikes:
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        near = [
            found[0]
            for found in process.extract(term, sorted(lookalikes), scorer=OSA.distance, score_cutoff=slack)
        ]
    # A typo in the ending stops the stemmer from taking the ending off.
    return (near or _known(indexes, {stem(variant) for variant in _endings_mended(term)}))[:3]


def completions(indexes: Sequence[WordIndex], start: str) -> list[str]:
    """Terms that begin with what was typed so far, and stems that it has already run past."""
    longer = [term for index in indexes for term in index.completions(start, 8)]
    return longer + _known(indexes, (start[:end] for end in range(max(len(start) - 4, 4), len(start))))


def _endings_mended(term: str) -> Iterable[str]:
    for at in range(max(len(term) - 5, 4), len(term) - 1):
        yield term[:at] + term[at + 1] + term[at] + term[at + 2 :]
        yield term[:at] + term[at + 1 :]


def _known(indexes: Sequence[WordIndex], guesses: Iterable[str]) -> list[str]:
    wanted = list(guesses)
    return sorted({term for index in indexes for term in index.frequencies(wanted)})
