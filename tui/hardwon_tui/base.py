"""The app and its main screens as dialogs, forms and flows use them. It knows no particular screen."""

from collections.abc import Callable
from typing import Any, ClassVar, NamedTuple, TypeVar

from textual.app import App
from textual.content import Content
from textual.screen import Screen

from hardwon import Memory
from hardwon.model.project import Project
from hardwon.model.redactions import describe, redactions
from hardwon.text.safe import printable, shorten
from hardwon_tui.calls import in_thread
from hardwon_tui.places import Place
from hardwon_tui.undo_stack import UndoStack

T = TypeVar("T")


class Stamp(NamedTuple):
    """Counters that grow: with any change to a record, any audit entry, and any write of this app."""

    records: int = 0
    audit: int = 0
    own: int = 0


class BaseApp(App[None]):
    """The state that screens share, and navigation. `HardwonApp` gives `changed` and `switch_to`."""

    def __init__(self, memory: Memory, stamp: Stamp) -> None:
        super().__init__()
        self.memory, self.stamp = memory, stamp
        self.undo_stack = UndoStack()
        #: For each open form or editor's draft, whether it holds anything unsaved.
        self.drafts: list[Callable[[], bool]] = []
        #: Counts for the header: beside a tab's name, or of new `faults`.
        self.badges: dict[str, int] = {}
        self.caption = Content("")
        #: What is broken and needs a person, shown on every main screen.
        self.trouble = ""
        #: When the list of faults was last opened, or 0.
        self.faults_seen_at = 0.0
        #: After a jump from the list of all projects, what `escape` does to get back there.
        self.back_to_all_projects: Callable[[], None] | None = None
        self._came_from: list[str] = []

    def changed(self) -> None:
        """Say that this app wrote something, so that screens reload now."""
        raise NotImplementedError

    async def switch_to(self, project: Project, place: Place) -> None:
        """Show a place in any project of this home. Another project gets new screens."""
        raise NotImplementedError

    @property
    def main_screen(self) -> "BaseScreen | None":
        """The main screen in view, perhaps under a dialog."""
        return next((screen for screen in self.screen_stack if isinstance(screen, BaseScreen)), None)

    def go(self, place: Place) -> None:
        """Show a place. If it names more than a screen, `escape` comes back."""
        if not any(place[1:]):
            self._came_from, self.back_to_all_projects = [], None
            self._refresh_main_screen()
        elif place.screen != self.current_mode:
            self._came_from.append(self.current_mode)
        self.call_later(self._show_place, place)

    def go_back(self) -> None:
        if self._came_from:
            self.call_later(self._show_place, Place(self._came_from.pop()))
        elif back := self.back_to_all_projects:
            self.back_to_all_projects = None
            back()

    async def _show_place(self, place: Place) -> None:
        await self.switch_mode(place.screen)
        if any(place[1:]) and (screen := self.main_screen):
            screen.call_later(screen.reveal, place)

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


class BaseScreen(Screen[None]):
    """A main screen, to the dialogs and flows that it starts. `MainScreen` adds the panes and keys."""

    #: Which of `places.SCREENS` this is.
    NAME: ClassVar[str]
    #: What the screen is for. The help shows it.
    ABOUT: ClassVar[str] = ""
    FOOTER: ClassVar[tuple[str, ...]]

    app: BaseApp

    def __init__(self) -> None:
        super().__init__()
        self.memory: Memory = self.app.memory

    def catch_up(self) -> None:
        """Show what changed in the app or the store since this screen was last in view."""

    def reveal(self, place: Place) -> None:
        """Bring into view what a link asked for. The screen's data may not be loaded yet."""

    async def write(self, job: Callable[[], T], told: str | Callable[[T], str] = "") -> T:
        """In a flow: make one undoable change, refresh, and say `told`, any redaction and how to undo."""

        def watched() -> tuple[T, str]:
            with redactions() as found:
                return job(), describe(found)

        done, redacted = await in_thread(watched)
        self.app.changed()
        if told:
            self.app.undo_stack.push(self.memory)
            what = told if isinstance(told, str) else told(done)
            self.app.announce(" ".join(filter(None, (what, redacted, "Press u to undo."))))
        elif redacted:
            self.app.announce(redacted)
        return done
