"""Staleness for a whole store. Records that cite the same code in the same state share one answer."""

import json
import os
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from hardwon.db.outlines import Outline
from hardwon.model.record import Record
from hardwon.model.sources import Drift
from hardwon.project import git
from hardwon.sources import files
from hardwon.sources.staleness import drift

#: For following one rename. A person can wait longer than the hook.
_SECONDS = 2.0


def drifts_of(worktree: Path, record: Record) -> tuple[Drift, ...]:
    return drift(worktree, record.anchors, seconds=_SECONDS)


class Drifting:
    def __init__(self, worktree: Path) -> None:
        self._worktree = worktree
        self._known: dict[tuple[str, str, str], tuple[str, ...]] = {}

    def stale(self, outlines: Iterable[Outline]) -> dict[str, list[str]]:
        """By record id, what is gone or has changed."""
        citing: defaultdict[str, list[str]] = defaultdict(list)
        for outline in outlines:
            if outline.anchors:
                citing[outline.anchors].append(outline.id)
        by_path = defaultdict(list)
        for anchors, ids in citing.items():
            for path, anchor in json.loads(anchors).items():
                by_path[path].append((anchor, ids))
        commit = git.head(self._worktree).commit if by_path else ""
        known = {}
        found: defaultdict[str, list[str]] = defaultdict(list)
        # A file's anchors are taken together, so that it is parsed once.
        for path, anchored in by_path.items():
            stamp = self._stamp(path)
            for anchor, ids in anchored:
                if stamp and isinstance(anchor, dict) and anchor.get("stamp") == stamp:
                    continue
                key = (path, repr(anchor), f"{stamp} {commit}")
                if key not in known:
                    known[key] = (
                        self._known[key] if stamp != "" and key in self._known else self._ask(path, anchor)
                    )
                for record_id in ids if known[key] else ():
                    found[record_id] += known[key]
        self._known = known
        return found

    def _ask(self, path: str, anchor: object) -> tuple[str, ...]:
        drifts = drift(self._worktree, {path: anchor}, seconds=_SECONDS)
        return tuple(found.describe() for found in drifts if found.stale)

    def _stamp(self, path: str) -> str | None:
        """None for a missing file, and "" for one too fresh to tell from its next version."""
        try:
            return files.stamp(os.stat(self._worktree / path))
        except (OSError, ValueError):
            return None
