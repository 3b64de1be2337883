"""The audit trail above; below it, the entry under the cursor, replayed if it is a recall."""

from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.content import Content
from textual.timer import Timer
from textual.widgets import Input, Static

from hardwon.model.audit import AuditEntry
from hardwon.model.recall import Recall
from hardwon.model.record import Record
from hardwon_tui.calls import call, flow
from hardwon_tui.places import Place
from hardwon_tui.replay.rows import comparable, difference
from hardwon_tui.screens.dialogs import Reader
from hardwon_tui.screens.recalls import entries, filters, flows
from hardwon_tui.screens.recalls.checks import ChecksDialog
from hardwon_tui.screens.recalls.entries import Listed
from hardwon_tui.screens.recalls.filters import TrailFilter
from hardwon_tui.screens.record_actions import RecordScreen
from hardwon_tui.widgets.panes import Pane, SearchBox
from hardwon_tui.widgets.ranking_table import CandidateList, RankingTable
from hardwon_tui.widgets.ranking_text import TextPane
from hardwon_tui.widgets.sheet import Sheet
from hardwon_tui.widgets.text import MUTED, UNSURE, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

PLAY_SECONDS = 2.5
_ON_A_RECALL = ("switch_bars", "read_text", "export")
_ON_A_CANDIDATE = ("expect", "lift", "record", "why")


class Opened(NamedTuple):
    entry: AuditEntry
    #: A recall's query run today, if it can be.
    now: Recall | None
    #: The records of a write or a search.
    records: list[Record]


