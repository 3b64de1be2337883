"""What a look over all projects finds."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from hardwon.model.project import Project
from hardwon.model.recall import Hit
from hardwon.model.review import ReviewItem


class Located(NamedTuple):
    project: Project
    hit: Hit

    @property
    def place(self) -> str:
        return "global" if self.hit.record.scope == "global" else self.project.name


class Found(NamedTuple):
    hits: Sequence[Located]
    #: The projects that could not be searched, each with the cause.
    problems: Mapping[Project, str]


class Waiting(NamedTuple):
    """One project's Review, or the `problem` that keeps it from being read."""

    project: Project
    items: Sequence[ReviewItem]
    problem: str = ""
