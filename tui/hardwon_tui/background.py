"""Background jobs: loading ahead, counting Review's items, and checking for shared files and faults."""

import asyncio
import time
from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

from hardwon import HardwonError, Memory
from hardwon.model.audit import Fault
from hardwon_tui import calls
from hardwon_tui.base import BaseApp

T = TypeVar("T")
_IDLE_SECONDS = 0.05
_CHECK_SECONDS = 2
#: With more records, counting the review takes seconds, so it waits until a person opens Review.
_MOST_COUNTED = 20_000
_FAULT_NEWS_SECONDS = 86_400
#: Imported after the first screen is drawn, and before a key needs them.
_NEXT_NEEDED = tuple(
    f"hardwon_tui.{name}" for name in ("flows.records", "forms.edit_flow", "screens.recalls")
)


class BackgroundJobs:
    def __init__(self, app: BaseApp) -> None:
        self._app = app
        self._oldest_fault = time.time() - _FAULT_NEWS_SECONDS
        self._refusals: set[str] = set()

    def start(self) -> None:
        self._when_idle("model", lambda memory: memory.model.warm_up(), lambda _: None)
        self._when_idle("imports", lambda _: [import_module(name) for name in _NEXT_NEEDED], lambda _: None)
        self.count_review()
        self.check_for_news()
        self._app.set_interval(_CHECK_SECONDS, self.check_for_news)

    def count_review(self) -> None:
        self._when_idle(
            "review",
            lambda memory: memory.curation.count() if memory.counts().total() <= _MOST_COUNTED else None,
            lambda count: None if count is None else self._app.show_badge("review", count),
        )

    def check_for_news(self) -> None:
        app = self._app
        self._when_idle(
            "pull", lambda memory: memory.exchange.notice(), lambda new: app.changed() if new else None
        )
        self._when_idle("trouble", _trouble, app.show_trouble)
        self._when_idle("faults", lambda memory: memory.faults(), self._count_new_faults)

    def _count_new_faults(self, faults: list[Fault]) -> None:
        since = max(self._oldest_fault, self._app.faults_seen_at)
        self._app.show_badge("faults", sum(fault.time > since for fault in faults))

    def refused(self, error: HardwonError) -> None:
        """Show a refusal once, however often the same call is made again."""
        if str(error) not in self._refusals:
            self._refusals.add(str(error))
            calls.show_refusal(self._app, error)

    def _when_idle(self, name: str, job: Callable[[Memory], T], then: Callable[[T], object]) -> None:
        """Run a job when no other store call is running, so that it never delays one."""
        app, memory = self._app, self._app.memory

        async def work() -> None:
            await asyncio.sleep(_IDLE_SECONDS)
            while calls.running:
                await asyncio.sleep(_IDLE_SECONDS)
            if memory is not app.memory:  # It is being closed.
                return
            calls.call(
                app,
                lambda: job(memory),
                lambda answer: then(answer) if memory is app.memory else None,
                group=name,
                refused=self.refused,
            )

        calls.start(app, work, f"before {name}", exclusive=True)


def _trouble(memory: Memory) -> str:
    """Why the settings or the audit trail cannot be used, if so."""
    try:
        memory.settings.current()
        memory.audit_stamp()
    except HardwonError as error:
        return str(error)
    return ""
