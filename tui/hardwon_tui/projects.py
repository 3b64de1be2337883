"""Opens and names other projects, for the app and for the commands."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from hardwon import HardwonError

if TYPE_CHECKING:  # Every command imports this module.
    from hardwon import Memory
    from hardwon.model.everywhere import Located
    from hardwon.model.project import Project


def open_project(memory: Memory, project: Project) -> Memory:
    """The caller closes it. It is refused if its folder has gone, or has come to hold another project."""
    if os.path.isdir(project.root):
        opened = memory.open_project(project.root)
        if opened.project.id == project.id:
            return opened
        opened.close()
    raise HardwonError(
        f"{project.name} is no longer at {project.root}. Where it is now, run `hardwon projects relink {project.id}`."
    )


def short_names(projects: Iterable[Project]) -> dict[Project, str]:
    """Namesakes are told apart by the folder that each lies in."""
    distinct = set(projects)
    counts = Counter(project.name for project in distinct)
    return {p: p.name if counts[p.name] == 1 else f"{p.root.parent.name}/{p.name}" for p in distinct}


def place_of(located: Located, names: Mapping[Project, str]) -> str:
    return "global" if located.hit.record.scope == "global" else names.get(located.project, located.place)
