"""Finds where a call reaches beyond its session's project, since the guards of the project there hold too."""

import os

from hardwon.agents.events import Event, Notice
from hardwon.text.shell import written_paths


def reached(notice: Notice, worktree: str) -> list[tuple[str, Event]]:
    """Each other worktree that the call works or writes in, with the event that its guards are to judge."""
    found = []
    for event in notice.events:
        paths = list(event.files) if event.kind == "edit" else []
        ran_in = ""
        if event.kind == "command":
            paths = [os.path.join(event.key or notice.cwd, path) for path in written_paths(event.text)]
            if event.key not in ("", notice.cwd) and (ran_in := _other_worktree(event.key, worktree)):
                found.append((ran_in, event))
        written: dict[str, list[str]] = {}
        for path in paths:
            written.setdefault(_other_worktree(path, worktree), []).append(path)
        for top in written.keys() - {"", ran_in}:
            found.append((top, event._replace(kind="edit", files=tuple(written[top]))))
    return found


def _other_worktree(path: str, own: str) -> str:
    """The nearest folder at or above `path` that is marked as a project's top; "" if that is `own`, or none is."""
    folder = os.path.realpath(path.replace("\0", "").encode(errors="replace").decode())
    while folder not in (own, parent := os.path.dirname(folder)):
        if any(os.path.exists(os.path.join(folder, mark)) for mark in (".git", ".hardwon")):
            return folder
        folder = parent
    return ""
