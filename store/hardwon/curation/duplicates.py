"""Every pair of near copies among the live records, kept up to date as records change."""

from collections.abc import Mapping
from typing import NamedTuple

from hardwon.curation.disagreement import disagreement
from hardwon.curation.pairing import likely_pairs
from hardwon.curation.resembling import resembling
from hardwon.curation.similarity import NEAR_COPY, similarity
from hardwon.db.outlines import Outline
from hardwon.db.workspace import Workspace

#: Up to this many changed records are looked up one by one, to see whether a new scan is needed at all.
_LOOKED_UP = 50
_PAGE = 500


class Pair(NamedTuple):
    newer: str
    older: str
    similarity: float
    #: Empty unless they conflict.
    difference: str


class Duplicates:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._digests: dict[str, int] = {}
        self._pairs: list[Pair] = []
        self._judged: dict[tuple[str, int, str, int], Pair | None] = {}

    def among(self, live: Mapping[str, Outline]) -> list[Pair]:
        """Most alike first."""
        digests = {record_id: outline.digest for record_id, outline in live.items()}
        if self._needs_scan(digests):
            self._pairs = self._scan(sorted(live.values(), key=lambda one: (one.created_at, one.doc)))
        self._digests = digests
        return self._pairs

    def _needs_scan(self, digests: Mapping[str, int]) -> bool:
        changed = {record_id for record_id, _ in digests.items() ^ self._digests.items()}
        if len(changed) > _LOOKED_UP or any(p.newer in changed or p.older in changed for p in self._pairs):
            return True
        written = self._workspace.get_many(changed & digests.keys()).values()
        return any(resembling(self._workspace, record, 1) for record in written)

    def _scan(self, outlines: list[Outline]) -> list[Pair]:
        keys = [
            (outlines[newer].id, outlines[newer].digest, outlines[older].id, outlines[older].digest)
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
                judged[key] = (
                    Pair(new.id, old.id, alike, disagreement(new, old)) if alike >= NEAR_COPY else None
                )
        self._judged = judged
        return sorted(filter(None, map(judged.get, keys)), key=lambda pair: -pair.similarity)
