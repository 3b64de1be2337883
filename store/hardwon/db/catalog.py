"""A narrow row for each record, so that listing, filtering and sorting never read the documents."""

from collections import Counter
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from hardwon.db.sqlite import Database
from hardwon.db.tables import encode
from hardwon.model.fields import PROSE
from hardwon.model.record import RECALLABLE, Filter, Record
from hardwon.text.terms import normalised

_IDENTIFYING = tuple(field for group in PROSE for field in group if field.identifies)


def fingerprint(record: Record) -> bytes:
    """Equal for records with the same words, whatever their case, their fields and their outcomes.

    It only finds the candidates for `adding.same_text`. It must never change, because old tombstones hash it.
    """
    return _fingerprint("\n".join(record.texts(_IDENTIFYING)))


@lru_cache(maxsize=1)  # A write asks for it to find twins, to check the tombstones and to fill the catalog.
def _fingerprint(prose: str) -> bytes:
    from hashlib import blake2b

    return blake2b(normalised(prose).encode(), digest_size=16).digest()


class Catalog:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, doc: int, record: Record) -> None:
        self._database.rows(
            "INSERT OR REPLACE INTO catalog VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(doc, record.id, self._count_change(), record.kind, record.status),
                *(record.standing and record.live, record.weight, record.updated_at, record.created_at),
                record.title[:40].casefold(),
                "".join(f"\n{tag}\n" for tag in record.tags).casefold(),
                "\n".join(record.files).casefold(),
                # Without these it is nobody's twin, and is not embedded.
                *((None, None) if record.unreviewed else (fingerprint(record), record.digest())),
                record.seen,
            ),
        )

    def remove(self, doc: int) -> None:
        self._count_change()
        self._database.rows("DELETE FROM catalog WHERE doc = ?", (doc,))

    def changes(self) -> int:
        """How many times any record was written or removed. It only grows."""
        return int(self._database.value("SELECT changes FROM totals"))

    def changed_since(self, change: int, limit: int = -1) -> list[tuple[int, int]]:
        """The change number and document id of each record written after `change`, oldest first."""
        sql = "SELECT change, doc FROM catalog WHERE change > ? ORDER BY change LIMIT ?"
        return self._database.rows(sql, (change, limit))

    def with_text_of(self, record: Record) -> list[int]:
        return self._database.column("SELECT doc FROM catalog WHERE fingerprint = ?", (fingerprint(record),))

    def statuses(self, ids: Iterable[str]) -> dict[str, str]:
        sql = """SELECT catalog.id, status FROM tiny_records JOIN catalog ON catalog.doc = tiny_records.id
            WHERE key IN (SELECT value FROM json_each(?))"""
        return dict(self._database.rows(sql, (encode(list(ids)),)))

    def standing(self) -> list[tuple[str, int, str]]:
        """Id, digest and cited files (one a line, case-folded) of the standing constraints, weightiest first."""
        return self._database.rows(
            "SELECT id, digest, files FROM catalog WHERE standing ORDER BY weight DESC, doc DESC"
        )

    def ordered(self, where: Filter, sort: str, descending: bool, limit: int) -> list[tuple[Any, str]]:
        """Sort key and id of the records that pass a filter. `sort` is a column."""
        clause, args = _clause(where)
        way = "DESC" if descending else "ASC"
        sql = f"SELECT {sort}, id FROM catalog WHERE {clause} ORDER BY {sort} {way}, doc {way} LIMIT ?"
        return self._database.rows(sql, (*args, limit))

    def passing(self, docs: Iterable[int], where: Filter) -> set[int]:
        clause, args = _clause(where)
        sql = f"SELECT doc FROM catalog WHERE doc IN (SELECT value FROM json_each(?)) AND {clause}"
        return set(self._database.column(sql, (encode(list(docs)), *args)))

    def pending(self) -> tuple[int, int]:
        """How many records wait for a person, and the change number of the last that a shared file brought."""
        count, latest = self._database.rows(
            """SELECT count(*), max(iif(tiny_records.doc ->> '$.change.actor' = 'sync', change, 0))
            FROM catalog CROSS JOIN tiny_records ON tiny_records.id = catalog.doc WHERE status = 'pending'"""
        )[0]
        return count, latest or 0

    def live_count(self) -> int:
        clause, args = _clause(RECALLABLE)
        return int(self._database.value(f"SELECT count(*) FROM catalog WHERE {clause}", args))

    def foremost(self, limit: int) -> list[str]:
        """The ids of the live records with the greatest weight, and of those the most often written."""
        clause, args = _clause(RECALLABLE)
        sql = f"SELECT id FROM catalog WHERE (weight > 3 OR seen > 1) AND {clause} ORDER BY weight + seen DESC LIMIT ?"
        return self._database.column(sql, (*args, limit))

    def counts(self) -> Counter[tuple[str, str]]:
        """By kind and status."""
        rows = self._database.rows("SELECT kind, status, count(*) FROM catalog GROUP BY 1, 2")
        return Counter({(kind, status): count for kind, status, count in rows})

    def tags(self) -> Counter[str]:
        """Case-folded, with the number of records that carry each."""
        lists = self._database.column("SELECT tags FROM catalog WHERE tags != '' AND status != 'forgotten'")
        return Counter(filter(None, "".join(lists).split("\n")))

    def _count_change(self) -> int:
        self._database.rows("UPDATE totals SET changes = changes + 1")
        return self.changes()


def _clause(where: Filter) -> tuple[str, list[str]]:
    conditions = ["1"]
    args: list[str] = []
    for column, allowed in (("status", where.statuses), ("kind", where.kinds)):
        if allowed:
            conditions.append(f"{column} IN ({', '.join('?' * len(allowed))})")
            args += allowed
    if where.tag:
        conditions.append("instr(tags, ?)")
        args.append(f"\n{where.tag.strip().casefold()}\n")
    if where.file:
        conditions.append("instr(files, ?)")
        args.append(where.file.strip().replace("\\", "/").removeprefix("./").casefold())
    return " AND ".join(conditions), args
