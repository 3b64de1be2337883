"""The playground: type a prompt, move the weights, and watch the ranking. Nothing is kept unless asked."""

import os
from collections.abc import Mapping
from functools import partial
from typing import Any, ClassVar, NamedTuple

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal
from textual.widgets import Input, Label

from hardwon.model.recall import Notes, Query, Recall
from hardwon.model.record import NOTHING
from hardwon.text.safe import one_line
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import call, flow
from hardwon_tui.dialogs.common import Dialog
from hardwon_tui.flows import recalls
from hardwon_tui.flows.settings import save_settings
from hardwon_tui.replay.rows import denial, outcome
from hardwon_tui.widgets.line_input import LineInput, PromptInput
from hardwon_tui.widgets.panes import Pane
from hardwon_tui.widgets.ranking_knobs import Knobs
from hardwon_tui.widgets.ranking_table import CandidateList, RankingTable
from hardwon_tui.widgets.ranking_text import TextPane
from hardwon_tui.widgets.text import MUTED, UNSURE, dotted, plain

#: With fewer rows, the reasons are left to `enter`.
_TALL = 30


class _Event(NamedTuple):
    label: str
    placeholder: str
    event: str
    indexed: bool = False


_EVENTS = (
    _Event("prompt", "Type a prompt, as you would to an agent", "prompt"),
    _Event("+ index", "Type a prompt, for a session that has the index", "prompt", indexed=True),
    _Event("command", "Type a shell command", "command"),
    _Event("edit", "Type the path of an edited file", "edit"),
    _Event("output", "Paste what a command printed", "output"),
    _Event("start", "A session's start needs no text", "baseline"),
)


