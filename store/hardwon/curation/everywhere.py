"""`memory.everywhere`: search and Review over all the projects of a home. Only a person sees across them."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, nullcontext
from typing import TypeVar

from hardwon.curation.api import Curation
from hardwon.curation.review import checked_reasons
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.everywhere import Found, Located, Waiting
from hardwon.model.project import Project
from hardwon.model.recall import Hit
from hardwon.model.record import RECALLABLE, Filter
from hardwon.model.review import UNUSED_DAYS, ReviewItem
from hardwon.project.places import Places
from hardwon.recall import search
from hardwon.recall.query import make_query
from hardwon.records.revising import require_person
from hardwon.records.writer import Writer

T = TypeVar("T")
#: For one project's lock. The others are waiting their turn.
_WAIT = 1.0


class Everywhere:
    """A project that cannot be read costs only itself. Nothing is logged in any."""

    def __init__(self, writer: Writer) -> None:
        require_person(writer, "look into other projects")
        self._writer, self._workspace = writer, writer.workspace

    def projects(self) -> list[Project]:
        """Each memory once, at a root that exists if it has one. The open project is first."""
        here = self._workspace.project
        found = {here.id: here}
        for project in Places(self._workspace.home).all():
            known = found.get(project.id)
            if os.path.isdir(project.folder) and not (known and os.path.isdir(known.root)):
                found[project.id] = project
        return list(found.values())

    def search(self, query: str, limit: int = 8, *, where: Filter = RECALLABLE) -> Found:
        """Best first. A global record comes once, with the open project."""
        search.check_limit(limit)
        asked = make_query(query, (), (), self._workspace.worktree)

        def look(workspace: Workspace) -> list[Hit]:
            if workspace is self._workspace:
                return search.find(workspace, query, limit, where, query=asked)
            own = where._replace(scope="project")
            return [] if where.scope == "global" else search.find(workspace, query, limit, own, query=asked)

        hits, problems = [], {}
        for project in self.projects():
            try:
                hits += [Located(project, hit) for hit in self._in(project, look)]
            except HardwonError as error:
                problems[project] = str(error)
        merit = search.merit(query)
        return Found(sorted(hits, key=lambda located: merit(located.hit), reverse=True)[:limit], problems)

    def review(self, reasons: Sequence[str] = (), *, unused_days: float = UNUSED_DAYS) -> Iterator[Waiting]:
        """What waits in each project, one project at a time. To decide on an item, open its project."""
        reasons = checked_reasons(reasons)
        return (self.waiting(project, reasons, unused_days=unused_days) for project in self.projects())

    def waiting(
        self, project: Project, reasons: Sequence[str] = (), *, unused_days: float = UNUSED_DAYS
    ) -> Waiting:
        """One project's Review. What is only about global records is left to the open project's.

        Nothing waits in a project whose folder has gone, since no agent works there.
        """
        if not os.path.isdir(project.root):
            return Waiting(project, [])

        def look(workspace: Workspace) -> list[ReviewItem]:
            items = Curation(self._writer.on(workspace)).review(reasons, unused_days=unused_days)
            if workspace is self._workspace:
                return items
            common = workspace.global_store.catalog.statuses(
                filter(None, (record_id for item in items for record_id in (item.record_id, item.other_id)))
            )
            return [
                item
                for item in items
                if item.proposal or not {item.record_id, item.other_id or item.record_id} <= common.keys()
            ]

        try:
            return Waiting(project, self._in(project, look))
        except HardwonError as error:
            return Waiting(project, [], str(error))

    def _in(self, project: Project, look: Callable[[Workspace], T]) -> T:
        """Another project is open only for the look: fifty at once would use up a process's files."""
        own = self._workspace
        with (
            nullcontext(own)
            if project.id == own.project.id
            else closing(Workspace(own.home, project, wait=_WAIT, clock=own.clock))
        ) as workspace:
            return look(workspace)
