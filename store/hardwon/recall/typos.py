"""Indexed terms that a mistyped or half-typed word may have meant."""

from collections.abc import Iterable, Sequence

from hardwon.db.words import WordIndex
from hardwon.text.terms import stems

_LONG = 7


def near_terms(indexes: Sequence[WordIndex], term: str, word: str, shortest: int) -> list[str]:
    """Up to three terms that `word`, whose stem `term` no record holds, may have meant."""
    # A slip can change where the stemmer cuts, so the commonest are undone in the word itself.
    if mended := _known(indexes, stems(list(_slips_undone(word)))):
        return mended[:3]
    if len(term) < shortest:
        return []
    slack, letters = 1 if len(term) < 9 else 2, set(term)
    lookalikes = {other for index in indexes for other in index.lookalikes(term, slack) if other[0].isalpha()}
    if len(term) < _LONG:  # With another first letter, a short word is another word: power, lower.
        lookalikes = {other for other in lookalikes if other[0] == term[0]}
    # An edit changes at most two letters of the set. Most prompts stop here, and are spared the import.
    if not (likely := sorted(other for other in lookalikes if len(letters ^ set(other)) <= 2 * slack)):
        return []
    from rapidfuzz import process
    from rapidfuzz.distance import OSA

    # The stemmer may have changed a last letter that it leaves alone in the right word: gatewy, gatewi.
    for spelling in dict.fromkeys((term, word[: len(term)])):
        if found := process.extract(spelling, likely, scorer=OSA.distance, score_cutoff=slack, limit=3):
            return [match[0] for match in found]
    return []


def completions(indexes: Sequence[WordIndex], start: str) -> list[str]:
    """Terms that begin with what was typed so far, and, unless it is a word, stems that it has run past."""
    longer = [term for index in indexes for term in index.completions(start, 8)]
    if _known(indexes, stems([start])):
        return longer
    return longer + _known(indexes, (start[:end] for end in range(max(len(start) - 4, 4), len(start))))


def _slips_undone(word: str) -> Iterable[str]:
    """The word with two neighbours swapped back, or a doubled letter made single."""
    for at in range(len(word) - 1):
        one, two = word[at], word[at + 1]
        yield word[:at] + (one if one == two else two + one) + word[at + 2 :]


def _known(indexes: Sequence[WordIndex], guesses: Iterable[str]) -> list[str]:
    wanted = list(guesses)
    return sorted({term for index in indexes for term in index.frequencies(wanted)})
