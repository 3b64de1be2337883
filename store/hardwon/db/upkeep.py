"""Work that follows a write, off the writer's path: backups, and refreshing what identifies the project."""

import threading
from collections.abc import Sequence
from pathlib import Path

from hardwon.db import backups
from hardwon.db.store import Store
from hardwon.errors import HardwonError
from hardwon.model.project import Project
from hardwon.project import faults
from hardwon.project.places import Places
from hardwon.project.settings import SettingsFiles

#: A process that ends sooner after its write does the work as it closes.
_FIRST_DELAY = 1.0


class Upkeep:
    def __init__(
        self, home: Path, project: Project, stores: Sequence[Store], settings: SettingsFiles, *, hurried: bool
    ) -> None:
        """If `hurried`, an agent may be waiting for this process to end."""
        self._home, self._project, self._stores = home, project, stores
        self._settings, self._hurried = settings, hurried
        self._timer: threading.Timer | None = None
        self._closed = False
        self._scheduling, self._running = threading.Lock(), threading.Lock()

    def schedule(self, delay: float = 0) -> None:
        delay = delay or _FIRST_DELAY
        with self._scheduling:
            if self._closed or (self._timer and self._timer.interval <= max(delay, backups.LEAST_INTERVAL)):
                return
            if self._timer:
                self._timer.cancel()
            self._timer = threading.Timer(delay, self._on_time)
            self._timer.daemon = True
            self._timer.start()

    def close(self) -> None:
        with self._scheduling:
            self._closed = True
            if self._timer:
                self._timer.cancel()
        with self._running:
            self._run()

    def _on_time(self) -> None:
        with self._scheduling:
            self._timer = None
        with self._running:
            delays = [] if self._closed else self._run()
        if delays:
            self.schedule(min(delays))

    def _run(self) -> list[float]:
        """Returns the seconds until each backup that is needed, and not yet due."""
        delays = []
        for store in self._stores:
            try:
                keep = self._settings.current().backups
                delay = backups.delay(store, closing=self._closed) if keep else None
                if delay:
                    delays.append(delay)
                elif delay is not None and self._hurried and not backups.is_small(store):
                    store.maintain_elsewhere(keep)
                elif delay is not None:
                    backups.take(store, keep)
                if store.scope == "project" and not self._hurried:
                    Places(self._home).refresh(self._project)
            except (HardwonError, OSError) as error:
                if store.folder.is_dir():  # Otherwise it was deleted, or linked to another.
                    faults.note("backing up", error, self._home)
        return delays
