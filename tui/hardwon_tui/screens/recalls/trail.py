"""The list of the audit trail's entries: filtered, following the newest, or playing a session."""

from collections.abc import Sequence

from textual import on
from textual.content import Content
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Input

from hardwon import Memory
from hardwon_tui.calls import call
from hardwon_tui.screens.recalls.entries import NO_RECALLS, Listed, entry_row
from hardwon_tui.screens.recalls.filters import TrailFilter
from hardwon_tui.widgets.panes import Pane, SearchBox
from hardwon_tui.widgets.text import MUTED, plain
from hardwon_tui.widgets.virtual_list import VirtualList

PLAY_SECONDS = 2.5


class TrailPane(Pane):
    class Moved(Message):
        """The cursor is on another entry, or the entry should be read again."""

    def __init__(self, memory: Memory) -> None:
        self.entries: VirtualList[int, Listed] = VirtualList(self._draw, self._fetch, id="entries")
        self._box = SearchBox("/ search prompts")
        super().__init__(self._box, self.entries, id="trail")
        self.where = TrailFilter()
        self._memory = memory
        self._wanted: int | None = None
        self._player: Timer | None = None
        #: Whether each recall would differ, for one state of the store.
        self._differing: dict[int, bool] = {}
        self._differing_at: object = None

    @property
    def mode(self) -> str:
        """`playing`, `following` (the cursor is on the newest entry, and stays on the newest) or ""."""
        if self._player:
            return "playing"
        return "following" if self.entries.cursor == 0 and self.screen.focused is self.entries else ""

    def reload(self, state: object) -> None:
        """List the entries again. `state` changes whenever a replay's result could."""
        if state != self._differing_at:
            self._differing, self._differing_at = {}, state
        where = self.where
        call(self, lambda: where.numbers(self._memory), self._show, group="trail")

    def narrow(self, where: TrailFilter, at: int | None = None) -> None:
        """List other entries, with the cursor `at` one of them. 0 stands for the oldest."""
        self.pause()
        self.where, self._wanted, self._box.value = where, at, where.text
        self.reload(self._differing_at)

    def play(self, session: str) -> None:
        """Step through a session from its start, or on from where it was paused."""
        where = TrailFilter(self.where.action, session)
        if where != self.where or self.entries.cursor == 0:
            self.narrow(where, at=0)
        self._player = self.set_interval(PLAY_SECONDS, self._advance)
        self._moved()

    def pause(self) -> None:
        if self._player:
            self._player.stop()
            self._player = None
            self._moved()

    @on(Input.Changed)
    def search(self) -> None:
        if self._box.value != self.where.text:
            self.narrow(self.where._replace(text=self._box.value))

    @on(VirtualList.Highlighted)
    def _moved(self) -> None:
        entries = self.entries
        self.label(
            self.where.name, f"{entries.cursor + 1:,} of {len(entries.keys):,}" if entries.keys else ""
        )
        self.post_message(self.Moved())

    def _advance(self) -> None:
        if self.screen.is_active:
            self.entries.action_move(-1)
        if self.entries.cursor == 0 or not self.screen.is_active:
            self.pause()

    def _show(self, numbers: list[int]) -> None:
        nothing = plain("Nothing matches. Press esc to clear the filters.", MUTED)
        stay = self.mode != "following" and self.entries.current in numbers
        self.entries.show(
            numbers, empty=NO_RECALLS if self.where == TrailFilter() else nothing, keep_cursor=stay
        )
        if self._wanted is not None and numbers:
            self.entries.select(self._wanted or numbers[-1])
        self._wanted = None
        self._moved()

    def _fetch(self, numbers: Sequence[int]) -> dict[int, Listed]:
        memory, differing, listed = self._memory, self._differing, {}
        entries = memory.audit_entries(numbers)
        written = {
            e.id: e.records[0] for e in entries if e.action.startswith("record-") and len(e.records) == 1
        }
        titles = {record.id: record.title for record in memory.get_many(list(written.values()))}
        for entry in entries:
            if (number := int(entry.id)) not in differing and entry.recall and entry.recall.comparable:
                differing[number] = memory.replay(number).differs
            listed[number] = Listed(
                entry, differing.get(number, False), titles.get(written.get(entry.id, ""), "")
            )
        return listed

    def _draw(self, listed: Listed, width: int) -> Content:
        return entry_row(listed, width, self._memory.now())
