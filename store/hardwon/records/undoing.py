"""Undo and redo, read from a log in the store, so that they survive a restart."""

import os
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from itertools import pairwise
from typing import Any

from tinydb.table import Document

from hardwon.db.registry import ACTIONS, STATES
from hardwon.db.tables import Table
from hardwon.errors import Conflict, HardwonError
from hardwon.model.audit import Action
from hardwon.model.record import BOOKKEEPING, Record
from hardwon.records import moving
from hardwon.records.writer import UNDO_DEPTH, Writer, net, undo_key

#: An action on more records is reverted as a series, so that other writers get their turn.
_RECORDS_A_COMMIT = 250


def step(writer: Writer, *, back: bool) -> Action:
    """Revert this actor's latest action, or repeat the one last undone, as new revisions.

    An action that another's change is in the way of raises `Conflict` once. After that it is passed over for as
    long as that change stands, so older actions can still be reached.
    """
    word = _word(back)
    if writer.busy:
        raise HardwonError(f"Cannot {word} inside a batch.")
    refusal, passed_over = HardwonError(f"There is nothing to {word}."), set[int]()
    while action := _next(writer, undo_key(writer.actor, undone=not back), passed_over):
        revert = _revert if len(action["records"]) <= _RECORDS_A_COMMIT else _revert_as_series
        try:
            if (ids := revert(writer, action, back)) is not None:
                return Action(action["verb"], tuple(ids))
        except Conflict as obstacle:
            if not action.get("refused"):
                with writer.action(word):
                    if refused := _reread(writer, action):
                        _log(writer).put({**refused, "refused": True}, action.doc_id)
                raise Conflict(f"Cannot {word}: {obstacle}. Another {word} passes over this one.") from None
            refusal = Conflict(f"There is nothing more to {word}: {obstacle}.")
            passed_over.add(action.doc_id)
    raise refusal


def join_series(writer: Writer, name: str) -> None:
    """Make one entry of the log out of a series of actions. One that is partly undone makes one on each stack."""
    log, stacks = _log(writer), defaultdict(list)
    with writer.action("joined"):
        for part in log.with_value("$.series", name):
            stacks[part["key"]].append(part)
        for *earlier, last in stacks.values():
            changes = {
                what: net(change for part in (*earlier, last) for change in part[what])
                for what in ("records", "documents")
            }
            log.put({"key": last["key"], "verb": last["verb"], **changes}, last.doc_id)
            log.remove(doc_ids=[part.doc_id for part in earlier])


def _log(writer: Writer) -> Table:
    return writer.workspace.local.table(ACTIONS)


def _word(back: bool) -> str:
    return "undo" if back else "redo"


def _next(writer: Writer, stack: str, passed_over: set[int]) -> Document | None:
    """The latest action on a stack that was not passed over."""
    if passed_over:
        earlier = (action for action in _log(writer).find(stack)[::-1] if action.doc_id not in passed_over)
        action = next(earlier, None)
    else:
        action = _log(writer).latest(stack)
    if action and "series" in action:  # It was cut short.
        join_series(writer, action["series"])
        return _next(writer, stack, passed_over)
    return action


def _reread(writer: Writer, action: Document) -> Document | None:
    """An entry as it is now that the lock is held, or None if another process has dealt with it."""
    for now in _log(writer).numbered([action.doc_id]):
        if (now["key"], now.get("series")) == (action["key"], action.get("series")):
            return now
    return None


def _revert(writer: Writer, entry: Document, back: bool) -> list[str] | None:
    """Revert an entry in one commit, and put it on the other stack. Returns the ids, or None if it is gone."""
    log, series = _log(writer), entry.get("series", "")
    with ExitStack() as later, writer.action(_word(back), undoable=False, series=series):
        if (action := _reread(writer, entry)) is None:
            return None
        records = [_revision_to_write(writer, *_directed(step, back)) for step in action["records"]]
        documents = [_document_to_put(writer, *_directed(step, back)) for step in action["documents"]]
        moved = moving.carry(writer, [_directed(step, back) for step in action.get("moves", ())], later)
        for current, wanted in records:
            writer.save(current, wanted, "undone" if back else "redone", action["verb"])
        for document in documents:
            writer.put(*document)
        done = {name: value for name, value in action.items() if name != "refused"}
        done["key"] = undo_key(writer.actor, undone=back)
        if series:
            log.put(done, action.doc_id)
        else:
            log.remove(doc_ids=[action.doc_id])
            log.insert(done)
        return [step[0] for step in (*action["records"], *moved)]


def _revert_as_series(writer: Writer, entry: Document, back: bool) -> list[str] | None:
    """Check all of it without the lock, then revert it a part at a time.

    If it is cut short, the parts so far are on the other stack and the rest can still be reverted. If a record
    changes in the meantime, the parts so far are taken back, and None is returned.
    """
    for step in entry["records"]:
        _revision_to_write(writer, *_directed(step, back))
    for step in entry["documents"]:
        _document_to_put(writer, *_directed(step, back))
    series = os.urandom(8).hex()
    if not (parts := _split(writer, entry, series)):
        return None
    ids: list[str] = []
    try:
        for part in parts:
            ids += _revert(writer, part, back) or ()
    except Conflict:
        reverted = undo_key(writer.actor, undone=back)
        for part in parts:
            _revert(writer, Document({**part, "key": reverted}, part.doc_id), not back)
        join_series(writer, series)
        return None
    join_series(writer, series)
    return ids


def _split(writer: Writer, entry: Document, series: str) -> list[Document]:
    """Put a series of small actions in the place of a large one. Empty if it is gone."""
    log, parts = _log(writer), list[Document]()
    with writer.action("split"):
        if (action := _reread(writer, entry)) is None:
            return []
        log.remove(doc_ids=[action.doc_id])
        steps = action["records"]
        size = max(_RECORDS_A_COMMIT, len(steps) * 2 // UNDO_DEPTH)  # The log must hold them all.
        for at in range(0, len(steps), size):
            part = {"key": action["key"], "verb": action["verb"], "series": series}
            part |= {"records": steps[at : at + size], "documents": [] if at else action["documents"]}
            parts.append(Document(part, log.insert(part)))
    return parts


def _directed(step: Sequence[Any], back: bool) -> list[Any]:
    """A step of the log, ending in where it starts from and where it goes to."""
    *what, before, after = step
    return [*what, after, before] if back else [*what, before, after]


def _revision_to_write(writer: Writer, record_id: str, start: int, end: int) -> tuple[Record, Record]:
    """The record as it is, and as it was at `end` with what reinforcements have added since."""
    found = writer.workspace.find(record_id)
    if found is None or writer.barrier(found):
        raise Conflict(f"{record_id} {writer.barrier(found) if found else 'is no longer in this project'}")
    current = writer.get(record_id) if writer.busy and found.scope == "global" else found  # That locks it.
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
        if now == then or name in BOOKKEEPING:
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
