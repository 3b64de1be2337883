"""How a worktree has drifted from a record's anchors. Worked out on request and never stored.

This runs in the hook: while the cited files are untouched it costs one `stat` each and imports no parser.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.sources import files

if TYPE_CHECKING:
    from hardwon.model.sources import Drift
    from hardwon.sources.tracing import Answers

# For following renames. The hook has a second in all, and injects up to three records.
_SEARCH_SECONDS = 0.25


def drift(
    worktree: Path,
    anchors: Mapping[str, Any],
    *,
    seconds: float = _SEARCH_SECONDS,
    answers: Answers | None = None,
) -> tuple[Drift, ...]:
    """What moved, went or changed among the anchored files and symbols. Never raises.

    An edit that leaves the cited symbols saying the same thing is no drift. What cannot be traced
    within `seconds` counts as gone. Calls that share `answers` ask git each question once.
    """
    found: list[Drift] = []
    tracer = None
    for path, anchor in anchors.items():
        # Anchors may come from an import, and a file may vanish midway: neither must fail a recall.
        with suppress(Exception):
            location = os.path.join(worktree, path)
            if "symbols" not in anchor and os.path.exists(location):
                continue
            if files.unchanged(location, anchor.get("stamp", "")) or files.inside(worktree, path) is None:
                continue
            if "symbols" in anchor and _same_content(Path(location), anchor):
                continue
            from hardwon.sources.comparing import file_drift
            from hardwon.sources.tracing import Tracer

            tracer = tracer or Tracer(worktree, seconds, answers)
            found += file_drift(worktree, path, anchor, tracer)
    return tuple(found)


def _same_content(path: Path, anchor: Mapping[str, Any]) -> bool:
    same_size = path.is_file() and path.stat().st_size == anchor["size"]
    return same_size and files.digest(files.read_bytes(path)) == anchor["digest"]
