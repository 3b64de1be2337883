"""How a worktree has drifted from a record's anchors. Worked out on request and never stored.

This runs in the hook: while the cited files are untouched it costs one `stat` each and imports no parser.
"""

import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from hardwon.model.sources import Drift
from hardwon.sources import files

if TYPE_CHECKING:
    from hardwon.sources.cited_code import CodeFile
    from hardwon.sources.tracing import Tracer

# For following renames. The hook has a second in all, and injects up to three records.
_SEARCH_SECONDS = 0.25


def drift(
    worktree: Path, anchors: Mapping[str, Any], *, seconds: float = _SEARCH_SECONDS
) -> tuple[Drift, ...]:
    """What moved, went or changed among the anchored files and symbols. Never raises.

    An edit that leaves the cited symbols saying the same thing is no drift. What cannot be traced
    within `seconds` counts as gone.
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
            from hardwon.sources.tracing import Tracer

            tracer = tracer or Tracer(worktree, seconds)
            found += _file_drift(worktree, path, anchor, tracer)
    return tuple(found)


def _same_content(path: Path, anchor: Mapping[str, Any]) -> bool:
    same_size = path.is_file() and path.stat().st_size == anchor["size"]
    return same_size and files.digest(files.read_bytes(path)) == anchor["digest"]


def _file_drift(worktree: Path, path: str, anchor: Mapping[str, Any], tracer: "Tracer") -> Iterator[Drift]:
    exists = (worktree / path).exists()
    now = path if exists else tracer.follow(path.rstrip("/"), anchor.get("size"), anchor.get("digest"))
    moved_to = None if now == path else now
    if now is None and anchor["cited"]:
        yield Drift(path, None, "gone")
    elif moved_to:
        yield Drift(path, None, "moved", moved_to)
    if "symbols" not in anchor:
        return
    code = _parsed(worktree, now) if now else None
    if now and code is None:
        return  # it is there but cannot be read, so nothing is known
    for name, state in anchor["symbols"].items():
        if code is None or name not in code:
            yield _missing_symbol(worktree, path, name, state, tracer)
        elif code.fingerprint(name) != state["fingerprint"]:
            yield Drift(path, name, "changed", moved_to, _diff(name, state, code.text(name)))


def _parsed(worktree: Path, path: str) -> "CodeFile | None":
    from hardwon.sources.cited_code import parse_code, read_code

    data = read_code(worktree, path)
    return None if data is None else parse_code(path, data)


def _missing_symbol(
    worktree: Path, path: str, name: str, state: Mapping[str, Any], tracer: "Tracer"
) -> Drift:
    """Moved, if the very same code now stands in another file. A namesake alone proves nothing."""
    for other in tracer.code_naming([name.rpartition(".")[2]]):
        if tracer.out_of_time:
            break
        code = _parsed(worktree, other)
        if code and name in code and code.fingerprint(name) == state["fingerprint"]:
            return Drift(path, name, "moved", other)
    return Drift(path, name, "gone", diff=_diff(name, state, ""))


def _diff(name: str, state: Mapping[str, Any], text: str) -> str:
    from difflib import unified_diff

    then, now = state["text"].splitlines(), text.splitlines()
    cut = state.get("cut", False)
    now = now[: len(then)] if cut else now
    lines = list(unified_diff(then, now, f"{name}, as recorded", f"{name}, now", lineterm=""))
    if cut:
        lines.append(f"(Only its first {len(then)} lines were kept for comparison.)")
    return "\n".join(lines)
