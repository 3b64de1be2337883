"""Where the work stands, what a new session is told, and how the project's memory is doing."""

from typing import ClassVar, NamedTuple

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.widgets import Sparkline, Static

from hardwon.model.continuity import Baseline, Compaction, Overview, Vital, Week
from hardwon.model.state import Freshness, GitFacts, State
from hardwon.text.phrases import counted
from hardwon_tui.calls import call, flow, in_thread
from hardwon_tui.dialogs.common import Option, Picker, Reader
from hardwon_tui.screens.main_screen import MainScreen
from hardwon_tui.screens.project import views
from hardwon_tui.screens.project.forms import HandOffForm, StateForm
from hardwon_tui.widgets.panes import Pane
from hardwon_tui.widgets.sheet import Sheet
from hardwon_tui.widgets.text import MUTED, ago, dotted, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

_REVISIONS = 500
_GIT_SECONDS = 1


class _Work(NamedTuple):
    current: State
    freshness: Freshness
    history: list[State]
    checkout: str


class ProjectScreen(MainScreen):
    NAME = "project"
    ABOUT = "Where the work stands, what a new session is told, and how this project's memory is doing."
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("e", "edit", "edit", tooltip="Edit the task state"),
        Binding("h", "hand_off", "hand off", tooltip="Hand off: say what is done and what is next"),
        Binding("v", "baseline", "view baseline", tooltip="View the baseline as a new session would get it"),
        Binding("r", "restore", "restore", tooltip="Make the revision on show the current state"),
        Binding("b", "branch", "branch", tooltip="Look at another branch's state"),
    ]
    FOOTER = ("e", "h", "v", "comma", "tab", "r", "b", "u")

    def __init__(self) -> None:
        super().__init__()
        self.state = Sheet(id="state-sheet")
        self.summary = Sheet(id="summary")
        self.revisions: VirtualList[int, State] = VirtualList(
            lambda state, width: views.revision_row(state, width, self._now()), id="revisions"
        )
        self.compactions: VirtualList[int, Compaction] = VirtualList(
            lambda compaction, width: views.compaction_row(compaction, width, self._now()), id="log"
        )
        #: The branch on show, when it is not the checked-out one.
        self._branch: str | None = None
        self._work: _Work | None = None
        self._week = Week()

    def compose_panes(self) -> ComposeResult:
        with Vertical(id="work"):
            yield Pane(self.state, title="State", id="state")
            yield Pane(self.revisions, title="Hand-offs and revisions", id="history")
        with Vertical(id="figures"):
            charts = Vertical(
                Static(id="activity-label"),
                Sparkline(id="activity", summary_function=max),
                Static(id="latency-label"),
                Sparkline(id="latency", summary_function=max),
                id="charts",
            )
            yield Pane(charts, self.summary, title="Memory", id="memory")
            yield Pane(self.compactions, title="Compactions", id="compactions")

    def on_mount(self) -> None:
        self.set_interval(_GIT_SECONDS, self.notice_git)

    def notice_git(self) -> None:
        """A commit or a switch of branch writes nothing of ours, so the app's own poll misses it."""

        def compare(facts: GitFacts) -> None:
            if self._work and facts.describe() != self._work.checkout:
                self.reload()

        if self.is_active:
            call(self, self.memory.continuity.git, compare, group="git")

    def reload(self) -> None:
        call(self, self._read_work, self.show_work, group="work")
        call(self, self._read_figures, lambda figures: self.show_figures(*figures), group="figures")
        call(self, self._read_week, self.show_week, group="week")

    def step_back(self) -> bool:
        if self._branch is not None:
            self._show_branch(None)
        elif self._work and self._shown() != self._work.current:
            self.revisions.select(self._work.current.revision)
        else:
            return False
        return True

    def show_work(self, work: _Work) -> None:
        before, self._work = self._work, work
        # The cursor keeps up with the current revision, unless the person is looking at another.
        following = not before or self.revisions.current in (None, before.current.revision)
        revisions = {state.revision: state for state in work.history}
        self.revisions.show(list(revisions), revisions, empty=views.NO_HISTORY)
        if following or (before and before.current.branch != work.current.branch):
            self.revisions.select(work.current.revision)
        handoffs = sum(state.source == "handoff" for state in work.history)
        self.query_one("#history", Pane).label(note=counted(handoffs, "hand-off") if revisions else "")
        self.show_status(work.checkout)
        self._draw_state(keep_scroll=True)

    def show_week(self, week: Week) -> None:
        self._week = week
        self._draw_state(keep_scroll=True)

    def show_figures(self, overview: Overview, checks: list[Vital]) -> None:
        activity = overview.activity
        self.query_one("#charts").display = bool(activity.counts)
        self.query_one("#activity", Sparkline).data = activity.counts
        self.query_one("#latency", Sparkline).data = activity.milliseconds
        for name, label in views.chart_labels(activity, self._now()).items():
            self.query_one(f"#{name}-label", Static).update(label)
        self.summary.show(views.overview_blocks(overview, checks), keep_scroll=True)
        self.query_one("#memory", Pane).label(note=counted(sum(overview.statuses.values()), "record"))
        log = dict(enumerate(overview.compactions))
        self.compactions.show(list(log), log, empty=views.NO_COMPACTIONS)

    @on(VirtualList.Highlighted, "#revisions")
    def show_revision(self) -> None:
        self._draw_state(keep_scroll=False)

    @on(VirtualList.Chosen, "#revisions")
    def open_revision(self) -> None:
        self.focus_pane(self.state)

    @on(VirtualList.Chosen, "#log")
    def open_compaction(self) -> None:
        if compaction := self.compactions.value:
            call(
                self,
                lambda: (
                    self.memory.get_many(compaction.records),
                    self.memory.continuity.notes(compaction.session),
                ),
                lambda found: self.app.push_screen(
                    Reader("Compaction", views.compaction_blocks(compaction, *found))
                ),
            )

    def action_edit(self) -> None:
        flow(self, lambda: self._fill_in(StateForm))

    def action_hand_off(self) -> None:
        flow(self, lambda: self._fill_in(HandOffForm))

    def action_baseline(self) -> None:
        def read() -> tuple[Baseline, int]:
            return self.memory.continuity.baseline(), self.memory.settings.current().baseline_tokens

        call(self, read, lambda told: self.app.push_screen(Reader("Baseline", views.baseline_blocks(*told))))

    def action_restore(self) -> None:
        shown = self._shown()
        if not self._work or not shown.revision or (shown == self._work.current and self._branch is None):
            self.app.announce("Pick an earlier revision to restore, or press b for another branch.")
            return

        async def restore() -> None:
            told = f"Restored revision {shown.revision}{f' of {shown.branch}' * bool(self._branch)}."
            await self.write(lambda: self.memory.continuity.restore(shown.revision, self._branch), told)
            self._show_branch(None)

        flow(self, restore)

    def action_branch(self) -> None:
        async def choose() -> None:
            continuity = self.memory.continuity
            here, states = await in_thread(lambda: (continuity.state(), continuity.branches()))
            options = {s.branch: Option(s.branch or "(no git)", s.task.describe()) for s in (here, *states)}
            chosen = await self.app.push_screen_wait(Picker("Branch", options, self._branch))
            if chosen is not None:
                self._show_branch(None if chosen == here.branch else chosen)

        flow(self, choose)

    async def _fill_in(self, form: type[StateForm | HandOffForm]) -> None:
        """Forms write to the checked-out branch, whatever is on show."""
        if await self.app.push_screen_wait(form(self, await in_thread(self.memory.continuity.state))):
            self._show_branch(None)

    def _show_branch(self, branch: str | None) -> None:
        self._branch, self._work = branch, None
        self.reload()

    def _read_work(self) -> _Work:
        continuity = self.memory.continuity
        state = continuity.state(self._branch)
        history = continuity.history(self._branch, _REVISIONS)
        return _Work(state, continuity.freshness(state), history, continuity.git().describe())

    def _read_figures(self) -> tuple[Overview, list[Vital]]:
        from hardwon.agents.vitals import vitals

        return self.memory.continuity.overview(), vitals(self.memory)

    def _read_week(self) -> Week:
        from hardwon.agents.vitals import week

        return week(self.memory)

    def _shown(self) -> State:
        """A branch whose only revisions were undone shows none of them until the person goes there."""
        current = self._work.current if self._work else State()
        if not current.revision and not self.revisions.has_focus:
            return current
        return self.revisions.value or current

    def _draw_state(self, *, keep_scroll: bool) -> None:
        if self._work is None:
            return
        shown, current = self._shown(), self._work.current
        earlier = next((past for past in self._work.history if past.revision < shown.revision), State())
        if self._branch is not None:
            remark = "Another branch's state. Press r to take it over, or escape to go back."
        elif shown != current:
            remark = f"Not the current state, which is revision {current.revision}. Press r to restore it."
        else:
            remark = self._work.freshness.message
        blocks = views.state_blocks(shown, remark, earlier if shown != current else None)
        week = views.week_blocks(self._week) if shown == current and self._branch is None else ()
        self.state.show([*week, *blocks], keep_scroll=keep_scroll)
        written = f"revision {shown.revision} by {shown.actor}, {ago(shown.updated_at, self._now())}"
        title = dotted(line("State"), plain(shown.branch, MUTED))
        self.query_one("#state", Pane).label(title, written if shown.revision else "")

    def _now(self) -> float:
        return self.memory.now()
