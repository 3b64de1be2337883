"""The audit trail, summed up by session."""

import json
from collections import Counter

from hardwon.db.trail import Trail
from hardwon.model.history import PastSession

_FIELD = "(SELECT doc ->> '{}' FROM tiny_entries WHERE id = {})"


def sessions(trail: Trail) -> list[PastSession]:
    """A subagent has a row of its own. The trail knows of no commands."""
    times = ", ".join(_FIELD.format("time", end) for end in ("first", "last"))
    rows = trail.database.rows(
        f"""SELECT session, {times}, prompts, 0, 0, ifnull({_FIELD.format("prompt", "asked")}, '') FROM (
            SELECT session, min(id) AS first, max(id) AS last, count(recall) AS prompts, min(recall) AS asked
            FROM (
                SELECT *, iif(action LIKE 'recall-%' AND action != 'recall-baseline', id, NULL) AS recall FROM listing
            ) WHERE session != '' GROUP BY session
        )"""
    )
    return [PastSession(*row) for row in rows]


def numbers(trail: Trail, session: str) -> list[int]:
    """A session's entries, with its subagents'."""
    sql = "SELECT id FROM listing WHERE session = ?1 OR session > ?1 || '/' AND session < ?1 || '0'"
    return trail.database.column(sql, (session,))  # `0` is the character after the slash.


def bytes_sent(trail: Trail, since: float, most: int) -> Counter[str]:
    """By session, how much text the newest `most` recalls that sent any have sent since a time."""
    rows = trail.database.rows(
        """SELECT session, json_extract(doc, '$.time', '$.parts') FROM (
            SELECT id, session FROM listing WHERE action IN ('recall-injected', 'recall-baseline') AND session != ''
            ORDER BY id DESC LIMIT ?
        ) JOIN tiny_entries USING (id)""",
        (most,),
    )
    sizes: Counter[str] = Counter()
    for session, fields in rows:
        time, parts = json.loads(fields)
        if time >= since:
            sizes[session] += sum(len(text.encode()) for _, text in parts)
    return +sizes
