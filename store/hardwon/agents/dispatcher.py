"""Takes a notice to the handler: opens its project, keeps it open, and runs the chores after the answer."""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from hardwon.agents import handler, neighbours
from hardwon.agents.events import Answer, Event, Notice, combined
from hardwon.agents.handler import Chore
from hardwon.agents.watchdog import Watchdog, crowding
from hardwon.db.workspace import Workspace
from hardwon.errors import StoreBusy
from hardwon.model.project import Project
from hardwon.model.record import Actor
from hardwon.project import faults

if TYPE_CHECKING:
    from hardwon.memory import Memory

T = TypeVar("T")
_PROJECTS_KEPT_OPEN = 16


class OpenProject:
    """A project, opened twice: events give up early on a lock, while tools wait for it."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.for_events = handler.open_for_events(project)
        #: The dispatcher's own hold on it, and one for each thread that is using it.
        self.holds = 1
        self._files = self._file_identities()
        self._memory: Memory | None = None
        self._opening = threading.Lock()

    def memory(self) -> "Memory":
        from hardwon.memory import Memory  # The command hook never gets here.

        with self._opening:
            if self._memory is None:
                self._memory = Memory.open(self.project.worktree, actor=Actor("agent"))
                with faults.noting("watching the project's files"):
                    self._memory.sources.resume_watch()
            return self._memory

    def was_replaced(self) -> bool:
        """A repair swaps the stores' files."""
        return self._files != self._file_identities()

    def close(self) -> None:
        self.for_events.close()
        if self._memory:
            self._memory.close()

    def _file_identities(self) -> list[int]:
        identities = []
        for store in self.for_events.stores:
            with suppress(OSError):  # A missing file makes the list differ, too.
                identities.append(os.stat(store.database.path).st_ino)
        return identities


class Dispatcher:
    """Safe from threads. A project is closed only when no thread is using it."""

    def __init__(self, watchdog: Watchdog | None = None) -> None:
        self._open: dict[Project, OpenProject] = {}
        self._lock = threading.Lock()
        self._watchdog = watchdog

    def notify(self, notice: Notice, deliver: Callable[[Answer], None] = lambda _: None) -> Answer:
        """The answer to these events. Never raises.

        The session counts as told once the text is chosen, so `deliver` gets it before any chore can stall.
        """
        answer = Answer()
        with faults.noting("hook"), self.at(notice.cwd) as opened:
            if opened is None:
                return answer
            notice = _without_paused(opened.project, notice)
            self._allow_for_router(opened.for_events, notice)
            chores: list[Chore] = []
            answer = self._denial_elsewhere(opened.project, notice) or combined(
                [_handle(opened.for_events, notice, event, chores) for event in notice.events]
            )
            try:
                deliver(answer)
            finally:
                self.finish(opened, notice, chores)
        return answer

    def finish(self, opened: OpenProject, notice: Notice, chores: list[Chore]) -> None:
        """A process with a watchdog lives for one event, so it leaves what it can to a later one."""
        noting = handler.postponing(notice) if self._watchdog else handler.storing(notice)
        run_chores(opened.for_events, notice, [*chores, *noting])

    @contextmanager
    def at(self, cwd: str | os.PathLike[str]) -> Iterator[OpenProject | None]:
        """The project for an event in this folder, or None while its memory is off."""
        project = patiently(lambda: handler.project_for_events(cwd))
        with nullcontext() if project.is_off else self.using(project) as opened:
            yield opened

    @contextmanager
    def using(self, project: Project) -> Iterator[OpenProject]:
        dropped = []
        try:
            with self._lock:
                opened = self._open.pop(project, None)
                if opened and opened.was_replaced():
                    dropped.append(opened)
                    opened = None
                self._open[project] = opened = opened or patiently(partial(OpenProject, project))
                opened.holds += 1
                if len(self._open) > _PROJECTS_KEPT_OPEN:
                    dropped.append(self._open.pop(next(iter(self._open))))
        finally:
            self._release(dropped)
        try:
            yield opened
        finally:
            self._release([opened])

    def close(self) -> None:
        with self._lock:
            dropped, self._open = list(self._open.values()), {}
        self._release(dropped)

    def _release(self, projects: list[OpenProject]) -> None:
        for opened in projects:
            with self._lock:
                opened.holds -= 1
                unused = not opened.holds
            if unused:
                with faults.noting("closing a project"):
                    opened.close()

    def _denial_elsewhere(self, own: Project, notice: Notice) -> Answer:
        """What the guards of the other projects that this call reaches into say to it."""
        for folder, event in neighbours.reached(notice, str(own.worktree)):
            with (
                faults.noting("checking guards"),
                self.at(folder) if handler.is_known(folder) else nullcontext() as other,
            ):
                if other and other.project.id != own.id:
                    workspace = handler.as_agent(other.for_events, notice.key)
                    if denial := handler.check_guards(workspace, notice, event):
                        return denial
        return Answer()

    def _allow_for_router(self, workspace: Workspace, notice: Notice) -> None:
        """The router has a time-out of its own."""
        if self._watchdog and any(event.kind == "prompt" for event in notice.events):
            settings = workspace.settings
            if settings.llm_url and settings.router != "off":
                self._watchdog.patience += settings.llm_timeout


def patiently(attempt: Callable[[], T]) -> T:
    """Try again after a busy lock, for as long as the machine's load explains it: its holder is slowed too."""
    tries = 1
    while True:
        try:
            return attempt()
        except StoreBusy:
            if tries >= round(crowding()):
                raise
            tries += 1


def run_chores(workspace: Workspace, notice: Notice, chores: list[Chore]) -> None:
    for chore in chores:
        handler.run_chore(chore, handler.as_agent(workspace, notice.key))


def _without_paused(project: Project, notice: Notice) -> Notice:
    """A summary retells its whole session, also the part for which memory was off."""
    if notice.transcript and any(event.kind == "summary" for event in notice.events):
        from hardwon.project.pauses import Pauses

        if Pauses(project).interrupted(notice.transcript):
            return notice._replace(events=tuple(e for e in notice.events if e.kind != "summary"))
    return notice


def _handle(workspace: Workspace, notice: Notice, event: Event, chores: list[Chore]) -> Answer:
    """One event's answer. If it fails, its chores still run, and so do the notice's other events."""
    kept = len(chores)

    def attempt() -> Answer:
        del chores[kept:]
        return handler.handle(workspace, notice._replace(events=(event,)), chores.append)

    with faults.noting("hook"):
        return patiently(attempt)
    return Answer()
