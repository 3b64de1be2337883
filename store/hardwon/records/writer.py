"""Actions: a group of writes that commit together, are audited together and are undone together."""

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from typing import Any, NamedTuple, TypeVar

from hardwon.db import registry
from hardwon.db.store import Store
from hardwon.db.workspace import Workspace
from hardwon.errors import Conflict, HardwonError
from hardwon.model.record import Actor, Change, Record

T = TypeVar("T")
#: How many actions of all actors together can still be undone.
UNDO_DEPTH = 2000
#: Between the commits of a series, long enough for a waiting writer to look at the lock again.
_PAUSE_SECONDS = 0.003
_IDS_IN_AN_ENTRY = 200


class RecordStep(NamedTuple):
    """A record went from one revision to another; 0 means that it did not exist."""

    id: str
    before: int
    after: int
    change: Change


class DocumentStep(NamedTuple):
    """A document in one of the project's other tables changed; None means that there was none."""

    table: str
    key: str
    before: Mapping[str, Any] | None
    after: Mapping[str, Any] | None


class _Open(threading.local):
    """The action that this thread is in the middle of."""

    def __init__(self, _: Workspace) -> None:
        self.levels: list[ExitStack] = []
        self.steps: list[RecordStep | DocumentStep] = []
        self.afterwards: list[Callable[[], None]] = []
        self.holding = self.batch = False
        self.facts: dict[object, Any] = {}


class _Rehearsed(Exception):
    pass


def undo_key(actor: Actor, *, undone: bool = False) -> str:
    """A person has one undo stack. Each agent session has its own."""
    return f"{'undone' if undone else 'done'} {actor.kind} {actor.session if actor.kind == 'agent' else ''}"


