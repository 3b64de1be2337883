"""Lets the command hook pass over a tool event that can match nothing, without opening the project.

An event that goes the usual way leaves a note of where its folder's stores are. The next ones glance at those
stores, and set aside what they saw. Any doubt sends an event the usual way.
"""

import json
import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from hardwon.agents import activity, neighbours, relay
from hardwon.agents.events import Event, Notice
from hardwon.model.triggers import searchable
from hardwon.project.home import make_private
from hardwon.text import shell
from hardwon.text.safe import well_formed

if TYPE_CHECKING:
    from hardwon.db.glance import Glance
    from hardwon.db.workspace import Workspace


def settles(notice: Notice) -> bool:
    """Whether this notice about tools needs no answer and has been dealt with."""
    if any(event.failed for event in notice.events):
        return False
    try:
        with open(_note("folder", os.path.realpath(notice.cwd)), "rb") as file:
            cwd, worktree, project_folder, stores, stamps = json.load(file)
    except (OSError, ValueError):  # It is the folder's first event, or another hook is writing the note.
        return False
    if cwd != os.path.realpath(notice.cwd) or any(_stamp(path) != stamp for path, stamp in stamps.items()):
        return False
    if any(_is_of_note(notice, event) for event in notice.events) or activity.is_piling_up(project_folder):
        return False
    if any(neighbours.reached(notice, worktree)):
        return False
    asking = [event for event in notice.events if event.kind != "read"]
    if asking and any(_may_match(store, notice, asking, worktree) for store in stores):
        return False
    activity.set_aside(project_folder, notice, with_output=False)
    return True


def prepare(workspace: "Workspace", notice: Notice, *, failing: bool) -> None:
    """Leave the note for this folder. A `failing` session's outputs all go the usual way."""
    from hardwon.agents import pending
    from hardwon.model.project import OFF_MARKER
    from hardwon.sharing import folder

    pending.remove_expired()
    make_private(relay.folder())
    cwd, top = os.path.realpath(notice.cwd), workspace.worktree
    # What changes when the folder comes to belong to another project, or git brings shared records.
    watched = [workspace.home / "places", top / ".git" / "config", top / folder.FOLDER]
    watched += [] if os.path.isdir(top / ".git") else [top]
    watched += [path for path in (top / cwd, *(top / cwd).parents) if top in path.parents]
    stamps = {str(path): _stamp(str(path)) for path in watched}
    stamps[str(workspace.project.folder / OFF_MARKER)] = ""  # The note lapses while memory is off.
    stores = [str(store.database.path) for store in workspace.stores]
    notes = {
        _note("folder", cwd): not folder.may_have_news(workspace)
        and [cwd, str(top), str(workspace.project.folder), stores, stamps],
        _note("failing", notice.key): failing,
    }
    for path, content in notes.items():
        if content:
            with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                json.dump(content, file)
        else:
            with suppress(FileNotFoundError):
                os.unlink(path)


def _is_of_note(notice: Notice, event: Event) -> bool:
    """An output that reads as an error, or that may show one to have been got round."""
    if event.kind != "output":
        return False
    from hardwon.text.error_lines import error_lines

    lines = error_lines(event.text, failed=False) if event.text else []
    # A command that only looks may show a file's errors, or complain itself: `cat: ...`.
    alarming = lines and (shell.actions(event.key) or any(line.split()[0].endswith(":") for line in lines))
    return bool(alarming) or os.path.exists(_note("failing", notice.key))


def _may_match(store: str, notice: Notice, events: Sequence[Event], worktree: str) -> bool:
    from hardwon.db.glance import ask  # A file that was only read needs no store.

    return ask(store, lambda glance: any(_may_bring_up(glance, notice, event, worktree) for event in events))


def _may_bring_up(glance: "Glance", notice: Notice, event: Event, worktree: str) -> bool:
    def may_trigger(kind: str, text: str) -> bool:
        return glance.may_trigger(kind, well_formed(searchable(text)))

    def names(paths: Sequence[str]) -> str:
        given = [os.path.join(event.key or notice.cwd, path.replace("\0", "")) for path in paths]
        return " ".join(path.removeprefix(worktree) for path in (*given, *map(os.path.realpath, given)))

    def may_warn(line: str) -> bool:
        commands = shell.simple_commands(line)
        actions = (words for words in commands if not shell.only_looks(words))
        tried = (" ".join(word for word in words if not word.startswith("-")) for words in actions)
        return may_trigger("command", " ".join(map(" ".join, commands))) or any(
            glance.may_mention(text, ("attempts", "failed_attempts")) for text in tried
        )

    match event.kind:
        case "command":
            written = shell.written_paths(event.text) if glance.has_triggers("path") else []
            return may_warn(event.text) or (bool(written) and may_trigger("path", names(written)))
        case "output":
            return may_trigger("error", event.text) or (notice.context_with_result and may_warn(event.key))
    cited = (os.path.basename(os.path.realpath(path)) for path in event.files if event.kind == "edited")
    return may_trigger("path", names(event.files)) or any(glance.may_mention(n, ("anchors",)) for n in cited)


def _note(kind: str, subject: str) -> str:
    return os.path.join(relay.folder(), f"{kind}-{zlib.crc32(ascii(subject).encode()):08x}")


def _stamp(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_ctime_ns} {status.st_mtime_ns}"
