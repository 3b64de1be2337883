"""Memory: the front door to one project's memory."""

from __future__ import annotations

import os
import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

from hardwon.db import spool
from hardwon.db.sqlite import DEFAULT_WAIT
from hardwon.db.workspace import Workspace
from hardwon.model.audit import Action, AuditEntry, Fault, Usage
from hardwon.model.recall import Hit, Query, Recall, Replay
from hardwon.model.record import PERSON, RECALLABLE, Actor, Correction, Filter, Record
from hardwon.model.redactions import redactions
from hardwon.project import faults
from hardwon.project.home import default_home
from hardwon.project.places import Places
from hardwon.recall import engine, search
from hardwon.recall.embeddings import upkeep as vectors
from hardwon.recall.query import make_query
from hardwon.records import adding, erasing, holding, moving, revising, undoing
from hardwon.sharing import sync
from hardwon.writing import writer_for

if TYPE_CHECKING:
    from tinydb.queries import QueryLike

    from hardwon.continuity.api import Continuity
    from hardwon.curation.api import Curation
    from hardwon.curation.everywhere import Everywhere
    from hardwon.exchange import Exchange
    from hardwon.history.api import History
    from hardwon.model.outcomes import Outcome, Trial
    from hardwon.records.projects import Projects
    from hardwon.sources.repository import Repository
    from hardwon.timeline import Timeline


