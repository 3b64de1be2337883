"""The upper pane: the audit trail, the past sessions or one session's story. It filters, follows and plays."""

from collections.abc import Mapping, Sequence

from textual import on
from textual.content import Content
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Input

from hardwon import Memory
from hardwon.model.audit import AuditEntry
from hardwon.model.history import HistoryHit, PastSession
from hardwon.model.timeline import Moment
from hardwon_tui.calls import call
from hardwon_tui.screens.recalls import story
from hardwon_tui.screens.recalls.entries import NO_RECALLS, Listed, entry_row
from hardwon_tui.screens.recalls.filters import Past, TrailFilter
from hardwon_tui.widgets.panes import Pane, SearchBox
from hardwon_tui.widgets.text import MUTED, plain
from hardwon_tui.widgets.virtual_list import VirtualList

PLAY_SECONDS = 2.5
#: An entry of the trail has its number for a key, and is read when it comes into view.
Key = int | str
_PLACEHOLDERS = {
    "trail": "/ search prompts",
    "story": "/ search this session",
    "past": "/ search past sessions and commits",
}


class TrailPane(Pane):
    class Moved(Message):
        """The cursor is on another entry, or the entry should be read again."""

    def __init__(self, memory: Memory) -> None:
        self.entries: VirtualList[Key, Listed | Past] = VirtualList(self._draw, self._fetch, id="entries")
        self._box = SearchBox(_PLACEHOLDERS["trail"])
        super().__init__(self._box, self.entries, id="trail")
        self.where = self._shown = TrailFilter()
        #: The lists that were left for this one, each with its cursor.
        self.came_from: list[tuple[TrailFilter, Key | None]] = []
        self._memory = memory
        self._wanted: Key | None = None
        self._player: Timer | None = None
        #: Whether each recall would differ today. The last answers are drawn until those for a new state arrive.
        self._differs: dict[Key, bool] = {}
        self._compared: dict[Key, bool] = {}
        self._compared_at: object = None
        self._comparison_due = False

    @property
    def row(self) -> int | Past | None:
        key, value = self.entries.current, self.entries.value
        return key if isinstance(key, int) else None if isinstance(value, Listed) else value

    @property
    def newest(self) -> int:
        """A story runs down the pane, and the other lists run up."""
        return len(self.entries.keys) - 1 if self._shown.view == "story" else 0

    @property
    def mode(self) -> str:
        """`playing`, `following` (the cursor is on the newest entry, and stays on the newest) or ""."""
        if self._player:
            return "playing"
        following = self.entries.cursor == self.newest and self._shown.view != "past"
        return "following" if following and self.screen.focused is self.entries else ""

    def reload(self, state: object = None) -> None:
        """List the entries again. `state` changes whenever a replay's result could."""
        if state not in (None, self._compared_at):
            self._compared, self._compared_at = {}, state
        where, memory = self.where, self._memory
        if where.view == "trail":
            call(self, lambda: where.numbers(memory), lambda numbers: self._show(numbers, {}), group="trail")
        else:
            call(self, lambda: where.rows(memory), lambda rows: self._show(list(rows), rows), group="trail")

    def narrow(self, where: TrailFilter, at: Key | None = None) -> None:
        """List other entries, with the cursor `at` one of them."""
        self.pause()
        self.where, self._wanted, self._box.value = where, at, where.text
        self._box.placeholder = _PLACEHOLDERS[where.view]
        self.reload()

    def descend(self, where: TrailFilter, at: Key | None = None) -> None:
        self.came_from.append((self.where, self.entries.current))
        self.narrow(where, at)

    def ascend(self) -> bool:
        """Drop a search of the history, or go back to the list before. False if there is neither."""
        if self.where.text and self.where.view != "trail":
            self.narrow(self.where._replace(text=""), at=self.entries.current)
        elif self.came_from:
            self.narrow(*self.came_from.pop())
        else:
            return False
        return True

    def open_story(self, *, from_start: bool = False) -> bool:
        """List the session of the row under the cursor, at that moment. False if it is in none."""
        row = self.entries.value
        if isinstance(row, PastSession):
            self.descend(TrailFilter(session=row.key, view="story"))
            return True
        moment = Moment(logged=row.entry) if isinstance(row, Listed) else row
        moment = Moment(moment.entry) if isinstance(moment, HistoryHit) else moment
        if not (moment and moment.session):
            return False
        where = TrailFilter("" if moment.quiet else "recall", moment.session, view="story")
        self.descend(where, None if from_start else moment.key)
        return True

    def play(self) -> None:
        """Step on through a story, or from its start if the cursor is at its end."""
        if self._shown == self.where and self.entries.cursor == self.newest:
            self.entries.move_to(0)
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
        if self._shown != self.where:
            return
        if self.screen.is_active:
            self.entries.action_move(1)
        if self.entries.cursor >= self.newest or not self.screen.is_active:
            self.pause()

    def _show(self, keys: Sequence[Key], rows: Mapping[str, Past]) -> None:
        entries, where, before = self.entries, self.where, self._shown
        following = self.mode == "following" and (where == before or where.view == "trail")
        stay = not following and where.view == before.view and entries.current in keys
        stay &= where.view != "past" or where == before
        self._shown = where
        nothing = plain("Nothing matches. Press esc to go back.", MUTED)
        empty = {TrailFilter(): NO_RECALLS, TrailFilter(view="past"): story.NO_SESSIONS}.get(where, nothing)
        entries.show(keys, dict(rows.items()), empty=empty, keep_cursor=stay)
        if self._wanted is not None:
            self._go_to(self._wanted, rows)
        elif following:
            entries.move_to(self.newest)
        self._wanted = None
        self._moved()

    def _go_to(self, key: Key, rows: Mapping[str, Past]) -> None:
        """In a story, a recall that goes with an entry of the history has that entry's key."""
        moments = [row for row in rows.values() if isinstance(row, Moment)]
        self.entries.select(next((m.key for m in moments if m.logged and m.logged.id == key), key))

    def _fetch(self, keys: Sequence[Key]) -> dict[Key, Listed]:
        entries = self._memory.audit_entries([key for key in keys if isinstance(key, int)])
        written = {
            e.id: e.records[0] for e in entries if e.action.startswith("record-") and len(e.records) == 1
        }
        titles = {record.id: record.title for record in self._memory.get_many(list(written.values()))}
        return {int(e.id): Listed(e, titles.get(written.get(e.id, ""), "")) for e in entries}

    def _compare(self) -> None:
        """Replay the recalls in view. Their rows are drawn first, since this takes far longer than reading them."""
        self._comparison_due = False
        memory, compared = self._memory, self._compared
        rows = {
            key: row
            for key in self.entries.in_view
            if isinstance(row := self.entries.values.get(key), Listed)
        }

        def compare() -> dict[Key, bool]:
            for key, row in rows.items():
                if key not in compared:
                    compared[key] = _differs(memory, row.entry)
            return {key: compared[key] for key in rows}

        def show(differs: dict[Key, bool]) -> None:
            if any(self._differs.get(key, False) != does for key, does in differs.items()):
                self.entries.refresh()
            self._differs |= differs

        # The replay of the row under the cursor shows any refusal.
        call(self, compare, show, group="compare", refused=lambda error: None)

    def _draw(self, row: Listed | Past, width: int) -> Content:
        now = self._memory.now()
        if isinstance(row, Moment):
            return story.moment_row(row, width)
        if isinstance(row, PastSession):
            return story.session_row(row, width, now)
        if isinstance(row, HistoryHit):
            return story.hit_row(row, width, now)
        number = int(row.entry.id)
        if number not in self._compared and not self._comparison_due:
            self._comparison_due = True
            self.call_after_refresh(self._compare)
        return entry_row(
            row, width, now, differs=self._compared.get(number, self._differs.get(number, False))
        )


def _differs(memory: Memory, entry: AuditEntry) -> bool:
    if not (entry.recall and entry.recall.comparable):
        return False
    then, now = replay = memory.replay(entry.id)
    # Every record written since gets a line, which would mark every baseline.
    grown = then.injected == now.injected and set(then.listed) <= set(now.listed)
    return replay.differs and not grown
