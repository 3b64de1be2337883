"""What a record remembers about the code it cites, so that `staleness` can tell when that has changed.

Anchors map a worktree-relative path to what was there:

    {"cart/lock.py": {"cited": true, "stamp": "...", "size": 812, "digest": "...",
                      "symbols": {"Lock.acquire": {"fingerprint": "...", "text": "def acquire..."}}}}

`cited` is false for a file that is listed only because a cited symbol was found in it.
"""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from hardwon.sources.cited_code import name_parts, parse_code, read_code
from hardwon.sources.files import digest, inside, stamp
from hardwon.sources.walk import is_secret

# The text is kept only to show a diff. Change is detected by the fingerprint, which covers all of it.
_TEXT_PER_SYMBOL = 6_000
_TEXT_PER_RECORD = 24_000
_SEARCH_SECONDS = 0.5


def capture(
    worktree: Path, files: Sequence[str], symbols: Sequence[str], *, search: bool = True
) -> dict[str, Any]:
    """The state of the cited files and symbols that exist, as JSON values. Never raises.

    A symbol is looked for in the cited files. With `search`, one that is in none of them is looked for
    in the whole worktree, which starts git, and is anchored if exactly one file defines it.
    """
    anchors: dict[str, Any] = {}
    # A write must not fail because its citation could not be examined.
    with suppress(Exception):
        missing = dict.fromkeys(symbol for symbol in symbols if name_parts(symbol))
        for path in files:
            if anchor := _file_anchor(worktree, path, cited=True):
                anchors[path] = anchor
                for symbol in _anchor_symbols(worktree, path, anchor, symbols):
                    missing.pop(symbol, None)
        if missing and search:
            _anchor_elsewhere(worktree, list(missing), anchors)
    _bound_texts(anchors)
    return anchors


def _file_anchor(worktree: Path, path: str, *, cited: bool) -> dict[str, Any] | None:
    try:
        status = target.stat() if (target := inside(worktree, path)) else None
    except OSError:
        return None
    if status is None:
        return None
    data = None if is_secret(path) else read_code(worktree, path)
    if data is None:
        return {"cited": cited}
    return {"cited": cited, "stamp": stamp(status), "size": len(data), "digest": digest(data)}


def _anchor_symbols(worktree: Path, path: str, anchor: dict[str, Any], symbols: Sequence[str]) -> list[str]:
    """Add to a file's anchor those of the symbols that it defines, and return them."""
    data = read_code(worktree, path) if symbols and "digest" in anchor else None
    mentioned = [s for s in symbols if data and (parts := name_parts(s)) and parts[-1].encode() in data]
    code = parse_code(path, data) if data and mentioned else None
    if code is None:
        return []
    found = {symbol: names for symbol in mentioned if (names := code.named(symbol, path))}
    for name in (name for names in found.values() for name in names):
        state = {"fingerprint": code.fingerprint(name), "text": code.text(name)}
        anchor.setdefault("symbols", {})[name] = state
    return list(found)


def _anchor_elsewhere(worktree: Path, symbols: list[str], anchors: dict[str, Any]) -> None:
    from hardwon.sources.tracing import Tracer

    tracer = Tracer(worktree, _SEARCH_SECONDS)
    homes: dict[str, list[str]] = {symbol: [] for symbol in symbols}
    for path in tracer.code_naming([name_parts(symbol)[-1] for symbol in symbols]):
        if tracer.out_of_time:
            return  # a second definition may be in a file that was not reached
        data = read_code(worktree, path)
        if data and (code := parse_code(path, data)):
            for symbol in symbols:
                homes[symbol] += [path] if code.named(symbol, path) else []
    for symbol, paths in homes.items():
        if len(paths) == 1 and (
            anchor := anchors.get(paths[0]) or _file_anchor(worktree, paths[0], cited=False)
        ):
            anchors[paths[0]] = anchor
            _anchor_symbols(worktree, paths[0], anchor, [symbol])


def _bound_texts(anchors: dict[str, Any]) -> None:
    states = [state for anchor in anchors.values() for state in anchor.get("symbols", {}).values()]
    for state in states:
        room = min(_TEXT_PER_SYMBOL, _TEXT_PER_RECORD // len(states))
        if len(state["text"]) > room:
            state.update(text=state["text"][:room].rpartition("\n")[0], cut=True)
