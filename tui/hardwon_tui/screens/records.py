"""Screen 1: browse, search and change records."""

from textual.app import ComposeResult

from hardwon_tui.screens.record_actions import RecordScreen
from hardwon_tui.widgets.panes import Pane, SearchBox
from hardwon_tui.widgets.record_view import record_blocks, record_row
from hardwon_tui.widgets.sheet import Sheet
from hardwon_tui.widgets.virtual_list import VirtualList


class RecordsScreen(RecordScreen):
    NAME = "records"
    FOOTER = ("slash", "e", "c", "i", "d", "w", "u")

    def compose_panes(self) -> ComposeResult:
        self.rows = VirtualList(
            record_row, lambda ids: {r.id: r for r in self.memory.get_many(ids)}, markable=True
        )
        yield Pane(SearchBox(), self.rows, title="Records")
        yield Pane(Sheet())

    def reload(self) -> None:
        self.rows.show(self.memory.browse())

    def on_virtual_list_highlighted(self, event: VirtualList.Highlighted) -> None:
        self.query_one(Sheet).show(record_blocks(self.memory.get(event.key)))

    def chosen_ids(self) -> list[str]:
        return self.rows.chosen
