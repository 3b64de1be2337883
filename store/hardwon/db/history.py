"""The history's file: entries, their word index, and how far each transcript has been read."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.db import clues, integrity, registry
from hardwon.db.sqlite import DEFAULT_WAIT, Database, Schema
from hardwon.model.history import Entry, PastSession
from hardwon.project.home import delete

FILE = registry.HISTORY_FILE

_SCHEMA = Schema(
    migrations=(
        """
        CREATE TABLE entries (
            kind TEXT, text TEXT, session TEXT, time REAL, subagent TEXT, failed INTEGER, errors TEXT,
            files TEXT, typed INTEGER, call TEXT, hash TEXT, reverts TEXT, id INTEGER PRIMARY KEY AUTOINCREMENT,
            digest INTEGER, seen INTEGER
        );
        CREATE INDEX entries_session ON entries (session, time, digest);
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
COLUMNS = f"{_FIELDS}, digest, seen"
#: Scripts that are written without spaces. Each character is indexed as a word.
_UNSPACED = "([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])"
_PAGE = 2_000
#: Where an entry was seen: in an event, in a transcript or a log of commits, or in both.
LIVE, READ, BOTH = 1, 2, 3
#: A search for a common word ranks only this many of its latest matches.
_MATCHES_RANKED = 3_000


