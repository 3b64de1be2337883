"""Warns an agent whose shell command repeats an attempt that a record lists as failed."""

import time

from hardwon.agents import shell
from hardwon.db.workspace import Workspace
from hardwon.model.recall import Candidate, Notes, Recall
from hardwon.model.record import Record
from hardwon.recall import engine, sessions
from hardwon.recall.query import make_query
from hardwon.recall.selection import Selection
from hardwon.text.safe import as_data, one_line, shorten
from hardwon.text.terms import terms

_ACTIONS_CHECKED = 8
_RECORDS_READ = 200


def warning(workspace: Workspace, command: str) -> str:
    """The warning, or "". A session hears of each attempt once, even if it was shown the record before."""
    began, settings = time.perf_counter(), workspace.settings
    with workspace.snapshot():
        repeated = _repeated(workspace, command) if settings.inject else []
    if not repeated:
        return ""
    key = workspace.actor.session
    with sessions.editing(workspace.trail, key) as session:
        selection = Selection(workspace, settings, session)
        for record, position, failure in repeated[: settings.max_records]:
            said = f"warned {record.id} {position}"
            if session.said.get(said) == record.digest():
                continue
            stale = selection.is_stale(record)
            if selection.say(_line(record, failure, stale, settings.record_chars), record.id):
                session.said[said] = record.digest()
                selection.candidates[record.id] = Candidate.of(record)._replace(verdict="brief", stale=stale)
        if not selection.candidates:
            return ""
        result = Recall(
            "",
            workspace.clock(),
            key,
            make_query(command, (), (), workspace.worktree),
            engine.logged_settings(settings),
            tuple(selection.candidates.values()),
            selection.parts(),
            round((time.perf_counter() - began) * 1000, 2),
            Notes("command"),
        )
        return engine.log(workspace, "recall-injected", result, settings).text


def _repeated(workspace: Workspace, command: str) -> list[tuple[Record, int, str]]:
    """Each live record with a matching attempt, that attempt's position, and its text with the reason."""
    found: dict[str, tuple[Record, int, str]] = {}
    for words in shell.actions(command)[:_ACTIONS_CHECKED]:
        needed = terms(" ".join(word for word in words if not word.startswith("-")))
        records = [
            r for store in workspace.stores for r in store.holding(needed[:12], _RECORDS_READ) if r.live
        ]
        for record in records:
            tried = [(a.action, a.why) for a in record.attempts if a.outcome == "failed"]
            for position, (action, why) in enumerate(
                [*tried, *((text, "") for text in record.failed_attempts)]
            ):
                if shell.repeats(words, action):
                    found.setdefault(record.id, (record, position, f"{action} ({why})" if why else action))
    return sorted(found.values(), key=lambda match: -match[0].updated_at)


def _line(record: Record, failure: str, stale: bool, limit: int) -> str:
    parts = [
        f"[{record.id}] Warning: this command repeats a failed attempt: {shorten(failure, limit // 2)}",
        "The code it cites has changed since" if stale else "",
        f"Problem: {shorten(record.problem, limit // 5)}",
        f"Cause: {record.root_cause}" if record.root_cause else "",
        f"What helped: {'; '.join(record.changes)}" if record.changes else "",
    ]
    return shorten(as_data(one_line(" · ".join(filter(None, parts)))), limit - 1) + "\n"
