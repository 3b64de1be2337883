"""Drives the app with keys, and reads what is on its screen."""

import asyncio
import time
from contextlib import asynccontextmanager

from rich.cells import cell_len
from textual import events
from textual.keys import _character_to_key

from hardwon_tui import calls
from hardwon_tui.app import HardwonApp


@asynccontextmanager
async def running(memory, size=(120, 36), start=None):
    """A `Person` at the app. `memory` may also be an app."""
    app = memory if isinstance(memory, HardwonApp) else HardwonApp(memory, start)
    async with app.run_test(size=size, notifications=True) as pilot:
        person = Person(pilot)
        await person.wait()
        yield person


async def settle(pilot):
    """Wait until no store call is under way and no message is queued."""
    app, quiet, deadline = pilot.app, 0, time.monotonic() + 60
    while quiet < 3:
        if app.return_code is not None:
            return
        assert time.monotonic() < deadline, "the app never came to rest"
        await pilot.pause(0)
        busy = calls.running or calls.long_jobs
        busy = busy or any(not w.is_finished and w.group != calls.FLOW for w in app.workers)
        busy = busy or app.screen._layout_required or app.screen._callbacks or app.screen._dirty_widgets
        quiet = 0 if busy else quiet + 1
        await asyncio.sleep(0.005 if busy else 0.001)


class Person:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    async def wait(self):
        await settle(self.pilot)

    async def press(self, *keys):
        """Each key, once the app has dealt with the one before."""
        for key in keys:
            self._send(key)
            await self.wait()

    async def type(self, text):
        for character in text:
            self._send("enter" if character == "\n" else character)
        await self.wait()

    async def click(self, text, times=1):
        """Click where this text first shows."""
        y, row = next((y, row) for y, row in enumerate(self.sees.splitlines()) if text in row)
        await self.pilot.click(offset=(cell_len(row.partition(text)[0]), y), times=times)
        await self.wait()

    async def resize(self, width, height):
        await self.pilot.resize_terminal(width, height)
        await self.wait()

    async def notice(self):
        """Let the app see other processes' writes now."""
        self.app.poll()
        await self.wait()

    @property
    def sees(self):
        """The top screen, as lines of text."""
        return "\n".join(strip.text.rstrip() for strip in self.app.screen._compositor.render_strips())

    @property
    def told(self):
        """The notifications that are showing."""
        return "\n".join(notification.message for notification in self.app._notifications)

    def _send(self, key):
        # `Pilot.press` sleeps until the process is idle after each key, which makes typing slow.
        character = key if len(key) == 1 else " " if key == "space" else None
        name = "space" if key == " " else _character_to_key(key) if len(key) == 1 else key
        self.app.post_message(events.Key(name, character))
