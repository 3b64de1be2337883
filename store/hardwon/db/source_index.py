"""One worktree's passages and symbols, searchable by word. It is derived, so it is safe to delete."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from hardwon.db.sqlite import Database, Schema
from hardwon.db.tables import encode
from hardwon.model.sources import Entry, IndexTotals, Problem, SourceFilter
from hardwon.text.terms import has_cjk, terms

# Passages and symbols are ranked apart: their lengths and vocabularies have little in common.
_WORDS = "name, place, body, content = '', contentless_delete = 1, tokenize = ascii"
_SCHEMA = Schema(
    migrations=(
        f"""
        CREATE TABLE files (
            id INTEGER PRIMARY KEY, path TEXT UNIQUE, stamp TEXT, digest TEXT,
            type TEXT, title TEXT, problem TEXT
        );
        CREATE TABLE entries (
            id INTEGER PRIMARY KEY, file INTEGER, key TEXT, type TEXT, kind TEXT, status TEXT,
            line INTEGER, end_line INTEGER, page INTEGER, title TEXT, summary TEXT, text TEXT
        );
        CREATE INDEX entries_file ON entries (file, type, kind, status);
        CREATE INDEX entries_key ON entries (key COLLATE NOCASE) WHERE key NOT NULL;
        CREATE INDEX entries_deprecated ON entries (status) WHERE status = 'deprecated';
        CREATE VIRTUAL TABLE doc_words USING fts5 ({_WORDS});
        CREATE VIRTUAL TABLE symbol_words USING fts5 ({_WORDS});
        CREATE TABLE runs (finished REAL);
        """,
        # What is indexed, redacted and split into words has changed, so every file is read again.
        "UPDATE files SET stamp = '', digest = '';",
    ),
)
_FIELDS = "e.type, f.path, e.line, e.end_line, e.title, e.kind, e.text, e.status, e.page, e.summary"
_ENTRIES = f"SELECT {_FIELDS} FROM entries e JOIN files f ON f.id = e.file"
_BY_FILE = "files f CROSS JOIN entries e ON f.id = e.file"
_WEIGHTS = "6, 1.5, 1"  # name, place, body


class FileState(NamedTuple):
    """What was known of a file when it was last read. `type` is "" if it gave no entries on purpose."""

    path: str
    stamp: str
    digest: str
    type: str = ""
    title: str = ""
    problem: str = ""


def name_key(name: str) -> str:
    """What a symbol is looked up by. CJK has no spaces to show where a name ends, so its start must do."""
    if not has_cjk(name):
        return name.strip("#~?!=")
    start = next(position for position, character in enumerate(name) if has_cjk(character))
    return name[start : start + 2]


class SourceIndex:
    def __init__(self, path: Path, wait: float) -> None:
        self.database = Database(path, _SCHEMA, wait)

    def states(self, paths: Iterable[str] | None = None) -> dict[str, FileState]:
        sql = f"SELECT {', '.join(FileState._fields)} FROM files"
        if paths is None:
            rows = self.database.rows(sql)
        else:
            rows = self.database.rows(
                f"{sql} WHERE path IN (SELECT value FROM json_each(?))", (encode(list(paths)),)
            )
        return {row[0]: FileState(*row) for row in rows}

    def update(
        self, files: Sequence[tuple[FileState, Sequence[Entry] | None]], removed: Sequence[str] = ()
    ) -> None:
        """In one commit, replace the files' entries (None keeps them) and drop the `removed` paths."""
        database = self.database
        if not files and not removed:
            return
        with database.transaction():
            restamped = [
                (state.stamp, state.path, state.digest) for state, entries in files if entries is None
            ]
            database.run_many("UPDATE files SET stamp = ? WHERE path = ? AND digest = ?", restamped)
            fresh = [(state, entries) for state, entries in files if entries is not None]
            summaries = self._remove([*removed, *(state.path for state, _ in fresh)])
            number = database.value("SELECT coalesce(max(id), 0) FROM entries")
            rows, numbered = [], []
            for state, entries in fresh:
                file = database.value("INSERT INTO files VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id", state)
                for entry in entries:
                    number += 1
                    e = entry._replace(summary=summaries[entry.text]) if entry.text in summaries else entry
                    key = name_key(e.name) if e.type == "symbol" else None
                    place, words = (e.line, e.end_line, e.page), (e.title, e.summary, e.text)
                    rows.append((number, file, key, e.type, e.kind, e.status, *place, *words))
                    numbered.append((number, e))
            database.run_many(f"INSERT INTO entries VALUES ({', '.join('?' * 12)})", rows)
            self._index_words(numbered)

    def finish_run(self, time: float) -> None:
        self.database.rows("REPLACE INTO runs (rowid, finished) VALUES (1, ?)", (time,))

    def compact(self) -> None:
        """Merge the word indexes' segments, which searches otherwise visit one by one."""
        for table in ("doc_words", "symbol_words"):
            self.database.rows(f"INSERT INTO {table} ({table}) VALUES ('optimize')")

    def matching(
        self,
        type_: str,
        words: Sequence[str],
        only: SourceFilter,
        limit: int,
        *,
        every: bool = False,
        unfinished: bool = False,
    ) -> list[tuple[Entry, float]]:
        """Entries with any (or `every` one) of the terms, best first. The last may be `unfinished`."""
        quoted = ['"' + word.replace('"', '""') + '"' for word in words]
        if not quoted:
            return []
        match = (" AND " if every else " OR ").join(quoted) + ("*" if unfinished else "")
        table = {"doc": "doc_words", "symbol": "symbol_words"}[type_]
        condition, arguments = _condition(only)
        if only.statuses or only.kinds or only.paths:
            # `+` keeps SQLite from handing the ids to FTS5, which would search once for each.
            allowed = f"+rowid IN (SELECT e.id FROM {_BY_FILE} WHERE {condition})"
        elif type_ == "doc" and not only.deprecated:
            allowed = "+rowid NOT IN (SELECT id FROM entries WHERE status = 'deprecated')"
        else:
            allowed = "1"
        rows = self.database.rows(
            f"""SELECT {_FIELDS}, score FROM (
                SELECT rowid AS id, -bm25({table}, {_WEIGHTS}) AS score FROM {table}
                WHERE {table} MATCH ? AND {allowed} ORDER BY score DESC LIMIT ?
            ) CROSS JOIN entries e USING (id) CROSS JOIN files f ON f.id = e.file""",
            (match, *arguments, limit),
        )
        return [(Entry(*row[:-1]), row[-1]) for row in rows]

    def named(self, keys: Iterable[str], only: SourceFilter | None = None) -> list[Entry]:
        """The symbols with any of these `name_key`s, ignoring ASCII case."""
        condition, arguments = _condition(only or SourceFilter())
        wanted = "e.key COLLATE NOCASE IN (SELECT value FROM json_each(?)) AND e.key NOT NULL"
        return self._entries(f"{wanted} AND {condition}", encode(list(keys)), *arguments)

    def listing(self, type_: str, only: SourceFilter, limit: int) -> list[Entry]:
        """In order of path and line."""
        condition, arguments = _condition(only)
        sql = f"""SELECT {_FIELDS} FROM {_BY_FILE}
            WHERE f.type = ? AND {condition} ORDER BY f.path, e.id LIMIT ?"""
        return [Entry(*row) for row in self.database.rows(sql, (type_, *arguments, limit))]

    def in_file(self, path: str, limit: int = -1) -> list[Entry]:
        return self._entries("f.path = ? ORDER BY e.id LIMIT ?", path, limit)

    def documents(self, only: SourceFilter, limit: int) -> list[Entry]:
        """Each document as one entry without text, the shallowest paths first."""
        condition, arguments = _condition(only)
        rows = self.database.rows(
            f"""SELECT f.path, f.title, e.kind, e.status FROM {_BY_FILE}
            WHERE f.type = 'doc' AND {condition} GROUP BY f.id
            ORDER BY length(f.path) - length(replace(f.path, '/', '')), f.path LIMIT ?""",
            (*arguments, limit),
        )
        return [Entry("doc", path, 1, 1, title, kind, "", status) for path, title, kind, status in rows]

    def unsummarised(self, shortest: int) -> list[int]:
        sql = "SELECT id FROM entries WHERE type = 'doc' AND summary = '' AND length(text) >= ?"
        return self.database.column(sql, (shortest,))

    def numbered(self, number: int) -> Entry | None:
        return next(iter(self._entries("e.id = ?", number)), None)

    def set_summary(self, number: int, entry: Entry, summary: str) -> None:
        """Does nothing if the entry was replaced while its summary was being written."""
        with self.database.transaction():
            if self.numbered(number) == entry:
                self.database.rows("UPDATE entries SET summary = ? WHERE id = ?", (summary, number))
                self.database.rows("DELETE FROM doc_words WHERE rowid = ?", (number,))
                self._index_words([(number, entry._replace(summary=summary))])

    def problems(self) -> list[Problem]:
        sql = "SELECT path, problem FROM files WHERE problem != '' ORDER BY path"
        return [Problem(*row) for row in self.database.rows(sql)]

    def finished_at(self) -> float | None:
        finished: float | None = self.database.value("SELECT finished FROM runs")
        return finished

    def totals(self) -> IndexTotals:
        files = dict(self.database.rows("SELECT type, count(*) FROM files GROUP BY type"))
        entries = dict(self.database.rows("SELECT type, count(*) FROM entries GROUP BY type"))
        counts = (of.get(type_, 0) for type_ in ("doc", "symbol") for of in (files, entries))
        documents, passages, code_files, symbols = counts
        return IndexTotals(documents, passages, code_files, symbols, len(self.problems()), self.finished_at())

    def _entries(self, condition: str, *arguments: object) -> list[Entry]:
        return [Entry(*row) for row in self.database.rows(f"{_ENTRIES} WHERE {condition}", arguments)]

    def _remove(self, paths: list[str]) -> dict[str, str]:
        """Returns the passages' summaries by their text: a model was paid for them."""
        files = "SELECT id FROM files WHERE path IN (SELECT value FROM json_each(?))"
        arguments = (encode(paths),)
        gone = self.database.rows(
            f"""DELETE FROM entries WHERE file IN ({files})
            RETURNING id, type, iif(type = 'doc' AND summary != '', text, NULL), summary""",
            arguments,
        )
        self.database.rows(f"DELETE FROM files WHERE id IN ({files})", arguments)
        for type_ in ("doc", "symbol"):
            numbers = sorted((row[0],) for row in gone if row[1] == type_)
            self.database.run_many(f"DELETE FROM {type_}_words WHERE rowid = ?", numbers)
        return {text: summary for _, _, text, summary in gone if text}

    def _index_words(self, numbered: list[tuple[int, Entry]]) -> None:
        for type_ in ("doc", "symbol"):
            rows = [(number, *_words(entry)) for number, entry in numbered if entry.type == type_]
            self.database.run_many(
                f"INSERT INTO {type_}_words (rowid, name, place, body) VALUES (?, ?, ?, ?)", rows
            )


def _words(entry: Entry) -> list[str]:
    name = entry.name
    place = f"{entry.title.removesuffix(name)} {entry.path.rpartition('.')[0] or entry.path}"
    return [" ".join(terms(text)) for text in (name, place, f"{entry.text} {entry.summary}")]


def _condition(only: SourceFilter) -> tuple[str, list[str]]:
    tests = ["1" if only.deprecated or only.statuses else "e.status != 'deprecated'"]
    for column, values in (("e.status", only.statuses), ("e.kind", only.kinds)):
        tests += [f"{column} IN ({', '.join('?' * len(values))})"] if values else []
    if only.paths:
        each = (
            "lower(f.path) GLOB lower(?)" if "*" in p else "instr(lower(f.path), lower(?))"
            for p in only.paths
        )
        tests.append(f"({' OR '.join(each)})")
    return " AND ".join(tests), [*only.statuses, *only.kinds, *only.paths]
