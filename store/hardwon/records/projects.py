"""The projects in a home: finding them, turning one off, and joining one's memory to another's."""

import shutil
from typing import Literal

from hardwon.db import registry, spool
from hardwon.db.history import HistoryFile
from hardwon.db.store import FILE, Store
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.project import Project, Relative
from hardwon.model.record import Record
from hardwon.project import faults, pauses
from hardwon.project.home import refusing_os_errors, require_closed
from hardwon.project.places import Places
from hardwon.records import erased_history, erasing, state, tombstones
from hardwon.records.revising import require_person
from hardwon.records.validation import content
from hardwon.records.writer import Writer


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
            counts = store.catalog.counts()
            return sum(count for (_, status), count in counts.items() if status != "forgotten")
        except HardwonError:
            return None
        finally:
            store.database.close()

    def relatives(self) -> list[Relative]:
        """Projects with records that may be this one, but were kept apart. Each says how to link it."""
        return [one for one in self._places.relatives(self._workspace.project) if self.size(one.project) != 0]

    def turn(self, way: Literal["on", "off"]) -> bool:
        """Turn this project's memory on or off. False if it was so already."""
        require_person(self._writer, f"turn memory {way}")
        change = pauses.begin if way == "off" else pauses.end
        if turned := change(self._workspace.project, self._workspace.clock()):
            self._workspace.log(f"memory-{way}")
        return turned

    def link(self, name: str, *, moved: bool = False) -> int:
        """Use another project's memory from this root too, or, if it `moved` here, from this root alone.

        This root's records, task state, audit trail and history are carried over, and the number of records is
        returned. Open the memory again afterwards.
        """
        require_person(self._writer, "link projects")
        here = self._workspace.project
        there = self._places.find(name)
        if there.id == here.id:
            raise HardwonError(f"{here.root} already uses the memory of {there.id}.")
        here.require_on()
        if there.is_off:
            raise HardwonError(
                f"Memory is off in {there.root}, and would be here too. Run `hardwon on` there first."
            )
        erasing.finish(self._workspace)
        if cause := erasing.unfinished(self._workspace):
            left = erasing.files_left(self._workspace)
            if self._workspace.local.table(registry.ERASURES).newest(1) or any(
                path.parent == here.folder for path in left
            ):
                raise HardwonError(f"Cannot link yet. {cause}")
        self._workspace.close()
        with refusing_os_errors("link"):  # Whoever kept it open would go on writing where nobody reads.
            require_closed(here.folder / FILE)
        retired = here.folder.with_name(f".{here.id}.linked")
        target = Workspace(self._workspace.home, there, clock=self._workspace.clock)
        try:
            with self._workspace.local.transaction():
                pauses.carry(here, there)
                carried = self._carry(self._writer.on(target))
                for sharing in self._places.all():
                    if sharing.id == here.id:
                        self._places.point(sharing, there, moved=moved)
                # A writer that is waiting for the lock must find the store gone.
                try:
                    here.folder.rename(retired)
                except OSError:  # Windows cannot, while the store is open.
                    self._workspace.local.database.retire()
            self._workspace.past.close()
            for folder in (retired, here.folder):
                spool.move(folder, there.folder)
                with faults.noting("carrying the history over", target.home):  # Damage there stops no link.
                    _carry_history(HistoryFile(folder / registry.HISTORY_FILE), target)
            erasing.finish(target, first=True)
        finally:
            target.close()
        self._workspace.close()
        for folder in (retired, here.folder):  # What is left is a copy that no erase could reach.
            shutil.rmtree(folder, ignore_errors=True)
        return carried

    def _carry(self, writer: Writer) -> int:
        """Copy what the registry says to. What either project has erased is then erased in both."""
        source, target = self._workspace.local, writer.workspace.local
        with writer.action("linked", undoable=False, batch=True):
            erased, wordings = _erased_by(target, source)
            theirs, their_wordings = _erased_by(source, target)
            carried = sum(
                _carry_record(writer, source, record) and record.id not in erased for record in source
            )
            for spec in registry.in_file(registry.STORE_FILE):
                if spec.link == "merge":
                    target.table(spec.name).merge(source.table(spec.name))
            for document in state.exported(self._workspace):
                state.adopt(writer, document)
            if erased or theirs or wordings or their_wordings:
                erasing.remove(writer, target.get_many(erased | theirs), wordings + their_wordings)
            self._carry_trail(writer.workspace)  # Before the commit, so that an erase finds all of it.
        return carried

    def _carry_trail(self, target: Workspace) -> None:
        trail, limit = target.trail, target.settings.audit_limit
        with trail.database.transaction():
            for entry in self._workspace.trail.entries:
                trail.add(entry, limit)
            for spec in registry.in_file(registry.TRAIL_FILE):
                if spec.link == "merge":
                    trail.table(spec.name).merge(self._workspace.trail.table(spec.name))


def _carry_history(source: HistoryFile, target: Workspace) -> None:
    """What either project has erased leaves both histories."""
    past, erased = target.past, erased_history.ErasedText(target).current()
    try:
        for page in source.pages():
            with past.database.transaction():
                past.merge([row._replace(entry=erased.taken_from(row.entry)) for row in page])
                past.trim(target.settings.history_mb * 1_000_000)
    finally:
        source.close()
        if erased and past.database.path.exists():
            past.rewrite(erased.taken_from)


def _erased_by(eraser: Store, holder: Store) -> tuple[set[str], list[Record]]:
    """The ids of one store's records that the other has erased, and its earlier revisions with such a text."""
    if not eraser.table(registry.TOMBSTONES).newest(1):
        return set(), []
    ids = {record.id for record in holder if tombstones.was_erased(eraser, record)}
    earlier = (holder.read(document) for document in holder.history if document["id"] not in ids)
    return ids, [past for past in earlier if tombstones.was_erased(eraser, past)]


def _carry_record(writer: Writer, source: Store, record: Record) -> bool:
    """Whether it was new. If both projects have changed it, the later wording stands and the other is history."""
    earlier, known = source.earlier_revisions(record.id), writer.workspace.local.get(record.id)
    if known and known.unreviewed and not record.unreviewed:  # It only mirrors a file, and gives way.
        writer.workspace.local.remove(record.id)
        writer.workspace.local.table(registry.SHARES).discard(record.id)
        known = None
    if known is None:
        writer.install(None, record, earlier, approved=True)
    elif not record.unreviewed and content(record) not in map(content, writer.workspace.history(known)):
        ours = writer.save(known, record, "linked")
        if known.updated_at > record.updated_at and content(known) not in map(content, earlier):
            writer.save(ours, known, "linked")
    return known is None
