"""What became of one anchored file that is no longer as it was, and of its symbols."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from hardwon.model.sources import Drift
from hardwon.sources.cited_code import CodeFile, parse_code, read_code
from hardwon.sources.tracing import Tracer


def file_drift(worktree: Path, path: str, anchor: Mapping[str, Any], tracer: Tracer) -> Iterator[Drift]:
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


def _parsed(worktree: Path, path: str) -> CodeFile | None:
    data = read_code(worktree, path)
    return None if data is None else parse_code(path, data)


def _missing_symbol(worktree: Path, path: str, name: str, state: Mapping[str, Any], tracer: Tracer) -> Drift:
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
