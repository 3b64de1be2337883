"""Moves records, with their revisions, between projects and the global store.

The store that gains a record commits before the one that loses it. A failure between the two leaves a spare
copy, which the same move made again takes away.
"""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager

from hardwon.db import registry
from hardwon.db.workspace import Workspace
from hardwon.errors import Conflict, HardwonError, Retired
from hardwon.model.project import Project
from hardwon.model.record import Record
from hardwon.project.places import Places
from hardwon.records import adding
from hardwon.records.revising import require_person
from hardwon.records.writer import Writer

#: A place is this word, or a project's id.
GLOBAL = "global"
VERB = "moved"


def move(writer: Writer, ids: Sequence[str], to: str) -> list[Record]:
    """Move records to `global`, or to the project with this id, path or name, as one undo."""
    require_person(writer, "move a record")
    workspace = writer.workspace
    if writer.busy:
        raise HardwonError("Cannot move a record inside a batch, because a move changes two stores.")
    end = GLOBAL if to == GLOBAL else _destination(workspace, to)
    with ExitStack() as later, writer.action(VERB, undoable=False):
        moves = [
            [record.id, GLOBAL if record.scope == GLOBAL else workspace.project.id, end]
            for record in _with_chains(workspace, ids, end)
        ]
        try:
            moved = carry(writer, moves, later)
        except Conflict as obstacle:
            raise Conflict(f"Cannot move: {obstacle}.") from None
        if moves:
            writer.remember(VERB, moves=moves)
    return moved


def carry(writer: Writer, moves: Sequence[Sequence[str]], later: ExitStack) -> list[Record]:
    """Make moves, each an id with its start and end, inside an action. `later` is closed after that commits.

    A `Conflict` names what is in the way, and comes before any write.
    """
    here = writer.workspace.project.id
    elsewhere = {place for _, *places in moves for place in places} - {here, GLOBAL}
    with ExitStack() as held, ExitStack() as sooner:
        writers = {here: writer} | {
            place: held.enter_context(_writer_at(writer, place)) for place in elsewhere
        }
        for place in elsewhere:
            gains = any(end == place for *_, end in moves)
            (sooner if gains else held).enter_context(writers[place].action(VERB, undoable=False))
        # The global store is written through the project on the other side.
        steps = [
            (record_id, start, end, writers.get(start) or writers[end], writers.get(end) or writers[start])
            for record_id, start, end in moves
        ]
        records = [_movable(*step) for step in steps]
        moved = [_put(record, *step[2:]) for record, step in zip(records, steps, strict=True)]
        later.enter_context(held.pop_all())
    return moved


def _destination(workspace: Workspace, name: str) -> str:
    project = Places(workspace.home).find(name)
    if not os.path.isdir(_project(workspace, project.id).root):
        raise HardwonError(f"Cannot move: {project.name} is no longer at {project.root}.")
    return project.id


def _with_chains(workspace: Workspace, ids: Sequence[str], end: str) -> list[Record]:
    """A record takes along those that it replaced or was replaced by. What it replaced never becomes global."""
    found = list({record.id: record for record in map(workspace.get, ids)}.values())
    for record in found:
        if end == (GLOBAL if record.scope == GLOBAL else workspace.project.id):
            raise HardwonError(f"{record.id} is there already.")
        linked = {record.superseded_by or record.id, *(() if end == GLOBAL else record.supersedes)}
        others = workspace.get_many(sorted(linked - {known.id for known in found}))
        found += [other for other in others.values() if other.scope == record.scope]
    return found


def _project(workspace: Workspace, project_id: str) -> Project:
    """At a root that exists, if it has one."""
    projects = [project for project in Places(workspace.home).all() if project.id == project_id]
    if not projects:
        raise Conflict(f"the project {project_id} is no longer known")
    return max(projects, key=lambda project: os.path.isdir(project.root))


@contextmanager
def _writer_at(writer: Writer, project_id: str) -> Iterator[Writer]:
    own, project = writer.workspace, _project(writer.workspace, project_id)
    with closing(Workspace(own.home, project, wait=own.wait, clock=own.clock)) as workspace:
        yield writer.on(workspace)


def _movable(record_id: str, start: str, end: str, source: Writer, target: Writer) -> Record:
    record = source.store(_scope(start)).get(record_id)
    if record is None:
        raise Conflict(f"{record_id} is no longer in {start}")
    if record.status == "pending" or source.waits(record_id):
        raise Conflict(f"{record_id} waits in Review, where it must be accepted or rejected first")
    if start != GLOBAL and source.workspace.local.table(registry.SHARES).latest(record_id):
        raise Conflict(f"{record_id} is shared through git; first run `hardwon share --stop {record_id}`")
    try:
        twins = adding.same_text(target, record._replace(scope=_scope(end)))
    except Retired:
        raise Conflict(f"the text of {record_id} was erased from {end} for good") from None
    if record.live and (twin := next((twin for twin in twins if twin.live), None)):
        raise Conflict(f"{end} has the text of {record_id} already, as {twin.id}")
    if (known := target.store(_scope(end)).get(record_id)) and not _is_spare(known, record, source, target):
        raise Conflict(f"{end} has a version of {record_id} of its own")
    return record


def _is_spare(known: Record, record: Record, source: Writer, target: Writer) -> bool:
    """Whether `known` is what an interrupted move left, and holds nothing that `record` lacks."""
    revisions = source.workspace.history(record)
    if known.change.verb == VERB and known not in revisions:
        return any(earlier in revisions for earlier in target.workspace.history(known)[-2:-1])
    return known in revisions


def _put(record: Record, end: str, source: Writer, target: Writer) -> Record:
    revisions, scope = source.workspace.history(record), _scope(end)
    origin = GLOBAL if record.scope == GLOBAL else source.workspace.project.name
    name = GLOBAL if end == GLOBAL else target.workspace.project.name
    moved = record._replace(scope=scope)
    # On its way back it is anchored as it was, so that undoing a move hides no drift.
    returning = record.change.verb == VERB and record.change.reason == f"from {name} to {origin}"
    anchors = (
        revisions[-2].anchors if returning and revisions[1:] else adding.anchors(target.workspace, moved)
    )
    moved = target.revision(record, moved._replace(anchors=anchors), VERB, f"from {origin} to {name}")
    if source is target:
        return target.install(record, moved, approved=True)
    target.store(scope).remove(record.id)
    source.remove(record, moved.change.reason)
    return target.install(None, moved, revisions, approved=True)


def _scope(place: str) -> str:
    return GLOBAL if place == GLOBAL else "project"
