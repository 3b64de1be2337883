"""Undo and redo, read from a log in the store, so that they survive a restart."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

from hardwon.db.registry import ACTIONS, STATES
from hardwon.errors import Conflict, HardwonError
from hardwon.model.audit import Action
from hardwon.model.record import Record
from hardwon.records import moving
from hardwon.records.writer import Writer, net, undo_key

#: They differ between any two revisions, and say nothing of what changed.
_ALWAYS_DIFFERENT = ("revision", "updated_at", "change", "seen")


def step(writer: Writer, *, back: bool) -> Action:
    """Revert this actor's latest action, or repeat the one last undone, as new revisions.

    An action that another's change is in the way of raises `Conflict` once. After that it is passed over for as
    long as that change stands, so older actions can still be reached.
    """
    word = "undo" if back else "redo"
    if writer.busy:
        raise HardwonError(f"Cannot {word} inside a batch.")
    actions = writer.workspace.local.table(ACTIONS)
    refusal = HardwonError(f"There is nothing to {word}.")
    with ExitStack() as later, writer.action(word, undoable=False):
        latest = actions.latest(key := undo_key(writer.actor, undone=not back))
        if latest and (latest.get("series") or latest.get("refused")):  # A series may have been cut short.
            join_series(writer)
            latest = actions.latest(key)
        stack = actions.find(key)[::-1] if latest and latest.get("refused") else [latest] if latest else []
        for action in stack:
            try:
                records = [_revision_to_write(writer, *_directed(step, back)) for step in action["records"]]
                documents = [_document_to_put(writer, *_directed(step, back)) for step in action["documents"]]
                moved = moving.carry(
                    writer, [_directed(step, back) for step in action.get("moves", ())], later
                )
            except Conflict as obstacle:
                if action.get("refused"):
                    refusal = Conflict(f"There is nothing more to {word}: {obstacle}.")
                    continue
                actions.put({**action, "refused": True}, action.doc_id)
                refusal = Conflict(f"Cannot {word}: {obstacle}. Another {word} passes over this one.")
                break
            for current, wanted in records:
                writer.save(current, wanted, "undone" if back else "redone", action["verb"])
            for document in documents:
                writer.put(*document)
            actions.remove(doc_ids=[action.doc_id])
            done = {name: value for name, value in action.items() if name != "refused"}
            actions.insert(done | {"key": undo_key(writer.actor, undone=back)})
            return Action(action["verb"], tuple(step[0] for step in (*action["records"], *moved)))
    raise refusal  # After the commit, which keeps the note that it was refused.


def join_series(writer: Writer) -> None:
    """Make one entry of the log out of each series of actions, inside an action."""
    actions, series = writer.workspace.local.table(ACTIONS), defaultdict(list)
    for action in actions.having("$.series"):
        series[action["series"]].append(action)
    for *earlier, last in series.values():
        changes = {
            name: net(change for part in (*earlier, last) for change in part[name])
            for name in ("records", "documents")
        }
        actions.put({"key": last["key"], "verb": last["verb"], **changes}, last.doc_id)
        actions.remove(doc_ids=[part.doc_id for part in earlier])


def _directed(step: Sequence[Any], back: bool) -> list[Any]:
    """A step of the log, ending in where it starts from and where it goes to."""
    *what, before, after = step
    return [*what, after, before] if back else [*what, before, after]


def _revision_to_write(writer: Writer, record_id: str, start: int, end: int) -> tuple[Record, Record]:
    """The record as it is, and as it was at `end` with what reinforcements have added since."""
    found = writer.workspace.find(record_id)
    if found is None or writer.barrier(found):
        raise Conflict(f"{record_id} {writer.barrier(found) if found else 'is no longer in this project'}")
    current = writer.get(record_id)
    history = writer.workspace.history(current)
    revisions = {past.revision: past for past in history}
    if not {start, end} <= {0, *revisions}:
        raise Conflict(f"that revision of {record_id} is no longer kept")
    # Before it was created there was nothing. The nearest thing that can be written is a forgotten record.
    revisions[0] = revisions[start or end]._replace(status="forgotten", undone=True)
    expected, wanted = revisions[start], revisions[end]
    reinforcements = [
        (before, after)
        for before, after in pairwise(history)
        if after.change.verb == "reinforced" and after.revision > max(start, end)
    ]
    kept: dict[str, Any] = {"seen": max(wanted.seen + current.seen - expected.seen, 1)}
    for name in Record._fields:
        now, then, target = (getattr(record, name) for record in (current, expected, wanted))
        if now == then or name in _ALWAYS_DIFFERENT:
            continue
        changes = [(getattr(before, name), getattr(after, name)) for before, after in reinforcements]
        if type(now) is tuple:
            added = {item for before, after in changes for item in after if item not in before}
            explained = bool(added) and set(then) <= set(now) <= set(then) | added
            kept[name] = (*target, *(item for item in now if item not in then and item not in target))
        else:
            explained = any(before != after == now for before, after in changes)
            kept[name] = now if target == then else target
        # Anchors follow from the cited files, so they are no change of their own once those were added to.
        if not explained and not (name == "anchors" and reinforcements):
            change = next(past.change for past in reversed(history) if past.change.verb != "reinforced")
            raise Conflict(f"{record_id} has changed since ({change.verb} by {change.actor})")
    return current, wanted._replace(**kept)


def _document_to_put(
    writer: Writer, table: str, key: str, start: Mapping[str, Any] | None, end: Mapping[str, Any] | None
) -> tuple[str, str, Mapping[str, Any] | None]:
    if writer.workspace.local.table(table).latest(key) != start:
        raise Conflict(f"{'the task state' if table == STATES else f'an entry of {table}'} has changed since")
    return table, key, end
