"""The audit trail, summed up by session."""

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
    return trail.database.column(
        "SELECT id FROM listing WHERE session = ?1 OR instr(session, ?1 || '/') = 1", (session,)
    )


def bytes_sent(trail: Trail, since: float, most: int) -> dict[str, int]:
    """By session, how much text the newest `most` recalls that sent any have sent since a time."""
    rows = trail.database.rows(
        """SELECT session, sum(
            (SELECT sum(length(CAST(value ->> 1 AS BLOB))) FROM json_each(doc, '$.parts'))
        ) FROM (
            SELECT id, session FROM listing WHERE action IN ('recall-injected', 'recall-baseline') AND session != ''
            ORDER BY id DESC LIMIT ?
        ) JOIN tiny_entries USING (id) WHERE doc ->> 'time' >= ? GROUP BY session""",
        (most, since),
    )
    return {session: size for session, size in rows if size}
