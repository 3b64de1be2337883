"""Every pair of near copies among the live records, kept up to date as records change.

Not all pairs are compared. Near copies share two of their rarest terms, so titles are grouped by such pairs of
terms, and each is compared with a few neighbours in its group. The work grows with the number of titles.
"""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

from hardwon.curation.similarity import LEAST_TITLE, near_copy, overlap, resembling, similarity, wording
from hardwon.db.outlines import Outline
from hardwon.db.workspace import Workspace

#: Up to this many changed records are looked up one by one, to see whether a new scan is needed at all.
_LOOKED_UP = 50
_PAGE = 500
_RAREST = 5
_NEIGHBOURS = 4
#: More look-alikes than this were filled into one template, as status notes are.
_SERIES = 12


class Pair(NamedTuple):
    newer: str
    older: str
    similarity: float
    #: Empty unless they conflict.
    difference: str


class Duplicates:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._revisions: dict[str, int] = {}
        self._pairs: list[Pair] = []
        self._judged: dict[tuple[str, int, str, int], Pair | None] = {}

    def among(self, live: Mapping[str, Outline]) -> list[Pair]:
        """Most alike first."""
        revisions = {record_id: outline.revision for record_id, outline in live.items()}
        if self._needs_scan(revisions):
            self._pairs = self._scan(sorted(live.values(), key=lambda one: (one.created_at, one.doc)))
        self._revisions = revisions
        return self._pairs

    def _needs_scan(self, revisions: Mapping[str, int]) -> bool:
        changed = {record_id for record_id, _ in revisions.items() ^ self._revisions.items()}
        if len(changed) > _LOOKED_UP or any(p.newer in changed or p.older in changed for p in self._pairs):
            return True
        written = self._workspace.get_many(changed & revisions.keys()).values()
        return any(resembling(self._workspace, record, 1) for record in written)

    def _scan(self, outlines: list[Outline]) -> list[Pair]:
        keys = [
            (outlines[newer].id, outlines[newer].revision, outlines[older].id, outlines[older].revision)
            for older, newer in sorted(likely_pairs([outline.terms for outline in outlines]))
        ]
        judged = {key: self._judged[key] for key in keys if key in self._judged}
        fresh = [key for key in keys if key not in judged]
        for start in range(0, len(fresh), _PAGE):
            page = fresh[start : start + _PAGE]
            records = self._workspace.get_many({record_id for key in page for record_id in (key[0], key[2])})
            for key in page:
                new, old = records[key[0]], records[key[2]]
                alike = similarity(new, old)
                copy = near_copy(new, old, alike)
                judged[key] = Pair(new.id, old.id, alike, copy.difference) if copy else None
        self._judged = judged
        return sorted(filter(None, map(judged.get, keys)), key=lambda pair: -pair.similarity)


def likely_pairs(titles: Sequence[str]) -> set[tuple[int, int]]:
    """Positions, the lower first, of titles that are alike. A title is its index terms, with spaces between."""
    counts = Counter(chain.from_iterable(set(title.split()) for title in titles))
    by_rarity = sorted(sorted(wording(counts)), key=counts.__getitem__)
    ranks = {term: rank for rank, term in enumerate(by_rarity)}
    first_shared = sum(counts[term] == 1 for term in by_rarity)
    sizes: list[int] = []
    shared: list[tuple[int, ...]] = []
    holders: defaultdict[int, list[int]] = defaultdict(list)
    for position, title in enumerate(titles):
        own = tuple(sorted({ranks[term] for term in title.split() if term in ranks}))
        common = own[bisect_left(own, first_shared) :]
        if 2 * len(common) < LEAST_TITLE * (len(own) + len(common)):
            common = ()  # Too much of it is in no other title.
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
    group: list[int], titles: Sequence[str], shared: list[tuple[int, ...]], sizes: list[int]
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
