"""The records of one scope, with their history and indexes, in one file."""

import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from hardwon.db import registry
from hardwon.db.catalog import Catalog
from hardwon.db.schema import RECORDS, is_searchable
from hardwon.db.sqlite import DEFAULT_WAIT, Database
from hardwon.db.tables import Documents, Table, read_record
from hardwon.db.triggers import TriggerIndex
from hardwon.db.vectors import VectorIndex
from hardwon.db.words import LENGTH_BITS, WordIndex
from hardwon.errors import StoreBusy
from hardwon.model.record import Record

FILE = registry.STORE_FILE
_INDEX_EVERY = 5000
#: The most records that a hook upgrades alone, and the most that it tries to while another process stands by.
_UPGRADED_ALONE, _UPGRADE_TRIED = 200, 2000


class _Unindexed(threading.local):
    """Writes that the word index has yet to see. FTS5 makes a segment at each savepoint, so they go in bulk."""

    def __init__(self) -> None:
        self.writes: list[tuple[int, Record | None, bool]] = []


class Store:
    def __init__(self, path: Path, scope: str, wait: float = DEFAULT_WAIT, *, hurried: bool = False) -> None:
        self.folder, self.scope = path.parent, scope
        self.database = Database(path, RECORDS, wait)
        self.documents = Documents(self.database)
        if hurried:
            self.database.before_upgrade = self._hand_over_upgrade
        self.records, self.history = self.table(registry.RECORDS), self.table(registry.HISTORY)
        self.catalog = Catalog(self.database)
        self.vectors = VectorIndex(self.database)
        self.triggers = TriggerIndex(self.database)
        self._words = WordIndex(self.database)
        self._unindexed = _Unindexed()

    def table(self, name: str) -> Table:
        return self.documents.table(registry.declared(name, FILE))

    def writes(self) -> int:
        """How many commits have changed something that a backup holds. It only grows."""
        with self.database.snapshot():
            return int(self.database.value("SELECT writes FROM totals"))

    def maintain_elsewhere(self, backups: int = 0) -> None:
        """Start a process that upgrades the file and, if that many `backups` are kept, takes one."""
        from hardwon.db import detached  # Not on the hook's common path.

        detached.start("hardwon.db.maintenance", self.database.path, backups)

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
        if record.unreviewed and not new:
            self.vectors.remove(doc)
        self.triggers.put(doc, record, new=new)
        self._unindexed.writes.append((doc, record if is_searchable(record) else None, new))

    def skip_indexing(self) -> None:
        """Keep the writes so far out of the word index. Only for a transaction that will be rolled back."""
        self._unindexed.writes = []

    def remove(self, record_id: str) -> None:
        """Delete a record and its history, inside a transaction."""
        for doc in self.doc_ids([record_id]):
            self.catalog.remove(doc)
            self.vectors.remove(doc)
            self.triggers.remove(doc)
            self._unindexed.writes.append((doc, None, False))
        self.records.discard(record_id)
        self.history.discard(record_id)

    def read(self, document: Mapping[str, Any]) -> Record:
        return read_record(self.database, document)

    def _hand_over_upgrade(self) -> None:
        """A hook is ended after a few seconds, so an upgrade that takes longer would begin anew for ever."""
        count = len(self.records)
        if count > _UPGRADED_ALONE:
            self.maintain_elsewhere()
        if count > _UPGRADE_TRIED:
            raise StoreBusy

    def _index(self) -> None:
        if writes := self._unindexed.writes:
            self._unindexed.writes = []
            self._words.update(
                {doc: record for doc, record, _ in writes}, {doc for doc, _, new in writes if new}
            )
