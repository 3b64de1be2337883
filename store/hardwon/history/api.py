"""`Memory.past`: the project's history of sessions and commits."""

from collections.abc import Iterable

from hardwon.db.workspace import Workspace
from hardwon.history import intake
from hardwon.model.history import Entry, HistoryHit


class History:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, file = workspace, workspace.past
        self.entries, self.get, self.sessions = file.entries, file.get, file.sessions
        self.counts, self.stamp = file.counts, file.stamp

    def add(self, entries: Iterable[Entry]) -> None:
        """Store entries as live events are stored: redacted, cut to length and without erased text."""
        intake.add(self._workspace, entries)

    def session(self, key: str) -> list[Entry]:
        """One session in order, with its subagents' entries."""
        return self.entries(session=key) if key else []

    def search(self, query: str, limit: int = 8, *, kind: str = "") -> list[HistoryHit]:
        found = self._workspace.past.matching(query.split(), "AND", kind, limit) if query.split() else []
        return [HistoryHit(entry, entry.all_text[:200], 1, 1) for entry in found]
