"""One project's files, opened: its store, the global store, its audit trail and its settings."""

import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from hardwon.db import store, trail
from hardwon.db.sqlite import DEFAULT_WAIT
from hardwon.db.store import Store
from hardwon.db.trail import Trail
from hardwon.errors import HardwonError, NotFound
from hardwon.model.project import Project
from hardwon.model.record import PERSON, Actor, Record
from hardwon.model.settings import Settings
from hardwon.project import faults
from hardwon.project.home import make_private, move, refusing_os_errors
from hardwon.project.settings import SettingsFiles

if TYPE_CHECKING:
    from hardwon.db.history import HistoryFile
    from hardwon.db.upkeep import Upkeep

T = TypeVar("T")
#: The longest that a write or a search waits to be logged.
_AUDIT_WAIT = 2.0


class Workspace:
    def __init__(
        self,
        home: Path,
        project: Project,
        *,
        actor: Actor = PERSON,
        wait: float = DEFAULT_WAIT,
        hurried: bool = False,
        clock: Callable[[], float] = time.time,
        entropy: Callable[[int], bytes] = os.urandom,
    ) -> None:
        """`hurried` means that an agent is waiting, so work that can be done later is left for later."""
        self.hurried = hurried
        self.home, self.project, self.worktree = home, project, project.worktree
        self.actor, self.wait, self.clock, self.entropy = actor, wait, clock, entropy
        for folder in (project.folder, home / "global"):
            if not os.path.isdir(folder):
                _create(folder)
        self.local = Store(project.folder / store.FILE, "project", wait, hurried=hurried)
        self.global_store = Store(home / "global" / store.FILE, "global", wait, hurried=hurried)
        self.stores = (self.local, self.global_store)
        self.trail = Trail(project.folder / trail.FILE, min(wait, _AUDIT_WAIT))
        self.settings_files = SettingsFiles(home, project.folder)
        #: Given work that a write's caller need not wait for. A server puts it off until it has replied.
        self.follow_up: Callable[[Callable[[], None]], None] = lambda work: work()
        self._kept: dict[object, Any] = {}
        for opened in self.stores:
            opened.database.after_write = lambda: self.keep(_upkeep).schedule()

    @property
    def settings(self) -> Settings:
        return self.settings_files.current()

    @property
    def past(self) -> "HistoryFile":
        """The history of sessions and commits."""
        return self.keep(_history_file)

    def acting_as(self, actor: Actor) -> "Workspace":
        """The same open files, for another actor."""
        other = object.__new__(Workspace)
        vars(other).update(vars(self), actor=actor)
        return other

    def keep(self, make: Callable[["Workspace"], T]) -> T:
        """One `make(self)` for all actors, made on first use. If it has `close`, it is closed with the rest."""
        if make not in self._kept:
            self._kept.setdefault(make, make(self))
        kept: T = self._kept[make]
        return kept

    def store_for(self, scope: str) -> Store:
        return self.global_store if scope == "global" else self.local

    def find(self, record_id: str) -> Record | None:
        return self.local.get(record_id) or self.global_store.get(record_id)

    def get(self, record_id: str) -> Record:
        typed = record_id.strip().lower() if isinstance(record_id, str) else ""
        record = self.find(typed) if typed.isascii() else None
        if record is None:
            raise NotFound(
                f"No record in this project has the id {ascii(record_id)[:60]}. Search to find its id."
            )
        return record

    def get_many(self, ids: Iterable[str]) -> dict[str, Record]:
        """By id. Unknown ids are left out."""
        wanted = list(ids)
        found = {record.id: record for record in self.local.get_many(wanted)} if wanted else {}
        if missing := [record_id for record_id in wanted if record_id not in found]:
            found |= {record.id: record for record in self.global_store.get_many(missing)}
        return found

    def history(self, record: Record) -> list[Record]:
        """Every revision, oldest first, ending with `record`."""
        earlier = self.store_for(record.scope).earlier_revisions(record.id)
        return [*(old for old in earlier if old.revision < record.revision), record]

    def revision(self, record: Record, number: int) -> Record | None:
        return next((past for past in self.history(record) if past.revision == number), None)

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        with self.local.database.snapshot(), self.global_store.database.snapshot():
            yield

    def log(
        self,
        action: str,
        records: Sequence[str] = (),
        text: str = "",
        detail: Mapping[str, Any] | None = None,
    ) -> None:
        """Add to the audit trail, with `text` already redacted. A failure is noted as a fault, not raised."""
        entry = {
            "action": action,
            "time": self.clock(),
            "actor": self.actor.kind,
            "session": self.actor.session,
        }
        entry |= {"records": list(records), "text": text, "detail": dict(detail or {})}
        try:
            self.trail.add(entry, self.settings.audit_limit)
        except HardwonError as error:
            faults.note(f"logging {action}", error, self.home)

    def close(self) -> None:
        while self._kept:
            getattr(self._kept.popitem()[1], "close", lambda: None)()
        for opened in (*self.stores, self.trail):
            opened.database.close()


def _history_file(workspace: Workspace) -> "HistoryFile":
    from hardwon.db import history  # Many hook events need none.

    return history.HistoryFile(workspace.project.folder / history.FILE, workspace.wait)


def _upkeep(workspace: Workspace) -> "Upkeep":
    from hardwon.db.upkeep import Upkeep  # Most hook events write nothing.

    return Upkeep(
        workspace.home,
        workspace.project,
        workspace.stores,
        workspace.settings_files,
        hurried=workspace.hurried,
    )


def _create(folder: Path) -> None:
    """A store's folder appears whole or not at all, so a folder without its file is known to be damaged."""
    import shutil

    draft = folder.with_name(f".{folder.name}.{os.urandom(4).hex()}")
    with refusing_os_errors(f"create {folder}"):
        try:
            make_private(draft)
            database = Store(draft / store.FILE, "").database
            database.create()
            database.close()
            move(draft, folder)
        except OSError:
            if not folder.is_dir():  # Otherwise another process was first.
                raise
        finally:
            shutil.rmtree(draft, ignore_errors=True)
