"""The audit trail or a session's story above; below it, the row under the cursor, replayed if it is a recall."""

from collections.abc import Sequence
from typing import ClassVar

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.widgets import Static

from hardwon.model.recall import Recall, Replay
from hardwon.model.timeline import Moment
from hardwon_tui.calls import call, flow
from hardwon_tui.dialogs.common import Reader
from hardwon_tui.flows import recalls
from hardwon_tui.places import Place
from hardwon_tui.replay.rows import difference
from hardwon_tui.screens.playground import Playground
from hardwon_tui.screens.recalls import entries, filters, opening
from hardwon_tui.screens.recalls.checks import ChecksDialog
from hardwon_tui.screens.recalls.filters import TrailFilter
from hardwon_tui.screens.recalls.opening import Opened
from hardwon_tui.screens.recalls.trail import TrailPane
from hardwon_tui.screens.record_screen import ANSWERS, RecordScreen
from hardwon_tui.widgets.panes import Pane
from hardwon_tui.widgets.ranking_table import CandidateList, RankingTable
from hardwon_tui.widgets.ranking_text import TextPane
from hardwon_tui.widgets.sheet import Sheet
from hardwon_tui.widgets.text import MUTED, UNSURE, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

_ON_A_RECALL = ("switch_bars", "read_text", "export")
_HISTORY_SECONDS = 1


