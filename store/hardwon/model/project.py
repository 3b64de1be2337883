"""A project, as the home knows it."""

import os
from pathlib import Path
from typing import NamedTuple


class Project(NamedTuple):
    id: str
    #: What identifies it: the main checkout, the git directory if there is none, or the plain folder.
    root: Path
    #: The checkout that cited paths are relative to.
    worktree: Path
    #: Where its stores and settings are.
    folder: Path

    @property
    def name(self) -> str:
        """The root's name. A git directory is named for its project: `shop/.bare` and `shop.git` are shop."""
        name = self.root.name
        if (name.startswith(".") or name.endswith(".git")) and os.path.isfile(self.root / "HEAD"):
            name = name.removesuffix(".git") if name.endswith(".git") else self.root.parent.name
        return name or str(self.root)


class Relative(NamedTuple):
    """A project that may be the same as the open one, but whose memory is kept apart."""

    project: Project
    #: Finishes a sentence about it, such as "was at this path before".
    relation: str

    def describe(self) -> str:
        other = self.project
        return (
            f"{other.id} ({other.root}) {self.relation}, and has a separate memory. "
            f"To use it here: `hardwon projects link {other.id}`"
        )
