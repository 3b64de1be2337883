"""The triggers of the live records, so that an event finds its few without reading any record."""

from functools import lru_cache

from hardwon.db.sqlite import Database
from hardwon.db.tables import encode
from hardwon.model.record import Record
from hardwon.model.triggers import Trigger

TABLES = """
    CREATE TABLE triggers (
        kind TEXT, doc INTEGER, pattern TEXT, needle TEXT, PRIMARY KEY (kind, doc, pattern)
    ) WITHOUT ROWID;
    CREATE INDEX triggers_doc ON triggers (doc);
"""


class TriggerIndex:
    def __init__(self, database: Database) -> None:
        self._database = database

    def put(self, doc: int, record: Record, *, new: bool) -> None:
        if not new:
            self.remove(doc)
        if record.live and record.triggers:
            rows = [(trigger.kind, doc, trigger.pattern, trigger.needle()) for trigger in record.triggers]
            self._database.run_many("INSERT OR IGNORE INTO triggers VALUES (?, ?, ?, ?)", rows)

    def remove(self, doc: int) -> None:
        self._database.rows("DELETE FROM triggers WHERE doc = ?", (doc,))

    def any_of(self, kind: str) -> bool:
        return bool(self._database.rows("SELECT 1 FROM triggers WHERE kind = ? LIMIT 1", (kind,)))

    def holders(self, kind: str) -> list[int]:
        """The document ids of the records with a trigger of this kind."""
        return self._database.column("SELECT DISTINCT doc FROM triggers WHERE kind = ?", (kind,))

    def worth_trying(self, kind: str, searchable: str) -> list[tuple[int, Trigger]]:
        """Document id and trigger of each one of this kind whose needle is in the text."""
        # Python finds a text in a long output several times faster than SQLite's instr.
        sql = "SELECT group_concat(needle, char(10)) FROM triggers WHERE kind = ?"
        if (needles := self._database.value(sql, (kind,))) is None:
            return []
        by_word = _by_inner_word(needles)
        likely = (
            needle for word in by_word.keys() & {"", *searchable.split(" ")} for needle in by_word[word]
        )
        if not (found := [needle for needle in likely if needle in searchable]):
            return []
        sql = (
            "SELECT doc, pattern FROM triggers WHERE kind = ? AND needle IN (SELECT value FROM json_each(?))"
        )
        rows = self._database.rows(sql, (kind, encode(found)))
        return [(doc, Trigger(**{kind: pattern})) for doc, pattern in rows]


@lru_cache(maxsize=16)
def _by_inner_word(needles: str) -> dict[str, list[str]]:
    """Each line under its longest word between spaces, or "". A text that holds the line has that word whole."""
    grouped: dict[str, list[str]] = {}
    for needle in needles.split("\n"):
        grouped.setdefault(max(needle.split(" ")[1:-1], key=len, default=""), []).append(needle)
    return grouped
