"""Which titles in a whole store are worth comparing, without looking at all pairs.

Near copies share two of their rarest terms. Titles are grouped by such pairs of terms, and each is compared
with a few neighbours in its group, so the work grows with the number of titles.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain

from hardwon.curation.similarity import LEAST_TITLE, overlap, wording

_RAREST = 5
_NEIGHBOURS = 4
#: More look-alikes than this were filled into one template, as status notes are.
_SERIES = 12


def likely_pairs(titles: Sequence[str]) -> set[tuple[int, int]]:
    """Positions, the lower first, of titles that are alike. A title is its index terms, with spaces between."""
    counts = Counter(chain.from_iterable(set(title.split()) for title in titles))
    by_rarity = sorted(sorted(wording(counts)), key=counts.__getitem__)
    ranks = {term: rank for rank, term in enumerate(by_rarity)}
    first_shared = sum(counts[term] == 1 for term in by_rarity)
    sizes: list[int] = []
    shared: list[list[int]] = []
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for position, title in enumerate(titles):
        own = sorted({ranks[term] for term in title.split() if term in ranks})
        common = [rank for rank in own if rank >= first_shared]
        if 2 * len(common) < LEAST_TITLE * (len(own) + len(common)):
            common = []  # Too much of it is in no other title.
        sizes.append(len(own))
        shared.append(common * 2 if len(own) == 1 else common)
        for rank in shared[-1][:-1][: _RAREST - 1]:
            holders[rank].append(position)

    pairs: set[tuple[int, int]] = set()
    for rank, positions in holders.items():
        groups: defaultdict[int, list[int]] = defaultdict(list)
        for position in positions if len(positions) > 1 else ():
            rarest = shared[position][:_RAREST]
            for second in rarest[rarest.index(rank) + 1 :]:
                groups[second].append(position)
        for group in groups.values():
            if len(group) > 1:
                pairs.update(_alike_in(group, titles, shared, sizes))
    return pairs


def _alike_in(
    group: list[int], titles: Sequence[str], shared: list[list[int]], sizes: list[int]
) -> Iterator[tuple[int, int]]:
    crowded = len(group) > _SERIES
    if crowded:  # Sorted so, the most alike are next to each other.
        group.sort(key=lambda position: (shared[position], sizes[position], titles[position]))
    alike = []
    for place in range(1, len(group)):
        one = group[place]
        ours = set(shared[one])
        for other in group[max(place - (1 if crowded else _NEIGHBOURS), 0) : place]:
            if 2 * len(ours.intersection(shared[other])) >= LEAST_TITLE * (sizes[one] + sizes[other]):
                alike.append((other, one) if other < one else (one, other))
    if crowded and len(alike) > _SERIES:
        yield from (pair for pair in alike if _repeats(titles[pair[0]], titles[pair[1]]))
    else:
        yield from alike


def _repeats(one: str, other: str) -> bool:
    """Members of a series differ where the template was filled in. A copy only adds words."""
    ours, theirs = set(one.split()), set(other.split())
    return (ours <= theirs or theirs <= ours) and overlap(ours, theirs) >= LEAST_TITLE
