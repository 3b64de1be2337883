"""Opens another project, for the app and for the commands."""

import os

from hardwon import HardwonError, Memory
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
