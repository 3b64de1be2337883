"""Staleness for a whole store. Records that cite the same code in the same state share one answer."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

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


class _Answer(NamedTuple):
    stale: list[str]
    #: The files that it rests on, each with its stamp then.
    stamps: dict[str, str | None]

    def holds(self, stamp: Callable[[str], str | None]) -> bool:
        return all(then != "" and stamp(path) == then for path, then in self.stamps.items())


class Drifting:
    def __init__(self, worktree: Path) -> None:
        self._worktree = worktree
        self._known: dict[tuple[str, str, str], _Answer] = {}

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
        stamp = cache(self._stamp)
        known: dict[tuple[str, str, str], _Answer] = {}
        found: defaultdict[str, list[str]] = defaultdict(list)
        # A file's anchors are taken together, so that it is parsed once.
        for path, anchored in by_path.items():
            for anchor, ids in anchored:
                if stamp(path) and isinstance(anchor, dict) and anchor.get("stamp") == stamp(path):
                    continue
                key = (path, repr(anchor), commit)
                answer = known.get(key) or self._known.get(key)
                if not answer or (key not in known and not answer.holds(stamp)):
                    drifts = drift(self._worktree, {path: anchor}, seconds=_SECONDS)
                    read = {path, *(one.moved_to for one in drifts if one.moved_to)}
                    answer = _Answer(
                        [one.describe() for one in drifts if one.stale], {p: stamp(p) for p in read}
                    )
                known[key] = answer
                for record_id in ids if answer.stale else ():
                    found[record_id] += answer.stale
        self._known = known
        return found

    def _stamp(self, path: str) -> str | None:
        """None for a missing file, and "" for one too fresh to tell from its next version."""
        try:
            return files.stamp(os.stat(self._worktree / path))
        except (OSError, ValueError):
            return None
