"""Runs store calls off the screen's thread, because another process may hold the lock."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from threading import Event, Lock
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from textual.dom import DOMNode

from hardwon.errors import HardwonError

T = TypeVar("T")

#: The worker group of flows, which may wait for a person for ever.
FLOW = "flow"
#: The store calls that are queued or running.
running: set[Future[Any]] = set()
#: The long jobs under way. Other calls do not wait for them.
long_jobs: set[Future[Any]] = set()
#: Takes how much is done, and the total.
Progress = Callable[[int, int], None]
_PROGRESS_SECONDS = 0.2
_threads, _long_threads = ThreadPoolExecutor(4, "store"), ThreadPoolExecutor(2, "long")
_turns: WeakKeyDictionary[DOMNode, dict[str, Lock]] = WeakKeyDictionary()


class _Abandoned(Exception):
    """Ends a long job that nobody waits for any more."""


async def in_thread(job: Callable[[], T]) -> T:
    """Run `job` in a worker thread, and return its result."""
    return await _tracked(_threads.submit(job), running)


async def with_progress(job: Callable[[Progress], T], show: Progress) -> T:
    """Run a long job in a thread, and `show` its progress on this one. If cancelled, it stops at its next report."""
    loop, abandoned, shown_at = asyncio.get_running_loop(), Event(), time.monotonic()
    context = copy_context()  # Textual finds the running app through it.

    def show_if_wanted(done: int, total: int) -> None:
        if not abandoned.is_set():
            show(done, total)

    def report(done: int, total: int) -> None:
        nonlocal shown_at
        if abandoned.is_set():
            raise _Abandoned
        if total and time.monotonic() - shown_at >= _PROGRESS_SECONDS:
            shown_at = time.monotonic()
            loop.call_soon_threadsafe(show_if_wanted, done, total, context=context)

    try:
        return await _tracked(_long_threads.submit(job, report), long_jobs)
    finally:
        abandoned.set()


async def all_ended() -> None:
    """Wait for the calls and jobs that are under way now. A store must not be closed under them."""
    await asyncio.to_thread(wait, [*running, *long_jobs])


async def _tracked(future: Future[T], among: set[Future[Any]]) -> T:
    among.add(future)
    future.add_done_callback(among.discard)
    return await asyncio.wrap_future(future)


def call(
    node: DOMNode,
    job: Callable[[], T],
    then: Callable[[T], object] | None = None,
    *,
    group: str = "",
    refused: Callable[[HardwonError], object] | None = None,
) -> None:
    """Run `job` in a thread and hand its answer to `then`. A refusal goes to `refused`, or else is shown.

    In a named `group` the latest call wins: earlier ones are not answered, nor run unless they have begun.
    So never give a write a group.
    """
    turn = _turns.setdefault(node, {}).setdefault(group, Lock()) if group else Lock()
    dropped = Event()

    def in_turn() -> list[T]:
        with turn:
            return [] if dropped.is_set() else [job()]

    async def work() -> None:
        try:
            (answer,) = await in_thread(in_turn)
        except HardwonError as error:
            refused(error) if refused else show_refusal(node, error)
        else:
            if then and node.is_running and node.app.is_running:
                then(answer)
        finally:
            dropped.set()

    start(node, work, group or "call", exclusive=bool(group))


def flow(node: DOMNode, steps: Callable[[], Awaitable[object]]) -> None:
    """Run steps that await dialogs (`push_screen_wait`) and `in_thread`. A refusal ends them, and is shown."""

    async def work() -> None:
        try:
            await steps()
        except HardwonError as error:
            show_refusal(node, error)

    start(node, work, FLOW)


def start(node: DOMNode, work: Callable[[], Any], group: str, *, exclusive: bool = False) -> None:
    """Run an async function as a worker, which ends with its node. One cancelled early is never even called."""
    node.run_worker(work, group=group, exclusive=exclusive)


def show_refusal(node: DOMNode, error: HardwonError) -> None:
    node.app.notify(str(error), severity="error", timeout=8)
