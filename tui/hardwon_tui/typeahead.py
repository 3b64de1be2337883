"""Keeps keys that arrive in a burst in step with what they do.

Textual sends each key to whatever has the focus when it arrives. Over a slow link, `/docs` arrives at once,
and its `d` would reach the list, and forget a record, before `/` had moved the focus to the search box.
"""

import asyncio
from collections import deque
from contextlib import suppress
from time import monotonic
from typing import Any

from textual import events
from textual.app import App
from textual.message_pump import MessagePump

from hardwon_tui import calls

#: How long a key may hold up the next, so that a busy store never freezes the keyboard.
_MAX_WAIT_SECONDS = 1.0


class Typeahead:
    def __init__(self, app: App[Any]) -> None:
        self._app = app
        self._waiting: deque[events.Event] = deque()
        self._released: events.Event | None = None

    def holds(self, event: events.Event) -> bool:
        """Whether the event was queued. It is posted to the app again when its turn comes."""
        if not isinstance(event, events.Key | events.Paste) or event.is_forwarded or event is self._released:
            return False
        self._waiting.append(event)
        if len(self._waiting) == 1:
            calls.start(self._app, self._feed, "keys")
        return True

    async def _feed(self) -> None:
        app = self._app
        while self._waiting:
            screen, focused, flows = app.screen, app.screen.focused, self._flows()
            self._released = self._waiting[0]
            app.post_message(self._released)
            deadline, calm = monotonic() + _MAX_WAIT_SECONDS, 0
            await self._drain(app, *(focused or screen).ancestors_with_self, app)
            moved = (app.screen, app.screen.focused) != (screen, focused) or self._flows() - flows
            while moved and calm < 3 and monotonic() < deadline:
                await asyncio.sleep(0.002)
                await self._drain(app.screen, app)
                now = app.screen.focused
                typing = now is not None and now is not focused and now.check_consume_key("a", "a")
                calm = calm + 1 if typing or not calls.running else 0
            self._waiting.popleft()

    def _flows(self) -> set[object]:
        return {worker for worker in self._app.workers if worker.group == calls.FLOW}

    async def _drain(self, *nodes: MessagePump) -> None:
        """Wait until each node in turn has handled the messages that it has now."""
        for node in nodes:
            handled = asyncio.Event()
            node.call_later(handled.set)
            deadline = monotonic() + _MAX_WAIT_SECONDS
            # A node that closes drops its queue, so it may never answer.
            while not handled.is_set() and node.is_running and monotonic() < deadline:
                with suppress(TimeoutError):
                    await asyncio.wait_for(handled.wait(), 0.01)
