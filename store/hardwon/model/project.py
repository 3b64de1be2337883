"""A project, as the home knows it."""

import os
from pathlib import Path
from typing import NamedTuple

from hardwon.errors import HardwonError

#: A file in a project's folder, which is there while its memory is off.
OFF_MARKER = "off"
IS_OFF = "Memory is off in this project: nothing is stored, recalled or guarded. `hardwon on` resumes it."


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

    @property
    def label(self) -> str:
        return f"{self.name} ({self.root})"

    @property
    def is_off(self) -> bool:
        """Whether a person has turned its memory off. It looks each time, so a running process knows at once."""
        return os.path.exists(os.path.join(self.folder, OFF_MARKER))

    def require_on(self) -> None:
        if self.is_off:
            raise HardwonError(IS_OFF)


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
