"""The audit trail: a TinyDB file of its own, so that a recall never waits for a writer of records."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from hardwon.db import registry
from hardwon.db.schema import AUDIT
from hardwon.db.sqlite import DEFAULT_WAIT, Database
from hardwon.db.tables import Documents, Table, encode, strings
from hardwon.errors import NotFound
from hardwon.model.audit import AuditEntry, Usage
from hardwon.text.safe import well_formed

FILE = registry.TRAIL_FILE
#: The few distinct actions are found by skipping through their index.
_IS_ACTION = """action IN (
    WITH RECURSIVE known (name) AS (
        SELECT min(action) FROM listing
        UNION ALL SELECT (SELECT min(action) FROM listing WHERE action > name) FROM known WHERE name NOT NULL
    ) SELECT name FROM known WHERE instr('-' || name || '-', '-' || {0} || '-')
)"""
#: A glance at the raw document spares most entries their parsing.
_SAYS = """EXISTS (
    SELECT 1 FROM tiny_entries WHERE id = listing.id
    AND doc LIKE '%' || substr(json_quote({0}), 2, min(length({0}), 40)) || '%'
    AND instr(lower(coalesce(doc ->> 'prompt', doc ->> 'text')), lower({0}))
)"""
#: A candidate that matched an expectation names that one's prompt, so such a candidate is read whole.
_WORDINGS = """
    SELECT id, ifnull(records, ''), json_array(
        jsonb_extract(entry, '$.prompt', '$.text', '$.files', '$.symbols', '$.detail', '$.notes', '$.parts'),
        (SELECT jsonb_group_array(iif(value -> '$.matched.expected' IS NULL, value ->> 'title', value))
            FROM jsonb_each(entry, '$.candidates'))
    )
    FROM (SELECT id, jsonb_remove(doc, '$.notes.vector') AS entry FROM tiny_entries WHERE id > ? ORDER BY id LIMIT ?)
    LEFT JOIN listing USING (id)
