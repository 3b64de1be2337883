"""The one way into the history: an entry is cut to length, redacted, and kept from what was erased."""

import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from hardwon.db.history import LIVE, READ, Row
from hardwon.db.workspace import Workspace
from hardwon.model.history import Entry
from hardwon.records.erased_history import ErasedText
from hardwon.text.error_lines import LINE_CHARS, error_lines, may_hold_errors
from hardwon.text.redaction import redact
from hardwon.text.safe import ends, well_formed, without_injections
from hardwon.text.shell import actions

_CHARACTERS = {"command": 2_000, "summary": 20_000}
_USUAL_CHARACTERS, _OUTPUT_CHARACTERS, _MOST_FILES = 4_000, 20_000, 50
#: Redaction sees this much beyond a cut, since the part of a secret that a cut leaves is not known for one.
_MARGIN = 16_000
#: How a shell or a program that only looks at files complains: `ls: cannot access`, `zsh:1: no matches`.
_COMPLAINT = r"(?m)^(?:/\S*/)?\(?[\w-]+\)?:(?:\d+:)? .*"
_END_OF_TIME = 1e10
#: How many more entries than it adds a write may remove from a full history. A hook has time for that.
_TRIMMED = 500


def add(workspace: Workspace, entries: Iterable[Entry]) -> None:
    """Store what has just happened. An entry without a time gets the present."""
    prompts, top, now = workspace.settings.log_prompts, str(workspace.worktree), workspace.clock()
    rows = [row for entry in entries if (row := cleaned(entry, top, now, prompts=prompts, seen=LIVE))]
    if rows:
        store(workspace, rows)


def store(workspace: Workspace, rows: Sequence[Row], stamps: Mapping[str, str] | None = None) -> list[Row]:
    """Commit rows together with how far their sources were read. Returns those that were new."""
    workspace.project.require_on()
    past = workspace.past
    with past.database.transaction():
        erased = workspace.keep(ErasedText).current()  # Under the lock, so that no erase comes in between.
        new = past.merge(
            [row._replace(entry=erased.taken_from(row.entry)) for row in rows] if erased else rows
        )
        past.set_stamps(stamps or {})
        past.trim(workspace.settings.history_mb * 1_000_000, _TRIMMED + len(rows))
    return new


def cleaned(entry: Entry, top: str, now: float, *, prompts: bool, seen: int = READ) -> Row | None:
    """The entry as it may be kept, or None. `top` is its checkout, and `prompts` the setting `log_prompts`."""
    kind = entry.kind
    withheld = not prompts and kind in ("prompt", "rejection", "summary")  # A summary quotes the prompts.
    text = "" if withheld else _kept(entry.text, _CHARACTERS.get(kind, _USUAL_CHARACTERS))
    files = entry.files and tuple(filter(None, (_cited(path, top) for path in entry.files[:_MOST_FILES])))
    call = entry.call and _kept(entry.call, _CHARACTERS["command"])
    if not (text or files or call):
        return None
    kept = Entry(
        kind,
        text,
        well_formed(entry.session[:200]),
        entry.time if 0 < entry.time < _END_OF_TIME else now,
        well_formed(entry.subagent[:200]),
        entry.failed,
        _errors(entry) if entry.output or entry.errors else (),
        files,
        entry.typed,
        call,
        entry.commit,
        entry.reverts and _kept(entry.reverts, 200),
    )
    return Row(kept, zlib.crc32(f"{kind} {call or text or files}".encode()), seen)


def _kept(text: str, most: int) -> str:
    text = without_injections(text).replace("\r\n", "\n").strip()
    return ends(_redacted(ends(text, most + _MARGIN)), most)


def _redacted(text: str) -> str:
    return redact(well_formed(text.replace("\0", "")))


def _errors(entry: Entry) -> tuple[str, ...]:
    """Redaction is slow, so most outputs lose all but their error lines first."""
    if entry.errors:
        return tuple(_kept("\n".join(entry.errors), _USUAL_CHARACTERS).split("\n"))
    output = ends(without_injections(entry.output), _OUTPUT_CHARACTERS)
    if entry.failed:
        # Its last lines are kept however they read, and may be a secret only by what came before them.
        return tuple(error_lines(_redacted(output), failed=True))
    if not may_hold_errors(output):
        return ()
    if not actions(entry.text[: _CHARACTERS["command"]]):  # What it shows of a file is no error of its own.
        output = "\n".join(re.findall(_COMPLAINT, output[:2_000]))
    lines = error_lines(output, failed=False)
    if any(len(line) >= LINE_CHARS for line in lines):
        return tuple(error_lines(_redacted(output), failed=False))
    return tuple(_redacted("\n".join(lines)).split("\n")) if lines else ()


@lru_cache(4096)
def _cited(path: str, top: str) -> str:
    """The path from the top of the checkout, or "" for a file outside it."""
    inside = os.path.join(top, "")
    full = os.path.normpath(os.path.join(top, path))
    if not (full.startswith(inside) or (full := os.path.realpath(full)).startswith(inside)):
        return ""
    return _redacted(full[len(inside) :][:500].replace(os.sep, "/").replace("\n", " "))
