"""The dialog that says why a record fell short, and offers what would lift it."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from hardwon.model.expectations import Lift, WhyNot
from hardwon.model.recall import TRIGGER_EVENTS
from hardwon_tui.dialogs.common import CLOSING, Dialog
from hardwon_tui.replay.drawing import explanation, lift_line
from hardwon_tui.replay.rows import is_sent
from hardwon_tui.widgets.ranking_table import painted
from hardwon_tui.widgets.sheet import Block, Heading, Row, Sheet
from hardwon_tui.widgets.text import line
from hardwon_tui.widgets.virtual_list import VirtualList


class WhyNotDialog(Dialog[Lift]):
    """Answers with the lift to apply."""

    DEFAULT_CSS = """
    WhyNotDialog #frame > #lifts { margin-top: 1; }
    WhyNotDialog #frame > VirtualList { max-height: 5; margin-top: 0 !important; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        CLOSING,
        Binding("enter", "apply", "apply", priority=True),
    ]
    FOOTER = ("enter", "j", "k")

    def __init__(self, why: WhyNot) -> None:
        super().__init__("Why it goes in" if is_sent(why.now) else "Why not?", classes="-wide")
        self.why = why
        self._lifts: VirtualList[int, Lift] = VirtualList(self._draw)

    def compose_body(self) -> ComposeResult:
        dark = self.app.current_theme.dark
        recall = self.why.recall
        event = recall.notes.event if recall.notes.event in TRIGGER_EVENTS else "prompt"
        blocks: list[Block] = [Row(event, line(recall.prompt).truncate(160, ellipsis=True), 9)]
        blocks = blocks if recall.prompt else [Row("at", line("a session's start"), 9)]
        for label, *rest in explanation(self.why, min(self.app.size.width, 100) - 9):
            blocks.append(Row(painted([(label[0].rstrip(), label[1])], dark), painted(rest, dark), 9))
        yield Sheet(blocks)
        if self.why.lifts:
            heading = Sheet([Heading("WHAT WOULD LIFT IT", "each was tried, and rolled back")], id="lifts")
            heading.can_focus = False
            yield from (heading, self._lifts)

    def on_mount(self) -> None:
        if lifts := dict(enumerate(self.why.lifts)):
            self._lifts.styles.height = len(lifts)
            self._lifts.show(list(lifts), lifts)
            self.set_focus(self._lifts)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "apply" or bool(self.why.lifts)

    @on(VirtualList.Chosen)
    def action_apply(self) -> None:
        self.answer(self._lifts.value)

    def _draw(self, lift: Lift, width: int) -> Content:
        return painted(lift_line(lift), self.app.current_theme.dark)
