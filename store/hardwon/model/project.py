"""A project, as the home knows it."""

from pathlib import Path
from typing import NamedTuple


class Project(NamedTuple):
    id: str
    #: What identifies it: the main checkout, or the folder.
    root: Path
    #: The checkout that cited paths are relative to.
    worktree: Path
    #: Where its stores and settings are.
    folder: Path

    @property
    def name(self) -> str:
        return self.root.name or str(self.root)
