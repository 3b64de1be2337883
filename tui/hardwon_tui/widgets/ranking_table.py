"""The winners and losers of a recall, with the reasons for the one under the cursor."""

from typing import ClassVar

from textual import on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.widgets import Static

from hardwon.model.recall import TIE_BREAKERS, Recall
from hardwon_tui.replay.drawing import SIGNAL_COLOURS, Line, Table, breakdown, verdict_role
from hardwon_tui.replay.rows import Group, Row, grouped
from hardwon_tui.widgets import sheet
from hardwon_tui.widgets.sheet import Block, Heading, Sheet
from hardwon_tui.widgets.text import BAD, FAINT, GOOD, MUTED, UNSURE, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

ROLES = {"good": GOOD, "bad": BAD, "warning": UNSURE, "muted": MUTED, "strong": "bold"}
_PALETTES = {
    dark: ROLES | {name: pair[not dark] for name, pair in SIGNAL_COLOURS.items()} for dark in (True, False)
}
#: The list's gutter and scrollbar.
_MARGINS = 3
#: In a narrower table the titles need the room.
_NARROW = 92


def painted(spans: Line, dark: bool) -> Content:
    return Content("").join(plain(text, _PALETTES[dark].get(role, "")) for text, role in spans)


class CandidateList(VirtualList[str, Row | Group]):
    """The cursor passes over the headings of groups."""

    def move_to(self, index: int) -> None:
        index = max(min(index, len(self.keys) - 1), 0)
        if self.keys and isinstance(self.values[self.keys[index]], Group):
            index += -1 if 0 < index < self.cursor else 1
        super().move_to(index)
        if index == 1:
            self.scroll_home(animate=False, immediate=True)


class RankingTable(Vertical):
    """One run of a query, or two side by side under the names in `columns`."""

    DEFAULT_CSS: ClassVar[str] = """
    RankingTable {
        & > Static { height: 1; padding-left: 2; text-wrap: nowrap; text-overflow: clip; }
        & > CandidateList { height: 3fr; }
        & > Sheet { height: 2fr; max-height: 11; padding-left: 2; margin-top: 1; }
    }
    """

    def __init__(self, columns: tuple[str, str] = ("THEN", "NOW")) -> None:
        super().__init__()
        self.rows, self.reasons, self._header = CandidateList(self._draw), Sheet(), Static()
        self.then: Recall | None = None
        self.now: Recall | None = None
        self.bars_now = False
        self._columns = columns
        self._table: Table | None = None

    def compose(self) -> ComposeResult:
        yield from (self._header, self.rows, self.reasons)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.redraw())

    def on_resize(self) -> None:
        self.redraw()

    @property
    def row(self) -> Row | None:
        return self.rows.value if isinstance(self.rows.value, Row) else None

    def show(
        self,
        then: Recall | None,
        now: Recall | None,
        empty: Content | None = None,
        *,
        keep_cursor: bool = True,
    ) -> None:
        self.then, self.now = then, now
        values: dict[str, Row | Group] = {}
        for group in grouped(then, now, by_now=self.bars_now) if then else ():
            values |= {group.heading: group, **{row.id: row for row in group.rows}}
        self.rows.show(list(values), values, empty=empty, keep_cursor=keep_cursor)
        if self.row is None:
            self.rows.move_to(self.rows.cursor)
        self.redraw()

    def redraw(self) -> None:
        rows = [row for row in self.rows.values.values() if isinstance(row, Row)]
        self._header.display = bool(rows)
        self.reasons.set_class(not rows, "-away")
        if self.then and rows:
            bars_now = self.bars_now and self.now is not None
            width = self.size.width - _MARGINS
            self._table = Table.laid_out(
                rows, self.then, self.now, width, bars_now=bars_now, narrow=width < _NARROW
            )
            self._header.update(
                self._paint(self._table.header(self._columns if self.now else ("VERDICT", "")))
            )
        self.rows.refresh()
        self.show_reasons()

    @on(VirtualList.Highlighted)
    def show_reasons(self) -> None:
        row = self.row
        if row is None or self.then is None:
            self.reasons.show([])
            return
        blocks: list[Block] = [
            Heading("WHY", Content(" ").join([line(row.id, MUTED), line(row.first.title)]))
        ]
        runs = zip(self._columns, (self.then, self.now), row, strict=True)
        reasons = {run.reason(c): (name, verdict_role(c)) for name, run, c in runs if run and c}
        for reason, (name, role) in reasons.items():
            told = name.lower() if len(reasons) > 1 or (self.now and None in row) else "verdict"
            blocks.append(sheet.Row(told, self._paint([(reason, role.replace("muted", ""))]), 9))
        if row.then and row.now and row.now.revision != row.then.revision:
            revised = f"It has gone from revision {row.then.revision} to {row.now.revision} since."
            blocks += [sheet.Row("", line(revised, MUTED), 9)] if row.now.status == row.then.status else []
        drawn = (row.now if self.bars_now else None) or row.first
        scale = max(max(c.signals.values(), default=1) for c in (*self.then.candidates, drawn)) or 1
        blocks += map(self._paint, breakdown(drawn, self.size.width - _MARGINS - 2, scale))
        if order := sum(drawn.signals.get(name, 0) for name in TIE_BREAKERS):
            blocks.append(plain(f"order    {order:5.2f} for its weight and age; it only breaks ties", MUTED))
        self.reasons.show(blocks)

    def _paint(self, spans: Line) -> Content:
        return painted(spans, self.app.current_theme.dark)

    def _draw(self, value: Row | Group, width: int) -> Content:
        if isinstance(value, Group):
            rule = Content.assemble((value.heading, "bold $text-primary"), " ", ("─" * width, FAINT))
            return rule.truncate(width)
        return self._paint(self._table.line(value)) if self._table else Content("")
