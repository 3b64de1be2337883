"""The history's file: entries, their word index, and how far each transcript has been read."""

import re
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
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
        "CREATE INDEX entries_errors ON entries (time) WHERE errors != '';" + clues.KEEP_WHOLE,
    )
)
_FIELDS = "kind, text, session, time, subagent, failed, errors, files, typed, call, hash, reverts, id"
COLUMNS = f"{_FIELDS}, digest, seen"
#: Scripts that are written without spaces. Each character is indexed as a word.
_UNSPACED = "([\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af])"
_PAGE = 2_000
_LISTED = "(SELECT value FROM json_each(?))"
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
        self, kind: str = "", *, session: str = "", with_errors: bool = False, newest: int | None = None
    ) -> list[Entry]:
        """Oldest first. `newest` keeps only that many."""
        # The unary plus keeps SQLite off the index of kinds where another is narrower.
        tests = {"+kind = ?" if session or with_errors else "kind = ?": kind, "session = ?": session}
        wanted = {test: value for test, value in tests.items() if value}
        where = " AND ".join([*wanted, "errors != ''" if with_errors else "1"])
        limit = -1 if newest is None else newest
        return self._entries(f"{where} ORDER BY time DESC, id DESC LIMIT ?", *wanted.values(), limit)[::-1]

    def get(self, ids: Iterable[int]) -> list[Entry]:
        """In the order asked for, without those that are gone."""
        asked = list(ids)
        found = {entry.id: entry for entry in self._entries(f"id IN {_LISTED}", str(asked))}
        return [found[number] for number in asked if number in found]

    def beside(self, entry: Entry, kind: str, count: int) -> list[Entry]:
        """The same agent's next entries of a kind, nearest first. A negative count looks back."""
        side, order = (">", "") if count > 0 else ("<", "DESC")
        return self._entries(
            f"""session = ? AND subagent = ? AND +kind = ? AND (time, id) {side} (?, ?)
            ORDER BY time {order}, id {order} LIMIT ?""",
            *(entry.session, entry.subagent, kind, entry.time, entry.id, abs(count)),
        )

    def commits_after(self, commit: Entry, phrase: str) -> list[Entry]:
        """The later commits whose message holds a phrase."""
        return self._entries(
            "id IN (SELECT rowid FROM words WHERE words MATCH ? AND rowid > ?) AND +kind = 'commit' AND time >= ?",
            *(_quoted(phrase), commit.id, commit.time),
        )

    def session_starts(self) -> dict[str, float]:
        """When each session that ran a command began. It reads a few entries of each, where `sessions` reads all."""
        rows = self._rows(
            """WITH RECURSIVE known (key) AS (
                SELECT '' UNION ALL SELECT (SELECT min(session) FROM entries WHERE session > key) FROM known
                WHERE key NOT NULL
            )
            SELECT key, (SELECT min(time) FROM entries WHERE session = key) FROM known
            WHERE key != '' AND EXISTS (SELECT 1 FROM entries WHERE session = key AND +kind = 'command')"""
        )
        return dict(rows)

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
        query = f" {joint} ".join(map(_quoted, phrases))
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

    def trim(self, most_bytes: int, most_entries: int | None = None) -> None:
        """Inside a transaction. Past the limit, the oldest entries go: until it is a tenth under, or so many."""
        pages = self.database.value("PRAGMA page_count") - self.database.value("PRAGMA freelist_count")
        if (used := pages * self.database.value("PRAGMA page_size")) > most_bytes:
            surplus = (
                int(self.database.value("SELECT count(*) FROM entries") * (1 - 0.9 * most_bytes / used)) + 1
            )
            count = min(surplus, most_entries or surplus)
            self.remove(
                sorted(self.database.column("SELECT id FROM entries ORDER BY time LIMIT ?", (count,)))
            )

    def clear(self) -> None:
        if self.database.path.exists():
            with self.database.transaction():
                self.remove(self.database.column("SELECT id FROM entries"))
                self.database.rows("DELETE FROM stamps")
            self.purge()

    def rewrite(self, change: Callable[[Entry], Entry], may_change: Callable[[str], bool] = bool) -> None:
        """Replace the entries that `change` changes, and leave no byte of what they were.

        `may_change` rules an entry out by all of its text, which is quicker.
        """

        def is_changed(text: str) -> bool:
            return may_change(text) and change(Entry("closing", text)).text != text

        with self.database.transaction():
            for page in self.pages(may_change):
                changed = [row._replace(entry=new) for row in page if (new := change(row.entry)) != row.entry]
                self.remove([row.entry.id for row in changed])
                self.insert(changed)
            clues.ClueIndex(self.database).remove(is_changed)
        self.purge()

    def purge(self) -> None:
        """Leave no byte of what was removed, nor of what a language model drafted from it."""
        with self.database.transaction():
            clues.ClueIndex(self.database).remove_drafts()
            self.database.rows("INSERT INTO words (words) VALUES ('optimize')")
        self.database.scrub()
        for original in self.database.path.parent.glob(f"damaged/*{FILE}*"):
            delete(original)

    def pages(self, wanted: Callable[[str], bool] | None = None) -> Iterator[list[Row]]:
        """The rows that there are now, a few thousand at a time: all, or those whose whole text is `wanted`."""
        last, end = 0, self.stamp()
        page = f"""SELECT {COLUMNS}, {"concat_ws(' ', text, call, reverts, errors, files)" if wanted else "''"}
            FROM entries WHERE id > ? AND id <= ? ORDER BY id LIMIT {_PAGE}"""
        while rows := self._rows(page, (last, end)):
            last = Row.read(rows[-1][:-1]).entry.id
            yield [Row.read(row[:-1]) for row in rows if not wanted or wanted(row[-1])]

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
        # A live row can only be the twin of one that was read, and a session may repeat a command often.
        pairable = f"seen = {READ}" if all(row.seen == LIVE for row in rows) else "1"
        for session, wanted in digests.items():
            yield from self.database.rows(
                f"""SELECT session, id, digest, time, failed, seen FROM entries
                WHERE session = ? AND digest IN {_LISTED} AND {pairable} ORDER BY time""",
                (session, str(list(wanted))),
            )

    def _entries(self, condition: str, *args: Any) -> list[Entry]:
        return list(map(_entry, self._rows(f"SELECT {_FIELDS} FROM entries WHERE {condition}", args)))

    def _rows(self, sql: str, args: Sequence[Any] = ()) -> list[Any]:
        return self.database.rows(sql, args) if self.database.path.exists() else []


def _names(entry: Entry) -> tuple[str, ...]:
    """A hook may know a subagent as a session of its own."""
    return (entry.session, f"{entry.harness}/{entry.subagent}") if entry.subagent else (entry.session,)


def _spaced(text: str) -> str:
    return text if text.isascii() else re.sub(_UNSPACED, r" \1 ", text)


def _quoted(phrase: str) -> str:
    """As a phrase of a query, in which nothing is an operator."""
    return '"{}"'.format(_spaced(phrase).replace('"', " "))


def _columns(entry: Entry) -> tuple[Any, ...]:
    return (*entry[:6], "\n".join(entry.errors), "\n".join(entry.files), *entry[8:12])


def _entry(row: Sequence[Any]) -> Entry:
    kind, text, session, time, subagent, failed, errors, files, typed, call, commit, reverts, number = row
    errors, files = (tuple(lines.split("\n")) if lines else () for lines in (errors, files))
    return Entry(
        kind, text, session, time, subagent, bool(failed), errors, files, bool(typed), call, commit, reverts, "", number
    )  # fmt: skip
