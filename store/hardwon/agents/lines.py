"""The lines that the person is shown in the harness, which the model does not get."""

from collections.abc import Iterable

from hardwon.db import registry
from hardwon.db.workspace import Workspace
from hardwon.model.record import Record
from hardwon.recall import sessions
from hardwon.text.phrases import counted
from hardwon.text.safe import one_line, shorten

#: What the person was told is kept like a session's, under a name that no harness gives.
_PERSON = "(the person)"
_DAY = 86_400


def on_rules(rules: Iterable[Record]) -> str:
    """For the rules that a prompt plainly stated."""
    return "\n".join(
        f"Hardwon kept your rule “{shorten(one_line(rule.title), 100)}” "
        + (f"(undo with `hardwon forget {rule.id}`)" if rule.live else "in Review, where it waits for you")
        for rule in rules
    )


def on_review(workspace: Workspace, *, daily: bool) -> str:
    """For records that wait, if git has brought one since the last such line or, `daily`, that was a day ago."""
    proposals = workspace.local.table(registry.PROPOSALS).all()
    held = [store.catalog.pending() for store in workspace.stores]
    if not (count := len(proposals) + sum(number for number, _ in held)):
        return ""
    shared = (row.doc_id for row in proposals if row["record"]["change"]["actor"] == "sync")
    now, arrivals = workspace.clock(), [held[0][1], max(shared, default=0)]
    with sessions.editing(workspace.trail, _PERSON) as person:
        then, *known = person.said.get("review", (0, 0, 0))
        arrived = any(latest > told for latest, told in zip(arrivals, known, strict=True))
        if not (arrived or (daily and abs(now - then) >= _DAY)):
            return ""
        person.said["review"] = [now, *map(max, arrivals, known)]
    news = ", with news from the repository" if arrived else ""
    waits = "waits" if count == 1 else "wait"
    return f"Hardwon: {counted(count, 'record')} {waits} in Review{news}. Run `hardwon` to decide."