class Memory:
    """Safe to share among threads. Every refusal is a `HardwonError`, and a refused write stores nothing."""

    def __init__(self, workspace: Workspace) -> None:
        self.workspace, self.project, self.settings = workspace, workspace.project, workspace.settings_files
        self.trail = workspace.trail
        self.writer = writer_for(workspace)

    @classmethod
    def open(
        cls,
        cwd: str | os.PathLike[str] = ".",
        *,
        actor: Actor = PERSON,
        home: Path | None = None,
        wait: float = DEFAULT_WAIT,
        hurried: bool = False,
        clock: Callable[[], float] = time.time,
        entropy: Callable[[int], bytes] = os.urandom,
    ) -> Self:
        """Open the project that holds `cwd`. `wait` is how many seconds a write waits for another's lock.

        Unless `hurried`, it first finishes an interrupted erase and reads the repository's shared records.
        """
        home = Path(home).absolute() if home else default_home()
        workspace = Workspace(
            home,
            Places(home, wait).project_at(cwd),
            actor=actor,
            wait=wait,
            hurried=hurried,
            clock=clock,
            entropy=entropy,
        )
        try:
            _catch_up(workspace)
        except BaseException:
            workspace.close()
            raise
        return cls(workspace)

    def acting_as(self, actor: Actor) -> Self:
        """The same open memory for another actor. Closing either closes both."""
        return type(self)(self.workspace.acting_as(actor))

    def open_project(self, cwd: str | os.PathLike[str]) -> Self:
        """Open another project in the same home. The caller closes it."""
        return self.open(cwd, home=self.workspace.home, clock=self.workspace.clock)

    def now(self) -> float:
        """The time on this memory's clock."""
        return self.workspace.clock()

    def turn_off(self) -> bool:
        """Store and say nothing in this project, guards included, until `turn_on`. False if it was off."""
        return self.projects.turn("off")

    def turn_on(self) -> bool:
        """Resume. What sessions did in the meantime is never learned. False if it was on."""
        return self.projects.turn("on")

    def close(self) -> None:
        try:
            _take_in_spooled(self.workspace)
        finally:
            self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def record(
        self, problem: str = "", conclusion: str = "", *, supersedes: Sequence[str] | None = (), **fields: Any
    ) -> Record:
        """Store a finding, with `memory_record`'s parameters. The same text again reinforces its record."""
        values = {**fields, "problem": problem, "conclusion": conclusion}
        if supersedes:
            return self.supersede(supersedes, self.draft(values))
        return adding.add_finding(self.writer, values)

    def remember(
        self,
        text: str,
        kind: str | None = None,
        tags: Iterable[str] = (),
        files: Iterable[str] = (),
        scope: str = "project",
        **fields: Any,
    ) -> Record:
        """Store a note, which is a fact unless `kind` says otherwise. A constraint stands by default."""
        values = {"text": text, "kind": kind, "tags": tags, "files": files, "scope": scope, **fields}
        return adding.add_note(self.writer, values)

    def draft(self, values: Mapping[str, Any], base: Record | None = None) -> Record:
        """The valid, redacted record that these fields would make. Nothing is stored."""
        return adding.drafted(self.writer, values, base)

    redactions = staticmethod(redactions)

    def edit(
        self, record_id: str, expect_revision: int | None = None, *, reason: str = "", **fields: Any
    ) -> Record:
        """Change fields, as the next revision. With `expect_revision`, a record that moved on is a conflict."""
        return revising.edit(self.writer, record_id, fields, expect_revision, reason)

    def correct(
        self,
        record_id: str,
        status: str = "",
        reason: str = "",
        *,
        replacement: str | Mapping[str, Any] | None = None,
        expect_revision: int | None = None,
        drop: Sequence[str] = (),
        **parameters: Any,
    ) -> Correction:
        """Confirm, invalidate or replace a record, with `memory_correct`'s parameters.

        A replacement keeps the fields that are neither given nor named in `drop`. Instead of `new_problem`,
        `replacement` may give fields of the new record by their own names, or another record's id.
        """
        return revising.correct_as_asked(
            self.writer, record_id, status, reason, parameters, replacement, drop, expect_revision
        )

    def supersede(self, ids: Sequence[str], replacement: Record | str, reason: str = "") -> Record:
        """Retire records in favour of a draft, or of the record with this id."""
        return revising.supersede(self.writer, [ids] if isinstance(ids, str) else ids, replacement, reason)

    def forget(self, record_id: str, reason: str = "") -> Record:
        return revising.forget(self.writer, record_id, reason)

    def restore(self, record_id: str, revision: int | None = None) -> Record:
        return revising.restore(self.writer, record_id, revision)

    def move(self, ids: Sequence[str], to: str) -> list[Record]:
        """Move records to `global`, or to a project by its id, path or name. Returns all that moved."""
        return moving.move(self.writer, [ids] if isinstance(ids, str) else ids, to)

    def accept(self, record_id: str) -> Record:
        """Let a held write take effect."""
        return holding.decide(self.writer, record_id, accept=True)

    def reject(self, record_id: str) -> Record:
        return holding.decide(self.writer, record_id, accept=False)

    def erase(self, *ids: str) -> int:
        """Remove records' text from every file, for good. Show the person `quoting` first."""
        with self.exchange.erasing(ids):
            return erasing.erase(self.writer, ids)

    def unfinished_erase(self) -> str:
        """Why erased text may still be in some file, as a sentence, or "". Each `open` tries to finish."""
        return erasing.unfinished(self.workspace)

    def quoting(self, *ids: str) -> list[Record]:
        return erasing.quoting(self.workspace, ids)

    def undo(self) -> Action:
        return undoing.step(self.writer, back=True)

    def redo(self) -> Action:
        return undoing.step(self.writer, back=False)

    def batch(self, verb: str = "changed") -> AbstractContextManager[None]:
        """Many writes in this thread as one commit and one undo. Other writers wait meanwhile."""
        return self.writer.action(verb, batch=True)

    def get(self, record_id: str) -> Record:
        return self.workspace.get(record_id)

    def get_many(self, ids: Sequence[str]) -> list[Record]:
        """In the order asked for, without those that do not exist."""
        found = self.workspace.get_many(ids)
        return [found[record_id] for record_id in ids if record_id in found]

    def history(self, record_id: str) -> list[Record]:
        """Every revision, oldest first."""
        return self.workspace.history(self.get(record_id))

    def chain(self, record_id: str) -> list[Record]:
        """The records that it replaced and was replaced by, and itself, oldest first."""
        return revising.chain(self.workspace, record_id)

    def browse(
        self,
        where: Filter = RECALLABLE,
        sort: str = "updated",
        *,
        descending: bool = True,
        limit: int | None = None,
    ) -> list[str]:
        """The ids of the records that pass a filter. `get_many` reads a page of them."""
        return search.browse(self.workspace, where, sort, descending, limit)

    def query(self, condition: QueryLike) -> list[Record]:
        """The records of any status that meet a TinyDB `Query`. It reads them all."""
        return [
            store.read(found) for store in self.workspace.stores for found in store.records.search(condition)
        ]

    def counts(self) -> Counter[tuple[str, str]]:
        """By kind and status."""
        return self.workspace.local.catalog.counts() + self.workspace.global_store.catalog.counts()

    def tags(self) -> Counter[str]:
        return self.workspace.local.catalog.tags() + self.workspace.global_store.catalog.tags()

    def stamp(self) -> int:
        """A number that grows whenever any process changes a record, or what waits on one."""
        return sum(store.writes() for store in self.workspace.stores)

    def search(
        self,
        query: str,
        limit: int = 8,
        *,
        where: Filter = RECALLABLE,
        log: bool = True,
        meaning: bool = True,
    ) -> list[Hit]:
        log = log and not self.project.is_off
        return search.search(self.workspace, query, limit, where, log=log, meaning=meaning)

    def recall(
        self, prompt: str, files: Iterable[str] = (), symbols: Iterable[str] = (), session: str | None = None
    ) -> Recall:
        """What an agent should be told for this prompt. It is logged, and not repeated within a session."""
        if self.project.is_off:
            return Recall("", self.now(), "", Query(""), {}, (), ())
        return engine.recall(self.workspace, prompt, files, symbols, session)

    def rehearse(
        self,
        prompt: str = "",
        files: Iterable[str] = (),
        symbols: Iterable[str] = (),
        *,
        event: str = "prompt",
        indexed: bool = False,
        **settings: Any,
    ) -> Recall:
        """A recall that is not logged, with any settings changed for this call alone.

        With `indexed` the session has had its baseline. Another `event` is `baseline`, or takes the text for a
        `command`, an `output` or the path of an `edit`.
        """
        from hardwon import replay

        query = make_query(prompt, files, symbols, self.workspace.worktree)
        return replay.rehearse(self.workspace, query, self.settings.changed(settings), event, indexed=indexed)

    def replay(self, recall_id: str | int) -> Replay:
        from hardwon import replay

        then = engine.logged(self.workspace, recall_id)
        return Replay(then, replay.rerun(self.workspace, then))

    def audit(
        self, action: str | None = None, limit: int | None = 20, *, session: str = "", record: str = ""
    ) -> list[AuditEntry]:
        """Newest first. `action` is a whole name or a word of one: `recall`, `recall-empty`, `search`."""
        most = -1 if limit is None else max(limit, 0)
        return self.trail.read(self.trail.numbers(action or "", session, record, most))

    def audit_ids(
        self, action: str = "", *, session: str = "", record: str = "", text: str = ""
    ) -> list[int]:
        """The ids of the audit entries that pass a filter, newest first. `audit_entries` reads a page of them."""
        return self.trail.numbers(action, session, record, text=text)

    def audit_entries(self, ids: Iterable[int]) -> list[AuditEntry]:
        return self.trail.read(ids)

    def audit_stamp(self) -> int:
        """A number that grows with every audit entry."""
        return self.trail.latest()

    def audit_values(self, field: Literal["action", "session"]) -> list[str]:
        """The actions or sessions in the audit trail, most recent first."""
        return self.trail.distinct(field)

    def usage(self, record_id: str, *, unsent: bool = False) -> Usage | None:
        """How often and when the record was last sent to an agent, or None if it never was.

        With `unsent`, a record that was only listed in an index has its counts too.
        """
        return self.trail.usage([record_id], unsent=unsent).get(record_id)

    def outcome(self, record_id: str) -> Outcome:
        """How often the record was used, and how many sessions hit its error before it and since."""
        from hardwon.curation import outcomes

        return outcomes.of(self.workspace, self.get(record_id))

    def trial(self, triggers: Iterable[Any], *, guard: bool = False) -> list[Trial]:
        """What each trigger would have matched in past sessions. Nothing is saved."""
        from hardwon.curation import trials

        return trials.run(self.workspace, triggers, guard=guard)

    def faults(self) -> list[Fault]:
        """What went wrong in hooks and background work, newest first."""
        return faults.recent(self.workspace.home)

    download_model = staticmethod(vectors.download)

    @cached_property
    def model(self) -> vectors.Model:
        return vectors.Model(self.workspace)

    @cached_property
    def projects(self) -> Projects:
        from hardwon.records.projects import Projects

        return Projects(self.writer)

    @cached_property
    def everywhere(self) -> Everywhere:
        from hardwon.curation.everywhere import Everywhere

        return Everywhere(self.writer)

    @cached_property
    def sources(self) -> Repository:
        from hardwon.sources.repository import Repository

        return Repository(self.workspace)

    @cached_property
    def past(self) -> History:
        from hardwon.history.api import History

        return History(self.workspace)

    @cached_property
    def curation(self) -> Curation:
        from hardwon.curation.api import Curation

        return Curation(self.writer)

    @cached_property
    def continuity(self) -> Continuity:
        from hardwon.continuity.api import Continuity

        return Continuity(self.writer)

    @cached_property
    def timeline(self) -> Timeline:
        from hardwon.timeline import Timeline

        return Timeline(self.workspace)

    @cached_property
    def exchange(self) -> Exchange:
        from hardwon.exchange import Exchange

        return Exchange(self.writer)


def _catch_up(workspace: Workspace) -> None:
    """Do what others have left undone. Even when `hurried`, a store that cannot be read is refused here."""
    interrupted = erasing.pending(workspace)
    if workspace.hurried:
        return
    if interrupted:
        erasing.finish(workspace)
    with redactions():  # What shared files lose is none of this caller's text.
        sync.notice(writer_for(workspace))
    _take_in_spooled(workspace)


def _take_in_spooled(workspace: Workspace) -> None:
    """Store what hooks have set aside."""
    if spool.waiting(workspace.project.folder):
        from hardwon.continuity import activity, intake

        intake.take_in(workspace, patient=False)
        activity.take_in(workspace)
