"""The formats of the two kinds of TinyDB file. A released migration never changes: append another."""

import re

from hardwon.db import catalog, registry, triggers, vectors, words
from hardwon.db.sqlite import Database, Schema
from hardwon.db.tables import Documents, create_table, read_record
from hardwon.model.record import Record

_CATALOG = """
    CREATE TABLE catalog (
        doc INTEGER PRIMARY KEY, id TEXT, change INTEGER, kind TEXT, status TEXT, standing INTEGER,
        weight INTEGER, updated REAL, created REAL, title TEXT, tags TEXT, files TEXT, fingerprint BLOB,
        digest INTEGER, seen INTEGER
    );
    CREATE INDEX catalog_change ON catalog (change);
    CREATE INDEX catalog_updated ON catalog (updated, doc, status, kind, id);
    CREATE INDEX catalog_fingerprint ON catalog (fingerprint);
    CREATE INDEX catalog_standing ON catalog (weight, doc) WHERE standing;
    CREATE INDEX catalog_foremost ON catalog (weight + seen) WHERE weight > 3 OR seen > 1;
"""
_INDEXES = _CATALOG + words.TABLES + triggers.TABLES
_INDEX_AT_ONCE = 5000

#: Version 0.1.0 checks the format only when it opens a file. A server of that version that outlives the
#: upgrade lacks this function, so its next write of a record fails and shows the name.
_UPGRADED = "hardwon_was_upgraded_so_restart_this_process"


def is_searchable(record: Record) -> bool:
    """What nobody has accepted stays out of the word index, where it would change how other records rank."""
    return not (record.guessed or record.unreviewed)


def rebuild_indexes(database: Database, *, keep_vectors: bool) -> int:
    """Build the catalog and the word index from the records, inside a transaction, and return their number."""
    if keep_vectors:
        # A vector is current while its digest is the catalog's, and digests may be computed differently now.
        database.rows(
            "CREATE TEMP TABLE embedded AS SELECT doc FROM vectors JOIN catalog USING (doc, digest)"
        )
    _recreate(database, _INDEXES if keep_vectors else _INDEXES + vectors.TABLES)
    database.rows("UPDATE totals SET records = 0, length = 0")
    listed, indexed = catalog.Catalog(database), words.WordIndex(database)
    embeddings = vectors.VectorIndex(database)
    count, batch = 0, {}
    for document in Documents(database).table(registry.RECORDS):
        record, count = read_record(database, document), count + 1
        listed.put(document.doc_id, record)
        if record.unreviewed:
            embeddings.remove(document.doc_id)
        triggers.TriggerIndex(database).put(document.doc_id, record, new=True)
        batch[document.doc_id] = record if is_searchable(record) else None
        if len(batch) == _INDEX_AT_ONCE:
            indexed.update(batch, set(batch))
            batch = {}
    indexed.update(batch, set(batch))
    if keep_vectors:
        database.rows(
            """UPDATE vectors SET digest = (SELECT digest FROM catalog WHERE catalog.doc = vectors.doc)
            WHERE doc IN embedded; DROP TABLE embedded"""
        )
        if embeddings.space():
            embeddings.put([])  # Notes how far the index is filled.
    return count


def convert_format_1(documents: Documents) -> None:
    """Make session notes of the harvested records that nobody has dealt with. It may be run again."""
    from hardwon.db import session_notes  # Not on the hook's path.

    records, history, actions = map(documents.table, (registry.RECORDS, registry.HISTORY, registry.ACTIONS))
    harvested = records.with_value("$.origin.actor", "harvest")
    if not harvested:
        return
    naming = (registry.REVIEWED, registry.EXPECTATIONS, registry.SHARES, registry.PROPOSALS)
    kept = {row.get("record_id", "") for name in naming for row in documents.table(name)}
    earlier = history.find_each(record["id"] for record in harvested)
    notes, waiting, gone = session_notes.from_records(harvested, earlier, kept)
    documents.table(registry.SESSION_NOTES).merge(notes)
    index = vectors.VectorIndex(documents.database)
    for record in harvested:
        if record["id"] in waiting:
            records.put({**record, "status": "pending"}, record.doc_id)
        elif record["id"] in gone:
            records.discard(record["id"])
            history.discard(record["id"])
            index.remove(record.doc_id)
    for action in actions:
        steps = [step for step in action["records"] if step[0] not in gone]
        if not (steps or action["documents"]):
            actions.remove(doc_ids=[action.doc_id])
        elif steps != action["records"]:
            actions.put({**action, "records": steps}, action.doc_id)


def _recreate(database: Database, tables: str) -> None:
    for table in reversed(re.findall(r"CREATE (?:VIRTUAL )?TABLE (\w+)", tables)):
        database.rows(f"DROP TABLE IF EXISTS {table}")
    database.rows(tables)


def _format_2(database: Database) -> None:
    """Count every write for the backups, set harvested notes aside, and index with today's terms."""
    database.rows(
        f"""ALTER TABLE totals ADD COLUMN writes INTEGER;
        UPDATE totals SET writes = changes;
        CREATE TRIGGER refuse_format_1 BEFORE UPDATE OF changes ON totals BEGIN SELECT {_UPGRADED}(); END"""
    )
    convert_format_1(Documents(database))
    rebuild_indexes(database, keep_vectors=bool(database.value("SELECT changes FROM totals")))


RECORDS = Schema(
    essential=True,
    count_write="UPDATE totals SET writes = writes + 1",
    markers=(_UPGRADED,),
    migrations=(
        # Format 1 also had indexes, which the next migration drops if they are there.
        "".join(map(create_table, (registry.RECORDS, registry.HISTORY, registry.ACTIONS)))
        + "".join(map(create_table, (registry.TOMBSTONES, registry.ERASURES)))
        + """
        CREATE TABLE totals (changes INTEGER, records INTEGER, length INTEGER);
        INSERT INTO totals VALUES (0, 0, 0);
        """,
        _format_2,
    ),
)

AUDIT = Schema(
    migrations=(
        "".join(map(create_table, (registry.ENTRIES, registry.SESSIONS, registry.USAGE)))
        # A narrow copy of what the trail is filtered by: scanning it is quick, and it costs a write one page.
        + "CREATE TABLE listing (id INTEGER PRIMARY KEY, action TEXT, session TEXT, records TEXT);",
        "CREATE INDEX listing_action ON listing (action); CREATE INDEX listing_session ON listing (session);",
    ),
)
