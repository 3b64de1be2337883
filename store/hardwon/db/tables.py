"""TinyDB over SQLite. TinyDB's own insert, update, remove and query code runs on lazy mappings of rows."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, MutableMapping
from contextlib import AbstractContextManager, nullcontext
from itertools import groupby
from operator import itemgetter
from typing import Any

import tinydb
from tinydb.queries import QueryLike
from tinydb.table import Document

from hardwon.db import registry
from hardwon.db.sqlite import Database
from hardwon.model.record import Record

#: Their files are created with these, so no write has to ask whether they exist.
_ALWAYS_THERE = (registry.RECORDS, registry.HISTORY, registry.TOMBSTONES, registry.ACTIONS, registry.ENTRIES)
_PAGE = 500

encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), check_circular=False).encode


def create_table(name: str) -> str:
    """The SQL that creates a TinyDB table. Ids are never used twice."""
    table = _sql_name(name)
    return f"""
        CREATE TABLE IF NOT EXISTS {table} (id INTEGER PRIMARY KEY AUTOINCREMENT, key TEXT, doc TEXT NOT NULL);
        CREATE INDEX IF NOT EXISTS {table}_key ON {table} (key) WHERE key IS NOT NULL;
    """


def read_record(database: Database, document: Mapping[str, Any]) -> Record:
    try:
        return Record.from_document(document)
    except (KeyError, TypeError) as error:
        raise database.damaged(f"record {document.get('id')} has a bad field: {error}") from error


def strings(values: Iterable[Any]) -> list[str]:
    """The strings in some JSON values, at any depth."""
    found = []
    for value in values:
        if isinstance(value, str):
            found.append(value)
        elif value and isinstance(value, dict | list):
            found += strings(value.values() if isinstance(value, dict) else value)
    return found


def _sql_name(name: str) -> str:
    if not name.isidentifier():
        raise ValueError(f"A table's name is made of letters, digits and underscores, unlike {name!r}")
    return f"tiny_{name}"


class Rows(MutableMapping[Any, Any]):
    """A table as the mapping from id to document that TinyDB expects. The table appears on the first write."""

    def __init__(self, database: Database, name: str) -> None:
        self.database, self._name, self.table = database, name, _sql_name(name)
        spec = registry.TABLES.get(name)
        self._key_field, self._backed_up = (spec.key, spec.backup) if spec else ("key", False)
        self._committed = name in _ALWAYS_THERE

    def exists(self) -> bool:
        if self._committed:
            return True
        found = bool(self.database.value("SELECT 1 FROM sqlite_schema WHERE name = ?", (self.table,)))
        self._committed = found and not self.database.writing
        return found

    def select(self, clause: str, args: Any = ()) -> list[Document]:
        if not self.exists():
            return []
        rows = self.database.rows(f"SELECT id, doc FROM {self.table} {clause}", args)
        try:
            return [Document(json.loads(text), doc_id) for doc_id, text in rows]
        except (ValueError, TypeError) as error:
            raise self.database.damaged(f"a document in {self._name} is not JSON") from error

    def documents(self) -> Iterator[Document]:
        """Each page is fetched whole, so that no cursor stays open between steps."""
        last = -1
        while page := self.select(f"WHERE id > ? ORDER BY id LIMIT {_PAGE}", (last,)):
            yield from page
            last = page[-1].doc_id

    def items(self) -> Any:
        return ((str(document.doc_id), document) for document in self.documents())

    def __getitem__(self, doc_id: int | str) -> Any:
        found = self.select("WHERE id = ?", (int(doc_id),))
        if not found:
            raise KeyError(doc_id)
        return found[0]

    def __setitem__(self, doc_id: int, document: Mapping[str, Any]) -> None:
        if not self.exists():
            self.database.rows(create_table(self._name))
        key = document.get(self._key_field)
        row = (doc_id, key if isinstance(key, str) else None, encode(document))
        self.database.rows(f"INSERT OR REPLACE INTO {self.table} VALUES (?, ?, ?)", row)
        if self._backed_up:
            self.database.mark_written()

    def delete(self, clause: str, args: Any = ()) -> None:
        if self.exists():
            self.database.rows(f"DELETE FROM {self.table} {clause}", args)
            if self._backed_up and self.database.connection.changes():
                self.database.mark_written()

    def __delitem__(self, doc_id: int) -> None:
        self.delete("WHERE id = ?", (doc_id,))

    def __contains__(self, doc_id: Any) -> bool:
        sql = f"SELECT 1 FROM {self.table} WHERE id = ?"
        return self.exists() and bool(self.database.rows(sql, (int(doc_id),)))

    def __iter__(self) -> Iterator[int]:
        return iter(self.database.column(f"SELECT id FROM {self.table} ORDER BY id") if self.exists() else ())

    def __len__(self) -> int:
        return int(self.database.value(f"SELECT count(*) FROM {self.table}")) if self.exists() else 0

    def clear(self) -> None:
        self.delete("")


class _Editing(MutableMapping[int, Any]):
    """The rows during an update. TinyDB changes documents in place, so the one last handed out is watched."""

    def __init__(self, rows: Rows) -> None:
        self._rows = rows
        self._lent: tuple[Document, str] | None = None

    def write_back(self) -> None:
        if self._lent and encode(self._lent[0]) != self._lent[1]:
            self._rows[self._lent[0].doc_id] = self._lent[0]
        self._lent = None

    def __getitem__(self, doc_id: int) -> Any:
        if self._lent is None or self._lent[0].doc_id != doc_id:
            self.write_back()
            document = self._rows[doc_id]
            self._lent = document, encode(document)
        return self._lent[0]

    def __setitem__(self, doc_id: int, document: Any) -> None:
        self.write_back()
        self._rows[doc_id] = document

    def __delitem__(self, doc_id: int) -> None:
        self.write_back()
        del self._rows[doc_id]

    def __contains__(self, doc_id: object) -> bool:
        return doc_id in self._rows

    def __iter__(self) -> Iterator[int]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)

    def clear(self) -> None:
        self._lent = None
        self._rows.clear()


class SQLiteStorage(tinydb.Storage):
    def __init__(self, database: Database) -> None:
        self.database = database

    def read(self) -> dict[str, Any]:
        listed = self.database.column(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'tiny_*'"
        )
        tables = {name[5:]: Rows(self.database, name[5:]) for name in listed}
        return {name: rows for name, rows in tables.items() if rows.select("LIMIT 1")}

    def write(self, data: dict[str, Any]) -> None:
        """Tables write their own rows, so TinyDB calls this only to drop tables."""
        with self.database.transaction():
            for name, rows in self.read().items():
                if name not in data:
                    rows.clear()

    def close(self) -> None:
        self.database.close()


class Table(tinydb.table.Table):
    """A TinyDB table that many processes can share, with quick access by each document's `key`."""

    def __init__(self, storage: SQLiteStorage, name: str) -> None:
        super().__init__(storage, name, cache_size=0)  # Any other process may have written since.
        self._rows = Rows(storage.database, name)

    def find(self, key: str) -> list[Document]:
        """The documents with this key, oldest first."""
        return self._rows.select("WHERE key = ? ORDER BY id", (key,))

    def latest(self, key: str) -> Document | None:
        found = self._rows.select("WHERE key = ? ORDER BY id DESC LIMIT 1", (key,))
        return found[0] if found else None

    def find_each(self, keys: Iterable[str]) -> list[Document]:
        return self._rows.select("WHERE key IN (SELECT value FROM json_each(?))", (encode(list(keys)),))

    def numbered(self, doc_ids: Iterable[int]) -> list[Document]:
        """Like `get(doc_ids=...)`, which scans the table."""
        return self._rows.select("WHERE id IN (SELECT value FROM json_each(?))", (encode(list(doc_ids)),))

    def having(self, path: str) -> list[Document]:
        """The documents with some text at a JSON path."""
        return self._rows.select("WHERE doc ->> ? != '' ORDER BY id", (path,))

    def with_value(self, path: str, value: str) -> list[Document]:
        """The documents with this value at a JSON path. SQLite scans them, and only those are decoded."""
        return self._rows.select("WHERE doc ->> ? = ? ORDER BY id", (path, value))

    def newest(self, limit: int) -> list[Document]:
        return self._rows.select("ORDER BY id DESC LIMIT ?", (limit,))

    def put(self, document: Mapping[str, Any], doc_id: int | None = None) -> int:
        """Store a document in place of the one with `doc_id`, else of the one with its key, else as a new one."""
        with self._writing():
            if doc_id is None and (old := self.latest(document["key"])):
                doc_id = old.doc_id
            if doc_id is None:
                return self.insert(dict(document))
            self._rows[doc_id] = document
            return doc_id

    def discard(self, key: str) -> None:
        with self._writing():
            self._rows.delete("WHERE key = ?", (key,))

    def drop_through(self, doc_id: int) -> None:
        """Remove every document up to this id."""
        if doc_id > 0:
            with self._writing():
                self._rows.delete("WHERE id <= ?", (doc_id,))

    def merge(self, documents: Iterable[Mapping[str, Any]]) -> int:
        """Add the documents that a declared table lacks, and return how many."""
        spec, added = registry.TABLES[self.name], 0
        with self._writing():
            for key, group in groupby(documents, itemgetter(spec.key)):
                here = {spec.identify(known): known for known in self.find(key)}
                for document in group:
                    if (known := here.get(identity := spec.identify(document))) is None:
                        here[identity] = Document(document, self.insert(dict(document)))
                        added += 1
                    elif spec.combine:
                        self.put(spec.combine(known, document), known.doc_id)
        return added

    def insert(self, document: Mapping[str, Any]) -> int:
        with self._writing():
            return super().insert(document)

    def upsert(self, document: Mapping[str, Any], cond: QueryLike | None = None) -> list[int]:
        with self._writing():
            return super().upsert(document, cond)

    def _writing(self) -> AbstractContextManager[None]:
        database = self._rows.database
        return nullcontext() if database.writing else database.transaction()

    def _get_next_id(self) -> int:
        rows = self._rows
        last = rows.exists() and rows.database.value(
            "SELECT seq FROM sqlite_sequence WHERE name = ?", (rows.table,)
        )
        return int(last or 0) + 1

    def _read_table(self) -> Any:
        return self._rows

    def _update_table(self, updater: Callable[[Any], None]) -> None:
        with self._writing():
            editing = _Editing(self._rows)
            updater(editing)
            editing.write_back()


class Documents(tinydb.TinyDB):
    """A TinyDB database in one SQLite file."""

    table_class = Table  # type: ignore[assignment]

    def __init__(self, database: Database) -> None:
        super().__init__(database, storage=SQLiteStorage)
        self.database = database

    def table(self, name: str, **options: Any) -> Table:
        table = super().table(name, **options)
        assert isinstance(table, Table)
        return table
