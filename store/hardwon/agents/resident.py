"""What the long-lived processes add to the dispatcher: tools, and chores done off the agent's path."""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from functools import partial
from importlib import import_module
from typing import NamedTuple

from hardwon.agents import handler, tools
from hardwon.agents.dispatcher import Dispatcher, OpenProject, run_chores
from hardwon.agents.events import Answer, Notice
from hardwon.agents.handler import LOCK_SECONDS, Chore
from hardwon.agents.watchdog import crowding
from hardwon.continuity import activity
from hardwon.errors import HardwonError
from hardwon.memory import Memory
from hardwon.model.project import Project
from hardwon.model.record import Actor
from hardwon.project import faults
from hardwon.project.home import default_home
from hardwon.project.places import Places
from hardwon.recall.engine import session_key

_CLOSING_SECONDS = 2.0
_CATCH_UP_SECONDS = 1.0
#: What tools import when first called, since a hook's short-lived process has no use for it.
_TOOLS_NEED = ("jsonschema", "hardwon.curation.api")


class Reply(NamedTuple):
    text: str
    refused: bool = False


class Resident(Dispatcher):
    """`call` and `notify` never raise, so a damaged store cannot take the process down."""

    def __init__(self) -> None:
        super().__init__()
        self._chores = ThreadPoolExecutor(1)
        # A thread of their own, since a chore may wait long for a lock.
        self._follow_ups = ThreadPoolExecutor(1)
        self._last_follow_up: Future[None] | None = None

    @contextmanager
    def memory(self, cwd: str) -> Iterator[Memory]:
        """The open project at `cwd`, or a refusal."""
        with self.using(Places(default_home()).project_at(cwd)) as opened:
            yield opened.memory()

    def call(self, cwd: str, session: str, tool: str, arguments: object) -> Reply:
        try:
            with self.memory(cwd) as memory:
                activity.take_in(memory.workspace)  # Where hooks cannot reach this process.
                acting = memory.acting_as(Actor("agent", session_key(session)))
                acting.workspace.follow_up = partial(self._follow_up, memory.project)
                if tool in tools.TOOLS and tools.TOOLS[tool].read_only:
                    self._catch_up()
                return Reply(tools.as_text(tools.call(acting, tool, arguments)))
        except Exception as error:
            return refusal(tool, error)

    def notify(self, notice: Notice, deliver: Callable[[Answer], None] = lambda _: None) -> Answer:
        if any(event.kind in ("prompt", "task") for event in notice.events):
            self._catch_up()
        return super().notify(notice, deliver)

    def finish(self, opened: OpenProject, notice: Notice, chores: list[Chore]) -> None:
        """In the background, where they can wait for a lock."""
        kinds = {event.kind for event in notice.events}
        chores += handler.storing(notice)
        if "prompt" in kinds:
            chores.append(handler.take_in_shared)

        def run() -> None:
            with self.using(opened.project) as current:
                run_chores(current.memory().workspace, notice, chores)

        done = self._later(run)
        if kinds & {"summary", "closing"}:  # A harness may be ended as soon as it has sent these.
            wait([done], 2 * LOCK_SECONDS * crowding())

    def warm_up(self, cwd: str) -> None:
        """Load the model in the background, so that neither the first prompt nor the first tool waits."""

        def load() -> None:
            with self.memory(cwd) as memory:
                memory.model.warm_up()
            for module in _TOOLS_NEED:
                import_module(module)

        self._later(load)

    def close(self) -> None:
        """Finish the chores and close the projects, unless that takes long: the harness has gone."""
        self._catch_up()
        wait([self._later(super().close)], _CLOSING_SECONDS * crowding())

    def _follow_up(self, project: Project, work: Callable[[], None]) -> None:
        def run() -> None:
            with faults.noting("after a write"), self.using(project):
                work()

        self._last_follow_up = self._follow_ups.submit(run)

    def _catch_up(self) -> None:
        """Let what was just written get its vectors, so that it is found by meaning too."""
        if (last := self._last_follow_up) and not last.done():
            wait([last], _CATCH_UP_SECONDS * crowding())

    def _later(self, work: Callable[[], object]) -> Future[object]:
        return self._chores.submit(faults.noting("in the background")(work))


def refusal(doing: str, error: Exception) -> Reply:
    if isinstance(error, HardwonError):
        return Reply(str(error), refused=True)
    faults.note(doing, error)
    return Reply(
        f"Hardwon failed ({type(error).__name__}). Go on without it; see `hardwon doctor`.", refused=True
    )