class Writer:
    """Made by `hardwon.writing.writer_for`."""

    def __init__(
        self, workspace: Workspace, committed: Callable[["Writer", Sequence[str], bool], None]
    ) -> None:
        """`committed` is called after each commit, outside the lock.

        It gets the ids written or proposed for, and whether the commit is one of a series.
        """
        self.workspace, self.actor = workspace, workspace.actor
        self._committed = committed
        self._open = workspace.keep(_Open)

    def on(self, workspace: Workspace) -> "Writer":
        """A writer for another actor or project, with the same after-commit work."""
        return Writer(workspace, self._committed)

    @property
    def in_batch(self) -> bool:
        return self._open.batch

    @property
    def busy(self) -> bool:
        """Whether this thread is inside an action."""
        return bool(self._open.levels)

    @property
    def holding(self) -> bool:
        """Whether this action's writes wait for a person to accept them."""
        return self._open.holding

    def waits(self, record_id: str) -> bool:
        """Whether a change to this record waits for a person."""
        return self.workspace.local.table(registry.PROPOSALS).latest(record_id) is not None

    @contextmanager
    def retiring(self, records: Sequence[Record]) -> Iterator[None]:
        """Inside an action. If one of the records is guarded, all that is written here waits for a person."""
        before = self._open.holding
        self._open.holding |= self.actor.kind != "person" and any(record.guarded for record in records)
        try:
            yield
        finally:
            self._open.holding = before

    @contextmanager
    def action(
        self, verb: str, *, undoable: bool = True, batch: bool = False, series: str = ""
    ) -> Iterator[None]:
        """Write under the lock. Actions nest: the outermost commits, and a failure undoes only its own.

        Those of one `series` commit one by one, so that others can write in between, and are undone as one.
        """
        state, workspace = self._open, self.workspace
        outermost, steps, callbacks = not state.levels, len(state.steps), len(state.afterwards)
        if outermost:
            if unattended := self.actor.kind in ("agent", "harvest"):
                workspace.project.require_on()
            state.facts, state.batch = {}, batch
            state.holding = workspace.settings.hold_agent_writes and unattended
        try:
            with ExitStack() as level:
                level.enter_context(workspace.local.transaction())
                if not outermost and workspace.global_store.database.writing:
                    level.enter_context(workspace.global_store.transaction())
                state.levels.append(level)
                try:
                    yield
                    if outermost and undoable and state.steps:
                        self.remember(verb, state.steps, **({"series": series} if series else {}))
                finally:
                    state.levels.pop()
        except BaseException:
            del state.steps[steps:], state.afterwards[callbacks:]
            raise
        if outermost:
            self._after_commit(in_series=bool(series))

    def _after_commit(self, *, in_series: bool) -> None:
        state = self._open
        done, afterwards = state.steps, state.afterwards
        state.steps, state.afterwards = [], []
        for callback in afterwards:
            callback()
        self._audit([step for step in done if isinstance(step, RecordStep)])
        ids = [
            step.id if isinstance(step, RecordStep) else step.key
            for step in done
            if isinstance(step, RecordStep) or step.table == registry.PROPOSALS
        ]
        if done:
            self._committed(self, list(dict.fromkeys(ids)), in_series)
        if in_series:
            time.sleep(_PAUSE_SECONDS)

    @contextmanager
    def rehearsal(self) -> Iterator[None]:
        """Writes inside are seen by this thread alone, and are rolled back. It holds the write lock."""
        with suppress(_Rehearsed), self.action("rehearsal"):
            yield
            raise _Rehearsed

    def once(self, find: Callable[[Workspace], T]) -> T:
        """`find(workspace)`, worked out once for a whole batch."""
        if find not in self._open.facts:
            self._open.facts[find] = find(self.workspace)
        fact: T = self._open.facts[find]
        return fact

    def store(self, scope: str) -> Store:
        """The store of a scope, locked until the action ends. The project's lock always comes first."""
        store = self.workspace.store_for(scope)
        if not store.database.writing:
            assert self._open.levels, "writes happen inside an action"
            for level in self._open.levels:
                level.enter_context(store.transaction())
        return store

    def get(self, record_id: str, expect_revision: int | None = None) -> Record:
        """A record that cannot change before the action ends, and that this actor may change."""
        record = self.workspace.get(record_id)
        if record.scope == "global":
            self.store("global")
            record = self.workspace.get(record_id)
        if expect_revision is not None and record.revision != expect_revision:
            raise Conflict(
                f"{record.id} is at revision {record.revision}, not {expect_revision}: it changed after you read "
                "it. Read it again, then make your change."
            )
        if barrier := self.barrier(record):
            raise HardwonError(f"{record.id} {barrier}, and only a person can change it.")
        return record

    def barrier(self, record: Record) -> str:
        """Why this actor may not change a record, or ""."""
        if self.actor.kind in ("agent", "harvest"):
            if record.scope == "global" and record.vouched:
                return "is a person's global note"
            if record.origin.actor == "sync" and record.status == "pending":
                return "arrived from the repository and waits for review"
        return ""

    def save(self, old: Record | None, new: Record, verb: str, reason: str = "") -> Record:
        """Write a valid, redacted record as the revision after `old`, and return it as stored."""
        record = self.revision(old, new, verb, reason)
        if self.holding and old is None:
            record = record._replace(status="pending")
        elif self.holding and old and old.status != "pending":
            return self._propose(old, record)
        return self.install(old, record, approved=self.actor.kind == "person")

    def revision(self, old: Record | None, new: Record, verb: str, reason: str = "") -> Record:
        """`new`, numbered, dated and signed as the revision after `old`."""
        now = self.workspace.clock()
        return new._replace(
            revision=old.revision + 1 if old else 1,
            created_at=old.created_at if old else now,
            updated_at=now,
            change=Change(verb, self.actor.kind, self.actor.session, reason),
        )

    def remove(self, record: Record, reason: str) -> None:
        """Take out a record that has moved to another project."""
        self.store(record.scope).remove(record.id)
        log = partial(self.workspace.log, "record-moved", [record.id], reason, {"verb": "moved", "count": 1})
        self._open.afterwards.append(log)

    def install(
        self, old: Record | None, record: Record, earlier: Sequence[Record] = (), *, approved: bool = False
    ) -> Record:
        """Write a revision as given, after any `earlier` ones that it brings along.

        One that sets, changes or lifts a guard waits in Review, unless a person has `approved` this very
        record. Running an import approves none.
        """
        if not approved and (record.guarded or (old and old.guarded)):
            if old is None or old.status == "pending":
                record = record._replace(status="pending")
                if old and old.same_as(record):
                    return old
            elif old.guard_terms() != record.guard_terms():
                return self._propose(old, record)
        store = self.store(record.scope)
        if old and old.scope != record.scope:
            earlier = [*self.workspace.history(old), *earlier]
            self._leave(old, store)
        for revision in (*earlier, record):
            store.put(revision)
        self._open.steps.append(
            RecordStep(record.id, old.revision if old else 0, record.revision, record.change)
        )
        return record

    def put(self, table: str, key: str, document: Mapping[str, Any] | None) -> None:
        """Set or remove the document with this key in one of the project's other tables, undoably.

        Its text must be redacted. If it has a `record_id`, it goes when that record is erased.
        """
        rows = self.store("project").table(table)
        before, after = rows.latest(key), None if document is None else {**document, "key": key}
        if after is None:
            rows.discard(key)
        else:
            rows.put(after, before.doc_id if before else None)
        if before or after:
            self._open.steps.append(DocumentStep(table, key, before, after))

    def _propose(self, old: Record, record: Record) -> Record:
        proposal = {"record_id": old.id, "revision": old.revision, "record": record.to_document()}
        self.put(registry.PROPOSALS, old.id, proposal)
        return old

    def _leave(self, old: Record, destination: Store) -> None:
        """The global file commits first, so a crash between the two leaves a spare copy and never none."""
        source = self.store(old.scope)
        destination.remove(old.id)

        def remove() -> None:
            with source.transaction():
                if destination.get(old.id):
                    source.remove(old.id)

        if source is self.workspace.global_store:
            self._open.afterwards.append(remove)
        else:
            source.remove(old.id)

    def remember(self, verb: str, steps: Sequence[RecordStep | DocumentStep] = (), **more: Any) -> None:
        """Add to the undo log, inside an action."""
        records = net(step[:3] for step in steps if isinstance(step, RecordStep))
        documents = net(step for step in steps if isinstance(step, DocumentStep))
        actions = self.workspace.local.table(registry.ACTIONS)
        # What was undone can no longer be redone, except a series, which another process may be in the middle of.
        undone = actions.find(undo_key(self.actor, undone=True))
        if outdated := [action.doc_id for action in undone if "series" not in action]:
            actions.remove(doc_ids=outdated)
        action = {"key": undo_key(self.actor), "verb": verb, "records": records, "documents": documents}
        actions.drop_through(actions.insert(action | more) - UNDO_DEPTH)

    def _audit(self, steps: Sequence[RecordStep]) -> None:
        groups: dict[str, list[RecordStep]] = {}
        for step in steps:
            changed = "forgotten" if step.change.verb == "forgotten" else "revised"
            groups.setdefault(f"record-{changed if step.before else 'created'}", []).append(step)
        for name, group in groups.items():
            ids, change = list(dict.fromkeys(step.id for step in group)), group[-1].change
            self.workspace.log(
                name, ids[:_IDS_IN_AN_ENTRY], change.reason, {"verb": change.verb, "count": len(ids)}
            )


def net(changes: Iterable[Sequence[Any]]) -> list[list[Any]]:
    """One change for each thing that was changed. Each names the thing, and ends with its states before and after."""
    merged: dict[tuple[Any, ...], list[Any]] = {}
    for change in changes:
        merged.setdefault(tuple(change[:-2]), list(change))[-1] = change[-1]
    return list(merged.values())
