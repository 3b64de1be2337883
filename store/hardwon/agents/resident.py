"""What the long-lived processes share: projects kept open, and chores done off the agent's path."""

import os
import threading
from collections import deque
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from typing import NamedTuple

from hardwon.agents import tools
from hardwon.agents.events import LOCK_SECONDS, Notice
from hardwon.agents.handler import Chore, handle, run_chore, take_in_shared
from hardwon.db.trail import Trail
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


class Resident:
    """Safe from threads. `call` and `notify` never raise, so a damaged store cannot take the process down."""

    def __init__(self) -> None:
        self._places = Places(default_home())
        self._open: dict[Project, tuple[Memory, list[int]]] = {}
        self._lock = threading.Lock()
        self._chores = ThreadPoolExecutor(1)
        self._delegated: deque[tuple[tuple[str, str], str]] = deque(maxlen=50)

    def memory(self, cwd: str) -> Memory:
        """The open project at `cwd`, or a refusal. It is opened anew after a repair or a link."""
        project = self._places.project_at(cwd)
        with self._lock:
            memory, files = self._open.pop(project, (None, []))
            if memory and files != _file_identities(memory):
                memory.close()
                memory = None
            if memory is None:
                memory = opened = Memory.open(cwd, actor=Actor("agent"))
                self._later(lambda: opened.sources.resume_watch())
            self._open[project] = memory, _file_identities(memory)
            if len(self._open) > _PROJECTS_KEPT_OPEN:
                self._later(self._open.pop(next(iter(self._open)))[0].close)
            return memory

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
            if not notice.events:
                return ""
            chores: list[Chore] = []
            workspace = self.memory(cwd).workspace
            text = handle(workspace.keep(_impatient), notice, chores.append)
            if any(event.kind == "prompt" for event in notice.events):
                chores.append(lambda: take_in_shared(workspace))
            done = [self._chores.submit(run_chore, chore) for chore in chores]
            if any(event.kind == "summary" for event in notice.events):
                wait(done, 2 * LOCK_SECONDS)  # A harness may be ended as soon as it has compacted.
        except Exception as error:
            faults.note("hook", error)
            return ""
        return text

    def warm_up(self, cwd: str) -> None:
        """Load the model in the background, so that the first prompt does not wait for it."""
        self._later(lambda: self.memory(cwd).model.warm_up())

    def close(self) -> None:
        """Finish the chores and close the projects, unless that takes long: the harness has gone."""

        def close_all() -> None:
            for memory, _ in self._open.values():
                memory.close()

        wait([self._chores.submit(run_chore, close_all)], _CLOSING_SECONDS)

    def _later(self, chore: Chore) -> None:
        self._chores.submit(run_chore, chore)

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


def _impatient(workspace: Workspace) -> Workspace:
    """The same stores, with an audit file that gives up early. It is the only one a recall writes to."""
    other = workspace.acting_as(workspace.actor)
    other.trail = Trail(workspace.trail.database.path, LOCK_SECONDS)
    return other


def _file_identities(memory: Memory) -> list[int]:
    identities = []
    for store in memory.workspace.stores:
        with suppress(OSError):
            identities.append(os.stat(store.database.path).st_ino)
    return identities
