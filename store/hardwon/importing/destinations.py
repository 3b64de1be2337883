"""Which project on this machine a source means, when it names one by a folder, a label or a slug."""

import os
import re
from collections.abc import Sequence
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

from hardwon.db.workspace import Workspace
from hardwon.model.project import Project
from hardwon.project.identity import locate
from hardwon.project.places import Places


class Destination(NamedTuple):
    #: The checkout that gets the records.
    worktree: Path
    #: The source's project was this subfolder, and its relative paths start there.
    subfolder: str = ""
    #: The checkout's path as the source knew it.
    old_root: str = ""

    def rebase(self, path: str, roots: Sequence[str]) -> str:
        """A cited path as it is from the top of this checkout."""
        for root in filter(None, (self.old_root, *roots)):
            if inner := beneath(root, path):
                return inner
        if self.subfolder and not re.match(r"[\\/]|\w:", path) and not os.path.exists(self.worktree / path):
            return f"{self.subfolder}/{path}"
        return path


class Destinations:
    def __init__(self, workspace: Workspace, mapped: Sequence[str]) -> None:
        """`mapped` names the projects that lived elsewhere and are this one."""
        self._here, self.mapped = workspace.project, mapped
        self._known = Places(workspace.home).all()
        self._found: dict[str, Destination | None] = {"": Destination(workspace.worktree)}
        self.unused = set(mapped)

    def find(self, name: str) -> Destination | None:
        """None if there is no such project here, or a label could mean several."""
        if name not in self._found:
            self._found[name] = self._asked_for(name) or self._on_this_machine(name)
        return self._found[name]

    def is_known(self, worktree: Path) -> bool:
        root = locate(worktree)[1]
        return any(project.root == root for project in self._known)

    def _asked_for(self, name: str) -> Destination | None:
        for mapped in sorted(self.mapped, key=len):
            if (inner := beneath(mapped, name)) is not None:
                self.unused.discard(mapped)
                return Destination(self._here.worktree, inner, mapped)
            if name.casefold() in (mapped.casefold(), _slug(mapped).casefold()):
                self.unused.discard(mapped)
                return Destination(self._here.worktree, old_root=mapped)
        return None

    def _on_this_machine(self, name: str) -> Destination | None:
        if "\0" in name:
            return None
        if re.search(r"[\\/].*[*?]", name):  # A pattern for a family of folders.
            pattern = os.path.expanduser(name).rstrip("/")
            ours = any(fnmatch(str(folder), pattern) for folder in (self._here.worktree, self._here.root))
            return self._found[""] if ours else None
        folders = [Path(os.path.expanduser(name))] if re.search(r"[\\/]", name) else _unslug(name)
        folders = [folder for folder in folders if folder.is_absolute() and os.path.isdir(folder)]
        if len(folders) > 1:
            folders = [folder for folder in folders if folder in (self._here.root, self._here.worktree)]
        if folders:
            worktree, root = locate(folders[0])
            inner = beneath(str(worktree), str(folders[0].resolve())) or ""
            ours = any(project.root == root and project.id == self._here.id for project in self._known)
            return Destination(self._here.worktree if ours else worktree, inner, str(worktree))
        if name.casefold() in (self._here.name.casefold(), self._here.worktree.name.casefold()):
            return self._found[""]
        named: dict[str, Project] = {
            project.id: project
            for project in self._known
            if project.name.casefold() == name.casefold() and project.root.is_dir()
        }
        if len(named) != 1:
            return None
        (project,) = named.values()
        return self._found[""] if project.id == self._here.id else Destination(project.root)


def beneath(root: str, path: str) -> str | None:
    """`path` from `root`, which is "" for the root itself, or None. Either may be a Windows path."""
    root, path = (text.replace("\\", "/").removeprefix("//?/").rstrip("/") + "/" for text in (root, path))
    start = path[: len(root)]
    matches = start.casefold() == root.casefold() if root[1:2] == ":" else start == root
    return path[len(root) :].rstrip("/") if matches else None


def _slug(path: str) -> str:
    """Claude Code's name for a project's folder."""
    return re.sub(r"[^A-Za-z0-9]", "-", path)


def _unslug(name: str) -> list[Path]:
    """The folders with this slug. A dash may have been any sign, so only the file system can tell."""
    top = "/" if name.startswith("-") else f"{name[0]}:\\" if name[1:3] == "--" else ""
    found, pending = [], [top] if top else []
    while pending:
        try:
            paths = [entry.path for entry in os.scandir(pending.pop())]
        except OSError:
            continue
        found += [Path(path) for path in paths if _slug(path) == name]
        pending += [path for path in paths if name.startswith(_slug(path) + "-")]
    return found
