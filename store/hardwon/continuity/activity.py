"""Stores what a session did: its entries go to the history, and the files that it touched to the source index."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from hardwon.db import spool
from hardwon.db.workspace import Workspace
from hardwon.errors import StoreBusy
from hardwon.model.record import Actor
from hardwon.project import faults
from hardwon.recall import sessions
from hardwon.recall.query import make_query

#: A `read` of `files`, or the fields of a history entry.
Item = Mapping[str, Any]


def touch(workspace: Workspace, paths: Sequence[str]) -> None:
    """Make these files context for the session's next recall."""
    cited = make_query("", paths, (), workspace.worktree).files
    with sessions.editing(workspace.trail, workspace.actor.session) as session:
        session.touch(cited, ())


def files_waiting(workspace: Workspace) -> list[str]:
    """The files that this session touched according to the spool, newest first."""
    own = [entry for _, entry in _waiting(workspace) if entry["session"] == workspace.actor.session]
    return [path for entry in reversed(own) for path in _files(entry["items"])]


def store(workspace: Workspace, items: Sequence[Item]) -> None:
    if (files := _files(items)) and workspace.settings.index_on_read:
        from hardwon.sources.repository import Repository  # The hook seldom gets to either import.

        workspace.keep(Repository).notice(files)
    if happened := [item for item in items if item["kind"] != "read" and item["session"]]:
        from hardwon.history import intake
        from hardwon.model.history import Entry

        intake.add(workspace, [Entry(**{**item, "files": tuple(item.get("files", ()))}) for item in happened])


def take_in(workspace: Workspace) -> None:
    """Store what waits in the spool. It never raises. Of several processes, the one that removes an entry has it."""
    if workspace.project.is_off:
        return
    with faults.noting("storing a session's activity", workspace.home):
        entries = [entry for path, entry in _waiting(workspace) if spool.remove(path)]
        try:
            for entry in entries:
                if files := _files(entry["items"]):
                    touch(workspace.acting_as(Actor("agent", entry["session"])), files)
            store(workspace, [item for entry in entries for item in entry["items"]])
        except StoreBusy:
            for entry in entries:
                spool.put_activity(workspace.project.folder, entry)


def _waiting(workspace: Workspace) -> list[tuple[Path, dict[str, Any]]]:
    """Oldest first. They are not synced, so a crash may have left one damaged, which costs only itself."""
    found = []
    for path in spool.waiting(workspace.project.folder, spool.ACTIVITY):
        with faults.noting("reading a session's activity", workspace.home):
            if entry := spool.read(path):
                found.append((path, entry))
    return found


def _files(items: Sequence[Item]) -> list[str]:
    return list(dict.fromkeys(path for item in items for path in item.get("files", ())))
