"""Which folders are this project's, so that it learns from no other project's sessions."""

import os
from functools import cache
from pathlib import Path

from hardwon.db import registry
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.project import git
from hardwon.project.identity import has_marker, location_of
from hardwon.project.places import Places


class Folders:
    def __init__(self, workspace: Workspace) -> None:
        project, known = workspace.project, Places(workspace.home).all()
        self._roots = {project.root, *(other.root for other in known if other.id == project.id)}
        self._worktrees = {worktree for root in self._roots for worktree in _worktrees(root)}
        #: Its checkouts, those of linked projects included.
        self.tops = sorted(map(str, {project.worktree, *self._roots, *self._worktrees}))
        #: Containers mount one repository after another at one path, and a transcript names only the path.
        #: What happened there until another project was last used may be that one's.
        self.since = max(
            (
                path.stat().st_mtime
                for other in known
                if other.root in self._roots and other.id != project.id
                for name in (registry.STORE_FILE, registry.TRAIL_FILE, registry.HISTORY_FILE)
                for path in other.folder.glob(f"{name}*")
            ),
            default=0.0,
        )
        self.locate = cache(self._locate)

    def _locate(self, cwd: str) -> str | None:
        """The top of our checkout that holds the folder, None in another project, and "" in no project."""
        if not os.path.isabs(cwd) or "\0" in cwd:
            return ""
        folder = Path(os.path.realpath(cwd))
        for nearest in (folder, *folder.parents):
            if nearest in self._worktrees and not os.path.exists(nearest):
                return str(nearest)  # Git remembers a deleted worktree until it is pruned.
            if os.path.isdir(nearest):
                break
        try:
            location = location_of(nearest)
        except HardwonError:
            return ""
        is_project = bool(location.git_dir) or has_marker(location.root)
        if location.root in self._roots and (is_project or nearest == folder):
            return str(location.worktree)
        return None if is_project else ""


def _worktrees(root: Path) -> list[Path]:
    shared = found[1] if (found := git.directories(root)) else root
    links = shared.glob("worktrees/*/gitdir")
    return [(link.parent / os.fsdecode(link.read_bytes().strip())).resolve().parent for link in links]