"""


class Wording(NamedTuple):
    """The texts of an entry, which are a small part of it."""

    number: int
    #: The ids of the records that took part.
    records: list[str]
    texts: list[str]


def _mentioned(entry: Mapping[str, Any]) -> set[str]:
    """The ids of the records that took part in an entry."""
    return {*entry["records"], *(candidate["id"] for candidate in entry.get("candidates", ()))}


class Trail:
    def __init__(self, path: Path, wait: float = DEFAULT_WAIT) -> None:
        self.database = Database(path, AUDIT, wait)
        self.documents = Documents(self.database)
        self.entries, self.sessions = self.table(registry.ENTRIES), self.table(registry.SESSIONS)
        self._usage = self.table(registry.USAGE)

    def table(self, name: str) -> Table:
        return self.documents.table(registry.declared(name, FILE))

    def add(self, entry: Mapping[str, Any], limit: int) -> int:
        """Append an entry, keeping only the newest `limit`, and return its number."""
        with self.database.transaction():
            number = self.entries.insert(dict(entry))
            self._list(number, entry)
            if number > limit:
                self.entries.drop_through(number - limit)
                self.database.rows("DELETE FROM listing WHERE id <= ?", (number - limit,))
        return number

    def put(self, number: int, entry: Mapping[str, Any]) -> None:
        """Store an entry under the number that it had, inside a transaction."""
        self.entries.put(entry, number)
        self._list(number, entry)

    def get(self, entry_id: str | int) -> AuditEntry:
        typed = str(entry_id).strip()
        found = self.read([int(typed)]) if typed.isdecimal() and len(typed) < 18 else []
        if not found:
            raise NotFound(f"The audit trail has no entry {typed[:40]!r}. `hardwon audit` lists them.")
        return found[0]

    def numbers(
        self, action: str = "", session: str = "", record: str = "", limit: int = -1, text: str = ""
    ) -> list[int]:
        """Entry numbers, newest first.

        `action` is a whole name or a word of one: `recall`, `recall-empty`. Each word of `text` must be in
        the entry's prompt or reason.
        """
        wanted = [(_IS_ACTION, action), ("session = {0}", session), ("instr(records, {0})", record)]
        wanted += [(_SAYS, word) for word in text.split()[:8]]
        given = [(sql, value) for sql, value in wanted if value]
        conditions = [sql.format(f"?{place}") for place, (sql, _) in enumerate(given, 2)]
        return self.database.column(
            f"""SELECT id FROM listing {"INDEXED BY listing_session" if session else ""}
            WHERE {" AND ".join(conditions) or 1} ORDER BY id DESC LIMIT ?1""",
            (min(limit, 1 << 62), *(well_formed(value) for _, value in given)),
        )

    def read(self, numbers: Iterable[int]) -> list[AuditEntry]:
        """Newest first."""
        documents = sorted(self.entries.numbered(numbers), key=lambda document: -document.doc_id)
        try:
            return [AuditEntry.from_document(document.doc_id, document) for document in documents]
        except (KeyError, TypeError, ValueError) as error:
            raise self.database.damaged(f"an entry has a bad field: {error}") from error

    def wordings(self, page: int) -> Iterator[list[Wording]]:
        """Every entry's, oldest first, a page at a time. Another thread reads the next page meanwhile.

        It goes on until none is new, so it also has what was logged while it ran.
        """
        from concurrent.futures import ThreadPoolExecutor  # Not on the hook's path.

        with ThreadPoolExecutor(1) as reader:
            rows = self.database.rows(_WORDINGS, (0, page))
            while rows:
                after = (rows[-1][0], page)
                following = reader.submit(self.database.rows, _WORDINGS, after)
                yield [
                    Wording(number, ids.split(), strings(json.loads(texts))) for number, ids, texts in rows
                ]
                rows = following.result() or self.database.rows(_WORDINGS, after)

    def latest(self) -> int:
        return int(self.database.value("SELECT max(id) FROM listing") or 0)

    def distinct(self, column: str) -> list[str]:
        """The values of `action` or `session` in the trail, most recent first."""
        return self.database.column(
            f"SELECT {column} FROM listing WHERE {column} != '' GROUP BY 1 ORDER BY max(id) DESC"
        )

    def count_use(self, ids: Iterable[str], time: float, *counters: str) -> None:
        """Add one to `times` and to the named counters of `Usage`, inside a transaction."""
        for record_id in ids:
            old = self._usage.latest(record_id)
            row: dict[str, Any] = dict(old or {"key": record_id})
            row |= {name: row.get(name, 0) + 1 for name in ("times", *counters)}
            self._usage.put(row | {"last": time}, old.doc_id if old else None)

    def count_listed(self, ids: Sequence[str]) -> None:
        """Add one to `listed`, inside a transaction. It is done in SQL, since a session's start waits for it."""
        if ids:
            self.database.rows(
                f"""UPDATE tiny_{registry.USAGE} SET doc = json_set(doc, '$.listed', ifnull(doc ->> 'listed', 0) + 1)
                WHERE key IN (SELECT value FROM json_each(?1));
                INSERT INTO tiny_{registry.USAGE} (key, doc)
                SELECT value, json_object('key', value, 'last', 0, 'listed', 1) FROM json_each(?1)
                WHERE NOT EXISTS (SELECT 1 FROM tiny_{registry.USAGE} AS known WHERE known.key = value)""",
                (encode(list(ids)),) * 2,
            )

    def set_usage(self, record_id: str, **counters: int) -> None:
        """Set counters of `Usage` that do not mean that the record was sent."""
        with self.database.transaction():
            old = self._usage.latest(record_id)
            row = {**(old or {"key": record_id, "last": 0}), **counters}
            self._usage.put(row, old.doc_id if old else None)

    def usage(self, ids: Iterable[str] | None = None, *, unsent: bool = False) -> dict[str, Usage]:
        """By record id. Records that were never sent are left out, unless the `unsent` are wanted too."""
        return {
            row["key"]: Usage(*(row.get(name, 0) for name in Usage._fields))
            for row in (self._usage if ids is None else self._usage.find_each(ids))
            if unsent or "times" in row
        }

    def most_wanted(self, limit: int) -> list[str]:
        """The ids of the records that were opened, or whose subject came up, most often."""
        return self.database.column(
            f"""SELECT key FROM (
                SELECT key, ifnull(doc ->> 'opened', 0) + ifnull(doc ->> 'triggered', 0)
                    + ifnull(doc ->> 'enforced', 0) + ifnull(doc ->> 'learned', 0) AS times
                FROM tiny_{registry.USAGE} WHERE instr(doc, 'opened') OR instr(doc, 'triggered')
                    OR instr(doc, 'enforced') OR instr(doc, 'learned')
            ) ORDER BY times DESC LIMIT ?""",
            (limit,),
        )

    def _list(self, number: int, entry: Mapping[str, Any]) -> None:
        row = (number, entry["action"], entry["session"], " ".join(_mentioned(entry)))
        self.database.rows("INSERT OR REPLACE INTO listing VALUES (?, ?, ?, ?)", row)
