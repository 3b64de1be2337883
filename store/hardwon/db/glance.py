"""Says whether a store could hold a match for a tool event, without loading the code that reads records.

Each answer errs towards yes, which only sends the event the usual way.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import closing

import apsw

#: The format whose tables these queries know.
FORMAT = 2
_RECORDS_READ = 200


class Glance:
    def __init__(self, connection: apsw.Connection) -> None:
        self._connection = connection

    def has_triggers(self, kind: str) -> bool:
        return bool(self._connection.execute("SELECT 1 FROM triggers WHERE kind = ? LIMIT 1", (kind,)).get)

    def may_trigger(self, kind: str, searchable: str) -> bool:
        sql = "SELECT 1 FROM triggers WHERE kind = ? AND instr(?, needle) LIMIT 1"
        return bool(self._connection.execute(sql, (kind, searchable)).get)

    def may_mention(self, text: str, fields: Sequence[str]) -> bool:
        """Whether these fields of one record could hold every word of the text."""
        words = list(dict.fromkeys(re.findall("[a-z0-9]+", text.lower())))[:8]
        trigrams = {f'"{word[at : at + 3]}"' for word in words for at in range(min(len(word) - 2, 6))}
        if not text.isascii():  # The index holds another form of such text.
            return True
        having = (
            "SELECT rowid FROM texts WHERE texts MATCH ?"
            if trigrams
            else "SELECT id AS rowid FROM tiny_records"
        )
        held = " || ".join(f"ifnull(doc -> '{field}', '')" for field in fields)
        sql = f"""SELECT lower({held}) FROM ({having} LIMIT {_RECORDS_READ}) AS found
            JOIN tiny_records ON tiny_records.id = found.rowid"""
        rows = self._connection.execute(sql, (" ".join(trigrams),) if trigrams else ()).fetchall()
        return len(rows) == _RECORDS_READ or any(all(word in str(row[0]) for word in words) for row in rows)


def ask(path: str, question: Callable[[Glance], bool]) -> bool:
    """Yes also for a file that is missing, locked, damaged or of another format: the usual way deals with those."""
    try:
        with closing(apsw.Connection(path, flags=apsw.SQLITE_OPEN_READWRITE)) as connection:
            return connection.pragma("user_version") != FORMAT or question(Glance(connection))
    except apsw.Error:
        return True