class Playground(Dialog[None]):
    FOOTER = ("tab", "ctrl+n", "h", "l", "0", "ctrl+s", "enter", "plus", "minus", "W", "ctrl+l")
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "cancel", "close"),
        Binding("tab", "app.focus_next", "next pane"),
        Binding("down", "steer(1)", show=False),
        Binding("up", "steer(-1)", show=False),
        Binding("enter", "explain", "why", priority=True),
        Binding("plus", "expect(True)", "should"),
        Binding("minus", "expect(False)", "should not"),
        Binding("W", "why_not", "why not"),
        Binding(
            "ctrl+n", "next_event", "event", tooltip="Try a prompt after the index, a command, an edit..."
        ),
        Binding("ctrl+s", "save", "save settings"),
        Binding("ctrl+l", "log", "log it"),
    ]

    def __init__(
        self,
        host: BaseScreen,
        query: Query | None = None,
        turned: Mapping[str, Any] = NOTHING,
        like: Notes | None = None,
    ) -> None:
        """`turned` are settings to start with in place of the saved ones. It begins at the event of `like`."""
        super().__init__("")
        like = like or Notes()
        same = [one for one in _EVENTS if one.event == like.event] or _EVENTS[:2]
        self._event = same[-1] if like.indexed else same[0]
        self._label = Label(self._event.label)
        self._host, self._memory, self._given = host, host.memory, query or Query("")
        self._prompt = PromptInput(self._given.prompt, self._event.placeholder)
        at_hand = one_line(", ".join((*self._given.files, *self._given.symbols)))
        self._at_hand = LineInput(at_hand, "files and symbols, with commas", separator=", ")
        self._untouched = (self._prompt.value, at_hand)
        self.ranking, self.knobs = (
            RankingTable(("SAVED", "TUNED")),
            Knobs(host.memory.settings.current(), turned),
        )
        self.ranking.bars_now = True

    def compose_body(self) -> ComposeResult:
        with Pane(title="Playground · nothing is logged or saved unless you ask", id="ask"):
            yield Horizontal(self._label, self._prompt)
            yield Horizontal(Label("at hand"), self._at_hand)
        yield Pane(self.ranking, title="Ranking", id="ranked")
        with Horizontal(id="below"):
            yield Pane(self.knobs, title="Thresholds and weights", id="knobs")
            yield TextPane("Would be injected", id="would-be")

    def on_mount(self) -> None:
        self.ranking.reasons.can_focus = False
        self.set_focus(self._prompt)
        self.call_after_refresh(self._offer_knob)
        self.rehearse()

    @on(events.Resize)
    def shed_reasons(self) -> None:
        self.set_class(self.app.size.height < _TALL, "-low")

    @property
    def query_typed(self) -> Query:
        """The given query stands, exactly as it was logged, until it is edited."""
        prompt, at_hand = self._prompt.value, self._at_hand.value
        query = (
            self._given if prompt == self._untouched[0] else self._given._replace(prompt=self._prompt.text)
        )
        if at_hand == self._untouched[1]:
            return query
        names = [name.strip() for name in at_hand.split(",") if name.strip()]
        worktree = self._memory.project.worktree
        files = tuple(
            n
            for n in names
            if "/" in n or "\\" in n or ("." in n and n.islower()) or os.path.isfile(worktree / n)
        )
        return query._replace(files=files, symbols=tuple(name for name in names if name not in files))

    @property
    def recall(self) -> Recall | None:
        return self.ranking.now or self.ranking.then

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action in ("expect", "log") and self._event.event != "prompt":
            return False
        if action in ("explain", "expect"):
            return self.focused is not self.knobs
        if action == "save":
            return bool(self.knobs.changes)
        return action not in ("log", "why_not") or self.recall is not None

    @on(Input.Changed)
    @on(Knobs.Turned)
    def rehearse(self) -> None:
        query, changes, chosen = self.query_typed, self.knobs.changes, self._event
        rehearse = partial(self._memory.rehearse, *query, event=chosen.event, indexed=chosen.indexed)

        def both() -> tuple[Recall | None, Recall | None, str]:
            if not query.prompt.strip() and chosen.event != "baseline":
                return None, None, ""
            saved = rehearse()
            matched = self._memory.get_many([c.id for c in saved.candidates if "trigger" in c.signals])
            return saved, rehearse(**changes) if changes else None, denial(saved, matched)

        call(self, both, lambda runs: self._show(*runs), group="rehearse")

    def _show(self, saved: Recall | None, tuned: Recall | None, denied: str) -> None:
        same = bool(saved and self.ranking.then and saved.query == self.ranking.then.query)
        nothing = "No record matches." if self._event.event == "prompt" else "It brings up no record."
        empty = nothing if saved else "The ranking appears here, and changes as you type."
        self.ranking.show(saved, tuned, plain(empty, MUTED), keep_cursor=same)
        recall = self.recall
        timed = (f"{recall.milliseconds:.0f} ms", recall.method) if recall and recall.repeatable else ()
        facts = dotted(plain(denied, UNSURE), outcome(recall), *timed) if recall else ""
        self.query_one("#ranked", Pane).label(note=facts)
        self.query_one("#knobs", Pane).label(note="* not saved" if self.knobs.changes else "")
        self.show_text()

    @on(CandidateList.Highlighted, "CandidateList")
    def show_text(self) -> None:
        row = self.ranking.row
        self.query_one(TextPane).show(self.recall, row.id if row else "")
        self.refresh_bindings()

    def action_next_event(self) -> None:
        self._event = _EVENTS[(_EVENTS.index(self._event) + 1) % len(_EVENTS)]
        self._label.update(self._event.label)
        self._prompt.placeholder = self._event.placeholder
        self._offer_knob()
        self.rehearse()

    def _offer_knob(self) -> None:
        """Bring into view the sliders that bear on the event."""
        name = {"baseline": "index_tokens", "prompt": "threshold"}.get(self._event.event, "trigger")
        self.knobs.select(name)

    def action_steer(self, rows: int) -> None:
        self.ranking.rows.action_move(rows)

    @on(CandidateList.Chosen, "CandidateList")
    def action_explain(self) -> None:
        if row := self.ranking.row:
            self.action_why_not(row.id)

    def action_why_not(self, record_id: str | None = None) -> None:
        async def steps() -> None:
            if self.recall and (lift := await recalls.why_not(self._host, self.recall, record_id)):
                self.knobs.turn_to(lift.values if lift.kind == "setting" else {})

        flow(self, steps)

    def action_expect(self, recalled: bool) -> None:
        async def steps() -> None:
            if self.recall and (row := self.ranking.row):
                await recalls.expect(self._host, self.recall, row.id, recalled)
                self.rehearse()

        flow(self, steps)

    def action_log(self) -> None:
        query = self.query_typed

        def logged(recall: Recall) -> None:
            self._host.app.changed()
            self._host.app.announce(f"Logged as recall {recall.id}, under the saved settings.")

        call(self, lambda: self._memory.recall(*query), logged)

    def action_save(self) -> None:
        async def steps() -> None:
            if await save_settings(self._host, self.knobs.changes):
                self.knobs.start_from(self._memory.settings.current())

        flow(self, steps)
