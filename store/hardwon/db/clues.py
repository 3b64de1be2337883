"""The clues that the history's entries hold, and what a language model drafted. They are in the history's file."""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

from hardwon.db.sqlite import Database
from hardwon.model.leads import Clue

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
#: A clue is kept whole, so that no entry is parsed twice.
KEEP_WHOLE = """
    DELETE FROM clues;
    DELETE FROM clues_read;
    ALTER TABLE clues ADD COLUMN about TEXT;
    ALTER TABLE clues ADD COLUMN text TEXT;
    ALTER TABLE clues ADD COLUMN pattern TEXT;
"""
_FIELDS = ", ".join(Clue._fields)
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
        """The next entries of a kind that may hold a clue, and the entry up to which that reads.

        That is 0 if so few were passed over that noting it is not worth a write.
        """
        with self.database.snapshot():
            read = self.database.value("SELECT entry FROM clues_read WHERE kind = ?", (kind,)) or 0
            last = self.database.value("SELECT max(id) FROM entries") or 0
            ids = self.database.column(
                """SELECT id FROM entries WHERE id > ? AND +kind = ? AND (+kind != 'command' OR errors != '')
                ORDER BY id LIMIT ?""",
                (read, kind, most),
            )
        return ids, ids[-1] if len(ids) == most else last if ids or last - read > most else 0

    def add(self, kind: str, through: int, clues: Iterable[tuple[int, Clue]]) -> None:
        """Each clue comes with its entry's id. One whose entry has gone meanwhile is left out."""
        with self.database.transaction():
            self.database.run_many(
                f"""INSERT OR IGNORE INTO clues (key, {_FIELDS}, entry, session, time)
                SELECT ?, {", ".join("?" * len(Clue._fields))}, id, session, time FROM entries WHERE id = ?""",
                [(clue.key, *clue, entry) for entry, clue in clues],
            )
            self.database.rows("INSERT OR REPLACE INTO clues_read VALUES (?, ?)", (kind, through))

    def tallies(self, key: str = "") -> list[Tally]:
        """The leads that came up often enough: in most sessions first, then the strongest, then the latest."""
        rows = self.database.rows(
            f"""SELECT key, kind, count(DISTINCT nullif(session, '')) AS sessions, max(time) AS last FROM (
                SELECT key, kind, session, time, strength, least, min(entry) FROM clues
                WHERE key {"=" if key else "!="} ? GROUP BY key, {_MOMENT}
            )
            GROUP BY key HAVING sessions >= min(least) AND max(time) = max(iif(strength < 0, -1, time))
            ORDER BY max(sessions, 1) DESC, max(strength) DESC, last DESC, key""",
            (key,),
        )
        return [Tally(*row) for row in rows]

    def latest(self, key: str, most: int) -> dict[int, Clue]:
        """A lead's clues by their entries' ids, newest first."""
        rows = self.database.rows(
            f"""SELECT entry, {_FIELDS} FROM clues WHERE key = ? AND strength >= 0
            ORDER BY time DESC, entry DESC LIMIT ?""",
            (key, most),
        )
        return {entry: Clue(*fields) for entry, *fields in rows}

    def other_sessions(self, key: str, session: str) -> int:
        sql = f"""SELECT count(DISTINCT session) FROM (
            SELECT session, min(entry) FROM clues WHERE key = ? GROUP BY {_MOMENT} HAVING NOT sum(session = ?)
        )"""
        return int(self.database.value(sql, (key, session)))

    def draft(self, key: str) -> dict[str, Any]:
        fields: dict[str, Any] = json.loads(
            self.database.value("SELECT fields FROM drafts WHERE key = ?", (key,)) or "{}"
        )
        return fields

    def set_draft(self, key: str, fields: Mapping[str, Any]) -> None:
        with self.database.transaction():
            self.database.rows("INSERT OR REPLACE INTO drafts VALUES (?, ?)", (key, json.dumps(fields)))

    def remove(self, unwanted: Callable[[str], bool]) -> None:
        """Inside a transaction. A clue may join words that stand apart in its entry, so its own text is judged."""
        rows = self.database.rows("SELECT key, entry, text, pattern FROM clues")
        gone = [(key, entry) for key, entry, *texts in rows if any(map(unwanted, texts))]
        self.database.run_many("DELETE FROM clues WHERE key = ? AND entry = ?", gone)

    def remove_drafts(self) -> None:
        self.database.rows("DELETE FROM drafts")
