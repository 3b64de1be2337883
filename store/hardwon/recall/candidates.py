"""Finds the few records worth scoring, reading a bounded number of postings whatever the store's size."""

from collections.abc import Iterable, Iterator
from itertools import islice

from hardwon.db.store import Store
from hardwon.db.words import Clue
from hardwon.model.record import Filter
from hardwon.recall.bm25 import K1, B, Wording

_POSTINGS = 2500
_TERMS = 32
#: Enough for a recall, unless most of them are inactive.
_FIRST_PAGE = 150


def by_words(store: Store, wording: Wording, *, thorough: bool) -> Iterator[int]:
    """Document ids of the records that hold the prompt's rarest terms, likeliest first."""
    frequencies, worth = wording.frequencies, wording.worth
    postings = _POSTINGS * (4 if thorough else 1)
    rarest = sorted(frequencies, key=frequencies.__getitem__)
    whole: dict[str, float] = {}
    for term in rarest[:_TERMS]:
        if frequencies[term] > postings:
            break
        whole[term], postings = worth[term], postings - frequencies[term]
    in_part = [] if whole else [Clue([term], worth[term], postings) for term in rarest[:1]]
    # Terms too common to read alone are still rare together.
    read = len(whole) + len(in_part)
    common = [term for term in rarest[: read + 3] if term in wording.wanted.words][-3:]
    if read < 4 and len(common) > 1 and (unread := [term for term in common if term in rarest[read:]]):
        in_part.append(Clue(common, sum(worth[term] for term in unread), 200))

    # BM25 divides a single mention by 1 + K1 * (1 - B + B * length / average).
    padding = (1 + K1 * (1 - B)) * wording.average_length / (K1 * B)
    page = [] if thorough else store.words.leading(whole, in_part, padding, _FIRST_PAGE)
    yield from page
    if thorough or len(page) == _FIRST_PAGE:
        yield from store.words.leading(whole, in_part, padding, -1)[len(page) :]


def sift(store: Store, ranked: Iterable[int], size: int, where: Filter) -> tuple[list[int], list[int]]:
    """The first `size` records that pass the filter, and those among the first `size` that do not."""
    passing: list[int] = []
    failing: list[int] = []
    rest, step = iter(ranked), size
    while len(passing) < size and (docs := list(islice(rest, step))):
        kept = store.catalog.passing(docs, where)
        passing += [doc for doc in docs if doc in kept]
        failing += [doc for doc in docs if doc not in kept and step == size]
        step *= 4
    return passing[:size], failing
