"""What a record remembers about the code it cites, so that `staleness` can tell when that has changed.

Anchors map a worktree-relative path to what was there:

    {"cart/lock.py": {"cited": true, "stamp": "...", "size": 812, "digest": "...",
                      "symbols": {"Lock.acquire": {"fingerprint": "...", "text": "def acquire..."}}}}

`cited` is false for a file that is listed only because a cited symbol was found in it. `text` is empty
for code that only the author of a shared record has seen.
"""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hardwon.errors import HardwonError
from hardwon.project import faults, git
from hardwon.sources.cited_code import is_named, name_parts, parse_code, parse_file, read_code
from hardwon.sources.files import digest, inside, stamp
from hardwon.sources.tracing import Tracer
from hardwon.sources.walk import is_secret
from hardwon.text.redaction import redact
from hardwon.text.safe import printable

# The text is kept only to show a diff. Change is detected by the fingerprint, which covers all of it.
_TEXT_PER_SYMBOL = 6_000
_TEXT_PER_RECORD = 24_000
_SEARCH_SECONDS = 0.5
_MOST_SHARED, _LONGEST_NAME = 1000, 1000


def capture(
    worktree: Path, files: Sequence[str], symbols: Sequence[str], *, search: bool = True
) -> dict[str, Any]:
    """The state of the cited files and symbols that exist, as JSON values. A failure is logged, not raised.

    A symbol is looked for in the cited files. With `search`, one that is in none of them is looked for
    in the whole worktree, which starts git, and is anchored if exactly one file defines it.
    """
    anchors: dict[str, Any] = {}
    missing = dict.fromkeys(symbol for symbol in symbols if name_parts(symbol))
    # A write must not fail because its citation could not be examined.
    for path in files:
        with faults.noting(f"anchoring {path}"):
            if anchor := _file_anchor(worktree, path, cited=True):
                anchors[path] = anchor
                for symbol in _anchor_symbols(worktree, path, anchor, symbols):
                    missing.pop(symbol, None)
    if missing and search:
        with faults.noting("looking for cited symbols"):
            _anchor_elsewhere(worktree, list(missing), anchors)
    _bound_texts(anchors)
    return anchors


def to_shared(anchors: Mapping[str, Any]) -> list[dict[str, str]]:
    """Anchors as a shared file holds them: the same on every machine, and without the code's text."""
    entries = []
    for path, anchor in sorted(anchors.items()):
        if anchor["cited"]:
            entries.append({"path": path})
        for name, state in sorted(anchor.get("symbols", {}).items()):
            entries.append({"path": path, "symbol": name, "fingerprint": state["fingerprint"]})
    return entries


def from_shared(
    worktree: Path, files: Sequence[str], symbols: Sequence[str], entries: object
) -> dict[str, Any]:
    """The anchors of a record that arrives with `entries` from `to_shared`: its author's, not today's code.

    What the entries do not cover, as after an edit by hand, is anchored as it is here. Refuses malformed entries.
    """
    theirs: dict[str, dict[str, str]] = {}
    for entry in _checked(entries):
        path, name = entry["path"], entry.get("symbol")
        if name and any(is_named(name_parts(symbol), path, name) for symbol in symbols):
            theirs.setdefault(path, {})[name] = entry["fingerprint"]
        elif not name and path in files:
            theirs.setdefault(path, {})
    anchors = capture(worktree, files, symbols, search=False)
    for path, fingerprints in theirs.items():
        # A file that git ignores, such as `.env`, was never meant to be in a clone.
        if not os.path.lexists(worktree / path) and git.run(worktree, "check-ignore", "--", path):
            continue
        anchor = anchors.get(path) or capture(worktree, [path], list(fingerprints), search=False).get(
            path, {}
        )
        anchors[path] = anchor = anchor | {"cited": path in files}
        states = anchor.get("symbols", {})
        differing = {
            name: {"fingerprint": fingerprint, "text": ""}
            for name, fingerprint in fingerprints.items()
            if states.get(name, {}).get("fingerprint") != fingerprint
        }
        if differing:
            # The author's version of the file is not here, so no stamp or content may stand for it.
            version = digest(repr((anchor.get("digest"), differing)).encode())
            anchor.update(stamp="", size=0, digest=version, symbols=states | differing)
    _bound_texts(anchors)
    return anchors


def _checked(entries: object) -> list[dict[str, str]]:
    def is_entry(entry: object) -> bool:
        return (
            isinstance(entry, dict)
            and entry.keys() in ({"path"}, {"path", "symbol", "fingerprint"})
            and all(
                isinstance(v, str) and 0 < len(v) <= _LONGEST_NAME and printable(v) == v
                for v in entry.values()
            )
        )

    if entries is None:
        return []
    if not isinstance(entries, list) or len(entries) > _MOST_SHARED or not all(map(is_entry, entries)):
        raise HardwonError("its anchors are not as Hardwon writes them; delete them to anchor it afresh")
    return [{key: redact(value) for key, value in entry.items()} for entry in entries]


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
    tracer = Tracer(worktree, _SEARCH_SECONDS)
    homes: dict[str, list[str]] = {symbol: [] for symbol in symbols}
    for path in tracer.code_naming([name_parts(symbol)[-1] for symbol in symbols]):
        if tracer.out_of_time:
            return  # a second definition may be in a file that was not reached
        if code := parse_file(worktree, path):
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
