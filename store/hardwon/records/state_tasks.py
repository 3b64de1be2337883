"""Decides which of a branch's tasks a write is for, so that sessions working side by side lose nothing.

A state has one current task. The others are set aside in `other_tasks`, each with its own progress and steps.
"""

from functools import cached_property
from math import inf
from typing import Any

from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.model.state import OF_A_TASK, OtherTask, State, Task
from hardwon.project import faults
from hardwon.text.terms import normalised

#: Older ones are left to the history.
MOST_SET_ASIDE = 20
_MOST_WRITERS = 8
_BASELINE = "recall-baseline"


class _Readers:
    """By session, what this process knows of when each began and when it last read the state."""

    def __init__(self, _: Workspace) -> None:
        self.started: dict[str, float] = {}
        self.read: dict[str, float] = {}


def note_start(workspace: Workspace, time: float) -> None:
    """The acting session began at `time` or later."""
    workspace.keep(_Readers).started[workspace.actor.session] = time


def note_read(workspace: Workspace) -> None:
    """The acting session is being shown the state as it is now."""
    workspace.keep(_Readers).read[workspace.actor.session] = workspace.clock()


def as_other(state: State, session: str, time: float, *, parallel: bool) -> OtherTask:
    return OtherTask(state.task, state.progress, state.next, state.blockers, session, time, parallel)


class Session:
    """The session that is writing, and what it has seen. A person, or a caller without a session, has seen all."""

    def __init__(self, workspace: Workspace, *, up_to_date: bool) -> None:
        """`up_to_date` means that the writer named the current revision."""
        self._workspace, self._name = workspace, workspace.actor.session
        self._anonymous = workspace.actor.kind == "person" or not self._name
        self._up_to_date = up_to_date or self._anonymous

    def take_up(self, state: State, asked: State, *, handing_off: bool, sets_next: bool) -> State:
        """`state`, with the task that this write is for as its current one. `asked` is what the write says."""
        writers = state.writers or ((state.session, state.updated_at),)
        others = list(state.other_tasks)
        current = as_other(state, *writers[0], parallel=False)
        own_writes = [time for session, time in writers if session == self._name]
        alone = not others and len(own_writes) == len(writers)
        seen_until = inf if alone else self._seen_until(own_writes, others)
        unseen = [(session, time) for session, time in writers if session != self._name and time > seen_until]

        chosen = self._choose(current, others, asked.task, own=bool(own_writes), handing_off=handing_off)
        if chosen is None:
            if not _is_named(current.task) and not unseen:
                chosen = current  # The work so far is being given a name.
        elif chosen is current:
            overwrites = sets_next or (asked.progress.summary and current.progress.summary)
            if unseen and overwrites and _has_work(current):
                chosen = OtherTask(current.task)
        elif chosen.session != self._name and chosen.updated_at > seen_until:
            chosen = OtherTask(chosen.task)  # Another session is at it, and its entry stays as it is.
        else:
            others.remove(chosen)

        if sets_next:
            task = chosen.task if chosen else asked.task
            others = [other for other in others if not self._settles(other, task)]
        if chosen is not current:
            session, time = (unseen or writers)[0]
            # A new title from a session that knew the current task may be a new name for the same work.
            continued = (
                chosen is None and not unseen and (session == self._name or self._was_told_since(time))
            )
            if _has_work(current) or _is_named(current.task):
                others.insert(0, current._replace(session=session, updated_at=time, parallel=not continued))
            writers = ()
        fields: dict[str, Any] = {name: getattr(chosen or OtherTask(), name) for name in OF_A_TASK}
        earlier = [writer for writer in writers if writer[0] != self._name and state.revision]
        return state._replace(
            **fields,
            other_tasks=tuple(others[:MOST_SET_ASIDE]),
            writers=((self._name, self._workspace.clock()), *earlier)[:_MOST_WRITERS],
        )

    def _choose(
        self, current: OtherTask, others: list[OtherTask], named: Task, *, own: bool, handing_off: bool
    ) -> OtherTask | None:
        """The task that the write names, or else the one that this session was on. None means a new one."""
        mine = [current] if own or self._anonymous else []
        mine += [other for other in others if other.session == self._name and not self._anonymous]
        if not _is_named(named):
            return mine[0] if mine else current
        for candidate in (*mine, current, *others):
            if _same(candidate.task, named):
                return candidate
        # An update to one's own task renames it, or gives it an id.
        if mine and (not handing_off or not _comparable(mine[0].task, named)):
            return mine[0]
        return current if _is_named(current.task) and not _comparable(current.task, named) else None

    def _settles(self, other: OtherTask, task: Task) -> bool:
        """Whether a hand-off of `task` ends another entry: one that is finished, or a parallel go at the same task.

        Only a session that began after that entry was written can speak for it.
        """
        over = not (other.next or other.blockers) or not _is_named(other.task) or _same(other.task, task)
        return over and other.updated_at <= self._began

    def _seen_until(self, own_writes: list[float], others: list[OtherTask]) -> float:
        """What was written after this time, the session cannot have seen."""
        if self._up_to_date:
            return inf
        readers = self._workspace.keep(_Readers)
        looks = [*self._baselines, readers.read.get(self._name), readers.started.get(self._name)]
        writes = [*own_writes, *(other.updated_at for other in others if other.session == self._name)]
        return max((time for time in looks if time is not None), default=min(writes, default=inf))

    @cached_property
    def _began(self) -> float:
        if self._anonymous:
            return inf
        return min(self._baselines, default=self._workspace.keep(_Readers).started.get(self._name, inf))

    def _was_told_since(self, time: float) -> bool:
        """Whether the state was read since then. A server may not know its session by the name that hooks use."""
        if self._up_to_date or self._workspace.keep(_Readers).read.get(self._name, -inf) >= time:
            return True
        return any(sent >= time for sent in self._baselines or self._baseline_times("", 1))

    @cached_property
    def _baselines(self) -> list[float]:
        return self._baseline_times(self._name, 50)

    def _baseline_times(self, session: str, limit: int) -> list[float]:
        trail = self._workspace.trail
        try:
            return [entry.time for entry in trail.read(trail.numbers(_BASELINE, session, limit=limit))]
        except HardwonError as error:  # A damaged trail must not cost a hand-off.
            faults.note("reading when a session got its baseline", error, self._workspace.home)
            return []


def _has_work(task: OtherTask) -> bool:
    return bool(task.progress.summary or task.next or task.blockers)


def _is_named(task: Task) -> bool:
    return bool(task.title or task.id)


def _comparable(one: Task, other: Task) -> bool:
    return bool((one.id and other.id) or (one.title and other.title))


def _same(one: Task, other: Task) -> bool:
    if one.id and other.id:
        return normalised(one.id) == normalised(other.id)
    return bool(one.title) and normalised(one.title) == normalised(other.title)
