"""The terminal app: it wires the main screens together and notices other processes' writes."""

import gc
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.screen import Screen

from hardwon import HardwonError, Memory
from hardwon.model.project import Project
from hardwon_tui import calls, pasting, themes
from hardwon_tui.background import BackgroundJobs
from hardwon_tui.base import BaseApp, Stamp
from hardwon_tui.dialogs.common import Confirm
from hardwon_tui.places import SCREENS, Place
from hardwon_tui.projects import open_project
from hardwon_tui.screens.main_screen import MainScreen
from hardwon_tui.typeahead import Typeahead

POLL_SECONDS = 0.5


class HardwonApp(BaseApp):
    """The app over an open memory. The caller closes the memory."""

    TITLE = "Hardwon"
    # All at once: for each sheet that is read later, Textual parses every other one again.
    CSS_PATH = sorted(Path(__file__).parent.rglob("*.tcss"))
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False)]

    def __init__(self, memory: Memory, start: Place | None = None) -> None:
        super().__init__(memory, Stamp(memory.stamp(), _audit_stamp(memory)))
        self._start = start or Place("records")
        self.background = BackgroundJobs(self)
        self._typeahead = Typeahead(self)
        self._given = memory
        self._own_writes = 0
        self.animation_level = "none"
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme)
        self.theme = themes.DARK.name
        with suppress(HardwonError):  # A background job says what is wrong with the settings.
            if (chosen := memory.settings.current().theme) in self.available_themes:
                self.theme = chosen

    def run(self, **options: Any) -> Any:
        if not options.get("headless") and not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise HardwonError("The app needs a terminal. `hardwon --help` lists the commands for scripts.")
        # Drawing makes many short-lived objects. At Python's default pace, collecting them is a third of a frame.
        gc.freeze()
        gc.set_threshold(50_000)
        pasting.keep_whole()
        return super().run(**options)

    async def on_mount(self) -> None:
        self.add_mode("between", Screen)
        for name in SCREENS:
            self.add_mode(name, partial(_make_screen, name))
        await self._show_place(self._start)
        self.set_interval(POLL_SECONDS, self.poll)
        self.background.start()
        if not self.is_headless:
            self.set_interval(POLL_SECONDS, self._leave_with_the_terminal)

    def _leave_with_the_terminal(self) -> None:
        """A terminal can close without a signal, and Textual would then read it in a busy loop for ever."""
        if not sys.stdin.isatty():
            self.exit()

    async def on_event(self, event: events.Event) -> None:
        if not self._typeahead.holds(event):
            await super().on_event(event)

    async def on_unmount(self) -> None:
        await calls.all_ended()
        if self.memory is not self._given:
            self.memory.close()

    async def run_action(self, *args: Any, **options: Any) -> bool:
        """Shows a refusal from the store as a notification, where Textual would crash."""
        try:
            return await super().run_action(*args, **options)
        except HardwonError as error:
            calls.show_refusal(self, error)
            return True

    async def action_quit(self) -> None:
        """Asks first if a draft would be lost. Quitting again answers yes."""
        if self.screen.has_class("-quitting") or not any(unsaved() for unsaved in self.drafts):
            self.exit()
            return
        question = Confirm("Quit, and discard the draft?", "What you typed is not saved.", "Quit")
        self.push_screen(question.add_class("-quitting"), lambda agreed: self.exit() if agreed else None)

    async def switch_to(self, project: Project, place: Place) -> None:
        left = self.memory
        if project[:2] != left.project[:2]:
            memory, came_from = self._given, self.current_mode
            # First, so that a key that is meant for the other project cannot act on this one.
            await self.switch_mode("between")
            if project[:2] != memory.project[:2]:
                try:
                    memory = await calls.in_thread(lambda: open_project(left, project))
                except HardwonError:
                    await self.switch_mode(came_from)
                    raise
            for mode in SCREENS:
                await self.remove_mode(mode)
                self.add_mode(mode, partial(_make_screen, mode))
            self.memory, self.badges = memory, {}
            if left is not self._given:
                calls.start(self, partial(_close, left), "closing")
        self._came_from, self.back_to_all_projects = [], None
        await self._show_place(place)
        self.changed()

    def poll(self) -> None:
        """Look for other processes' writes."""
        memory = self.memory
        calls.call(
            self,
            lambda: (memory.stamp(), _audit_stamp(memory)),
            self._take_stamp,
            group="poll",
            refused=self.background.refused,
        )

    def changed(self) -> None:
        self._own_writes += 1
        self.poll()

    def _take_stamp(self, numbers: tuple[int, int]) -> None:
        stamp = Stamp(*numbers, self._own_writes)
        if stamp._replace(audit=0) != self.stamp._replace(audit=0):
            self.background.count_review()
        if stamp != self.stamp:
            self.stamp = stamp
            self._refresh_main_screen()


async def _close(memory: Memory) -> None:
    try:
        await calls.all_ended()
    finally:
        memory.close()


def _audit_stamp(memory: Memory) -> int:
    """The audit stamp, or -1 if the trail is damaged. A background job reports the damage."""
    try:
        return memory.audit_stamp()
    except HardwonError:
        return -1


def screen_class(name: str) -> type[MainScreen]:
    """Imports the screen's module, so that start-up imports only the first screen."""
    found: type[MainScreen] = getattr(import_module(f"hardwon_tui.screens.{name}"), f"{name.title()}Screen")
    return found


def _make_screen(name: str) -> MainScreen:
    return screen_class(name)()


def run_app(cwd: Path, start: Place | None = None) -> None:
    """Open the app on the project that holds `cwd`."""
    with Memory.open(cwd) as memory:
        HardwonApp(memory, start).run()
