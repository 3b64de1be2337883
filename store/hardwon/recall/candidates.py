"""Finds the few records worth scoring, reading a bounded number of postings whatever the store's size."""

from collections.abc import Sequence

from hardwon.db.store import Store
from hardwon.db.words import LENGTH_BITS, length_of
from hardwon.model.record import Filter
from hardwon.recall.wording import K1, B, Wording

_POSTINGS = 2500
_TERMS = 32
_LENGTHS = [length_of(bits) for bits in range(1 << LENGTH_BITS)]


def by_words(store: Store, wording: Wording, *, thorough: bool) -> list[int]:
    """Document ids of the records that hold the prompt's rarest terms, likeliest first."""
    words, frequencies, worth = store.words, wording.frequencies, wording.worth
    postings = _POSTINGS * (4 if thorough else 1)
    rarest = sorted(frequencies, key=frequencies.__getitem__)
    sums: dict[int, float] = {}
    so_far, read = sums.get, 0
    for term in rarest[:_TERMS]:
        if read and frequencies[term] > postings:
            break
        rows, points = words.postings([term], postings), worth[term]
        for row in rows:
            sums[row] = so_far(row, 0.0) + points
        postings, read = postings - len(rows), read + 1
    # Terms too common to read alone are still rare together.
    common = [term for term in rarest[: read + 3] if term in wording.wanted.words][-3:]
    if read < 4 and len(common) > 1 and (unread := [term for term in common if term in rarest[read:]]):
        points = sum(worth[term] for term in unread)
        for row in words.postings(common, 200):
            sums[row] = so_far(row, 0.0) + points

    damping = [1 + K1 * (1 - B + B * length / wording.average_length) for length in _LENGTHS]
    mask = len(_LENGTHS) - 1
    estimates = {row >> LENGTH_BITS: points / damping[row & mask] for row, points in sums.items()}
    return sorted(estimates, key=estimates.__getitem__, reverse=True)


def sift(store: Store, ranked: Sequence[int], size: int, where: Filter) -> tuple[list[int], list[int]]:
    """The first `size` records that pass the filter, and those among the first `size` that do not."""
    passing: list[int] = []
    failing: list[int] = []
    start, step = 0, size
    while len(passing) < size and start < len(ranked):
        docs = ranked[start : start + step]
        kept = store.catalog.passing(docs, where)
        passing += [doc for doc in docs if doc in kept]
        failing += [doc for doc in docs if doc not in kept and not start]
        start, step = start + step, step * 4
    return passing[:size], failing
