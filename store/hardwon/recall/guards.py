"""Decides whether a guard denies a command or an edit that is about to run."""

import os
import zlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hardwon.db.workspace import Workspace
from hardwon.model.audit import CALL_STOPPED
from hardwon.model.record import Record
from hardwon.model.settings import Settings
from hardwon.project import faults
from hardwon.recall import rendering, sessions, triggers
from hardwon.recall.query import make_query
from hardwon.recall.triggers import Match
from hardwon.text import shell
from hardwon.text.safe import as_data, one_line, shorten

#: Events without a session count as one session, which a `stop` interrupts again after this many seconds.
_UNNAMED, _UNNAMED_SECONDS = "(no session)", 3600
#: No harness says which calls the model sent together, but it runs them sooner than the model can read a denial.
_TOGETHER_SECONDS = 2.0
_RECORDS_QUOTED = 3
_VERDICTS = {
    "stop": "Hardwon stopped this call once, so it did not run. The user wants you to read this first. "
    "If the call is still right, make it again and it will run.",
    "block": "Hardwon blocked this call, so it did not run. The user set this guard and only they can lift it. "
    "Do not retry it or get the same effect another way: do something else, or ask the user.",
}


class Denial(NamedTuple):
    #: For the model.
    reason: str
    #: One line for the person.
    notice: str


def at_command(workspace: Workspace, command: str, cwd: str = "") -> Denial | None:
    """Guards on paths count too, for the files that it plainly writes. `cwd` defaults to the project's root."""
    matches: list[Match] = []
    for store in workspace.stores:
        with faults.noting("checking guards", workspace.home), store.database.snapshot():
            matches += triggers.of_command_triggers([store], command)
            if store.triggers.any_of("path"):
                written = [os.path.join(cwd, path) for path in shell.written_paths(command)]
                matches += triggers.of_path_triggers([store], workspace.worktree, written)
    return _decide(workspace, "command", matches, command, (command, cwd))


def at_edit(workspace: Workspace, paths: Sequence[str], change: object = None) -> Denial | None:
    """`change` tells this edit from others of the same files."""
    matches: list[Match] = []
    for store in workspace.stores:  # One that is damaged does not lift the other's guards.
        with faults.noting("checking guards", workspace.home), store.database.snapshot():
            matches += triggers.of_path_triggers([store], workspace.worktree, paths)
    seen = "\n".join(dict.fromkeys(match.seen for match in matches))
    return _decide(workspace, "edit", matches, seen, (seen, change))


def _decide(
    workspace: Workspace, event: str, matches: Iterable[Match], text: str, call: object
) -> Denial | None:
    """A `block` holds even if nothing can be logged. A `stop` that cannot be remembered would never end.

    `text` is what is logged of the call, and `call` is equal when it is made again.
    """
    guarded = list({match.record.id: match for match in matches if match.record.guarded}.values())
    if not guarded:
        return None
    denying = blocks = [match for match in guarded if match.record.guard == "block"]
    with faults.noting("logging a stopped call", workspace.home):
        with sessions.editing(workspace.trail, workspace.actor.session or _UNNAMED) as session:
            checksum = zlib.crc32(ascii(call).encode())
            due = blocks or [match for match in guarded if _stops(workspace, session, match.record, checksum)]
            if due:
                _log(workspace, session, event, due, text)
        denying = due
    return _denial(denying) if denying else None


def _stops(workspace: Workspace, session: sessions.Session, record: Record, call: int) -> bool:
    """Whether this is the session's first matching call or was sent with it. The session notes the answer.

    It keeps the checksums of the denied calls until one is made again, which shows that the reason was read.
    """
    key, now = f"stop {record.id}", workspace.clock()
    digest, time, *denied = session.said.get(key, (None, 0))
    if digest != record.digest() or (not workspace.actor.session and now - time > _UNNAMED_SECONDS):
        denied = []
    elif not denied or call in denied or now - time > _TOGETHER_SECONDS:
        session.said[key] = [digest, time]
        return False
    session.said[key] = [record.digest(), now, *denied, call]
    return True


def _log(
    workspace: Workspace, session: sessions.Session, event: str, matches: Sequence[Match], text: str
) -> None:
    ids = [match.record.id for match in matches]
    session.said |= {f"trigger {record.id}": record.digest() for record, *_ in matches}
    workspace.trail.count_use(ids, workspace.clock(), "enforced")
    text = make_query(text, (), (), workspace.worktree).prompt if workspace.settings.log_prompts else ""
    workspace.log(CALL_STOPPED, ids, text, {"guard": matches[0].record.guard, "event": event})


def _denial(matches: Sequence[Match]) -> Denial:
    first = matches[0].record
    quoted = "".join(
        f"Because {as_data(one_line(why))}:\n{rendering.whole(record, Settings().record_chars, answer_only=True)}"
        for record, why, *_ in matches[:_RECORDS_QUOTED]
    )
    done = "blocked" if first.guard == "block" else "stopped"
    return Denial(
        f"{_VERDICTS[first.guard]}\n{quoted}".rstrip(),
        f"Hardwon {done} a call: {shorten(one_line(first.title), 100)} ({first.id})",
    )
