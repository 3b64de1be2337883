"""The projects in a home, and joining one project's memory to another's."""

import shutil
from collections import Counter
from contextlib import suppress

from hardwon.db.store import FILE, Store
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.project import Project
from hardwon.project.places import Places
from hardwon.records import adding, state
from hardwon.records.revising import require_person
from hardwon.records.writer import Writer

#: Records travel with their history. The rest belongs to one store, or to one clone.
_NOT_CARRIED = {
    "records",
    "history",
    "actions",
    "erasures",
    "share_scans",
    "share_folders",
    "share_trust",
    "states",
    "state_revisions",
}


class Projects:
    def __init__(self, writer: Writer) -> None:
        self._writer, self._workspace = writer, writer.workspace
        self._places = Places(writer.workspace.home)

    def all(self) -> list[Project]:
        """Every root that has been opened. Linked roots share an id."""
        return self._places.all()

    def find(self, name: str) -> Project:
        """By id, root or name."""
        return self._places.find(name)

    def size(self, project: Project) -> int | None:
        """How many records a project holds, or None if its store cannot be read."""
        store = Store(project.folder / FILE, "project")
        try:
            counts: Counter[tuple[str, str]] = store.catalog.counts()
            return sum(count for (_, status), count in counts.items() if status != "forgotten")
        except HardwonError:
            return None
        finally:
            store.database.close()

    def link(self, name: str, *, moved: bool = False) -> int:
        """Use another project's memory from this root too, or, if it `moved` here, from this root alone.

        This root's records, task state and audit trail are carried over, and the number of records is
        returned. Open the memory again afterwards.
        """
        require_person(self._writer, "link projects")
        here = self._workspace.project
        there = self._places.find(name)
        if there.id == here.id:
            raise HardwonError(f"{here.root} already uses the memory of {there.id}.")
        retired = here.folder.with_name(f".{here.id}.linked")
        target = Workspace(self._workspace.home, there, clock=self._workspace.clock)
        try:
            with self._workspace.local.transaction():
                carried = self._carry(self._writer.on(target))
                for sharing in self._places.all():
                    if sharing.id == here.id:
                        self._places.point(sharing, there, moved=moved)
                # A writer that is waiting for the lock must find the store gone. Windows cannot do this.
                with suppress(OSError):
                    here.folder.rename(retired)
        finally:
            target.close()
        self._workspace.close()
        for folder in (retired, here.folder):  # What is left is a copy that no erase could reach.
            shutil.rmtree(folder, ignore_errors=True)
        return carried

    def _carry(self, writer: Writer) -> int:
        source, target, carried = self._workspace.local, writer.workspace.local, 0
        with writer.action("linked", undoable=False, batch=True):
            for record in source:
                if not target.get(record.id) and not adding.was_erased(target, record):
                    writer.install(None, record, source.earlier_revisions(record.id))
                    carried += 1
            for name in source.documents.tables() - _NOT_CARRIED:
                theirs = {document.get("key") for document in target.table(name)}
                target.table(name).insert_multiple(
                    dict(d) for d in source.table(name) if d.get("key") not in theirs
                )
            for document in state.exported(self._workspace):
                state.adopt(writer, document)
        trail, limit = writer.workspace.trail, writer.workspace.settings.audit_limit
        with trail.database.transaction():
            for entry in self._workspace.trail.entries:
                trail.add(entry, limit)
        return carried
