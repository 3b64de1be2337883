"""Where a worktree's index and its remembered watch are kept. Each worktree has its own."""

import json
import os
import threading
from collections.abc import Callable
from contextlib import suppress

from hardwon.db.source_index import SourceIndex
from hardwon.db.workspace import Workspace
from hardwon.project import faults
from hardwon.project.home import delete, refusing_os_errors, write_whole
from hardwon.project.identity import path_key


class IndexHome:
    """One per open workspace: see `Workspace.keep`."""

    def __init__(self, workspace: Workspace) -> None:
        self._home = workspace.home
        self._worktree = os.fsencode(workspace.worktree)
        self._folder = workspace.project.folder / "sources" / path_key(workspace.worktree)
        self._watcher: threading.Thread | None = None
        self._stop = threading.Event()
        self._starting = threading.Lock()
        self.index = SourceIndex(self._folder / "index.db", workspace.wait)
        if not self._folder.exists():
            with refusing_os_errors(f"create {self._folder}"):
                self._inherit()
                write_whole(self._folder / "worktree.json", json.dumps(os.fsdecode(self._worktree)))

    @property
    def watched(self) -> list[str]:
        """The worktree-relative places that a resident process keeps fresh; "" is the whole worktree."""
        with faults.noting("reading the watched folders", self._home), suppress(FileNotFoundError):
            return [str(place) for place in json.loads((self._folder / "watch.json").read_bytes())]
        return []

    def remember_watch(self, places: list[str]) -> None:
        with refusing_os_errors(f"write to {self._folder}"):
            write_whole(self._folder / "watch.json", json.dumps(sorted(set(places))))

    def start_watcher(self, run: Callable[[threading.Event], None]) -> None:
        """Run one watcher in the background, unless one is running."""
        with self._starting:
            if not (self._watcher and self._watcher.is_alive()):
                self._watcher = threading.Thread(
                    target=run, args=(self._stop,), name="hardwon-watch", daemon=True
                )
                self._watcher.start()

    def discard_index(self) -> None:
        self.index.database.close()
        with refusing_os_errors(f"clear {self._folder}"):
            for file in self._folder.glob("index.db*"):
                delete(file)

    def close(self) -> None:
        self._stop.set()
        if self._watcher:
            self._watcher.join()
        self.index.database.close()

    def _inherit(self) -> None:
        """Take over the index of a worktree that is gone, as after a move, and clear away any others.

        Whatever differs is caught like any other change: paths are relative, and content is compared.
        """
        import shutil

        for note in list(self._folder.parent.glob("*/worktree.json")):
            # Another process may be doing the same.
            with faults.noting("clearing an old index", self._home), suppress(FileNotFoundError):
                if os.path.exists(json.loads(note.read_bytes())):
                    continue
                if self._folder.exists():
                    shutil.rmtree(note.parent)
                else:
                    note.parent.rename(self._folder)
