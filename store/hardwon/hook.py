"""What a harness imports or runs. Nothing here raises, blocks a prompt or exits with an error."""

import _thread
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwon.db.workspace import Workspace

_INPUT_SECONDS = 0.85
_USAGE = "usage: hardwon-hook [HARNESS] < EVENT.json\nA harness runs this; `hardwon install` sets that up."


def recall(
    prompt: str, cwd: str | os.PathLike[str] = ".", session: str | None = None, files: Iterable[str] = ()
) -> str:
    """The text to hand the agent for this prompt; "" means say nothing. Threads may call it at once."""

    def run(workspace: "Workspace") -> str:
        from hardwon.recall import engine

        return engine.recall(workspace, prompt, files, (), session, expire=True).text

    return _guarded(run, cwd, session)


def compacted(cwd: str | os.PathLike[str] = ".", session: str | None = None) -> None:
    """Say that the session has lost its earlier context, so that what it was told may be sent again."""

    def run(workspace: "Workspace") -> str:
        from hardwon.agents.handler import forget_shown

        forget_shown(workspace)
        return ""

    _guarded(run, cwd, session)


def main() -> None:
    """Answer the event on stdin. There is no argument parser, since its exit status would drop the prompt."""
    gc.disable()
    try:
        if {"-h", "--help"} & set(sys.argv) or sys.stdin.isatty():
            print(_USAGE, file=sys.stderr)
        else:
            sys.stdout.buffer.write(_answer(_read_input(), *sys.argv[1:2]).encode(errors="replace"))
            sys.stdout.flush()
    except BaseException as error:
        _note(error)
    # The prompt is waiting, and tearing the interpreter down takes as long as the recall did.
    os._exit(0)


def _answer(data: bytes, harness: str | None = None) -> str:
    from hardwon.agents.adapters import hooks

    payload = json.loads(data.decode("utf-8-sig", "replace"))
    notice = hooks.read(payload, harness)
    if not notice.events:
        return ""
    from hardwon.agents.handler import handle

    return hooks.answer(
        payload, _guarded(lambda workspace: handle(workspace, notice), notice.cwd, notice.key)
    )


def _read_input() -> bytes:
    """All of stdin. If the harness never closes it, the process ends instead."""
    received: list[bytes] = []

    def give_up() -> None:
        time.sleep(_INPUT_SECONDS)
        if not received:
            _note(TimeoutError("the harness did not finish sending its event"))
            os._exit(0)

    _thread.start_new_thread(give_up, ())
    received.append(sys.stdin.buffer.read())
    return received[0]


def _guarded(run: Callable[["Workspace"], str], cwd: str | os.PathLike[str], session: str | None) -> str:
    try:
        from hardwon.agents.events import LOCK_SECONDS
        from hardwon.db.workspace import Workspace
        from hardwon.model.record import Actor
        from hardwon.project.home import default_home
        from hardwon.project.places import Places
        from hardwon.recall.engine import session_key

        home, actor = default_home(), Actor("agent", session_key(session))
        workspace = Workspace(home, Places(home).project_at(cwd), actor=actor, wait=LOCK_SECONDS)
        try:
            return run(workspace)
        finally:
            workspace.close()
    except Exception as error:
        _note(error)
        return ""


def _note(error: BaseException) -> None:
    from hardwon.project import faults

    faults.note("hook", error)
