"""Turning a project's memory off and on, and the spans of time for which it was off.

While it is off, a marker file holds the time at which that began. Turning it on renames the marker into the
folder of pauses, under the time of its end, so either step is one change to the file system.
"""

import math
import os
from contextlib import suppress
from pathlib import Path

from hardwon.errors import HardwonError
from hardwon.model.project import OFF_MARKER, Project
from hardwon.project.home import make_private, move, refusing_os_errors, write_whole
from hardwon.project.recognition import birth

_FOLDER = "pauses"


def begin(project: Project, now: float) -> bool:
    """False if it was off already."""
    if project.is_off:
        return False
    with refusing_os_errors("turn memory off"):
        write_whole(project.folder / OFF_MARKER, repr(now))
    return True


def end(project: Project, now: float) -> bool:
    """False if it was on already."""
    with refusing_os_errors("turn memory on"), suppress(FileNotFoundError):
        make_private(project.folder / _FOLDER)
        move(project.folder / OFF_MARKER, project.folder / _FOLDER / f"{now!r}_{os.urandom(4).hex()}")
        return True
    return False


def carry(here: Project, there: Project) -> None:
    """What happened during one project's pauses stays unknown to the one that it is linked to."""
    with refusing_os_errors(f"write to {there.folder}"):
        for path in _files(here):
            write_whole(there.folder / _FOLDER / path.name, path.read_text("ascii", "replace"))


class Pauses:
    """The pauses that have ended."""

    def __init__(self, project: Project) -> None:
        with refusing_os_errors("read when memory was off"):
            self._spans = list(map(_span, _files(project)))

    def __bool__(self) -> bool:
        return bool(self._spans)

    def cover(self, time: float) -> bool:
        return any(began <= time <= ended for began, ended in self._spans)

    def interrupted(self, transcript: str, until: float = math.inf) -> bool:
        """Whether memory was off at any time since this file was made. A file of unknown age counts as old."""
        born = birth(Path(transcript)) / 1e9 if self._spans else 0
        return any(began <= until and born <= ended for began, ended in self._spans)


def _files(project: Project) -> list[Path]:
    return list((project.folder / _FOLDER).glob("[0-9]*"))


def _span(path: Path) -> tuple[float, float]:
    try:
        return float(path.read_bytes()), float(path.name.partition("_")[0])
    except ValueError:
        raise HardwonError(
            f"{path}, which says when memory was off, is damaged. Deleting it lets that time be learned."
        ) from None
