"""Chores that follow a write, off the writer's path: backups, and noting the project's root commit."""

import threading
import time

from hardwon.db import backups
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.project import faults
from hardwon.project.places import Places

_LOOK_EVERY = 20.0


class Upkeep:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._thread: threading.Thread | None = None
        self._lock = threading.Lock()
        self._due = 0.0
        self._wrote = False

    def after_write(self) -> None:
        with self._lock:
            if not self._wrote:  # A short-lived process does its chores as it closes.
                self._wrote, self._due = True, time.monotonic() + 1
                self._thread = threading.Timer(1, self._run)
                self._thread.daemon = True
            elif time.monotonic() >= self._due and not (self._thread and self._thread.is_alive()):
                self._due = time.monotonic() + _LOOK_EVERY
                self._thread = threading.Thread(target=self._run, daemon=True)
            else:
                return
            self._thread.start()

    def close(self) -> None:
        if isinstance(self._thread, threading.Timer):
            self._thread.cancel()
        if self._thread:
            self._thread.join()
            self._run(closing=True)

    def _run(self, closing: bool = False) -> None:
        workspace = self._workspace
        try:
            Places(workspace.home).learn_root_commit(workspace.project)
            keep = workspace.settings.backups
            for store in workspace.stores:
                if keep and backups.due(store, closing=closing):
                    backups.take(store, keep)
        except (HardwonError, OSError) as error:
            if workspace.home.is_dir():
                faults.note("backing up", error, workspace.home)
