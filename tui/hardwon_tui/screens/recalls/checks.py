"""The dialog that runs every expectation."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.content import Content

from hardwon.model.expectations import Outcome
from hardwon.text.phrases import counted
from hardwon_tui.base import BaseScreen
from hardwon_tui.calls import call, flow
from hardwon_tui.dialogs.common import CLOSING, Dialog
from hardwon_tui.widgets.text import BAD, GOOD, MUTED, line, plain
from hardwon_tui.widgets.virtual_list import VirtualList

_NONE = "No expectations yet. On a record in a replay, + says that it should be recalled, and - that it should not."


class ChecksDialog(Dialog[Outcome]):
    """Broken ones first. Answers with the one to try in the playground."""

    BINDINGS: ClassVar[list[BindingType]] = [
        CLOSING,
        Binding("enter", "open", "try its prompt", priority=True),
        Binding("d", "drop", "drop"),
    ]
    FOOTER = ("enter", "d")

    def __init__(self, host: BaseScreen) -> None:
        super().__init__("Expectations", classes="-wide")
        self._host, self._expectations = host, host.memory.curation.expectations
        self._rows: VirtualList[str, Outcome] = VirtualList(_draw, row_height=3)

    def compose_body(self) -> ComposeResult:
        yield self._rows

    def on_mount(self) -> None:
        self._rows.styles.height, self._rows.styles.max_height = 3, "65vh"
        self._rows.show([], empty=plain("Checking…", MUTED))
        call(self, self._expectations.check, self._show, group="check")

    def action_open(self) -> None:
        if self._rows.value:
            self.answer(self._rows.value)

    def action_drop(self) -> None:
        key = self._rows.current

        async def drop() -> None:
            if key:
                await self._host.write(lambda: self._expectations.remove(key), "Dropped the expectation.")
                self._show([self._rows.values[other] for other in self._rows.keys if other != key])

        flow(self, drop)

    def _show(self, outcomes: list[Outcome]) -> None:
        ordered = {o.expectation.id: o for o in sorted(outcomes, key=lambda outcome: outcome.holds)}
        self._rows.styles.height = 3 * max(len(ordered), 1)
        self._rows.show(list(ordered), ordered, empty=plain(_NONE, MUTED))
        broken = sum(not outcome.holds for outcome in outcomes)
        heading = f"{counted(len(outcomes), 'expectation')} · {broken or 'none'} broken"
        self.query_one("#frame").border_title = line(heading if outcomes else self.heading)


def _draw(outcome: Outcome, width: int) -> Content:
    kept, margin = outcome.expectation, "\n" + " " * 9
    title = outcome.candidate.title if outcome.candidate else kept.record_id
    return Content.assemble(
        ("✓ holds  ", GOOD) if outcome.holds else ("✗ broken ", BAD),
        line(kept.query.prompt, "bold"),
        margin,
        (f"should {'' if kept.recalled else 'not '}recall ", MUTED),
        line(title),
        margin,
        line(outcome.reason, MUTED if outcome.holds else BAD),
    )
