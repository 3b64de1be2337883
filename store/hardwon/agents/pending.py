"""What a hook announces for another process to pick up moments later: a call of our tools, or a subagent's task.

An MCP call says neither which session makes it nor in which folder, but the hook that runs just before it knows.
Claude Code names a subagent's task before it starts, and its id after. Each announcement is a small file, removed
when it is picked up or has expired.
"""

import json
import os
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.agents import relay
from hardwon.agents.events import Event, Notice
from hardwon.project.home import default_home, delete, make_private

#: A call may wait for the user's permission. A subagent starts at once, unless it was denied.
#: The last two are the notes of `shortcut`.
_SECONDS_KEPT = {"call": 3600, "task": 30, "folder": 86_400, "failing": 3600}
_LOCK_SECONDS = 0.25


class Caller(NamedTuple):
    cwd: str
    session: str


def settle(notice: Notice) -> Notice:
    """The notice without what it only announces, and with the task that was announced for its subagent."""
    events = []
    for event in notice.events:
        if event.kind == "call":
            marks = [event.text, notice.subagent or notice.session, relay.harness_process(), event.arguments]
            _leave("call", [event.key], [marks, notice.cwd, notice.key])
        elif event.kind == "delegation":
            _leave_task(notice, event)
        else:
            events.append(_with_task(notice, event) if event.kind == "task" and not event.text else event)
    return notice._replace(events=tuple(events))


def caller(
    tool: str, arguments: int, call_id: str, thread: str, is_own: Callable[[str], bool]
) -> Caller | None:
    """Who announced this call. It is known by its id, else by its thread, else by its process and arguments.

    One process may have sessions in many projects, so with other arguments only a folder that `is_own` will do.
    """
    own, ranked = [call_id, thread, relay.harness_process(), arguments], []
    for path, (marks, cwd, session) in _waiting("call", [tool]):
        same_id, same_thread, same_process, same_arguments = (
            mark != "" and mark == theirs for mark, theirs in zip(own, marks, strict=True)
        )
        if same_id or same_thread or (same_process and not thread and (same_arguments or is_own(cwd))):
            ranked.append(((same_id, same_thread, same_arguments, is_own(cwd)), path, Caller(cwd, session)))
    return next((found for _, path, found in sorted(ranked, reverse=True) if delete(path)), None)


def remove_expired() -> None:
    for kind, seconds in _SECONDS_KEPT.items():
        for path in relay.folder().glob(f"{kind}-*"):
            with suppress(FileNotFoundError):  # Another process was first.
                if time.time() - path.stat().st_mtime > seconds:
                    delete(path)


def _leave_task(notice: Notice, event: Event) -> None:
    from hardwon.project.places import Places  # No other event pays for these imports.
    from hardwon.text.redaction import redact

    if not Places(default_home(), _LOCK_SECONDS).project_at(notice.cwd).is_off:
        _leave("task", [notice.harness, notice.session, event.key], redact(event.text))


def _with_task(notice: Notice, event: Event) -> Event:
    """Subagents of one type start in the order in which they were asked for."""
    waiting = _waiting("task", [notice.harness, notice.session, event.key])
    return event._replace(text=next((task for path, task in waiting if delete(path)), ""))


def _leave(kind: str, subject: list[str], content: object) -> None:
    remove_expired()
    make_private(relay.folder())
    path = relay.folder() / f"{kind}-{time.time_ns()}-{os.urandom(4).hex()}"
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w", encoding="ascii") as file:
        json.dump([subject, content], file)


def _waiting(kind: str, subject: list[str]) -> Iterator[tuple[Path, Any]]:
    """Oldest first."""
    remove_expired()
    for path in sorted(relay.folder().glob(f"{kind}-*")):
        try:
            about, content = json.loads(path.read_bytes())
        except (FileNotFoundError, ValueError):  # It is another session's, just taken or still being written.
            continue
        if about == subject:
            yield path, content
