"""The few facts about every record that Review needs, read without decoding whole documents."""

from collections.abc import Iterator
from typing import NamedTuple

from hardwon.db.store import Store
from hardwon.db.words import LENGTH_BITS

_PAGE = 2000


class Outline(NamedTuple):
    id: str
    doc: int
    change: int
    status: str
    standing: bool
    digest: int
    created_at: float
    updated_at: float
    revision: int
    actor: str
    verb: str
    source: str
    conclusion: str | None
    #: The start of the title.
    title: str
    #: The title's index terms, with spaces between.
    terms: str
    #: As JSON.
    anchors: str | None
    guard: str | None


def changed_since(store: Store, change: int) -> Iterator[Outline]:
    """The records written after a change number, oldest first."""
    sql = f"""SELECT catalog.id, catalog.doc, change, status, standing, digest, created, updated,
        stored.doc ->> 'revision', stored.doc ->> '$.change.actor', stored.doc ->> '$.change.verb',
        stored.doc ->> '$.origin.source', stored.doc ->> 'conclusion',
        substr(coalesce(stored.doc ->> 'problem', stored.doc ->> 'text'), 1, 120),
        coalesce((SELECT problem FROM words
            WHERE rowid >= catalog.doc << {LENGTH_BITS} AND rowid < (catalog.doc + 1) << {LENGTH_BITS}), ''),
        stored.doc -> 'anchors', stored.doc ->> 'guard'
        FROM catalog CROSS JOIN tiny_records AS stored ON stored.id = catalog.doc
        WHERE change > ? ORDER BY change LIMIT {_PAGE}"""
    while rows := store.database.rows(sql, (change,)):
        yield from map(Outline._make, rows)
        change = rows[-1][2]


def count(store: Store) -> int:
    return int(store.database.value("SELECT count(*) FROM catalog"))