class RecallsScreen(RecordScreen):
    NAME = "recalls"
    ABOUT = (
        "What agents were told, and why. THEN is what was logged; NOW is the same prompt against today's "
        "store, and Δ marks a recall that would differ. A score is the sum of its signals. Record keys act "
        "on the row under the ranking's cursor."
    )
    CSS_PATH = Path(__file__).with_suffix(".tcss")
    FOOTER = (
        "enter",
        "plus",
        "minus",
        "L",
        "W",
        "C",
        "i",
        "t",
        "v",
        "f",
        "P",
        "n",
        "slash",
        "A",
        "X",
        "x",
        "u",
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left_square_bracket", "step(1)", "older", tooltip="The older entry"),
        Binding("right_square_bracket", "step(-1)", "newer", tooltip="The newer entry"),
        Binding("P", "play", "play", tooltip="Play this session from its start, or pause"),
        Binding("F", "follow", "follow", tooltip="Follow the newest entry"),
        Binding("f", "filter", "filter", tooltip="Filter by action, session or record"),
        Binding("A", "toggle_all", "all", tooltip="List writes and searches too, or only recalls"),
        Binding("n", "switch_bars", "then/now", tooltip="Rank, draw and show the text as then, or as now"),
        Binding("v", "read_text", "text", tooltip="Read the whole prompt and the exact injected text"),
        Binding("plus", "expect(True)", "should", tooltip="Expect: it should have been recalled here"),
        Binding("minus", "expect(False)", "should not", tooltip="Expect: it should not have been recalled"),
        Binding("L", "lift", "lift", tooltip="Why not this record, and what would lift it"),
        Binding("W", "why_not", "why not", tooltip="Why not? Pick any record and see how far short it fell"),
        Binding("X", "checks", "checks", tooltip="Run and list the expectations"),
        Binding("t", "playground", "try", tooltip="Playground: try this prompt and move the weights"),
        Binding("x", "export", "export", tooltip="Export this replay as SVG or Markdown"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.where = TrailFilter()
        self.opened: Opened | None = None
        self.trail: VirtualList[int, Listed] = VirtualList(self._draw, self._fetch, id="entries")
        self.ranking = RankingTable()
        self._wanted = Place(self.NAME)
        self._player: Timer | None = None
        #: Whether each recall differs today, for one state of the store.
        self._differing: dict[int, bool] = {}
        self._differing_at: object = None

    def compose_panes(self) -> ComposeResult:
        with Vertical():
            with Horizontal(id="top"):
                yield Pane(SearchBox("/ search prompts"), self.trail, id="trail")
                yield TextPane("Injected text", id="injected")
            yield Pane(Static(id="summary"), self.ranking, Sheet(id="entry"), title="Replay", id="replay")

    @property
    def recall(self) -> Recall | None:
        return self.opened.entry.recall if self.opened else None

    @property
    def following(self) -> bool:
        """New entries take the cursor only from someone who is watching the top of the list."""
        return self.trail.cursor == 0 and self.focused is self.trail and not self._player

    def chosen_ids(self) -> Sequence[str]:
        if not self.opened or self.query_one("#replay").has_class("-away"):
            return ()
        if self.recall:
            return [self.ranking.row.id] if self.ranking.row else ()
        return self.opened.entry.records if len(self.opened.entry.records) == 1 else ()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("expect", "lift", "why_not") and not (self.recall and self.recall.repeatable):
            return False
        if action in _ON_A_CANDIDATE:
            return bool(self.chosen_ids())
        return action not in _ON_A_RECALL or self.recall is not None

    def reload(self) -> None:
        if self._differing_at != (state := (self.app.stamp.records, self.app.stamp.own)):
            self._differing, self._differing_at = {}, state
        where = self.where
        call(self, lambda: where.numbers(self.memory), self._show_trail, group="trail")

    def reveal(self, place: Place) -> None:
        self._wanted = place
        self._narrow(TrailFilter(record=place.record))

    def step_back(self) -> bool:
        if self._player:
            self._pause()
            return True
        if self.where == TrailFilter():
            return False
        came_for_a_record = self.where == TrailFilter(record=self._wanted.record)
        self._wanted = Place(self.NAME)
        self._narrow(TrailFilter())
        return not came_for_a_record

    def _narrow(self, where: TrailFilter) -> None:
        self._pause()
        self.where = where
        if (box := self.query_one(SearchBox)).value != where.text:
            box.value = where.text
        self.reload()

    def _fetch(self, numbers: Sequence[int]) -> dict[int, Listed]:
        differing, listed = self._differing, {}
        for entry in self.memory.trail.read(numbers):
            if (number := int(entry.id)) not in differing and entry.recall and entry.recall.repeatable:
                differing[number] = self.memory.replay(number).differs
            listed[number] = Listed(entry, differing.get(number, False))
        return listed

    def _draw(self, listed: Listed, width: int) -> Content:
        return entries.entry_row(listed, width, self.memory.workspace.clock())

    def _show_trail(self, numbers: list[int]) -> None:
        narrowed = any(self.where[1:]) or self.where.action != "recall"
        empty = (
            plain("Nothing matches. Press esc to clear the filters.", MUTED)
            if narrowed
            else entries.NO_RECALLS
        )
        before = self.trail.current
        self.trail.show(numbers, empty=empty, keep_cursor=not self.following and before in numbers)
        if self._wanted.recall.isdecimal():
            if self.trail.select(int(self._wanted.recall)):
                self.focus_pane(self.ranking.rows if self.recall else self.query_one("#replay"))
            self._wanted = self._wanted._replace(recall="")
        if self.trail.current == before:
            self.open_entry()
        self._label_trail()

    def _label_trail(self) -> None:
        count = f"{self.trail.cursor + 1:,} of {len(self.trail.keys):,}" if self.trail.keys else ""
        self.query_one("#trail", Pane).label(self.where.name, count)
        self.show_status("playing" if self._player else "following" if self.following else "")
        self.refresh_bindings()

    def on_descendant_focus(self) -> None:
        self.call_later(self._label_trail)

    @on(VirtualList.Highlighted, "#entries")
    def open_entry(self) -> None:
        number, memory = self.trail.current, self.memory

        def read() -> Opened | None:
            for entry in memory.trail.read([number] if number else []):
                if entry.recall:
                    return Opened(
                        entry, memory.replay(entry.id).now if comparable(entry.recall) else None, []
                    )
                return Opened(entry, None, memory.get_many(entry.records))
            return None

        self._label_trail()
        call(self, read, self._show_entry, group="entry")

    def _show_entry(self, opened: Opened | None) -> None:
        same = bool(opened and self.opened and opened.entry.id == self.opened.entry.id)
        self.opened = opened
        self.ranking.bars_now &= same
        pane, sheet = self.query_one("#replay", Pane), self.query_one("#entry", Sheet)
        inside, recall, now = pane.has_focus_within, self.recall, opened.now if opened else None
        self.query_one("#summary").display = self.ranking.display = recall is not None
        sheet.display = recall is None
        if recall:
            self.query_one("#summary", Static).update(entries.summary(recall))
            off = "Injection was switched off." if opened and "skipped" in opened.entry.action else ""
            empty = plain(
                off or "No record matched." + " Press W to ask about one." * recall.repeatable, MUTED
            )
            self.ranking.show(recall, now, empty, keep_cursor=same)
            if not same:
                self.ranking.rows.select(self.where.record)
        else:
            nothing = [plain("Each recall is replayed here: who won, who lost, and why.", MUTED)]
            sheet.show(entries.entry_blocks(opened.entry, opened.records) if opened else nothing)
        style = UNSURE if recall and now and now.injected != recall.injected else ""
        note = line(difference(recall, now), style) if recall and now else ""
        pane.label(entries.title(opened.entry) if opened else "Replay", note)
        if inside and self.focused not in pane.stops():
            self.focus_pane(pane)
        self.show_text()

    @on(CandidateList.Highlighted, "CandidateList")
    def show_text(self) -> None:
        now = self.ranking.now if self.ranking.bars_now else None
        pane, row = self.query_one(TextPane), self.ranking.row
        pane.label("Would be injected now" if now else "Injected text")
        pane.show(self.recall and (now or self.recall), row.id if row else "")
        self.refresh_bindings()

    @on(VirtualList.Chosen, "#entries")
    def enter_replay(self) -> None:
        self.focus_pane(self.query_one("#replay"))

    @on(CandidateList.Chosen, "CandidateList")
    def open_record(self) -> None:
        if row := self.ranking.row:
            self.app.go(Place("records", row.id))

    @on(Input.Changed)
    def search(self, event: Input.Changed) -> None:
        if event.value != self.where.text:
            self._narrow(self.where._replace(text=event.value))

    def action_step(self, rows: int) -> None:
        self._pause()
        self.trail.action_move(rows)

    def action_follow(self) -> None:
        self._pause()
        self.focus_pane(self.trail)
        self.trail.move_to(0)

    def action_play(self) -> None:
        if self._player or not self.opened:
            self._pause()
            return
        where = TrailFilter(self.where.action, self.opened.entry.session)
        resume = where == self.where and self.trail.cursor > 0

        def start(numbers: list[int]) -> None:
            self.where, self._player = where, self.set_interval(PLAY_SECONDS, self._advance)
            self.query_one(SearchBox).clear()
            self._show_trail(numbers)
            self.trail.move_to(self.trail.cursor if resume else len(numbers))
            if self.one_pane:
                self.enter_replay()

        call(self, lambda: where.numbers(self.memory), start, group="trail")

    def _advance(self) -> None:
        if not self.is_active:  # A dialog or another screen is in front.
            self._pause()
            return
        self.trail.action_move(-1)
        if self.trail.cursor == 0:
            self._pause()

    def _pause(self) -> None:
        if self._player:
            self._player.stop()
            self._player = None
            self._label_trail()

    def action_filter(self) -> None:
        async def steps() -> None:
            if where := await filters.choose(self, self.where):
                self._narrow(where)

        flow(self, steps)

    def action_toggle_all(self) -> None:
        self._narrow(self.where._replace(action="" if self.where.action else "recall"))

    def action_switch_bars(self) -> None:
        self.ranking.bars_now = not self.ranking.bars_now
        self.ranking.show(self.ranking.then, self.ranking.now)
        self.show_text()

    def action_read_text(self) -> None:
        if recall := self.recall:
            self.app.push_screen(Reader(f"Recall {recall.id}", entries.in_full(recall, self.ranking.now)))

    def action_expect(self, recalled: bool) -> None:
        if (recall := self.recall) and (row := self.ranking.row):
            self._pause()
            self.ranking.bars_now = True
            flow(self, lambda: flows.expect(self, recall, row.id, recalled))

    def action_lift(self) -> None:
        self.action_why_not(*self.chosen_ids())

    def action_why_not(self, record_id: str | None = None) -> None:
        from hardwon_tui.screens.playground import Playground

        async def steps() -> None:
            if recall and (lifted := await flows.why_not(self, recall, record_id)):
                self.ranking.bars_now = True
                if lifted.kind == "setting":
                    self.app.push_screen(Playground(self, recall.query, lifted.values))

        recall = self.recall
        flow(self, steps)

    def action_playground(self) -> None:
        from hardwon_tui.screens.playground import Playground

        self.app.push_screen(Playground(self, self.recall.query if self.recall else None))

    def action_checks(self) -> None:
        from hardwon_tui.screens.playground import Playground

        async def steps() -> None:
            if outcome := await self.app.push_screen_wait(ChecksDialog(self)):
                self.app.push_screen(Playground(self, outcome.expectation.query))

        flow(self, steps)

    def action_export(self) -> None:
        if recall := self.recall:
            flow(self, lambda: flows.export(self, recall, self.ranking.now))
