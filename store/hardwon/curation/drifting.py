"""Staleness for a whole store. Records that cite one version of a file are traced together."""

import json
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.db.outlines import Outline
from hardwon.model.record import Record
from hardwon.model.sources import Drift
from hardwon.project import git
from hardwon.sources import files
from hardwon.sources.staleness import drift
from hardwon.sources.tracing import Answers

#: For following one rename. A person can wait longer than the hook.
_SECONDS = 2.0


def drifts_of(worktree: Path, record: Record) -> tuple[Drift, ...]:
    return drift(worktree, record.anchors, seconds=_SECONDS)


class _Cached(NamedTuple):
    stale: list[Drift]
    #: The files that were read for it, each with its stamp at the time.
    stamps: dict[str, str | None]


class Drifting:
    def __init__(self, worktree: Path) -> None:
        self._worktree = worktree
        self._known: dict[object, _Cached] = {}

    def stale(self, outlines: Iterable[Outline]) -> dict[str, list[str]]:
        """By record id, what is gone or has changed."""
        stamp = cache(self._stamp)
        versions = _by_file_version(outlines, stamp)
        commit = git.head(self._worktree).commit if versions else ""
        known: dict[object, _Cached] = {}
        answers: Answers = {}
        found: defaultdict[str, list[str]] = defaultdict(list)
        # In order of path, so that a file is parsed once.
        for (path, *version), citing in sorted(versions.items(), key=lambda entry: entry[0][0]):
            symbols = {
                name: state for anchor, _ in citing for name, state in anchor.get("symbols", {}).items()
            }
            key = (path, *version, commit, *symbols)
            answer = self._known.get(key)
            if not answer or any(then == "" or stamp(read) != then for read, then in answer.stamps.items()):
                joined = {**citing[0][0], "symbols": symbols} if symbols else citing[0][0]
                seconds = _SECONDS + len(symbols) / 4
                drifts = drift(self._worktree, {path: joined}, seconds=seconds, answers=answers)
                stamps = {read: stamp(read) for read in (path, *(d.moved_to for d in drifts if d.moved_to))}
                answer = _Cached([one for one in drifts if one.stale], stamps)
            known[key] = answer
            for anchor, ids in citing if answer.stale else ():
                own = [
                    d.describe()
                    for d in answer.stale
                    if not d.symbol or d.symbol in anchor.get("symbols", ())
                ]
                for record_id in ids if own else ():
                    found[record_id] += own
        self._known = known
        return found

    def _stamp(self, path: str) -> str | None:
        """None for a missing file, and "" for one too fresh to tell from its next version."""
        try:
            return files.stamp(os.stat(self._worktree / path))
        except (OSError, ValueError):
            return None


def _by_file_version(
    outlines: Iterable[Outline], stamp: Callable[[str], str | None]
) -> dict[tuple[str, str, bool], list[tuple[dict[str, Any], list[str]]]]:
    """Anchors, with the ids of their records, by path, content and whether the file itself is cited.

    Those whose file is untouched are left out, and so are any of another shape that an import brought.
    """
    citing = defaultdict(list)
    for outline in outlines:
        if outline.anchors:
            citing[outline.anchors].append(outline.id)
    versions = defaultdict(list)
    for anchors, ids in citing.items():
        for path, anchor in json.loads(anchors).items():
            usable = isinstance(anchor, dict) and isinstance(anchor.get("symbols", {}), dict)
            if usable and not (stamp(path) and anchor.get("stamp") == stamp(path)):
                versions[path, str(anchor.get("digest")), bool(anchor.get("cited"))].append((anchor, ids))
    return versions
