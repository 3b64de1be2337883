"""Tries triggers on the commands, edits and errors in the history."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from hardwon.db.workspace import Workspace
from hardwon.model.history import Entry
from hardwon.model.outcomes import PastMatch, Trial
from hardwon.model.record import Record
from hardwon.model.triggers import Trigger, searchable
from hardwon.records.drafting import draft
from hardwon.text import shell
from hardwon.text.paths import cite, is_inside

_MATCHES_KEPT = 200
#: A command may spell a word with these in it.
_QUOTING = re.compile(r"""["'\\]""")


def run(workspace: Workspace, triggers: Iterable[Any], *, guard: bool = False) -> list[Trial]:
    """`triggers` are given as to a write, and refused alike. For a `guard`, a path matches commands that write it."""
    checked = draft(Record(kind="fact", text="trial"), {"triggers": triggers}, workspace.worktree).triggers
    entries, counts = cache(workspace.past.entries), workspace.past.counts()
    trials = []
    for trigger in checked:
        kinds = ["command"] if not trigger.path else ["edit", "command"] if guard else ["edit"]
        past = (entry for kind in kinds for entry in entries(kind, with_errors=bool(trigger.error)))
        needle = _QUOTING.sub("", trigger.needle())
        found = [(text, entry) for entry in past if (text := _matched(workspace, trigger, needle, entry))]
        trials.append(_tally(trigger, sum(counts[kind] for kind in kinds), found))
    return trials


def _matched(workspace: Workspace, trigger: Trigger, needle: str, entry: Entry) -> str:
    """The part of an entry that matches, or ""."""
    if trigger.error:
        return next(filter(trigger.matches, entry.errors), "")
    if entry.kind == "edit":
        return next(filter(trigger.matches, filter(is_inside, entry.files)), "")
    if needle not in searchable(_QUOTING.sub("", entry.text)):
        return ""
    if trigger.command:
        return entry.text if trigger.matches(entry.text) else ""
    written = (cite(path, workspace.worktree) for path in shell.written_paths(entry.text))
    return entry.text if any(map(trigger.matches, filter(is_inside, written))) else ""


def _tally(trigger: Trigger, tried: int, found: list[tuple[str, Entry]]) -> Trial:
    alike: dict[str, list[Entry]] = {}
    for text, entry in sorted(found, key=lambda pair: -pair[1].time):
        alike.setdefault(text, []).append(entry)
    matches = [
        PastMatch(text, len(entries), sum(entry.failed for entry in entries), entries[0])
        for text, entries in alike.items()
    ]
    failed, sessions = sum(match.failed for match in matches), {entry.session for _, entry in found}
    return Trial(trigger, tried, len(found), failed, len(sessions), tuple(matches[:_MATCHES_KEPT]))
