"""What the long-lived processes share: projects kept open, and chores done off the agent's path."""

import os
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

from hardwon.agents import handler, tools
from hardwon.agents.events import Notice
from hardwon.agents.handler import LOCK_SECONDS, Chore
from hardwon.db.workspace import Workspace
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.project import Project
from hardwon.model.record import Actor
from hardwon.project import faults
from hardwon.project.home import default_home
from hardwon.project.places import Places
from hardwon.recall.engine import session_key

_PROJECTS_KEPT_OPEN = 16
_CLOSING_SECONDS = 2.0


class Reply(NamedTuple):
    text: str
    refused: bool = False


class _Opened:
    """A project, opened twice: events give up early on a lock, while tools and chores wait for it."""

    def __init__(self, project: Project) -> None:
        self.for_events = handler.open_for_events(project)
        self.files = self.file_identities()
        self._memory: Memory | None = None
        self._opening = threading.Lock()

    def memory(self) -> Memory:
        with self._opening:
            if self._memory is None:
                self._memory = Memory.open(self.for_events.worktree, actor=Actor("agent"))
                _noting_faults(self._memory.sources.resume_watch)
            return self._memory

    def file_identities(self) -> list[int]:
        identities = []
        for store in self.for_events.stores:
            with suppress(OSError):
                identities.append(os.stat(store.database.path).st_ino)
        return identities

    def close(self) -> None:
        self.for_events.close()
        if self._memory:
            self._memory.close()


class Resident:
    """Safe from threads. `call` and `notify` never raise, so a damaged store cannot take the process down."""

    def __init__(self) -> None:
        self._open: dict[Project, _Opened] = {}
        self._lock = threading.Lock()
        self._chores = ThreadPoolExecutor(1)
        self._delegated: deque[tuple[tuple[str, str], str]] = deque(maxlen=50)

    def memory(self, cwd: str) -> Memory:
        """The open project at `cwd`, or a refusal."""
        return self._opened(Places(default_home()).project_at(cwd)).memory()

    def call(self, cwd: str, session: str, tool: str, arguments: object) -> Reply:
        try:
            memory = self.memory(cwd).acting_as(Actor("agent", session_key(session)))
            return Reply(tools.as_text(tools.call(memory, tool, arguments)))
        except Exception as error:
            return refusal(tool, error)

    def notify(self, cwd: str, notice: Notice) -> str:
        """The text for the agent after these events in the project at `cwd`, or ""."""
        try:
            notice = self._with_tasks(notice)
            kinds = {event.kind for event in notice.events}
            if not kinds:
                return ""
            opened = self._opened(handler.project_for_events(cwd))
            chores: list[Chore] = []
            text = handler.handle(opened.for_events, notice, chores.append)
            if "prompt" in kinds:
                chores.append(handler.take_in_shared)
            done = self._later(lambda: _run_chores(opened.memory().workspace, notice, chores))
            if "summary" in kinds:
                wait([done], 2 * LOCK_SECONDS)  # A harness may be ended as soon as it has compacted.
        except Exception as error:
            faults.note("hook", error)
            return ""
        return text

    def warm_up(self, cwd: str) -> None:
        """Load the model in the background, so that the first prompt does not wait for it."""
        self._later(lambda: self.memory(cwd).model.warm_up())

    def close(self) -> None:
        """Finish the chores and close the projects, unless that takes long: the harness has gone."""
        wait([self._later(opened.close) for opened in list(self._open.values())], _CLOSING_SECONDS)

    def _opened(self, project: Project) -> _Opened:
        """It is opened anew after a repair."""
        with self._lock:
            opened = self._open.pop(project, None)
            if opened and opened.files != opened.file_identities():
                opened.close()
                opened = None
            self._open[project] = opened = opened or _Opened(project)
            if len(self._open) > _PROJECTS_KEPT_OPEN:
                self._later(self._open.pop(next(iter(self._open))).close)
            return opened

    def _later(self, work: Callable[[], object]) -> Future[None]:
        return self._chores.submit(_noting_faults, work)

    def _with_tasks(self, notice: Notice) -> Notice:
        """Claude Code names a subagent's task before it starts, and its id after. They come in one order."""
        events = []
        with self._lock:
            for event in notice.events:
                slot = (notice.session, event.key)
                if event.kind == "delegation":
                    self._delegated.append((slot, event.text))
                    continue
                if event.kind == "prompt":  # Whatever is still waiting was denied.
                    self._delegated.clear()
                if event.kind == "task" and (
                    task := next((t for t in self._delegated if t[0] == slot), None)
                ):
                    self._delegated.remove(task)
                    event = event._replace(text=task[1])
                events.append(event)
        return notice._replace(events=tuple(events))


def refusal(doing: str, error: Exception) -> Reply:
    if isinstance(error, HardwonError):
        return Reply(str(error), refused=True)
    faults.note(doing, error)
    return Reply(
        f"Hardwon failed ({type(error).__name__}). Go on without it; see `hardwon doctor`.", refused=True
    )


def _run_chores(workspace: Workspace, notice: Notice, chores: list[Chore]) -> None:
    for chore in chores:
        handler.run_chore(chore, handler.as_agent(workspace, notice.key))


def _noting_faults(work: Callable[[], object]) -> None:
    try:
        work()
    except Exception as error:
        faults.note("in the background", error)
