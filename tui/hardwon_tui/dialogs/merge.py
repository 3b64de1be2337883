"""Two records side by side, to choose what the merged one takes from each."""

from itertools import zip_longest
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from hardwon import HardwonError, Memory
from hardwon.model.record import Record
from hardwon.model.review import MergeField
from hardwon_tui.calls import show_refusal
from hardwon_tui.dialogs.common import Dialog
from hardwon_tui.widgets.record_view import standing_of
from hardwon_tui.widgets.sheet import Block, Heading, Row, Sheet
from hardwon_tui.widgets.text import GOOD, MUTED, dotted, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

_LINES = 2
_NAME_WIDTH = 13


class Merge(NamedTuple):
    kept: Record
    other: Record
    take: dict[str, str]


class MergeDialog(Dialog[Merge]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,ctrl+s", "merge", "merge", priority=True),
        Binding("left,h", "take('kept')", "take left", priority=True),
        Binding("right,l", "take('other')", "take right", priority=True),
        Binding("b", "take('both')", "both"),
        Binding("s", "swap", "swap sides"),
    ]
    FOOTER = ("enter", "left", "right", "b", "s")

    def __init__(self, memory: Memory, one: Record, other: Record) -> None:
        super().__init__("Merge two records", classes="-wide")
        self._curation = memory.curation
        self._merge = Merge(*memory.curation.better_first(one, other), {})
        self._fields: VirtualList[str, MergeField] = VirtualList(self._row, row_height=_LINES + 1)
        self._heads, self._result = Static(id="heads"), Sheet()

    def compose_body(self) -> ComposeResult:
        yield self._heads
        yield self._fields
        yield self._result

    def on_mount(self) -> None:
        self.set_focus(self._fields)
        self._compare(self._merge.kept, self._merge.other)

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_heads)

    def action_take(self, side: str) -> None:
        if (field := self._fields.value) and side not in field.sides:
            self.app.notify(f"A record has one {field.field}. Take the left or the right.")
        elif field:
            self._merge.take[field.field] = side
            self._fields.refresh()
            self.show_result()

    def action_swap(self) -> None:
        self._compare(self._merge.other, self._merge.kept)

    def action_merge(self) -> None:
        self.answer(self._merge)

    @on(VirtualList.Highlighted)
    def show_result(self) -> None:
        """The field under the cursor in full, since its row shows only the start."""
        blocks: list[Block] = []
        if field := self._fields.value:
            side = self._side(field)
            taken = dict.fromkeys(field.kept * (side != "other") + field.other * (side != "kept"))
            blocks = [Heading(f"{field.field.replace('_', ' ').upper()} WILL BE")]
            blocks += [Row(plain("✓", GOOD), plain(text)) for text in taken] or [plain("empty", MUTED)]
            blocks += [Row("×", plain(text, MUTED)) for text in field.kept + field.other if text not in taken]
        self._result.show(blocks)

    def _compare(self, kept: Record, other: Record) -> None:
        try:
            fields = {field.field: field for field in self._curation.merge_fields(kept, other)}
        except HardwonError as error:
            show_refusal(self, error)
            return
        self._merge = Merge(kept, other, {})
        self._fields.show(list(fields), fields, empty=plain("There is nothing to choose between.", MUTED))
        self._fields.styles.height = max(len(fields), 1) * (_LINES + 1)
        self.call_after_refresh(self._show_heads)
        self.show_result()

    def _show_heads(self) -> None:
        kept, other, _ = self._merge
        width = self._fields.scrollable_content_region.width - 2
        left, right = [
            [
                dotted(line(record.id, "bold"), line(fate, style)),
                dotted(line(standing_of(record), MUTED), line(record.title, MUTED)),
            ]
            for record, fate, style in ((kept, "stays", GOOD), (other, "is superseded", MUTED))
        ]
        self._heads.update(_columns([], left, right, width))

    def _side(self, field: MergeField) -> str:
        return self._merge.take.get(field.field, field.sides[0])

    def _row(self, field: MergeField, width: int) -> Content:
        side, room = self._side(field), _column_width(width) - 2

        def cell(texts: tuple[str, ...], taken: bool) -> list[Content]:
            wrapped = line("; ".join(texts) or "—", "" if taken else MUTED).wrap(room)
            if len(wrapped) > _LINES:
                wrapped[_LINES - 1] = wrapped[_LINES - 1].truncate(room - 1) + "…"
            signs = [plain("✓ ", GOOD) if taken else plain("  "), plain("  ")]
            return [sign + text for sign, text in zip(signs, wrapped, strict=False)]

        name = line(field.field.replace("_", " "), "$text-secondary").wrap(_NAME_WIDTH - 1)
        return _columns(name, cell(field.kept, side != "other"), cell(field.other, side != "kept"), width)


def _column_width(width: int) -> int:
    return max((width - _NAME_WIDTH - 2) // 2, 6)


def _columns(names: list[Content], left: list[Content], right: list[Content], width: int) -> Content:
    each = _column_width(width)
    return Content("\n").join(
        name.truncate(_NAME_WIDTH, pad=True)
        + a.truncate(each, ellipsis=True, pad=True)
        + "  "
        + b.truncate(each, ellipsis=True)
        for name, a, b in zip_longest(names, left, right, fillvalue=Content(""))
    )
