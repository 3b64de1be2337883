"""A dialog of a record's revisions, each as a difference from the one before."""

from collections.abc import Sequence
from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from hardwon.model.record import Record
from hardwon_tui.dialogs.common import CLOSING, Dialog
from hardwon_tui.widgets.diff import record_diff
from hardwon_tui.widgets.record_view import record_blocks
from hardwon_tui.widgets.sheet import Block, Heading, Row, Sheet
from hardwon_tui.widgets.text import MUTED, ago, dotted, line, moment, plain
from hardwon_tui.widgets.virtual_list import VirtualList


def revision_line(past: Record, now: float) -> Content:
    change = past.change
    what = line(f"{past.revision}", "bold").pad_right(1) + line(f"{change.verb} by {change.actor}")
    return dotted(what, line(ago(past.updated_at, now), MUTED), line(change.reason, f"italic {MUTED}"))


class History(Dialog[int]):
    """Answers the number of the revision to go back to."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("r", "restore", "restore this revision"),
        Binding("tab", "app.focus_next", "next pane"),
        CLOSING,
    ]
    FOOTER = ("r", "tab")

    def __init__(self, revisions: Sequence[Record], now: float) -> None:
        super().__init__(f"History of {revisions[-1].id}", classes="-large")
        self._revisions = revisions
        self._rows: VirtualList[int, Record] = VirtualList(lambda past, _: revision_line(past, now))
        self._rows.styles.height = min(len(revisions), 6)
        self._rows.styles.margin = (0, 0, 1, 0)

    def compose_body(self) -> ComposeResult:
        yield self._rows
        yield Sheet()

    def on_mount(self) -> None:
        self._rows.show(range(len(self._revisions))[::-1], dict(enumerate(self._revisions)))

    @on(VirtualList.Highlighted)
    def show_revision(self) -> None:
        index = self._rows.current or 0
        past = self._revisions[index]
        blocks: list[Block] = [Heading(f"REVISION {past.revision}", moment(past.updated_at))]
        if past.change.reason:
            blocks.append(Row("Because", plain(past.change.reason)))
        if index:
            blocks += [*record_diff(self._revisions[index - 1], past), Heading("AS IT THEN STOOD")]
        self.query_one(Sheet).show(blocks + record_blocks(past))
        self.refresh_bindings()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "restore" or self._rows.cursor > 0

    def action_restore(self) -> None:
        self.answer(self._revisions[self._rows.current or 0].revision)
