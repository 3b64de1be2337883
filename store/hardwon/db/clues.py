"""Which entries of the history point to which lead. It lives in the history's file, and holds only hashes.

The exception is what a language model drafted, which `clear` removes with the rest.
"""

import json
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from hardwon.db.sqlite import Database
from hardwon.model.history import Entry

TABLES = """
    CREATE TABLE clues (
        key TEXT, entry INTEGER, kind TEXT, session TEXT, time REAL, strength INTEGER, least INTEGER,
        PRIMARY KEY (key, entry)
    ) WITHOUT ROWID;
    CREATE INDEX clues_entry ON clues (entry);
    CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN DELETE FROM clues WHERE entry = old.id; END;
    CREATE TABLE clues_read (kind TEXT PRIMARY KEY, entry INTEGER) WITHOUT ROWID;
    CREATE TABLE drafts (key TEXT PRIMARY KEY, fields TEXT) WITHOUT ROWID;
"""
#: A forked or resumed session begins with a copy of another's lines, times included. Those clues count once.
_MOMENT = "time, strength"


class Tally(NamedTuple):
    """The clues of one lead."""

    key: str
    kind: str
    sessions: int
    last: float


class ClueIndex:
    def __init__(self, database: Database) -> None:
        self.database = database

    @property
    def exists(self) -> bool:
        return self.database.path.exists()

    def unread(self, kind: str, most: int) -> tuple[list[int], int]:
        """The next entries of a kind that may hold a clue, and the entry up to which that reads."""
        with self.database.snapshot():
            read = self.database.value("SELECT entry FROM clues_read WHERE kind = ?", (kind,)) or 0
            last = self.database.value("SELECT max(id) FROM entries") or 0
            ids = self.database.column(
                """SELECT id FROM entries WHERE id > ? AND +kind = ? AND (+kind != 'command' OR errors != '')
                ORDER BY id LIMIT ?""",
                (read, kind, most),
            )
        return ids, ids[-1] if len(ids) == most else last

    def add(self, kind: str, through: int, clues: Iterable[tuple[str, str, int, int, int]]) -> None:
        """Each clue is its key, kind, strength, least number of sessions, and entry."""
        with self.database.transaction():
            self.database.run_many(
                "INSERT OR IGNORE INTO clues SELECT ?1, id, ?2, session, time, ?3, ?4 FROM entries WHERE id = ?5",
                clues,
            )
            self.database.rows("INSERT OR REPLACE INTO clues_read VALUES (?, ?)", (kind, through))

    def tallies(self, key: str = "") -> list[Tally]:
        """The leads that came up often enough: in most sessions first, then the strongest, then the latest."""
        rows = self.database.rows(
            f"""SELECT key, kind, count(DISTINCT nullif(session, '')) AS sessions, max(time) AS last FROM (
                SELECT *, min(entry) FROM clues WHERE key {"=" if key else "!="} ? GROUP BY key, {_MOMENT}
            )
            GROUP BY key HAVING sessions >= min(least) AND max(time) = max(iif(strength < 0, -1, time))
            ORDER BY max(sessions, 1) DESC, max(strength) DESC, last DESC, key""",
            (key,),
        )
        return [Tally(*row) for row in rows]

    def entries(self, key: str, most: int) -> list[int]:
        """A lead's latest entries."""
        sql = "SELECT entry FROM clues WHERE key = ? AND strength >= 0 ORDER BY time DESC, entry DESC LIMIT ?"
        return self.database.column(sql, (key, most))

    def other_sessions(self, key: str, session: str) -> int:
        sql = f"""SELECT count(DISTINCT session) FROM (
            SELECT session, min(entry) FROM clues WHERE key = ? GROUP BY {_MOMENT} HAVING NOT sum(session = ?)
        )"""
        return int(self.database.value(sql, (key, session)))

    def beside(self, entry: Entry, kind: str, count: int) -> list[int]:
        """The same agent's next entries of a kind, nearest first. A negative count looks back."""
        side, order = (">", "") if count > 0 else ("<", "DESC")
        return self.database.column(
            f"""SELECT id FROM entries WHERE session = ? AND subagent = ? AND +kind = ? AND (time, id) {side} (?, ?)
            ORDER BY time {order}, id {order} LIMIT ?""",
            (entry.session, entry.subagent, kind, entry.time, entry.id, abs(count)),
        )

    def draft(self, key: str) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(
            self.database.value("SELECT fields FROM drafts WHERE key = ?", (key,)) or "{}"
        )
        return fields

    def set_draft(self, key: str, fields: Mapping[str, Any]) -> None:
        with self.database.transaction():
            self.database.rows("INSERT OR REPLACE INTO drafts VALUES (?, ?)", (key, json.dumps(fields)))

    def clear(self) -> None:
        """Inside a transaction. The clues are found again when they are next needed."""
        self.database.rows("DELETE FROM clues; DELETE FROM clues_read; DELETE FROM drafts")
