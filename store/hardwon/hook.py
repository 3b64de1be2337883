"""What a harness imports or runs. Nothing here raises, blocks a prompt or exits with an error."""

import gc
import json
import os
import sys
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from hardwon.agents.handler import Chore
    from hardwon.db.workspace import Workspace

_MOST_BYTES = 64 * 1024 * 1024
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
            _serve(*sys.argv[1:2])
    except BaseException as error:
        _note(error)
    finally:
        # The prompt is waiting, and tearing the interpreter down takes as long as the recall did.
        os._exit(0)


def _serve(harness: str | None = None) -> None:
    from hardwon.agents.adapters import hooks
    from hardwon.agents.watchdog import Watchdog

    watchdog = Watchdog()
    payload = _read_event()
    notice = hooks.read(payload, harness)
    if not notice.events:
        return
    watchdog.doing = f"answering {payload['hook_event_name']}"
    from hardwon.agents import handler

    def run(workspace: "Workspace") -> str:
        settings = workspace.settings
        if settings.llm_url and settings.router != "off" and notice.events[0].kind == "prompt":
            watchdog.patience += settings.llm_timeout  # The router has a time-out of its own.
        chores: list[Chore] = []
        text = handler.handle(workspace, notice, chores.append)
        # The session now counts as told, so the answer must be out before anything else can stall.
        sys.stdout.buffer.write(hooks.answer(payload, text).encode(errors="replace"))
        sys.stdout.flush()
        for chore in chores:
            handler.run_chore(chore, workspace)
        return text

    _guarded(run, notice.cwd, notice.key)


def _read_event() -> dict[str, object]:
    data = sys.stdin.buffer.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ValueError(f"the event is over the limit of {_MOST_BYTES >> 20} MB")
    try:
        event: dict[str, object] = json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the event on stdin is not JSON: {error}") from None
    return event


def _guarded(run: Callable[["Workspace"], str], cwd: str | os.PathLike[str], session: str | None) -> str:
    try:
        from hardwon.agents import handler

        workspace = handler.open_for_events(handler.project_for_events(cwd))
        try:
            return run(handler.as_agent(workspace, session))
        finally:
            workspace.close()
    except Exception as error:
        _note(error)
        return ""


def _note(error: BaseException) -> None:
    from hardwon.project import faults

    faults.note("hook", error)
