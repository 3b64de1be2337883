"""The formats of the two kinds of TinyDB file. A released migration never changes: append another."""

from hardwon.db import vectors
from hardwon.db.sqlite import Schema
from hardwon.db.tables import create_table

#: Everything here is derived from the `records` table, and is dropped and built again by a repair.
DERIVED = f"""
    CREATE TABLE catalog (
        doc INTEGER PRIMARY KEY, id TEXT, change INTEGER, kind TEXT, status TEXT, standing INTEGER,
        weight INTEGER, updated REAL, created REAL, title TEXT, tags TEXT, files TEXT, fingerprint BLOB,
        digest INTEGER
    );
    CREATE INDEX catalog_change ON catalog (change);
    CREATE INDEX catalog_updated ON catalog (updated, doc, status, kind, id);
    CREATE INDEX catalog_fingerprint ON catalog (fingerprint);
    CREATE INDEX catalog_standing ON catalog (weight, doc) WHERE standing;
    CREATE VIRTUAL TABLE words USING fts5 (
        problem, details, tried, marks, detail = none, columnsize = 0, tokenize = "ascii tokenchars '_/@#'"
    );
    CREATE TABLE terms (term TEXT PRIMARY KEY, records INTEGER) WITHOUT ROWID;
    CREATE INDEX terms_ending ON terms (substr(term, -3), length(term));
    {vectors.TABLES}
"""

RECORDS = Schema(
    essential=True,
    migrations=(
        create_table("records")
        + create_table("history")
        + create_table("actions")
        + create_table("tombstones")
        + create_table("erasures")
        + DERIVED
        + """
        CREATE TABLE totals (changes INTEGER, records INTEGER, length INTEGER);
        INSERT INTO totals VALUES (0, 0, 0);
        """,
    ),
)

AUDIT = Schema(
    migrations=(
        create_table("entries")
        + create_table("sessions")
        + create_table("usage")
        # A narrow copy of what the trail is filtered by: scanning it is quick, and it costs a write one page.
        + "CREATE TABLE listing (id INTEGER PRIMARY KEY, action TEXT, session TEXT, records TEXT);",
    ),
)