class Row(NamedTuple):
    entry: Entry
    #: A checksum of what it said once redacted, by which it is known again after an erase too.
    digest: int
    seen: int

    @classmethod
    def read(cls, columns: Sequence[Any]) -> "Row":
        return cls(_entry(columns[:-2]), columns[-2], columns[-1])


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

    def matching(
        self, phrases: Sequence[str], joint: str, kind: str, most: int
    ) -> list[tuple[Entry, int, int]]:
        """The entries that hold all (`AND`) or any (`OR`) of the phrases, best first.

        Of those that say the same it gives the latest, with how many they are and in how many sessions.
        """
        query = f" {joint} ".join('"{}"'.format(_spaced(phrase).replace('"', " ")) for phrase in phrases)
        of_kind = "+rowid IN (SELECT id FROM entries WHERE kind = ?3)" if kind else "?3 = ''"
        rows = self._rows(
            f"""SELECT {_FIELDS}, count(*), count(DISTINCT nullif(session, '')), max(time) FROM (
                SELECT rowid AS id, bm25(words) AS score FROM words WHERE words MATCH ?1 AND {of_kind}
                ORDER BY rowid DESC LIMIT {_MATCHES_RANKED}
            ) JOIN entries USING (id) GROUP BY digest, failed, errors ORDER BY avg(score), max(time) DESC LIMIT ?2""",
            (query, most, kind),
        )
        return [(_entry(row[:-3]), row[-3], row[-2]) for row in rows]

    def merge(self, rows: Sequence[Row]) -> list[Row]:
        """Store rows inside a transaction, each moment once, and return those that were not known.

        A transcript's row is known again by its digest and time. A hook's clock is another, so a live row and
        a transcript's are paired by digest alone, in order, and the transcript's stands for both.
        """
        read, unpaired = set(), defaultdict[tuple[str, int, int], deque[int]](deque)
        for session, number, digest, time, failed, seen in self._alike(rows):
            unpaired[session, digest, seen].append(number)
            if seen & READ:
                read.add((session, digest, time, failed))
        kept, new, replaced, paired = [], [], [], []
        for row in rows:
            entry, digest, seen = row
            if seen & READ:
                if (moment := (entry.session, digest, entry.time, entry.failed)) in read:
                    continue
                read.add(moment)
            twins = next(filter(None, (unpaired.get((s, digest, BOTH - seen)) for s in _names(entry))), None)
            if not twins:
                kept.append(row)
                new.append(row)
            elif seen == LIVE:
                paired.append((twins.popleft(),))
            else:
                replaced.append(twins.popleft())
                kept.append(row._replace(seen=BOTH))
        self.database.run_many(f"UPDATE entries SET seen = {BOTH} WHERE id = ?", paired)
        self.remove(replaced)
        self.insert(kept)
        return new

    def insert(self, rows: Sequence[Row]) -> None:
        """Inside a transaction. Each gets a new id."""
        numbered = list(enumerate(rows, self.stamp() + 1))
        self.database.run_many(
            f"INSERT INTO entries VALUES ({', '.join('?' * 15)})",
            [(*_columns(row.entry), number, row.digest, row.seen) for number, row in numbered],
        )
        self.database.run_many(
            "INSERT INTO words (rowid, text) VALUES (?, ?)",
            [(number, _spaced(row.entry.all_text)) for number, row in numbered],
        )

    def remove(self, ids: Sequence[int]) -> None:
        """Inside a transaction."""
        if ids:
            for statement in ("DELETE FROM entries WHERE id = ?", "DELETE FROM words WHERE rowid = ?"):
                self.database.run_many(statement, [(number,) for number in ids])
            self.database.rows("UPDATE sqlite_sequence SET seq = seq + 1")

    def trim(self, most_bytes: int) -> None:
        """Inside a transaction. Past the limit, the oldest entries go until it is a tenth under."""
        pages = self.database.value("PRAGMA page_count") - self.database.value("PRAGMA freelist_count")
        if (used := pages * self.database.value("PRAGMA page_size")) > most_bytes:
            surplus = self.database.value("SELECT count(*) FROM entries") * (1 - 0.9 * most_bytes / used)
            oldest = self.database.column("SELECT id FROM entries ORDER BY time LIMIT ?", (int(surplus) + 1,))
            self.remove(sorted(oldest))

    def clear(self) -> None:
        if self.database.path.exists():
            with self.database.transaction():
                self.remove(self.database.column("SELECT id FROM entries"))
                self.database.rows("DELETE FROM stamps")
            self.purge()

    def purge(self) -> None:
        """Leave no byte of what was removed, nor of what a language model drafted from it."""
        with self.database.transaction():
            clues.ClueIndex(self.database).clear()
            self.database.rows("INSERT INTO words (words) VALUES ('optimize')")
        self.database.scrub()
        for original in self.database.path.parent.glob(f"damaged/*{FILE}*"):
            delete(original)

    def pages(self) -> Iterator[list[Row]]:
        """Every row that there is now, a few thousand at a time."""
        last, end = 0, self.stamp()
        page = f"SELECT {COLUMNS} FROM entries WHERE id > ? AND id <= ? ORDER BY id LIMIT {_PAGE}"
        while rows := list(map(Row.read, self._rows(page, (last, end)))):
            last = rows[-1].entry.id
            yield rows

    def check(self) -> int:
        """Raise StoreDamaged unless every entry can be read and is indexed. Returns how many there are."""
        if not self.database.path.exists():
            return 0
        integrity.check_file(self.database)
        with self.database.snapshot():
            count = sum(map(len, self.pages()))
            if count != self.database.value("SELECT count(*) FROM words"):
                raise self.database.damaged("its index does not match its entries")
        return count

    def stamps(self, key: str = "") -> dict[str, str]:
        """By transcript or checkout, the state in which it was last read. With a key, only that one's."""
        return dict(self._rows(f"SELECT key, stamp FROM stamps WHERE key {'=' if key else '!='} ?", (key,)))

    def set_stamps(self, stamps: Mapping[str, str]) -> None:
        self.database.run_many("INSERT OR REPLACE INTO stamps VALUES (?, ?)", stamps.items())

    def _alike(self, rows: Sequence[Row]) -> Iterator[tuple[Any, ...]]:
        """What the rows' sessions already hold with the same digests."""
        digests = defaultdict(set)
        for row in rows:
            for session in _names(row.entry):
                digests[session].add(row.digest)
        for session, wanted in digests.items():
            yield from self.database.rows(
                """SELECT session, id, digest, time, failed, seen FROM entries
                WHERE session = ? AND digest IN (SELECT value FROM json_each(?)) ORDER BY time""",
                (session, str(list(wanted))),
            )

    def _rows(self, sql: str, args: Sequence[Any] = ()) -> list[Any]:
        return self.database.rows(sql, args) if self.database.path.exists() else []


def _names(entry: Entry) -> tuple[str, ...]:
    """A hook may know a subagent as a session of its own."""
    return (entry.session, f"{entry.harness}/{entry.subagent}") if entry.subagent else (entry.session,)


def _spaced(text: str) -> str:
    return text if text.isascii() else re.sub(_UNSPACED, r" \1 ", text)


def _columns(entry: Entry) -> tuple[Any, ...]:
    return (*entry[:6], "\n".join(entry.errors), "\n".join(entry.files), *entry[8:12])


def _entry(row: Sequence[Any]) -> Entry:
    kind, text, session, time, subagent, failed, errors, files, typed, call, commit, reverts, number = row
    errors, files = (tuple(lines.split("\n")) if lines else () for lines in (errors, files))
    return Entry(
        kind, text, session, time, subagent, bool(failed), errors, files, bool(typed), call, commit, reverts, "", number
    )  # fmt: skip
