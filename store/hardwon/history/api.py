"""`Memory.past`: the project's history of sessions and commits."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING

from hardwon.db.workspace import Workspace
from hardwon.history import intake, search
from hardwon.model.history import Entry, HistoryHit, Learned

if TYPE_CHECKING:
    from hardwon.history.learning import Learning


class History:
    """`entries`, `get`, `sessions`, `counts` and `stamp` are those of `db.history.HistoryFile`."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, file = workspace, workspace.past
        self.entries, self.get, self.sessions = file.entries, file.get, file.sessions
        self.counts, self.stamp = file.counts, file.stamp

    def survey(self) -> Learning:
        """What `learn` would read. It is false if there is nothing, and its `run` reads it."""
        from hardwon.history.learning import Learning  # A search starts faster without the readers.

        return Learning(self._workspace)

    def learn(self) -> Learned:
        """Read what is new in this project's transcripts and commits."""
        return self.survey().run()

    def add(self, entries: Iterable[Entry]) -> None:
        """Store entries as live events are stored: redacted, cut to length and without erased text."""
        intake.add(self._workspace, entries)

    def session(self, key: str) -> list[Entry]:
        """One session in order, with its subagents' entries."""
        return self.entries(session=key) if key else []

    def search(self, query: str, limit: int = 8, *, kind: str = "") -> list[HistoryHit]:
        """Best first. Entries that say the same are one hit."""
        return search.search(self._workspace.past, query, limit, kind)

    def clear(self) -> None:
        """Delete the whole history for good. Records and transcripts stay."""
        self._workspace.past.clear()
