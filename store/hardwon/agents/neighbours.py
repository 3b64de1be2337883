"""Finds where a call reaches beyond its session's project, since the guards of the project there hold too."""

import os
from collections.abc import Iterator

from hardwon.agents.events import Event, Notice
from hardwon.text import shell

_MOST_FOLDERS = 20


def reached(notice: Notice, worktree: str) -> Iterator[tuple[str, Event]]:
    """Each other worktree that the call works or writes in, with the event that its guards are to judge."""
    for event in notice.events:
        paths = list(event.files) if event.kind == "edit" else []
        if event.kind == "command":
            folder = event.key or notice.cwd
            paths = [os.path.join(folder, path) for path in shell.written_paths(event.text)]
            if folder != notice.cwd and (top := _other_worktree(folder, worktree)):
                yield top, event
            yield from _after_cd(event.text, folder, worktree)
        written: dict[str, list[str]] = {}
        for path in paths:
            if top := _other_worktree(path, worktree):
                written.setdefault(top, []).append(path)
        for top, files in written.items():
            yield top, Event("edit", files=tuple(files))


def _after_cd(line: str, cwd: str, worktree: str) -> Iterator[tuple[str, Event]]:
    for folder, commands in list(shell.run_elsewhere(line).items())[:_MOST_FOLDERS]:
        if top := _other_worktree(folder := os.path.join(cwd, folder), worktree):
            import shlex  # Few commands leave their project.

            yield top, Event("command", "; ".join(map(shlex.join, commands)), key=folder)


def _other_worktree(path: str, own: str) -> str:
    """The nearest folder at or above `path` that is marked as a project's top; "" if that is `own`, or none is."""
    folder = os.path.realpath(path.replace("\0", "").encode(errors="replace").decode())
    while folder not in (own, parent := os.path.dirname(folder)):
        if any(os.path.exists(os.path.join(folder, mark)) for mark in (".git", ".hardwon")):
            return folder
        folder = parent
    return ""
