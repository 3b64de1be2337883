"""The terminal app: it wires the main screens together and notices other processes' writes."""

import asyncio
import gc
import sys
from collections.abc import Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from textual import events
from textual.app import App
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.screen import Screen

from hardwon import HardwonError, Memory
from hardwon.text.safe import printable, shorten
from hardwon_tui import calls, themes
from hardwon_tui.background import Chores
from hardwon_tui.places import SCREENS, Place
from hardwon_tui.screens.base import MainScreen
from hardwon_tui.screens.dialogs import Confirm
from hardwon_tui.steps import Steps
from hardwon_tui.typeahead import Typeahead

POLL_SECONDS = 0.5


class Stamp(NamedTuple):
    """Numbers that grow: with any change to a record, any audit entry, and any write of this app."""

    records: int = 0
    trail: int = 0
    own: int = 0


class HardwonApp(App[None]):
    """Shows an open memory, which stays the caller's to close."""

    TITLE = "Hardwon"
    CSS_PATH = [Path(__file__).parent / name for name in ("app.tcss", "forms/form.tcss")]  # noqa: RUF012
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", show=False)]

    def __init__(self, memory: Memory, start: Place | None = None) -> None:
        super().__init__()
        self.memory = memory
        self.stamp = Stamp(memory.stamp(), _trail_length(memory))
        self.steps = Steps(memory)
        #: For each open form or editor's draft, whether it holds anything unsaved.
        self.drafts: list[Callable[[], bool]] = []
        #: Counts for the header: beside a tab's name, or of new `faults`.
        self.badges: dict[str, int] = {}
        self.caption = Content("")
        #: What is broken and needs a person, shown on every main screen.
        self.trouble = ""
        self._start = start or Place("records")
        self.chores = Chores(self)
        self._typeahead = Typeahead(self)
        self._came_from: list[str] = []
        self._opened: list[Memory] = []
        self._own_writes = 0
        self.animation_level = "none"
        for theme in (themes.DARK, themes.LIGHT):
            self.register_theme(theme)
        self.theme = themes.DARK.name
        with suppress(HardwonError):  # The chores say what is wrong with the settings.
            if (chosen := memory.settings.current().theme) in self.available_themes:
                self.theme = chosen

    def run(self, **options: Any) -> Any:
        if not options.get("headless") and not (sys.stdin.isatty() and sys.stdout.isatty()):
            raise HardwonError("The app needs a terminal. `hardwon --help` lists the commands for scripts.")
        # Drawing makes many short-lived objects. At Python's default pace, collecting them is a third of a frame.
        gc.freeze()
        gc.set_threshold(50_000)
        return super().run(**options)

    async def on_mount(self) -> None:
        self.add_mode("between", Screen)
        for name in SCREENS:
            self.add_mode(name, partial(_make_screen, name))
        await self._arrive(self._start)
        self.set_interval(POLL_SECONDS, self.poll)
        self.chores.begin()

    async def on_event(self, event: events.Event) -> None:
        if not self._typeahead.holds(event):
            await super().on_event(event)

    async def on_unmount(self) -> None:
        # A store must not be closed under a call that is still reading it.
        await asyncio.to_thread(wait, list(calls.running))
        for memory in self._opened:
            memory.close()

    async def run_action(self, *args: Any, **options: Any) -> bool:
        """A refusal from the store is news for the person, never a crash."""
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

    @property
    def main_screen(self) -> MainScreen | None:
        """The main screen in view, perhaps under a dialog."""
        return next((screen for screen in self.screen_stack if isinstance(screen, MainScreen)), None)

    def go(self, place: Place) -> None:
        """Show a place. If it names more than a screen, `escape` comes back."""
        if not any(place[1:]):
            self._came_from.clear()
        elif place.screen != self.current_mode:
            self._came_from.append(self.current_mode)
        self.call_later(self._arrive, place)

    def go_back(self) -> None:
        if self._came_from:
            self.call_later(self._arrive, Place(self._came_from.pop()))

    async def _arrive(self, place: Place) -> None:
        await self.switch_mode(place.screen)
        if any(place[1:]) and (screen := self.main_screen):
            screen.call_later(screen.reveal, place)

    async def switch_to(self, memory: Memory) -> None:
        """Show another project, on new screens. The app closes this memory."""
        name = self.current_mode
        await self.switch_mode("between")
        for mode in SCREENS:
            await self.remove_mode(mode)
            self.add_mode(mode, partial(_make_screen, mode))
        self._opened.append(memory)
        self.memory, self.steps, self.badges, self._came_from = memory, Steps(memory), {}, []
        await self._arrive(Place(name))
        self.changed()

    def poll(self) -> None:
        """Look for other processes' writes."""
        memory = self.memory
        calls.call(
            self,
            lambda: (memory.stamp(), _trail_length(memory)),
            self._noticed,
            group="poll",
            refused=self.chores.refused,
        )

    def changed(self) -> None:
        """Say that this app wrote something, so that screens reload now."""
        self._own_writes += 1
        self.poll()

    def _noticed(self, numbers: tuple[int, int]) -> None:
        stamp = Stamp(*numbers, self._own_writes)
        if stamp._replace(trail=0) != self.stamp._replace(trail=0):
            self.chores.count_review()
        if stamp != self.stamp:
            self.stamp = stamp
            self._refresh_main_screen()

    def show_badge(self, name: str, count: int) -> None:
        if self.badges.get(name, 0) != count:
            self.badges[name] = count
            self._refresh_main_screen()

    def show_caption(self, caption: Content) -> None:
        """One line above the footer of every main screen. Empty hides it."""
        self.caption = caption
        self._refresh_main_screen()

    def show_trouble(self, trouble: str) -> None:
        if trouble != self.trouble:
            mended, self.trouble = bool(self.trouble), trouble
            self._refresh_main_screen()
            if mended:
                self.changed()

    def _refresh_main_screen(self) -> None:
        if (screen := self.main_screen) and screen.is_mounted:
            screen.catch_up()

    def announce(self, message: str) -> None:
        """Say what just happened, in place of whatever was said before."""
        self.clear_notifications()
        self.notify(message)

    def notify(self, message: str, *, title: str = "", **options: Any) -> None:
        """Messages quote stored text, so they are never markup."""
        options["markup"] = False
        super().notify(printable(shorten(message, 600)), title=printable(title), **options)


def _trail_length(memory: Memory) -> int:
    """Records stay usable without the audit trail. The chores say what is wrong with it."""
    try:
        return memory.trail.latest()
    except HardwonError:
        return -1


def screen_class(name: str) -> type[MainScreen]:
    """Imported when first shown, so that the first paint pays for one screen."""
    found: type[MainScreen] = getattr(import_module(f"hardwon_tui.screens.{name}"), f"{name.title()}Screen")
    return found


def _make_screen(name: str) -> MainScreen:
    return screen_class(name)()


def run_app(cwd: Path, start: Place | None = None) -> None:
    """Open the app on the project that holds `cwd`."""
    with Memory.open(cwd) as memory:
        HardwonApp(memory, start).run()
