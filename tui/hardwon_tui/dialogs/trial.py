"""Shows what triggers would have matched in past sessions, before they are saved."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static

from hardwon import HardwonError, Memory
from hardwon.model.fields import GUARDS
from hardwon.model.outcomes import Trial
from hardwon.model.record import Record
from hardwon.model.triggers import Trigger, is_path
from hardwon.text.safe import shorten
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import call, in_thread
from hardwon_tui.dialogs.common import Confirm, Dialog
from hardwon_tui.widgets.line_input import LineInput
from hardwon_tui.widgets.sheet import Block, Heading, Row, Sheet
from hardwon_tui.widgets.text import BAD, KEY, MUTED, ago, line, plain

_LISTED = 30


async def tried(screen: BaseScreen, triggers: Sequence[Trigger], *, guard: bool = False) -> bool:
    """Whether to go on and save. Nothing is asked if the history has nothing to try them on."""
    memory = screen.memory
    trials = await in_thread(lambda: memory.trial(triggers, guard=guard)) if triggers else []
    if not any(trial.tried for trial in trials):
        return True
    blocks = list(trial_blocks(trials, memory.now()))
    return bool(
        await screen.app.push_screen_wait(Confirm("Tried on the past", blocks, "Save", no="Back", safe=True))
    )


def trial_blocks(trials: Sequence[Trial], now: float) -> Iterator[Block]:
    most = max(_LISTED // (len(trials) or 1), 5)
    for trial in trials:
        yield Heading(trial.trigger.describe())
        yield plain(trial.summary, "bold" if trial.matched else MUTED)
        for text, times, failed, entry in trial.matches[:most]:
            notes = Content.assemble(
                (f"  {times:,}×" if times > 1 else "", MUTED),
                (f"  ✗ {failed:,} failed" if failed else "", BAD),
            )
            yield Row(ago(entry.time, now), line(shorten(text, 200)) + notes, 10)
        if rest := trial.matched - sum(match.times for match in trial.matches[:most]):
            yield plain(f"and {rest:,} more", MUTED)


class GuardDialog(Dialog[dict[str, Any]]):
    """Chooses a guard and one more trigger, tried on the past as they change. Answers with the fields to set."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,ctrl+s", "save", "save", priority=True),
        Binding("tab", "turn(1)", "guard", priority=True),
        Binding("shift+tab", "turn(-1)", show=False, priority=True),
        Binding("down", "suggest(1)", "suggestions", key_display="↑ ↓", priority=True),
        Binding("up", "suggest(-1)", show=False, priority=True),
        Binding("pagedown", "read(1)", "scroll", priority=True),
        Binding("pageup", "read(-1)", show=False, priority=True),
    ]
    FOOTER = ("enter", "tab", "down", "pagedown")

    def __init__(self, memory: Memory, record: Record, guard: str, offers: Sequence[str]) -> None:
        """`offers` are triggers as they are typed. The first is filled in, and may be empty."""
        super().__init__(f"Guard and triggers of {record.id}", classes="-wide")
        self._memory, self._record, self._guard = memory, record, guard
        self._offers, self._place = list(dict.fromkeys([*offers, ""])), 0
        self._input = LineInput(self._offers[0], "command: git push --force, or path: db/prices/**")
        self._input.select_on_focus = False
        self._choice, self._sheet = Static(id="guard"), Sheet()
        self._sheet.can_focus = False

    def compose_body(self) -> ComposeResult:
        yield Static(line(shorten(self._record.title, 200), "bold"), id="title")
        yield self._choice
        yield Static(plain("Another trigger" if self._record.triggers else "Trigger", MUTED), id="label")
        yield self._input
        yield self._sheet

    def on_mount(self) -> None:
        self.action_turn(0)

    def on_input_changed(self) -> None:
        fields, memory = self._fields(), self._memory

        def attempt() -> list[Trial]:
            draft = memory.draft(fields, self._record)
            return memory.trial(list(dict.fromkeys(draft.triggers[::-1])), guard=draft.guard != "off")

        call(
            self,
            attempt,
            lambda trials: self._sheet.show(trial_blocks(trials, memory.now())),
            group="trial",
            refused=self._refused,
        )

    def action_turn(self, step: int) -> None:
        names = list(GUARDS)
        self._guard = names[(names.index(self._guard) + step) % len(names)]
        words = [(f"[{name}]", KEY) if name == self._guard else (f" {name} ", MUTED) for name in GUARDS]
        self._choice.update(
            Content.assemble(("Guard  ", MUTED), *words, (f"  {GUARDS[self._guard]}", f"italic {MUTED}"))
        )
        self.on_input_changed()

    def action_suggest(self, step: int) -> None:
        self._place = (self._place + step) % len(self._offers)
        self._input.value = self._input.as_line(self._offers[self._place])
        self._input.action_end()

    def action_read(self, pages: int) -> None:
        self._sheet.scroll_relative(y=pages * self._sheet.size.height, animate=False)

    def action_save(self) -> None:
        fields = self._fields()
        call(self, lambda: self._memory.draft(fields, self._record), self._done, refused=self._refused)

    def _done(self, draft: Record) -> None:
        self.answer({"guard": draft.guard, "triggers": tuple(dict.fromkeys(draft.triggers))})

    def _fields(self) -> dict[str, Any]:
        typed = self._input.value.strip()
        if typed and typed.partition(":")[0].strip().lower() not in Trigger._fields:
            typed = f"{'path' if is_path(typed) else 'command'}: {typed}"
        return {"guard": self._guard, "triggers": [*self._record.triggers, typed]}

    def _refused(self, error: HardwonError) -> None:
        """Before anything is typed, it is advice."""
        self._sheet.show(
            [plain(f"✗ {error}", BAD) if self._input.value.strip() else plain(str(error), MUTED)]
        )
