"""How a worktree has drifted from a record's anchors. Worked out on request and never stored.

This runs in the hook: while the cited files are untouched it costs one `stat` each and imports no parser.
"""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.project import faults
from hardwon.sources import files
from hardwon.text.paths import cite

if TYPE_CHECKING:
    from hardwon.model.record import Record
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
    """What moved, went or changed among the anchored files and symbols. A failure is logged, not raised.

    An edit that leaves the cited symbols saying the same thing is no drift. What cannot be traced
    within `seconds` counts as gone. Calls that share `answers` ask git each question once.
    """
    found: list[Drift] = []
    tracer = None
    for path, anchor in anchors.items():
        with faults.noting(f"checking the cited {path}"):
            if _is_untouched(worktree, path, anchor):
                continue
            from hardwon.sources.tracing import Tracer, file_drift

            tracer = tracer or Tracer(worktree, seconds, answers)
            found += file_drift(worktree, path, anchor, tracer)
    return tuple(found)


def as_it_stands(worktree: Path, record: Record) -> tuple[Record, bool]:
    """A copy of the record to show, whose citations say where the code has moved, and whether it is stale."""
    drifts = drift(worktree, record.anchors)
    if moves := [found for found in drifts if found.moved_to]:
        moved = {m.path: f"{m.moved_to} (moved from {m.path})" for m in moves if not m.symbol}
        # A symbol that left on its own, or whose file the record does not list.
        others = [
            f"{m.moved_to} ({m.symbol} moved here from {m.path})" for m in moves if m.path not in moved
        ] + [text for path, text in moved.items() if path not in record.files]
        record = record._replace(files=(*others, *(moved.get(path, path) for path in record.files)))
    return record, any(found.stale for found in drifts)


def changed_symbols(worktree: Path, anchors: Mapping[str, Any], path: str) -> tuple[str, ...]:
    """The qualified names anchored in one file that have changed or left it. It starts no process.

    `path` is absolute or relative to the worktree. A failure is logged, not raised.
    """
    path = cite(path, worktree)
    with faults.noting(f"checking the cited {path}"):
        anchor = anchors.get(path, {})
        if "symbols" in anchor and not _is_untouched(worktree, path, anchor):
            from hardwon.sources.cited_code import parse_file

            if not (worktree / path).exists():
                return tuple(anchor["symbols"])
            if code := parse_file(worktree, path):
                return tuple(
                    name
                    for name, state in anchor["symbols"].items()
                    if name not in code or code.fingerprint(name) != state["fingerprint"]
                )
    return ()


def _is_untouched(worktree: Path, path: str, anchor: Mapping[str, Any]) -> bool:
    """Whether the file is as it was anchored, as far as the record cares, or is not the worktree's."""
    location = os.path.join(worktree, path)
    if "symbols" not in anchor and os.path.exists(location):
        return True
    if files.unchanged(location, anchor.get("stamp", "")) or files.inside(worktree, path) is None:
        return True
    same_size = (
        "symbols" in anchor and os.path.isfile(location) and os.path.getsize(location) == anchor["size"]
    )
    return same_size and files.digest(files.read_bytes(Path(location))) == anchor["digest"]
