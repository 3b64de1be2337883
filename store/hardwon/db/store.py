"""The records of one scope, with their history and indexes, in one file."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hardwon.db.catalog import Catalog
from hardwon.db.schema import RECORDS
from hardwon.db.sqlite import DEFAULT_WAIT, Database
from hardwon.db.tables import Documents
from hardwon.db.vectors import VectorIndex
from hardwon.db.words import LENGTH_BITS, WordIndex
from hardwon.model.record import Record

FILE = "memory.db"
_INDEX_EVERY = 5000


class _Unindexed(threading.local):
    """Writes that the word index has yet to see. FTS5 makes a segment at each savepoint, so they go in bulk."""

    def __init__(self) -> None:
        self.writes: list[tuple[int, Record | None, bool]] = []


class Store:
    def __init__(self, path: Path, scope: str, wait: float = DEFAULT_WAIT) -> None:
        self.folder, self.scope = path.parent, scope
        self.database = Database(path, RECORDS, wait)
        self.documents = Documents(self.database)
        self.table = self.documents.table
        self.records, self.history = self.table("records"), self.table("history")
        self.catalog = Catalog(self.database)
        self.vectors = VectorIndex(self.database)
        self._words = WordIndex(self.database)
        self._unindexed = _Unindexed()

    @property
    def words(self) -> WordIndex:
        self._index()
        return self._words

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Documents and indexes change in one commit."""
        outermost = not self.database.writing
        earlier = self._unindexed.writes
        count = len(earlier)
        try:
            with self.database.transaction():
                yield
                if outermost or len(self._unindexed.writes) >= _INDEX_EVERY:
                    self._index()
        except BaseException:
            self._unindexed.writes = earlier[:count]
            raise

    def get(self, record_id: str) -> Record | None:
        document = self.records.latest(record_id)
        return self.read(document) if document else None

    def get_many(self, ids: Iterable[str]) -> list[Record]:
        return [self.read(document) for document in self.records.find_each(ids)]

    def numbered(self, docs: Iterable[int]) -> dict[int, Record]:
        return {document.doc_id: self.read(document) for document in self.records.numbered(docs)}

    def holding(self, all_of: Sequence[str], limit: int = 50) -> list[Record]:
        """The newest records, of any status, that hold all of these terms or marks."""
        rows = self.words.postings(all_of, limit) if all_of else []
        return list(self.numbered(row >> LENGTH_BITS for row in rows).values())

    def doc_ids(self, ids: Iterable[str]) -> list[int]:
        return [document.doc_id for document in self.records.find_each(ids)]

    def __iter__(self) -> Iterator[Record]:
        return map(self.read, self.records)

    def earlier_revisions(self, record_id: str) -> list[Record]:
        """Oldest first."""
        return [self.read(document) for document in self.history.find(record_id)]

    def put(self, record: Record) -> None:
        """Store a record, inside a transaction. The revision that it replaces goes to the history."""
        old = self.records.latest(record.id)
        if old:
            self.history.insert(dict(old))
            doc = self.records.put(record.to_document(), old.doc_id)
        else:
            doc = self.records.insert(record.to_document())
        self.index(doc, record, new=not old)

    def index(self, doc: int, record: Record, *, new: bool) -> None:
        self.catalog.put(doc, record)
        self._unindexed.writes.append((doc, record, new))

    def skip_indexing(self) -> None:
        """Keep the writes so far out of the word index. Only for a transaction that will be rolled back."""
        self._unindexed.writes = []

    def remove(self, record_id: str) -> None:
        """Delete a record and its history, inside a transaction."""
        for doc in self.doc_ids([record_id]):
            self.catalog.remove(doc)
            self.vectors.remove(doc)
            self._unindexed.writes.append((doc, None, False))
        self.records.discard(record_id)
        self.history.discard(record_id)

    def read(self, document: Mapping[str, Any]) -> Record:
        try:
            return Record.from_document(document)
        except (KeyError, TypeError) as error:
            raise self.database.damaged(f"record {document.get('id')} has a bad field: {error}") from error

    def _index(self) -> None:
        if writes := self._unindexed.writes:
            self._unindexed.writes = []
            self._words.update(
                {doc: record for doc, record, _ in writes}, {doc for doc, _, new in writes if new}
            )