class RecallsScreen(RecordScreen):
    NAME = "recalls"
    ABOUT = (
        "What agents were told, and why. THEN is what was logged; NOW is the same prompt against today's "
        "store, and Δ marks a recall that would differ. A score is the sum of its signals. Record keys act "
        "on the row under the ranking's cursor. A session's timeline adds what the agent did."
    )
    FOOTER = (
        *("enter", *ANSWERS, "W", "V", "plus", "minus", "L", "B", "a", "ctrl+a", "P", "t", "v", "f", "n"),
        *("slash", "l", "X", "u"),
    )
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left_square_bracket", "step(1)", "older", tooltip="The older entry"),
        Binding("right_square_bracket", "step(-1)", "newer", tooltip="The newer entry"),
        Binding("V", "story", "timeline", tooltip="Open this session as one story"),
        Binding("B", "past", "sessions", tooltip="Browse past sessions, and search them and the commits"),
        Binding("P", "play", "play", tooltip="Play this session's timeline, or pause"),
        Binding("a", "add", "add", tooltip="Add a record from this moment"),
        Binding(
            "ctrl+a", "trigger", "trigger", tooltip="Give a record a trigger for this command, edit or error"
        ),
        Binding("F", "follow", "follow", tooltip="Follow the newest entry"),
        Binding("f", "filter", "filter", tooltip="Filter by action, session or record"),
        Binding(
            "l", "toggle_all", "list all", tooltip="List writes and searches too; in a timeline, every step"
        ),
        Binding("n", "switch_bars", "then/now", tooltip="Rank, draw and show the text as then, or as now"),
        Binding("v", "read_text", "view text", tooltip="Read the whole prompt and the exact injected text"),
        Binding("plus", "expect(True)", "should", tooltip="Expect: it should have been recalled here"),
        Binding("minus", "expect(False)", "should not", tooltip="Expect: it should not have been recalled"),
        Binding("L", "lift", "lift", tooltip="Why not this record, and what would lift it"),
        Binding("W", "why_not", "why not", tooltip="Why not? Pick any record and see how far short it fell"),
        Binding("X", "checks", "checks", tooltip="Run and list the expectations"),
        Binding("t", "playground", "try", tooltip="Playground: try this prompt and move the weights"),
        Binding("ctrl+s", "export", "save", tooltip="Save this replay as SVG or Markdown"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.trail_pane, self.ranking = TrailPane(self.memory), RankingTable()
        self.opened: Opened | None = None
        #: The filter that a link asked for. Dropping it goes back to where the link was.
        self._linked: TrailFilter | None = None
        #: The record to put the cursor on, once the replay shows what was done for it.
        self._lifted = ""
        self._history_stamp = 0

    def compose_panes(self) -> ComposeResult:
        with Vertical():
            with Horizontal(id="top"):
                yield self.trail_pane
                yield TextPane("Injected text", id="injected")
            yield Pane(Static(id="summary"), self.ranking, Sheet(id="entry"), title="Replay", id="replay")

    @property
    def recall(self) -> Recall | None:
        return self.opened.recall if self.opened else None

    @property
    def moment(self) -> Moment | None:
        return self.opened.moment if self.opened else None

    def on_mount(self) -> None:
        self.set_interval(_HISTORY_SECONDS, self.notice_history)

    def notice_history(self) -> None:
        """A command that brings nothing up is not in the trail, so the app's own poll misses it."""

        def compare(stamp: int) -> None:
            if stamp != self._history_stamp:
                self._history_stamp = stamp
                self.reload()

        if self.is_active and self.trail_pane.where.view != "trail":
            # Listing the history has already shown any refusal.
            call(self, self.memory.past.stamp, compare, group="history", refused=lambda error: None)

    def chosen_ids(self) -> Sequence[str]:
        if not self.opened or self.query_one("#replay").has_class("-away"):
            return ()
        if self.recall:
            return [self.ranking.row.id] if self.ranking.row else ()
        entry = self.opened.entry
        return entry.records if entry and len(entry.records) == 1 else ()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        view, moment = self.trail_pane.where.view, self.moment
        applies = {
            "story": view != "story" and bool(self.opened and self.opened.session),
            "play": bool(self.opened and self.opened.session),
            "past": view != "past",
            "filter": view == "trail",
            "toggle_all": view != "past",
            "add": moment is not None,
            "trigger": bool(action == "trigger" and moment and moment.triggers()),
        }
        if action in applies:
            return applies[action]
        if action == "expect":
            pickable = parameters == (True,) and not self.ranking.row
            return bool(self.recall and self.recall.repeatable and (pickable or self.chosen_ids()))
        if action in ("lift", "why_not") and not (self.recall and self.recall.comparable):
            return False
        if action == "lift":
            return self.has_chosen()
        return self.recall is not None if action in _ON_A_RECALL else super().check_action(action, parameters)

    def reload(self) -> None:
        self.trail_pane.reload((self.app.stamp.records, self.app.stamp.own))

    def reveal(self, place: Place) -> None:
        number = int(place.recall) if place.recall.isdecimal() else None
        self._linked = TrailFilter(
            "recall", place.session, place.record, view="story" if place.session else "trail"
        )
        self._lifted, self.trail_pane.came_from = place.record, []
        self.trail_pane.narrow(self._linked, at=number)
        self.focus_pane(self.query_one("#replay") if number else self.trail_pane)

    def step_back(self) -> bool:
        where, linked, self._linked = self.trail_pane.where, self._linked, None
        if self.trail_pane.mode == "playing":
            self.trail_pane.pause()
            return True
        if self.trail_pane.ascend():
            return True
        self.trail_pane.narrow(TrailFilter(), at=self.trail_pane.entries.current)
        return where not in (TrailFilter(), linked)

    @on(events.DescendantFocus)
    def show_mode(self) -> None:
        self.show_status(self.trail_pane.mode)

    @on(TrailPane.Moved)
    def open_entry(self) -> None:
        row, width = self.trail_pane.row, self.size.width - 6
        for view in ("story", "past"):
            self.set_class(self.trail_pane.where.view == view, f"-{view}")
        self.show_mode()
        call(
            self,
            lambda: None if row is None else opening.read(self.memory, row, width),
            self._show_entry,
            group="entry",
        )

    def _show_entry(self, opened: Opened | None) -> None:
        same = bool(opened and self.moment and opened.moment and opened.moment.key == self.moment.key)
        self.opened = opened
        self.ranking.bars_now &= same
        pane, sheet = self.query_one("#replay", Pane), self.query_one("#entry", Sheet)
        inside, recall, now = pane.has_focus_within, self.recall, opened.now if opened else None
        self.query_one("#summary").display = self.ranking.display = recall is not None
        sheet.display = recall is None
        if recall:
            self.query_one("#summary", Static).update(entries.summary(recall))
            entry = opened and opened.entry
            off = "Injection was switched off." if entry and "skipped" in entry.action else ""
            empty = plain(
                off or "No record matched." + " Press W to ask about one." * recall.comparable, MUTED
            )
            self.ranking.show(recall, now, empty, keep_cursor=same)
            self.ranking.rows.select(self._lifted or ("" if same else self.trail_pane.where.record))
            self._lifted = ""
        else:
            nothing = [plain("Each recall is replayed here: who won, who lost, and why.", MUTED)]
            sheet.show(opened.blocks if opened else nothing, keep_scroll=same)
        style = UNSURE if recall and now and Replay(recall, now).differs else ""
        note = line(difference(recall, now), style) if recall and now else ""
        pane.label(opened.title if opened else "Replay", note)
        if inside and self.focused not in pane.stops():
            self.focus_pane(pane)
        self.show_text()

    @on(CandidateList.Highlighted, "CandidateList")
    def show_text(self) -> None:
        now = self.ranking.now if self.ranking.bars_now else None
        pane, row = self.query_one(TextPane), self.ranking.row
        rehearsed = self.recall and not self.recall.id
        pane.label("Would be injected now" if now or rehearsed else "Injected text")
        pane.show(self.recall and (now or self.recall), row.id if row else "")
        self.refresh_bindings()

    @on(VirtualList.Chosen, "#entries")
    def open_row(self) -> None:
        if not (self.trail_pane.where.view == "past" and self.trail_pane.open_story()):
            self.focus_pane(self.query_one("#replay"))

    @on(CandidateList.Chosen, "CandidateList")
    def open_record(self) -> None:
        if row := self.ranking.row:
            self.app.go(Place("records", row.id))

    def action_zoom(self) -> None:
        super().action_zoom()
        self.refresh_bindings()  # Record keys apply only while the ranking is in view.

    def action_step(self, rows: int) -> None:
        self.trail_pane.pause()
        self.trail_pane.entries.action_move(-rows if self.trail_pane.where.view == "story" else rows)

    def action_follow(self) -> None:
        self.trail_pane.pause()
        self.focus_pane(self.trail_pane)
        self.trail_pane.entries.move_to(self.trail_pane.newest)

    def action_past(self) -> None:
        self.trail_pane.descend(TrailFilter(view="past"))
        self.focus_pane(self.trail_pane)

    def action_story(self) -> None:
        if self.trail_pane.open_story():
            self.focus_pane(self.trail_pane)

    def action_play(self) -> None:
        if self.trail_pane.mode == "playing":
            self.trail_pane.pause()
        elif self.trail_pane.where.view == "story" or self.trail_pane.open_story(from_start=True):
            self.trail_pane.play()

    def action_add(self) -> None:
        if moment := self.moment:
            self.trail_pane.pause()
            flow(self, lambda: recalls.add_record(self, moment))

    def action_trigger(self) -> None:
        if moment := self.moment:
            self.trail_pane.pause()
            flow(self, lambda: recalls.add_trigger(self, moment))

    def action_filter(self) -> None:
        async def steps() -> None:
            if where := await filters.choose(self, self.trail_pane.where):
                self.trail_pane.narrow(where)

        flow(self, steps)

    def action_toggle_all(self) -> None:
        where = self.trail_pane.where
        self.trail_pane.narrow(where._replace(action="" if where.action else "recall"))

    def action_switch_bars(self) -> None:
        self.ranking.bars_now = not self.ranking.bars_now
        self.ranking.show(self.ranking.then, self.ranking.now)
        self.show_text()

    def action_read_text(self) -> None:
        if recall := self.recall:
            self.app.push_screen(
                Reader(f"Recall {recall.id}".strip(), entries.in_full(recall, self.ranking.now))
            )

    def action_expect(self, recalled: bool) -> None:
        if recall := self.recall:
            self.trail_pane.pause()
            self.ranking.bars_now, row = True, self.ranking.row
            flow(self, lambda: recalls.expect(self, recall, row and row.id, recalled))

    def action_lift(self) -> None:
        self.action_why_not(*self.chosen_ids())

    def action_why_not(self, record_id: str | None = None) -> None:
        async def steps() -> None:
            if recall and (lifted := await recalls.why_not(self, recall, record_id)):
                self.ranking.bars_now, self._lifted = True, lifted.after.id
                self.open_entry()
                if lifted.kind == "setting":
                    self.app.push_screen(Playground(self, recall.query, lifted.values, recall.notes))

        recall = self.recall
        flow(self, steps)

    def action_playground(self) -> None:
        self.app.push_screen(
            Playground(self, self.recall.query, like=self.recall.notes) if self.recall else Playground(self)
        )

    def action_checks(self) -> None:
        async def steps() -> None:
            if outcome := await self.app.push_screen_wait(ChecksDialog(self)):
                self.app.push_screen(Playground(self, outcome.expectation.query))

        flow(self, steps)

    def action_export(self) -> None:
        if recall := self.recall:
            flow(self, lambda: recalls.export(self, recall, self.ranking.now))
