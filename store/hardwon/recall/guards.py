"""Decides whether a guard denies a command or an edit that is about to run."""

import os
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hardwon.db.workspace import Workspace
from hardwon.model.audit import CALL_STOPPED
from hardwon.model.settings import Settings
from hardwon.project import faults
from hardwon.recall import rendering, sessions, triggers
from hardwon.recall.query import make_query
from hardwon.recall.triggers import Match
from hardwon.text import shell
from hardwon.text.safe import as_data, one_line, shorten

#: Events without a session count as one session, which a `stop` interrupts again after this many seconds.
_UNNAMED, _UNNAMED_SECONDS = "(no session)", 3600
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
    return _decide(workspace, "command", matches, command)


def at_edit(workspace: Workspace, paths: Sequence[str]) -> Denial | None:
    matches: list[Match] = []
    for store in workspace.stores:  # One that is damaged does not lift the other's guards.
        with faults.noting("checking guards", workspace.home), store.database.snapshot():
            matches += triggers.of_path_triggers([store], workspace.worktree, paths)
    return _decide(workspace, "edit", matches, "\n".join(dict.fromkeys(match.seen for match in matches)))


def _decide(workspace: Workspace, event: str, matches: Iterable[Match], call: str) -> Denial | None:
    """A `block` holds even if nothing can be logged. A `stop` that cannot be remembered would never end."""
    guarded = list({match.record.id: match for match in matches if match.record.guarded}.values())
    if not guarded:
        return None
    denying = blocks = [match for match in guarded if match.record.guard == "block"]
    with faults.noting("logging a stopped call", workspace.home):
        with sessions.editing(workspace.trail, workspace.actor.session or _UNNAMED) as session:
            due = blocks or [match for match in guarded if _is_due(workspace, session, match)]
            if due:
                _log(workspace, session, event, due, call)
        denying = due
    return _denial(denying) if denying else None


def _is_due(workspace: Workspace, session: sessions.Session, match: Match) -> bool:
    digest, time = session.said.get(f"stop {match.record.id}", (None, 0))
    lapsed = not workspace.actor.session and workspace.clock() - time > _UNNAMED_SECONDS
    return bool(lapsed or digest != match.record.digest())


def _log(
    workspace: Workspace, session: sessions.Session, event: str, matches: Sequence[Match], call: str
) -> None:
    now, ids = workspace.clock(), [match.record.id for match in matches]
    for record, *_ in matches:
        session.said |= {f"stop {record.id}": (record.digest(), now), f"trigger {record.id}": record.digest()}
    workspace.trail.count_use(ids, now, "enforced")
    text = make_query(call, (), (), workspace.worktree).prompt if workspace.settings.log_prompts else ""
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
