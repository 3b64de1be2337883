"""One plain question, whose answers stand for keys."""

from collections.abc import Iterable, Sequence
from typing import ClassVar, NamedTuple

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from hardwon_tui.dialogs.common import STEERING, Dialog
from hardwon_tui.widgets.text import KEY, MUTED, line
from hardwon_tui.widgets.virtual_list import VirtualList


class Answer(NamedTuple):
    #: The key that does the same without the question.
    key: str
    says: str
    effect: str


class Question(Dialog[str]):
    """The key of the answer that was chosen: by that key, by enter or by a click."""

    BINDINGS: ClassVar[list[BindingType]] = [*STEERING, Binding("enter", "pick", "choose", priority=True)]
    FOOTER = ("enter", "down")

    def __init__(self, question: str, about: Iterable[Content], answers: Sequence[Answer]) -> None:
        super().__init__(question)
        self._about = Content("\n").join(about)
        self._answers = {answer.key: answer for answer in answers}
        self._rows: VirtualList[str, Answer] = VirtualList(_row, row_height=2)

    def compose_body(self) -> ComposeResult:
        yield Static(self._about, classes="question")
        yield self._rows

    def on_mount(self) -> None:
        self._rows.styles.height = 2 * len(self._answers)
        self._rows.show(list(self._answers), self._answers)

    def on_key(self, event: events.Key) -> None:
        if event.key in self._answers:
            event.stop()
            self.answer(event.key)

    def on_click(self, event: events.Click) -> None:
        if self._rows.region.contains_point(event.screen_offset):
            self.action_pick()

    def action_steer(self, rows: int) -> None:
        self._rows.action_move(rows)

    def action_pick(self) -> None:
        self.answer(self._rows.current)


def _row(answer: Answer, _: int) -> Content:
    return Content.assemble((answer.key, KEY), "  ", line(answer.says), "\n   ", line(answer.effect, MUTED))
