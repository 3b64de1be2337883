"""Finds the few records worth scoring, reading a bounded number of postings whatever the store's size."""

from collections import defaultdict

from hardwon.db.store import Store
from hardwon.db.words import LENGTH_BITS, length_of
from hardwon.model.record import Filter
from hardwon.recall.scoring import K1, B, Scorer

POSTINGS = 2500
TERMS = 32


def shortlist(
    store: Store, scorer: Scorer, size: int, where: Filter, *, postings: int = POSTINGS
) -> tuple[list[int], list[int]]:
    """Document ids, likeliest first: up to `size` that pass the filter, and those ahead of them that do not."""
    words = store.words
    rarest = sorted(scorer.frequencies, key=scorer.frequencies.__getitem__)
    sums: defaultdict[int, float] = defaultdict(float)
    read = 0
    for term in rarest[:TERMS]:
        if read and scorer.frequencies[term] > postings:
            break
        rows, worth = words.postings([term], postings), scorer.worth[term]
        for row in rows:
            sums[row] += worth
        postings, read = postings - len(rows), read + 1
    # Terms too common to read alone are still rare together.
    if read < 4 and (common := [term for term in rarest[: read + 3] if term in scorer.wanted.words][-3:]):
        for row in words.postings(common, 200) if len(common) > 1 else ():
            sums[row] += sum(scorer.worth[term] for term in common if term in rarest[read:])

    mask = (1 << LENGTH_BITS) - 1
    shares = [
        (K1 + 1) / (1 + K1 * (1 - B + B * length_of(bits) / scorer.average_length))
        for bits in range(mask + 1)
    ]
    ranked = [row >> LENGTH_BITS for row in sorted(sums, key=lambda row: -sums[row] * shares[row & mask])]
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
