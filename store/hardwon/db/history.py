"""The history's file: entries, their word index, and how far each transcript has been read."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from hardwon.db import clues, registry
from hardwon.db.sqlite import DEFAULT_WAIT, Database, Schema
from hardwon.model.history import Entry, PastSession

FILE = registry.HISTORY_FILE

_SCHEMA = Schema(
    migrations=(
        """
        CREATE TABLE entries (
            kind TEXT, text TEXT, session TEXT, time REAL, subagent TEXT, failed INTEGER, errors TEXT,
            files TEXT, typed INTEGER, call TEXT, hash TEXT, reverts TEXT, id INTEGER PRIMARY KEY AUTOINCREMENT,
            digest INTEGER, live INTEGER
        );
        CREATE INDEX entries_session ON entries (session, time);
        CREATE INDEX entries_kind ON entries (kind, time);
        CREATE VIRTUAL TABLE words USING fts5(
            text, content='', contentless_delete=1, tokenize='porter unicode61 remove_diacritics 2'
        );
        CREATE TABLE stamps (key TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
        """
        + clues.TABLES,
    )
)
_FIELDS = "kind, text, session, time, subagent, failed, errors, files, typed, call, hash, reverts, id"
#: Scripts that are written without spaces. Each character is indexed as a word.
_UNSPACED = "([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])"
_PAGE = 2_000


class HistoryFile:
    """Takes entries as they are: `history.intake` redacts them. The file appears with the first write."""

    def __init__(self, path: Path, wait: float = DEFAULT_WAIT) -> None:
        self.database = Database(path, _SCHEMA, wait)

    def close(self) -> None:
        self.database.close()

    def entries(
        self,
        kind: str = "",
        *,
        session: str = "",
        with_errors: bool = False,
        since: float = 0.0,
        after: int = 0,
        containing: str = "",
        newest: int | None = None,
    ) -> list[Entry]:
        """Oldest first. `since` is a time, `after` an entry's id, and `newest` keeps only that many.

        `containing` is looked for in the text, the errors and the files, with ASCII letters in either case.
        """
        filters = {"kind = ?": kind, "session = ?": session, "time >= ?": since, "id > ?": after}
        filters["instr(lower(text || errors || files), lower(?))"] = containing
        # The unary plus keeps SQLite on the index of sessions, which is the narrower.
        wanted = {
            ("+" * (bool(session) and test == "kind = ?") + test): v for test, v in filters.items() if v
        }
        where = " AND ".join([*wanted, "errors != ''" if with_errors else "1"])
        rows = self._rows(
            f"SELECT {_FIELDS} FROM entries WHERE {where} ORDER BY time DESC, id DESC LIMIT ?",
            (*wanted.values(), -1 if newest is None else newest),
        )
        return list(map(_entry, reversed(rows)))

    def get(self, ids: Iterable[int]) -> list[Entry]:
        """In the order asked for, without those that are gone."""
        found = (self._rows(f"SELECT {_FIELDS} FROM entries WHERE id = ?", (number,)) for number in ids)
        return [_entry(rows[0]) for rows in found if rows]

    def following(self, entry: Entry, most: int) -> list[Entry]:
        """What the same agent did next in its session."""
        rows = self._rows(
            f"""SELECT {_FIELDS} FROM entries WHERE session = ? AND subagent = ? AND (time, id) > (?, ?)
            ORDER BY time, id LIMIT ?""",
            (entry.session, entry.subagent, entry.time, entry.id, most),
        )
        return list(map(_entry, rows))

    def sessions(self) -> list[PastSession]:
        """The latest first."""
        rows = self._rows(
            """SELECT session, min(time), max(time), sum(kind = 'prompt' AND subagent = ''),
                sum(kind = 'command'), sum(failed), ifnull((
                    SELECT text FROM entries AS own WHERE own.session = entries.session AND +kind = 'prompt'
                    ORDER BY subagent != '', time, id LIMIT 1
                ), '')
            FROM entries WHERE session != '' GROUP BY session ORDER BY 3 DESC"""
        )
        return [PastSession(*row) for row in rows]

    def counts(self) -> Counter[str]:
        """By kind."""
        return Counter(dict(self._rows("SELECT kind, count(*) FROM entries GROUP BY kind")))

    def stamp(self) -> int:
        """A number that grows whenever an entry is added, changed or removed."""
        return sum(row[0] for row in self._rows("SELECT seq FROM sqlite_sequence"))

    def matching(self, phrases: Sequence[str], joint: str, kind: str, most: int) -> list[Entry]:
        """The entries that hold all (`AND`) or any (`OR`) of the phrases, best first."""
        query = f" {joint} ".join('"{}"'.format(_spaced(phrase).replace('"', " ")) for phrase in phrases)
        of_kind = "AND +rowid IN (SELECT id FROM entries WHERE kind = ?3)" if kind else "AND ?3 = ''"
        rows = self._rows(
            f"""SELECT {_FIELDS} FROM (
                SELECT rowid AS id, bm25(words) AS score FROM words WHERE words MATCH ?1 {of_kind}
                ORDER BY score, id DESC LIMIT ?2
            ) JOIN entries USING (id) ORDER BY score, time DESC""",
            (query, most, kind),
        )
        return list(map(_entry, rows))

    def known(self, session: str) -> list[tuple[int, int, float, bool]]:
        """The id, digest and time of a session's entries, and whether each came from a live event."""
        return self._rows("SELECT id, digest, time, live FROM entries WHERE session = ?", (session,))

    def insert(self, entries: Sequence[tuple[Entry, int]], *, live: bool) -> None:
        """Store entries with their digests, inside a transaction."""
        numbered = list(enumerate(entries, self.stamp() + 1))
        self.database.run_many(
            f"INSERT INTO entries VALUES ({', '.join('?' * 15)})",
            [(*_row(entry), number, digest, live) for number, (entry, digest) in numbered],
        )
        self.database.run_many(
            "INSERT INTO words (rowid, text) VALUES (?, ?)",
            [(number, _spaced(entry.all_text)) for number, (entry, _) in numbered],
        )

    def remove(self, ids: Sequence[int]) -> None:
        """Inside a transaction."""
        if ids:
            for statement in ("DELETE FROM entries WHERE id = ?", "DELETE FROM words WHERE rowid = ?"):
                self.database.run_many(statement, [(number,) for number in ids])
            self.database.rows("UPDATE sqlite_sequence SET seq = seq + 1")

    def pages(self) -> Iterator[list[tuple[Entry, int, bool]]]:
        """Every entry, with its digest and whether it came from a live event, a few thousand at a time."""
        last = 0
        page = f"SELECT {_FIELDS}, digest, live FROM entries WHERE id > ? ORDER BY id LIMIT {_PAGE}"
        while rows := self._rows(page, (last,)):
            last = rows[-1][-3]
            yield [(_entry(row[:-2]), row[-2], row[-1]) for row in rows]

    def stamps(self) -> dict[str, str]:
        """By transcript or repository, the state in which it was last read."""
        return dict(self._rows("SELECT key, stamp FROM stamps"))

    def set_stamps(self, stamps: dict[str, str]) -> None:
        self.database.run_many("INSERT OR REPLACE INTO stamps VALUES (?, ?)", stamps.items())

    def _rows(self, sql: str, args: Sequence[Any] = ()) -> list[Any]:
        return self.database.rows(sql, args) if self.database.path.exists() else []


def _spaced(text: str) -> str:
    return text if text.isascii() else re.sub(_UNSPACED, r" \1 ", text)


def _row(entry: Entry) -> tuple[Any, ...]:
    return (*entry[:6], "\n".join(entry.errors), "\n".join(entry.files), *entry[8:12])


def _entry(row: Sequence[Any]) -> Entry:
    kind, text, session, time, subagent, failed, errors, files, typed, call, commit, reverts, number = row
    errors, files = (tuple(lines.split("\n")) if lines else () for lines in (errors, files))
    return Entry(
        kind, text, session, time, subagent, bool(failed), errors, files, bool(typed), call, commit, reverts, "", number
    )  # fmt: skip
