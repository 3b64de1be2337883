"""Checks a store's file, and builds its derived indexes again."""

from hardwon.db.schema import rebuild_indexes
from hardwon.db.sqlite import Database
from hardwon.db.store import Store


def check_file(database: Database) -> None:
    """Raise StoreDamaged if SQLite finds a fault in any page, index or document."""
    with database.snapshot():
        verdict = database.value("PRAGMA integrity_check(1)")
        if verdict != "ok":
            raise database.damaged(verdict.splitlines()[-1])
        for table in database.column(
            "SELECT name FROM sqlite_schema WHERE type = 'table' AND name GLOB 'tiny_*'"
        ):
            if database.value(f"SELECT 1 FROM {table} WHERE NOT json_valid(doc)"):
                raise database.damaged(f"a document in {table} is not JSON")


def check_store(store: Store) -> int:
    """Raise StoreDamaged unless every record can be read and is indexed. Returns how many there are."""
    check_file(store.database)
    with store.database.snapshot():
        count = sum(1 for _ in store)
        indexed = store.database.rows("SELECT (SELECT count(*) FROM catalog), (SELECT count(*) FROM words)")[
            0
        ]
        if {*indexed, store.words.totals()[0]} != {count} or (
            count and not store.database.value("SELECT 1 FROM terms")
        ):
            raise store.database.damaged("its indexes do not match its records")
    return count


def reindex(store: Store) -> int:
    """Drop everything derived and build it from the records. Returns how many there are."""
    with store.transaction():
        return rebuild_indexes(store.database, keep_vectors=False)
