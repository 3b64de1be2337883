"""Undo and redo, read from a log in the store, so that they survive a restart."""

from collections.abc import Mapping
from typing import Any

from hardwon.errors import Conflict, HardwonError
from hardwon.model.audit import Action
from hardwon.model.record import Record
from hardwon.records.writer import Writer, undo_key


def step(writer: Writer, *, back: bool) -> Action:
    """Revert this actor's latest action, or repeat the one last undone, as new revisions."""
    word = "undo" if back else "redo"
    if writer.busy:
        raise HardwonError(f"Cannot {word} inside a batch.")
    actions = writer.workspace.local.table("actions")
    with writer.action(word, undoable=False):
        action = actions.latest(undo_key(writer.actor, undone=not back))
        if action is None:
            raise HardwonError(f"There is nothing to {word}.")
        for record_id, before, after in action["records"]:
            _revise(writer, word, action["verb"], record_id, *((after, before) if back else (before, after)))
        for table, key, before, after in action["documents"]:
            _put(writer, word, table, key, *((after, before) if back else (before, after)))
        actions.remove(doc_ids=[action.doc_id])
        actions.insert({**action, "key": undo_key(writer.actor, undone=back)})
        return Action(action["verb"], tuple(record_id for record_id, _, _ in action["records"]))


def _revise(writer: Writer, word: str, verb: str, record_id: str, start: int, end: int) -> None:
    current = writer.get(record_id)
    revisions = {past.revision: past for past in writer.workspace.history(current)}

    def at(revision: int) -> Record:
        # Before it was created there was nothing. The nearest thing that can be written is a forgotten record.
        return (
            revisions[revision]
            if revision
            else revisions[start or end]._replace(status="forgotten", undone=True)
        )

    if not current.same_as(at(start)):
        change = current.change
        raise Conflict(f"Cannot {word}: {record_id} has changed since ({change.verb} by {change.actor}).")
    writer.save(current, at(end), "undone" if word == "undo" else "redone", verb)


def _put(
    writer: Writer,
    word: str,
    table: str,
    key: str,
    start: Mapping[str, Any] | None,
    end: Mapping[str, Any] | None,
) -> None:
    if writer.workspace.local.table(table).latest(key) != start:
        raise Conflict(f"Cannot {word}: {table} changed since.")
    writer.put(table, key, end)
