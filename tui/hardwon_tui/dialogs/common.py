"""Small dialogs that each return one answer. Escape always answers None."""

from collections.abc import Callable, Iterable, Mapping
from typing import ClassVar, Generic, NamedTuple, TypeVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, Vertical
from textual.content import Content
from textual.css.scalar import Unit
from textual.screen import ModalScreen
from textual.widgets import Button, Static

from hardwon_tui.widgets.bars import KeyBar
from hardwon_tui.widgets.line_input import LineInput
from hardwon_tui.widgets.sheet import Block, Sheet
from hardwon_tui.widgets.text import MUTED, line, plain, spread
from hardwon_tui.widgets.virtual_list import VirtualList

T = TypeVar("T")
#: For a dialog whose list is moved while an input keeps the focus.
STEERING = (
    Binding("down", "steer(1)", "move", key_display="↑ ↓", priority=True),
    Binding("up", "steer(-1)", show=False, priority=True),
    Binding("pagedown", "steer(10)", show=False, priority=True),
    Binding("pageup", "steer(-10)", show=False, priority=True),
)
#: For a dialog that is only read, where there is nothing to cancel.
CLOSING = Binding("escape,q", "cancel", "close")


class Dialog(ModalScreen[T | None]):
    """A titled frame around `compose_body`, with a line of the `FOOTER` keys.

    It is as tall as its body, up to the screen. With the class `-large` it fills the screen.
    """

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "cancel", "cancel")]
    FOOTER: ClassVar[tuple[str, ...]] = ("enter",)

    def __init__(self, title: str, *, classes: str = "") -> None:
        super().__init__(classes=classes)
        self.heading = title

    def compose(self) -> ComposeResult:
        with Vertical(id="frame") as frame:
            frame.border_title = line(self.heading)
            yield from self.compose_body()
            yield KeyBar(self.FOOTER, ["escape"])

    def compose_body(self) -> ComposeResult:
        raise NotImplementedError

    def on_mount(self) -> None:
        self.app.clear_notifications()  # They would cover the dialog's keys.

    def on_resize(self) -> None:
        # While it measures an auto-sized frame, Textual ignores any limit that is not in cells.
        for child in self.query("#frame > *"):
            if (limit := child.styles.base.max_height) and limit.unit is Unit.VIEW_HEIGHT:
                child.styles.max_height = max(int(limit.value * self.app.size.height / 100), 1)

    def answer(self, value: T | None) -> None:
        """Close with this answer. A second answer, from a key that was already queued, is ignored."""
        if self.is_active:
            self.dismiss(value)

    def action_cancel(self) -> None:
        self.answer(None)


class Confirm(Dialog[bool]):
    """True for yes. Enter answers no, unless the step is `safe`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("y", "agree", "yes"),
        Binding("n", "cancel", "no"),
        Binding("left,right", "other_button", show=False),
        Binding("down,j", "read(1)", show=False),
        Binding("up,k", "read(-1)", show=False),
    ]
    FOOTER = ("y", "n")

    def __init__(
        self,
        title: str,
        body: str | Iterable[Block],
        yes: str = "Yes",
        *,
        no: str = "Cancel",
        safe: bool = False,
    ) -> None:
        super().__init__(title, classes="" if safe else "-grave")
        self._body = [plain(body)] if isinstance(body, str) else body
        self._yes, self._no, self._safe = yes, no, safe

    def compose_body(self) -> ComposeResult:
        sheet = Sheet(self._body)
        sheet.can_focus = False
        yield sheet
        with HorizontalGroup(classes="buttons"):
            yield Button(line(self._no), id="no", compact=True)
            yield Button(line(self._yes), id="yes", compact=True)

    def on_mount(self) -> None:
        self.set_focus(self.query_one("#yes" if self._safe else "#no"))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.answer(event.button.id == "yes" or None)

    def action_agree(self) -> None:
        self.answer(True)

    def action_other_button(self) -> None:
        self.focus_next()

    def action_read(self, lines: int) -> None:
        self.query_one(Sheet).scroll_relative(y=lines, animate=False)


class Prompt(Dialog[str]):
    """One line of text, which may be empty."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("enter", "submit", "ok", priority=True)]

    def __init__(
        self, title: str, question: str | Content = "", value: str = "", placeholder: str = ""
    ) -> None:
        super().__init__(title)
        self._question = plain(question) if isinstance(question, str) else question
        self._input = LineInput(value, placeholder)

    def compose_body(self) -> ComposeResult:
        if self._question:
            yield Static(self._question, classes="question")
        yield self._input

    def action_submit(self) -> None:
        self.answer(self._input.value.strip())


class Reader(Dialog[None]):
    """A page to read."""

    BINDINGS: ClassVar[list[BindingType]] = [CLOSING]
    FOOTER = ("j", "k")

    def __init__(self, title: str, blocks: Iterable[Block]) -> None:
        super().__init__(title, classes="-wide")
        self._blocks = blocks

    def compose_body(self) -> ComposeResult:
        yield Sheet(self._blocks)


class Option(NamedTuple):
    """A row of a `Picker`, with a note at its right edge."""

    label: str
    note: Content | str = ""


class Picker(Dialog[T], Generic[T]):
    """One of many, narrowed by typing. `preview` is told of each choice that the cursor passes."""

    BINDINGS: ClassVar[list[BindingType]] = [
        *STEERING,
        Binding("enter", "pick", "choose", priority=True),
    ]
    FOOTER = ("enter", "down")

    def __init__(
        self,
        title: str,
        options: Mapping[T, Option],
        current: T | None = None,
        preview: Callable[[T], object] | None = None,
    ) -> None:
        super().__init__(title)
        self.options, self._start, self._preview = options, current, preview
        self._typed = ""
        self.box = LineInput(placeholder="type to narrow")
        self.choices: VirtualList[T, Option] = VirtualList(_option_row)
        self.choices.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield self.box
        yield self.choices

    def on_mount(self) -> None:
        self.choices.styles.height = min(len(self.options), 14) or 14
        self.narrow(self._typed)
        if self._start is not None:
            self.choices.select(self._start)

    def on_input_changed(self) -> None:
        if self.box.value != self._typed:
            self._typed = self.box.value
            self.narrow(self._typed)

    def narrow(self, typed: str) -> None:
        """List the options that hold every typed word, those that start with the first one first."""
        words = typed.casefold().split()
        texts = {key: f"{option.label} {option.note}".casefold() for key, option in self.options.items()}
        keys = [key for key, text in texts.items() if all(word in text for word in words)]
        keys.sort(key=lambda key: not texts[key].startswith(" ".join(words)))
        self.choices.show(keys, self.options, empty=plain("Nothing matches.", MUTED), keep_cursor=False)

    @on(VirtualList.Highlighted)
    def pass_by(self, event: VirtualList.Highlighted) -> None:
        if self._preview and event.key is not None:
            self._preview(event.key)

    def on_click(self, event: events.Click) -> None:
        if event.widget is self.choices:
            self.action_pick()

    def action_steer(self, rows: int) -> None:
        self.choices.action_move(rows)

    def action_pick(self) -> None:
        self.on_input_changed()  # Enter can overtake the news of the last letter.
        if self.choices.keys:
            self.answer(self.choices.current)


def _option_row(option: Option, width: int) -> Content:
    note = line(option.note, MUTED) if isinstance(option.note, str) else option.note
    return spread(line(option.label), note.truncate(width // 2, ellipsis=True), width - 1)
