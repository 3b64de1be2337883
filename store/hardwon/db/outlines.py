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
    while page := _read(store, f"change > ? ORDER BY change LIMIT {_PAGE}", change):
        yield from page
        change = page[-1].change


def latest(store: Store, most: int) -> list[Outline]:
    """The `most` records that were written last, and as many of those that wait for a person."""
    chosen = """catalog.doc IN (
        SELECT * FROM (SELECT doc FROM catalog ORDER BY change DESC LIMIT ?1) UNION
        SELECT * FROM (SELECT doc FROM catalog WHERE status = 'pending' ORDER BY updated DESC LIMIT ?1)
    ) ORDER BY +change"""
    return _read(store, chosen, most)


def count(store: Store) -> int:
    return int(store.database.value("SELECT count(*) FROM catalog"))


def _read(store: Store, condition: str, value: int) -> list[Outline]:
    sql = f"""SELECT catalog.id, catalog.doc, change, status, standing, digest, created, updated,
        stored.doc ->> 'revision', stored.doc ->> '$.change.actor', stored.doc ->> '$.change.verb',
        stored.doc ->> '$.origin.source', stored.doc ->> 'conclusion',
        substr(coalesce(stored.doc ->> 'problem', stored.doc ->> 'text'), 1, 120),
        coalesce((SELECT problem FROM words
            WHERE rowid >= catalog.doc << {LENGTH_BITS} AND rowid < (catalog.doc + 1) << {LENGTH_BITS}), ''),
        stored.doc -> 'anchors', stored.doc ->> 'guard'
        FROM catalog CROSS JOIN tiny_records AS stored ON stored.id = catalog.doc
        WHERE {condition}"""
    return list(map(Outline._make, store.database.rows(sql, (value,))))
