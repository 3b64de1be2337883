"""Checks a store's file, and builds its derived indexes again."""

from hardwon.db.schema import is_searchable, rebuild_indexes
from hardwon.db.sqlite import Database
from hardwon.db.store import Store
from hardwon.db.trail import Trail

_PAGE = 500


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
        count, searchable = len(store.records), sum(map(is_searchable, store))
        listed, *indexed = (
            store.database.value(f"SELECT count(*) FROM {table}") for table in ("catalog", "words", "texts")
        )
        has_terms = not store.words.totals()[1] or store.database.value("SELECT 1 FROM terms")
        if listed != count or {*indexed, store.words.totals()[0]} != {searchable} or not has_terms:
            raise store.database.damaged("its indexes do not match its records")
    return count


def check_trail(trail: Trail, newest: int = -1) -> int:
    """Raise StoreDamaged unless the file is sound and its entries, or the `newest`, can be read.

    Returns how many there are in all.
    """
    check_file(trail.database)
    numbers = trail.numbers(limit=newest)
    for start in range(0, len(numbers), _PAGE):
        trail.read(numbers[start : start + _PAGE])
    return int(trail.database.value("SELECT count(*) FROM listing"))


def reindex(store: Store) -> int:
    """Drop everything derived and build it from the records. Returns how many there are."""
    with store.transaction():
        return rebuild_indexes(store.database, keep_vectors=False)
