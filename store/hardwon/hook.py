"""What a harness imports or runs. Nothing here raises, blocks a prompt or exits with an error.

The command starts anew for each event, so each function imports only what its path needs.
"""

import _thread
import gc
import json
import os
import sys
from collections.abc import Callable, Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from hardwon.agents.dispatcher import Dispatcher
    from hardwon.agents.events import Answer, Notice
    from hardwon.agents.watchdog import Watchdog
    from hardwon.db.workspace import Workspace

_MOST_BYTES = 64 * 1024 * 1024
_USAGE = "usage: hardwon-hook [HARNESS] < EVENT.json\nA harness runs this; `hardwon install` sets that up."

#: Gives a notice to the handler, and its answer to a function.
_Route = Callable[["Notice", Callable[["Answer"], None]], object]

_dispatcher: "Dispatcher | None" = None
_dispatcher_lock = _thread.allocate_lock()


def event(payload: dict[str, Any], harness: str | None = None) -> dict[str, Any] | None:
    """What `hardwon-hook` would print for this input; None means say nothing. Threads may call it at once.

    All that the event leads to is done when it returns. The project stays open until the process ends.
    """
    answers: list[dict[str, Any]] = []
    try:
        _respond(payload, harness, _shared_dispatcher().notify, answers.append)
    except Exception as error:
        _note(error)
    return answers[0] if answers else None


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
            from hardwon.agents.import_cache import ImportCache

            imports = ImportCache()
            _serve(*sys.argv[1:2])
            imports.save()
    except BaseException as error:
        _note(error)
    finally:
        # The prompt is waiting, and tearing the interpreter down takes as long as the recall did.
        os._exit(0)


def _respond(
    payload: object, name: str | None, route: _Route, deliver: Callable[[dict[str, Any]], None]
) -> None:
    from hardwon.agents import harnesses, pending

    if not isinstance(payload, dict):
        raise ValueError("the event is not a JSON object")
    if (harness := harnesses.sender(payload, name)) is None:
        return
    notice = pending.settle(harness.read(payload))
    if notice.events:
        route(notice, lambda answer: deliver(harness.answer(payload, answer)) if answer else None)


def _serve(harness: str | None = None) -> None:
    from hardwon.agents.watchdog import Watchdog

    watchdog = Watchdog()
    payload = _read_event()
    if isinstance(payload, dict):
        watchdog.doing = f"answering {payload.get('hook_event_name')}"
    _respond(payload, harness, partial(_relay_or_handle, watchdog), _print)


def _relay_or_handle(watchdog: "Watchdog", notice: "Notice", deliver: Callable[["Answer"], None]) -> None:
    from hardwon.agents import relay

    watchdog.paused = True
    answer = relay.ask(notice)
    watchdog.paused = False
    if answer is not None:
        deliver(answer)
        return
    if notice.is_about_tools:
        from hardwon.agents import shortcut

        if shortcut.settles(notice):
            return
    from hardwon.agents.dispatcher import Dispatcher

    dispatcher = Dispatcher(watchdog)
    dispatcher.notify(notice, deliver)
    dispatcher.close()


def _read_event() -> object:
    data = sys.stdin.buffer.read(_MOST_BYTES + 1)
    if len(data) > _MOST_BYTES:
        raise ValueError(f"the event is over the limit of {_MOST_BYTES >> 20} MB")
    try:
        return json.loads(data.decode(errors="replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the event on stdin is not JSON: {error}") from None


def _print(answer: dict[str, Any]) -> None:
    """PowerShell may pass the output through the console's code page."""
    sys.stdout.buffer.write(json.dumps(answer, ensure_ascii=os.name == "nt").encode(errors="replace"))
    sys.stdout.flush()


def _shared_dispatcher() -> "Dispatcher":
    global _dispatcher
    with _dispatcher_lock:
        if _dispatcher is None:
            import atexit

            from hardwon.agents.dispatcher import Dispatcher

            _dispatcher = Dispatcher()
            atexit.register(_dispatcher.close)
        return _dispatcher


def _guarded(run: Callable[["Workspace"], str], cwd: str | os.PathLike[str], session: str | None) -> str:
    try:
        from contextlib import closing

        from hardwon.agents.dispatcher import Dispatcher, patiently
        from hardwon.agents.handler import as_agent

        with closing(Dispatcher()) as dispatcher, dispatcher.at(cwd) as opened:
            return patiently(lambda: run(as_agent(opened.for_events, session))) if opened else ""
    except Exception as error:
        _note(error)
        return ""


def _note(error: BaseException) -> None:
    from hardwon.project import faults

    faults.note("hook", error)
